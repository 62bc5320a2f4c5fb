"""MaltParser (Nivre et al. 2007), which runs on Java, as one of the parsers."""
