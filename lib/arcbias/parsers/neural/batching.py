"""Group sentences for a network, so that little of a batch is padding."""

import numpy as np
from numpy.typing import NDArray


def by_length(
    lengths: NDArray[np.int64], cells: int, generator: np.random.Generator | None = None
) -> list[NDArray[np.int64]]:
    """Group things of like length, so that a padded batch has about so many cells.

    With a generator, the groups and their order are random.
    """
    blur = generator.uniform(0.9, 1.1, len(lengths)) if generator else 1
    batches, order = [], np.argsort(lengths * blur, kind="stable")
    start = longest = 0
    for end, length in enumerate(lengths[order].tolist()):
        longest = max(longest, length)
        if end > start and longest * (end + 1 - start) > cells:
            batches.append(order[start:end])
            start, longest = end, length
    batches.append(order[start:])
    return [batches[each] for each in generator.permutation(len(batches))] if generator else batches
