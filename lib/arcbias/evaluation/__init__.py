"""Set a parse against the gold trees, and score it."""
