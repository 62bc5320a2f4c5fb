"""From plain text to sentences, tokens and words, as a treebank has them."""
