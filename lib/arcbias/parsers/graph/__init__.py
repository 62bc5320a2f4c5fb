"""A first-order graph-based parser (McDonald et al. 2005): the control that has no transitions."""
