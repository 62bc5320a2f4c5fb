"""The study `word-order`."""
