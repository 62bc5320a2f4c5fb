"""From a user's documents, in whatever files they lie, to the passages that a model takes."""
