"""Parsers, behind one small interface."""
