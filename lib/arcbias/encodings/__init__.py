"""Encodings, which spell a tree as a label for each word."""
