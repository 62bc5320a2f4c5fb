"""Some sentences of a treebank, as a task takes them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from arcbias._core.errors import ArcbiasError, counted, unknown
from arcbias._core.jit import Flags, Integers
from arcbias._core.seeds import generator_for
from arcbias.parsers.parser import Size
from arcbias.runtime.inputs import StoredTable, column_digest
from arcbias.runtime.tasks import Task
from arcbias.treebank.arcs import ARC_SCHEMA, is_delexicalised
from arcbias.treebank.lines import FIELDS
from arcbias.treebank.surface import SENTENCE

HASHED = (*FIELDS[:8], "misc", "multiword_token", "sentence_length", "is_nonprojective")
"""A task that takes only these columns is not done again if just the others change."""
_SUMMARY = "summary.json"


def split_result(arcs: pl.DataFrame, **facts: object) -> dict[str, pl.DataFrame | bytes]:
    """What a task gives in order to be opened by `Sentences.of`."""
    summary = {
        "sentences": arcs["sentence"].n_unique(),
        "size": Size.of(arcs),
        "delexicalised": is_delexicalised(arcs["form"]),
        "digests": {name: column_digest(arcs[name]) for name in ("sentence", *HASHED)},
    }
    return {"arcs": arcs, _SUMMARY: json.dumps(summary | facts).encode()}


def join_splits(splits: Sequence[pl.DataFrame]) -> dict[str, pl.DataFrame | bytes]:
    return split_result(
        pl.concat(splits, how="diagonal_relaxed").with_columns(sentence=SENTENCE.cast(pl.Int32))
    )


def sample_of(count: int, most: int | None, seed: int) -> Flags:
    """Which of so many sentences `max_train_trees` keeps. A larger sample holds a smaller one."""
    return np.asarray(generator_for(seed, "sample").permutation(count) < (most or count))


@dataclass(frozen=True)
class SplitFile:
    """What is known of a whole split without reading its arc table again."""

    task: Task
    sentences: int
    size: Size
    delexicalised: bool
    digests: dict[str, str]
    skipped_sentences: int = 0
    unfit: str | None = None
    """The first sentence that no parser can take, and why."""

    @cached_property
    def lengths(self) -> Integers:
        firsts = self.task.scan("arcs").filter(id=1).select("sentence_length")
        return firsts.collect().to_series().to_numpy()

    @cached_property
    def trees(self) -> pl.Series:
        """A hash of each sentence with its tree, but for the shortest."""
        return self.task.table("trees")["tree"]

    @cached_property
    def wordings(self) -> pl.Series:
        """The same without the tree, unless the forms are withheld."""
        return self.task.table("trees")["wording"]

    def __getstate__(self) -> dict[str, object]:
        loaded = ("lengths", "trees", "wordings")
        return {key: value for key, value in vars(self).items() if key not in loaded}


@dataclass(frozen=True, eq=False, repr=False)
class Sentences(StoredTable):
    """A split of a treebank, or some of its sentences and columns.

    It stands for an arc table that lies in the cache. A task's function gets that table itself,
    and the task is done again only if the table has changed.
    """

    split: str
    """The name of the split that they are from."""
    file: SplitFile
    columns: tuple[str, ...] | None = None
    chosen: Flags | None = None

    @classmethod
    def of(cls, split: str, task: Task) -> Self:
        summary = json.loads(task.file(_SUMMARY).read_bytes())
        return cls(split, SplitFile(task, **{**summary, "size": Size(*summary["size"])}))

    def __repr__(self) -> str:
        return f"Sentences({self.split}: {counted(self.count, 'sentence')})"

    @property
    def count(self) -> int:
        """The number of sentences."""
        return self.file.sentences if self.chosen is None else int(self.chosen.sum())

    @property
    def words(self) -> int:
        """The number of words."""
        return self.file.size.words if self.chosen is None else int(self.lengths.sum())

    @property
    def lengths(self) -> Integers:
        """The number of words in each sentence, as a NumPy array."""
        return self.file.lengths if self.chosen is None else self.file.lengths[self.chosen]

    def places_of(self, numbers: pl.Series) -> pl.Series:
        """For values of the column `sentence`, how many of these sentences come before each."""
        own = self.select("id").read().filter(id=1)["sentence"]
        return numbers.replace_strict(own, range(len(own)), return_dtype=pl.Int64)

    def where(self, chosen: ArrayLike) -> Self:
        """The sentences for which a flag is true, as in `test.where(test.lengths <= 10)`."""
        flags = np.asarray(chosen)
        if flags.dtype != bool or flags.shape != (self.count,):
            raise ArcbiasError(f"where takes True or False for each of {self.count:,} sentences")
        if flags.all():
            return self
        whole = np.ones(self.count, bool) if self.chosen is None else self.chosen.copy()
        whole[np.flatnonzero(whole)] = flags
        return replace(self, chosen=whole)

    def select(self, *columns: str) -> Self:
        """With only these columns of the arc table, and `sentence`."""
        for name in columns:
            if name not in ARC_SCHEMA and name not in (known := self._names):
                raise unknown("column", name, known)
        names = tuple(name for name in dict.fromkeys(columns) if name != "sentence")
        return replace(self, columns=names or ("id",))

    def read(self) -> pl.DataFrame:
        """Their arc table. Its column `sentence` numbers them as the whole split does."""
        arcs = self.file.task.scan("arcs")
        words = (arcs if self.columns is None else arcs.select("sentence", *self.columns)).collect()
        if self.chosen is None:
            return words
        return words.filter(np.repeat(self.chosen, self.file.lengths))

    @property
    def _names(self) -> list[str]:
        return self.file.task.scan("arcs").collect_schema().names()

    @property
    def size(self) -> Size:
        share, whole = self.count / self.file.sentences, self.file.size
        return Size(round(share * whole.words), round(share * whole.distance), whole.distinct)

    @property
    def digests(self) -> dict[str, str]:
        names = self.columns or ARC_SCHEMA
        return {name: self.file.digests.get(name, self.file.task.fingerprint) for name in names}

    @property
    def fingerprint(self) -> object:
        bits = None if self.chosen is None else hashlib.sha256(self.chosen.tobytes()).hexdigest()
        return [self.digests, self.file.digests["sentence"], bits]

    @property
    def path(self) -> Path:
        return self.file.task.folder / "arcs.parquet"
