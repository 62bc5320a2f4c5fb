"""`arcbias evaluate`: many parsers' outputs on many treebanks."""
