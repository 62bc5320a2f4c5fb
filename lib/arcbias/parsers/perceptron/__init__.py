"""The averaged perceptron: a parser for any transition system, greedy or with a beam; a tagger."""
