"""The built-in parser: MaltParser's features and learner, over the systems of `transitions`."""
