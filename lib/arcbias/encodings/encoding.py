"""What an encoding consists of."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import isfunction
from typing import Literal, get_args

from arcbias._core.jit import Numbers
from arcbias.systems.definitions import Definition

TreeClass = Literal["projective", "2-planar", "all"]


def _permits_all(label: Numbers, word: int, length: int) -> bool:
    return True


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Encoding(Definition):
    """A way to spell a tree as a label for each word, so that a tagger can parse.

    A label is a row of whole numbers, its *parts*. The functions get NumPy arrays that have a place
    for the root at 0, and for each word at its id. arcbias compiles them with Numba.
    """

    noun = "encoding"
    compiled_rule = "Its functions work on whole numbers, and on lists and NumPy arrays of those"

    trees: TreeClass
    """Which trees with one root it gives back: `"projective"` ones, `"2-planar"` ones or `"all"`.

    The arc from the root counts as one that others can cross.
    """
    encode: Callable[[Numbers, Numbers, Numbers], None]
    """`encode(heads, tags, labels)` fills in each word's row of `labels`, which starts as zeros."""
    decode: Callable[[Numbers, Numbers, Numbers], None]
    """`decode(labels, tags, heads)` fills in `heads`, which start as -1 for no head.

    The labels may spell no tree. It need not care: what it gives is repaired.
    """
    ranges: Callable[[int, int], tuple[tuple[int, int], ...]]
    """`ranges(word, length)` gives the lowest and the highest value of each part at a word."""
    permits: Callable[[Numbers, int, int], bool] = _permits_all
    """`permits(label, word, length)` can rule out some of the labels that are within the ranges."""
    reads_tags: bool = False
    """Whether it uses `tags`, which number the words' tags from 1. If not, those are all 0.

    An encoding that reads tags has no inherent distribution.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.trees not in get_args(TreeClass):
            self._refuse('trees should be "projective", "2-planar" or "all"')
        if not all(map(isfunction, self.functions)):
            self._refuse("each of encode, decode, ranges and permits should be a plain function")

    def __repr__(self) -> str:
        return f"Encoding({self.name!r}, trees: {self.trees})"

    @property
    def projective(self) -> bool:
        return self.trees == "projective"

    @property
    def parts(self) -> int:
        """How many a label has."""
        return len(self.ranges(1, 1))

    @property
    def functions(self) -> tuple[Callable[..., object], ...]:
        return self.encode, self.decode, self.ranges, self.permits
