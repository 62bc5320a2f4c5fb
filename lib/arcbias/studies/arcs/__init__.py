"""The study `arcs`."""
