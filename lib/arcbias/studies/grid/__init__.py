"""Compare any parsers on any treebanks, over several seeds."""
