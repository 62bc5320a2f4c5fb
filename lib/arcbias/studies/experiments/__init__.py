"""The experiments: studies in which each treebank gives effects, and the findings average them."""
