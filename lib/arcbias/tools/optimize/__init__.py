"""The search for the best parser for a treebank, after MaltOptimizer (Ballesteros & Nivre 2012)."""
