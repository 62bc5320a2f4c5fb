"""The study `n-version`."""
