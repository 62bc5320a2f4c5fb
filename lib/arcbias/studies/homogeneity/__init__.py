"""The study `homogeneity`."""
