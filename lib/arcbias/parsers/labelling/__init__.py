"""Parsing as sequence labelling, under any encoding."""
