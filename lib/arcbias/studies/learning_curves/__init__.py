"""The study `learning-curves`."""
