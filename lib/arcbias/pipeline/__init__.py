"""A model: its parts, how they are trained, and the file that holds them."""
