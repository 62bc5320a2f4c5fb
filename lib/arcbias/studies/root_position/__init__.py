"""The study `root-position`."""
