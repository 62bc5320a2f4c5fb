"""Count or list a request's matches in arc tables, a piece at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias.matching import request as r
from arcbias.matching.features import ANCHOR_FORM, columns_of
from arcbias.matching.forest import Forest
from arcbias.matching.hints import seen_in
from arcbias.matching.keys import key_of
from arcbias.matching.matcher import Matcher, too_many
from arcbias.treebank.arcs import DOCUMENT

MOST_LISTED = 5_000_000
TREEBANK = ("release", "treebank")
_COUNTS, _MOST_UNSUMMED = pl.Schema({"key": pl.String, "count": pl.Int64}), 20
PLACE = {
    **dict.fromkeys(("treebank", "split"), pl.String()),
    "sentence": pl.Int32(),
    **dict.fromkeys(("sent_id", "file"), pl.String()),
    "line": pl.Int32(),
}
"""The columns that say where a match is. The line is that of its first word."""


class Hits(NamedTuple):
    """The matches in one piece."""

    words: pl.DataFrame
    matches: pl.DataFrame
    starts: pl.Series
    ends: pl.Series
    """For each match, where its sentence starts and ends among the words."""

    def first(self, count: int) -> "Hits":
        return Hits(self.words, self.matches[:count], self.starts[:count], self.ends[:count])

    def sentences(self) -> pl.DataFrame:
        """The arc table of those that have a match."""
        rows = pl.DataFrame([self.starts, self.ends]).unique(maintain_order=True)
        return self.words[rows.select(pl.int_ranges("start", "end").explode()).to_series()]


@dataclass
class Search:
    request: r.Request
    seen: set[tuple[str, str]] = field(default_factory=set)
    """What the hints follow from, of the pieces so far."""

    @property
    def columns(self) -> list[str]:
        """Those that it reads to count, where a table has them."""
        read = (name for test in self.request.features for name in columns_of(test.feature))
        return list(dict.fromkeys([*TREEBANK, "split", "sentence", "id", "head", "deps", *read]))

    @property
    def listing_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.columns, *PLACE, DOCUMENT, "form"]))

    def counts(self, pieces: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """The `count` of each `release`, `treebank` and `key`, and the treebank's `words`.

        A treebank with no match has one row, whose key is null.
        """
        counts: dict[tuple[str | None, ...], list[pl.DataFrame]] = {}
        sizes: Counter[tuple[str | None, ...]] = Counter()
        for name, words in (part for piece in pieces for part in _by_treebank(piece)):
            sizes[name] += len(words)
            own = counts.setdefault(name, [pl.DataFrame(schema=_COUNTS)])
            for matches, key in self._batches(Forest(words)):
                keys = matches.with_columns(key.alias("the key"))["the key"]
                own.append(keys.alias("key").value_counts().cast(_COUNTS))
                # A key such as a lemma has many values, and so many rows in each batch.
                own[:] = [_summed(own)] if len(own) > _MOST_UNSUMMED else own
        tables = [
            (total if len(total := _summed(own)) else total.clear(1).fill_null(0)).with_columns(
                *(
                    pl.lit(each, pl.String).alias(at)
                    for at, each in zip(TREEBANK, name, strict=True)
                ),
                words=pl.lit(sizes[name], pl.Int64),
            )
            for name, own in counts.items()
        ]
        return pl.concat(tables)

    def hits(self, pieces: Iterable[pl.DataFrame]) -> Iterator[Hits]:
        nodes, listed = self.request.pattern.nodes, 0
        schema = dict.fromkeys([r.SENTENCE, *nodes], pl.Int32()) | {"the key": pl.String()}
        for words in pieces:
            forest, batches = Forest(words), [pl.DataFrame(schema=schema)]
            for matches, key in self._batches(forest):
                if (listed := listed + len(matches)) > MOST_LISTED:
                    cause = f"over {MOST_LISTED:,} matches, which is too many to list"
                    raise too_many(nodes or ["X"], cause)
                batches.append(matches.select(r.SENTENCE, *nodes, key.alias("the key")))
            yield self._hits(forest, pl.concat(batches).sort(r.SENTENCE, *nodes))

    def _batches(self, forest: Forest) -> Iterator[tuple[pl.DataFrame, pl.Expr]]:
        matcher = Matcher(forest)
        for matches in filter(len, matcher.matches(self.request)):
            yield matches, key_of(matcher, matches, self.request.key)
        self.seen |= seen_in(forest, self.request)

    def _hits(self, forest: Forest, matches: pl.DataFrame) -> Hits:
        anchors = matches[r.SENTENCE].to_numpy()
        sentences = forest.sentence[anchors]
        starts, ends = forest.offsets[sentences], forest.offsets[sentences + 1]
        columns, first = [], ends
        for node in self.request.pattern.nodes:
            ids = matches[node].to_numpy() - anchors
            rows = starts + (ids - 1).clip(0)
            forms = _at_words(forest.words, {"form": pl.String()}, rows)["form"].fill_null("_")
            forms = forms.scatter(np.flatnonzero(ids == 0), ANCHOR_FORM)
            columns += [pl.Series(f"{node}_id", ids), forms.alias(f"{node}_form")]
            first = np.where(ids > 0, np.minimum(first, rows), first)
        rows = np.where(first < ends, first, starts)
        places = _at_words(forest.words, PLACE | {"release": pl.String()}, rows)
        keys = [matches["the key"].alias("key")] if self.request.key else []
        last = [
            places["release"],
            *([forest.words[DOCUMENT][rows]] if DOCUMENT in forest.words else []),
        ]
        table = pl.DataFrame([*places.drop("release"), *columns, *keys, *last])
        return Hits(forest.words, table, pl.Series("start", starts), pl.Series("end", ends))


def with_shares(counts: pl.DataFrame, treebanks: pl.DataFrame) -> pl.DataFrame:
    """The table of counts as users get it. `treebanks` has each one's language and family."""
    lineages = treebanks.unique("treebank")["treebank", "language", "family"]
    share = (pl.col("count") / pl.sum("count").over(TREEBANK)).fill_nan(None)
    return counts.join(lineages, "treebank", "left", maintain_order="left").select(
        "treebank", "key", "count", share.alias("share"), "language", "family", "words", "release"
    )


def _at_words(
    words: pl.DataFrame, schema: dict[str, pl.DataType], rows: np.typing.NDArray[np.int64]
) -> pl.DataFrame:
    """Some columns at some rows. One that the table lacks is null."""
    columns = (
        words[name].gather(rows).cast(dtype)
        if name in words
        else pl.Series(name, dtype=dtype).clear(len(rows))
        for name, dtype in schema.items()
    )
    return pl.DataFrame(list(columns))


def _by_treebank(words: pl.DataFrame) -> Iterator[tuple[tuple[str | None, ...], pl.DataFrame]]:
    names = [name for name in TREEBANK if name in words]
    is_one = all(words[name].eq_missing(words[name][:1]).all() for name in names)
    for part in [words] if is_one else words.partition_by(names):
        yield _at_words(part, dict.fromkeys(TREEBANK, pl.String()), np.zeros(1, int)).row(0), part


def _summed(counts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(counts).group_by("key").sum().sort(-pl.col("count"), "key")
