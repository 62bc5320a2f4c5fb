"""Split lines at their tabs.

This is the largest part of reading a treebank, and Polars' `splitn` takes twice as long for it.
The result is Arrow's *string views*: four numbers of 32 bits for each cell. The first is its
length. The others hold the cell itself if it fits, and otherwise its first four bytes, a 0, and
where it starts in the text.
"""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from arcbias._core.jit import kernel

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
    views[:] = 0
    _fill_views(characters, quads, views)
    size = 16 * len(lines)
    buffers = ([None, cells.slice(column * size, size), letters] for column in range(width))
    return [
        pl.Series(pa.Array.from_buffers(pa.string_view(), len(lines), each)) for each in buffers
    ]


@kernel
def _fill_views(text: NDArray[np.uint8], quads: Unsigned, views: Unsigned) -> None:
    """`quads` has the four bytes that start at each place of the text."""
    # Cells' lengths vary too much for the CPU to guess a branch, so these loops have hardly any.
    ends, cells = np.empty(len(text), np.uint32), 0
    for place, byte in enumerate(text):
        ends[np.uint32(cells)] = place
        cells += (byte == _TAB) | (byte == _NEWLINE)
    row = column = start = 0
    for end in ends[:cells]:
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
            row, column = row + 1, 0
