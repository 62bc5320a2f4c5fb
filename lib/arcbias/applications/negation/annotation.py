"""A negation, and a text that has them, whatever its format."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import polars as pl

Parts = Mapping[int, str]
"""Words by their place in the sentence, from 0, each with its form or with the part that counts."""


class Negation(NamedTuple):
    cue: Parts
    scope: Parts
    event: Parts


Annotation = Sequence[Sequence[Negation]]
"""The negations of each sentence."""


class Found(NamedTuple):
    """The negations in a piece of a text."""

    words: pl.DataFrame
    annotation: Annotation
    first_sentence: int = 0


class Text(Protocol):
    @property
    def rules(self) -> str:
        """The shipped rules that suit its format."""

    @property
    def kind(self) -> str:
        """Its format, as a file's name would promise it."""

    @property
    def words(self) -> pl.DataFrame:
        """`line`, `id`, `form`, and those of CoNLL-U's other columns that it has."""

    def in_pieces(self) -> Iterable[pl.DataFrame]:
        """Its `words`, some thousand sentences at a time. Ask for these or for those, and once."""

    @property
    def skipped(self) -> int:
        """The number of broken sentences that were left out."""

    def annotation(self) -> Annotation:
        """Its own. Raises ArcbiasError if it has none."""

    def written(self, found: Iterable[Found]) -> Iterable[str]:
        """In its own format, with this annotation in the place of its own."""
