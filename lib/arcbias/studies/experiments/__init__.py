"""What the experiments share: their keys, their trials, and findings with intervals."""
