"""The one repair, which makes a tree of whatever an encoding has decoded."""

import numpy as np

from arcbias._core.jit import Integers, Offsets
from arcbias.systems.configuration import NONE, ROOT
from arcbias.treebank.trees import cycle_starts, greatest_in_sentence, measure_shape


def repaired(heads: Integers, offsets: Offsets, single_root: bool = True) -> Integers:
    """`heads` are words of the same sentence, ROOT or NONE.

    One word of each cycle loses its head. The main root is the word on the root that has the most
    descendants or, if there is none, the headless word that has. The other headless words become
    its dependents, and with `single_root` so do the other roots.
    """
    heads = np.where(cycle_starts(heads.clip(ROOT), offsets), NONE, heads)
    sizes = measure_shape(heads.clip(ROOT), offsets).subtree_size
    claims = (heads <= ROOT) * (sizes + (heads == ROOT) * (1 << 20))
    main = greatest_in_sentence(claims, offsets)
    heads = np.where(heads <= (ROOT if single_root else NONE), main, heads)
    heads[offsets[:-1] + main[offsets[:-1]] - 1] = ROOT
    return heads
