"""Split lines at their tabs.

This is the largest part of reading a treebank, and Polars' `splitn` takes twice as long for it.
The result is Arrow's *string views*: four numbers of 32 bits for each cell. The first is its
length. The others hold the cell itself if it fits, and otherwise its first four bytes, a 0, and
where it starts in the text.
"""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from arcbias._core.jit import Offsets, simple_kernel

Unsigned = NDArray[np.uint32]

_TAB, _NEWLINE, _UNDERSCORE = b"\t\n_"
_LONGEST_INLINE = 12
_MASKS = np.array(
    [np.frombuffer((b"\xff" * size).ljust(12, b"\0"), np.uint32) for size in range(13)]
)
"""For each length that fits in a view, the bytes that belong to the cell."""


def split_cells(lines: pl.Series, width: int) -> list[pl.Series]:
    """The first `width` cells of the lines, as a column for each. A missing one is `_`."""
    padding = pl.Series([" " * _LONGEST_INLINE])
    text = pl.concat([lines, padding]).str.join("\n").cast(pl.Binary).item()
    if len(text) >= 1 << 31:
        raise MemoryError("2 GiB of text with no blank line in it")
    quads = np.ndarray(len(text) - 3, np.uint32, text, strides=(1,))
    # Arrow owns this memory. Were it Python's, a thread of Polars would need the GIL to free it,
    # and would wait for ever while another thread holds the GIL to pickle the table.
    sizes = 16 * width * len(lines), len(text)
    cells, letters = (pa.allocate_buffer(each, pa.system_memory_pool()) for each in sizes)
    np.frombuffer(letters, np.uint8)[:] = characters = np.frombuffer(text, np.uint8)
    views = np.frombuffer(cells, np.uint32).reshape(width, len(lines), 4)
    # A newline comes straight after a tab in ASCII.
    _fill_views(np.flatnonzero(characters - _TAB <= 1), characters, quads, views)
    size = 16 * len(lines)
    buffers = ([None, cells.slice(column * size, size), letters] for column in range(width))
    arrays = (pa.Array.from_buffers(pa.string_view(), len(lines), each) for each in buffers)
    # Given the array itself, Polars would import pyarrow.compute, which a short file does not need.
    return [pl.Series(SimpleNamespace(__arrow_c_array__=each.__arrow_c_array__)) for each in arrays]


@simple_kernel(microseconds=5)
def _fill_views(ends: Offsets, text: NDArray[np.uint8], quads: Unsigned, views: Unsigned) -> None:
    """`ends` says where each cell ends. `quads` has the four bytes that start at each place."""
    # Cells' lengths vary too much for the CPU to guess a branch, so this loop has hardly any.
    row = column = start = 0
    for end in ends:
        if column < len(views):
            views[column, row, 0] = length = end - start
            size = min(length, _LONGEST_INLINE)
            for part in range(3):
                quad = quads[np.uint32(start + 4 * part)]
                views[column, row, 1 + part] = quad & _MASKS[np.uint32(size), part]
            if length > _LONGEST_INLINE:
                views[column, row, 2], views[column, row, 3] = 0, start
        column, start = column + 1, end + 1
        if text[end] == _NEWLINE:
            for missing in range(column, len(views)):
                views[missing, row, 0], views[missing, row, 1] = 1, _UNDERSCORE
                views[missing, row, 2] = views[missing, row, 3] = 0
            row, column = row + 1, 0
