"""Which of a treebank's annotations are most likely to be wrong."""
