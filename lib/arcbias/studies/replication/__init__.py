"""The confirmatory test of the paper's claim, on treebanks that had no part in our choices."""
