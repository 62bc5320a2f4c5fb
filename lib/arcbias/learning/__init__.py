"""What parsers and taggers share: weights, feature keys, and the classifier of sequences."""
