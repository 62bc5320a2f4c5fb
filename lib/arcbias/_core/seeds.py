"""The one rule for random numbers."""

import hashlib
import json

import numpy as np


def generator_for(*identity: object) -> np.random.Generator:
    """Random numbers that depend on what they are for: on a seed, and on the content of the data.

    They must never depend on a name, on the code, or on which worker asks.
    """
    return np.random.default_rng(list(hashlib.sha256(json.dumps(identity).encode()).digest()))
