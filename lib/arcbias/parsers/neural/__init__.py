"""The neural learner. Only `parsers` can be imported without PyTorch."""
