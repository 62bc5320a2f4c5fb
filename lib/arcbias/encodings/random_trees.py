"""An encoding's own output when its choices are random."""

import numpy as np
import polars as pl

from arcbias.encodings.coding import random_decodings
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.repair import repaired


def random_trees(
    encoding: Encoding, length: int, count: int, generator: np.random.Generator
) -> pl.DataFrame:
    """Each word's `head`, and whether it `is_repaired`: whether the repair gave it that head."""
    decoded = random_decodings(encoding, length, count, generator)
    heads = repaired(decoded, length * np.arange(count + 1))
    return pl.DataFrame({"head": heads, "is_repaired": heads != decoded})
