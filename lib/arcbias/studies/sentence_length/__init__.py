"""The study `sentence-length`."""
