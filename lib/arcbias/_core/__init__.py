"""Plumbing that every package may use: errors, settings, files, the cache and compiling."""
