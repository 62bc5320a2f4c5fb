"""Random trees, and the distributions of their arcs."""
