"""Split text into lines, and lines at their tabs.

This is the largest part of reading a treebank, and Polars' own functions are slower at it.
The result is Arrow's *string views*: four numbers of 32 bits for each cell. The first is its
length. The others hold the cell itself if it fits, and otherwise its first four bytes, a 0, and
where it starts in the text.
"""

from types import SimpleNamespace
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from arcbias._core.jit import Integers, simple_kernel

Unsigned = NDArray[np.uint32]

TAB, _NEWLINE, _UNDERSCORE = b"\t\n_"
_LONGEST_INLINE = 12
_MASKS = np.array(
    [np.frombuffer((b"\xff" * size).ljust(12, b"\0"), np.uint32) for size in range(13)]
)
"""For each length that fits in a view, the bytes that belong to the cell."""


class Cells:
    """Where the cells of some UTF-8 are. Cell `n` lies between `ends[n]` and `ends[n + 1]`."""

    def __init__(self, content: bytes) -> None:
        if (size := len(content) + 1) >= 1 << 31:
            raise MemoryError("2 GiB of text with no blank line in it")
        # Arrow owns this memory. Were it Python's, a thread of Polars would need the GIL to free
        # it, and would wait for ever while another thread holds the GIL to pickle the table.
        self._letters = pa.allocate_buffer(size + _LONGEST_INLINE + 1, pa.system_memory_pool())
        self.text = np.frombuffer(self._letters, np.uint8)
        self.text[0], self.text[size:] = _NEWLINE, 0
        self.text[1:size] = np.frombuffer(content, np.uint8)
        if self.text[size - 1] != _NEWLINE:
            self.text[size] = _NEWLINE
        # The zeros at the end count too, which leaves the kernel a place to spare.
        ends, firsts = np.empty((2, np.count_nonzero(self.text <= _NEWLINE)), np.int32)
        cells, lines = _find_ends(self.text, ends, firsts)
        self.ends, self.firsts = ends[:cells], firsts[:lines]
        """Each line's first cell, and lastly the number of cells."""

    @classmethod
    def of(cls, lines: pl.Series) -> Self:
        return cls((lines + "\n").str.join().cast(pl.Binary).item())

    def lines(self) -> pl.Series:
        rows = np.arange(len(self.firsts), dtype=np.int32)
        return self._column(self.ends[self.firsts], rows[:-1], rows[1:])

    def first_bytes(self) -> NDArray[np.uint8]:
        return np.asarray(self.text[1:].take(self.ends.take(self.firsts[:-1])))

    def columns(self, rows: pl.Series, width: int, skipped: int = 0) -> list[pl.Series]:
        """Of some lines, `width` cells after the `skipped` ones. A missing one is `_`."""
        lines = rows.to_numpy()
        firsts, lasts = self.firsts.take(lines) + skipped, self.firsts[1:].take(lines)
        return [self._column(self.ends, firsts + place, lasts) for place in range(width)]

    def _column(self, ends: Integers, cells: Integers, lasts: Integers) -> pl.Series:
        views = pa.allocate_buffer(16 * len(cells), pa.system_memory_pool())
        quads = np.ndarray(len(self.text) - 3, np.uint32, self._letters, strides=(1,))
        _fill_views(np.frombuffer(views, np.uint32).reshape(-1, 4), ends, cells, lasts, quads)
        array = pa.Array.from_buffers(pa.string_view(), len(cells), [None, views, self._letters])
        # Given the array itself, Polars would import pyarrow.compute, which a short file can spare.
        return pl.Series(SimpleNamespace(__arrow_c_array__=array.__arrow_c_array__))


@simple_kernel(microseconds=0.2)
def _find_ends(text: NDArray[np.uint8], ends: Integers, firsts: Integers) -> tuple[int, int]:
    """Gives their numbers. Each place is written and few are kept, which needs no branch."""
    cells = lines = 0
    for place, byte in enumerate(text):
        ends[cells] = place
        cells += int(byte in (TAB, _NEWLINE))
    for cell in range(cells):
        firsts[lines] = cell
        lines += int(text[ends[cell]] == _NEWLINE)
    return cells, lines


@simple_kernel(microseconds=5)
def _fill_views(
    views: Unsigned, ends: Integers, cells: Integers, lasts: Integers, quads: Unsigned
) -> None:
    """`quads` has the four bytes that start at each place of the text."""
    for row, cell in enumerate(cells):
        if cell >= lasts[row]:
            views[row, 0], views[row, 1] = 1, _UNDERSCORE
            views[row, 2] = views[row, 3] = 0
            continue
        start = ends[np.uint32(cell)] + 1
        views[row, 0] = length = ends[np.uint32(cell + 1)] - start
        # Cells' lengths vary too much for the CPU to guess a branch, so this has hardly any.
        size = np.uint32(min(length, _LONGEST_INLINE))
        for part in range(3):
            views[row, 1 + part] = quads[np.uint32(start + 4 * part)] & _MASKS[size, part]
        if length > _LONGEST_INLINE:
            views[row, 2], views[row, 3] = 0, start
