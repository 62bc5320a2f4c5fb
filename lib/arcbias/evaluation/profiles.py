"""Error profiles, after McDonald & Nivre (2007): labelled scores for each kind of arc.

A *factor* sorts words into bins. Precision sorts the parse's words by the parse's own trees, and
recall the gold words by the gold trees. An arc is right if its head and its label are.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import polars as pl

from arcbias._core.errors import ArcbiasError, unknown
from arcbias.evaluation.intervals import COUNTS, MEASURES, Moments, in_percent, in_rows
from arcbias.evaluation.tallies import IS_GOLD, IS_PREDICTED, RIGHT_ARC, RIGHT_HEAD
from arcbias.treebank.arcs import displacement

ROOT = "root"
KEYS = ("factor", "bin")
PROFILE_COLUMNS: dict[str, type] = {
    **dict.fromkeys(COUNTS, int),
    **{f"{measure}{end}": float for measure in MEASURES for end in ("", "_low", "_high")},
}


class Factor(NamedTuple):
    """A way to sort words."""

    meaning: str
    column: str
    """The column of the alignment that it goes by."""
    bins: Sequence[str] = ()
    """In their order. With none, each value is a bin, and the commonest comes first."""
    place: Callable[[pl.Expr], pl.Expr] = lambda value: value
    """The number of a value's bin."""

    def bin(self, side: str) -> pl.Expr:
        """`side` is `pred_` for the parse's word, and empty for the gold one."""
        value = pl.col(side + self.column)
        if self.bins:
            value = pl.lit(pl.Series(self.bins)).gather(self.place(value))
        return pl.when(IS_PREDICTED if side else IS_GOLD).then(value)


def _numbers(first: int, last: int) -> list[str]:
    return [*map(str, range(first, last)), f"{last}+"]


FACTORS = {
    "sentence_length": Factor(
        "the number of words in the sentence",
        "sentence_length",
        [*(f"{first}-{first + 9}" for first in range(1, 50, 10)), "51+"],
        lambda words: ((words - 1) // 10).clip(upper_bound=5),
    ),
    "arc_length": Factor(
        "the distance in words between a word and its head",
        "displacement",
        [ROOT, *_numbers(1, 10)],
        lambda arc: arc.abs().clip(upper_bound=10).fill_null(0),
    ),
    "displacement": Factor(
        "the position of the head minus that of the word",
        "displacement",
        ["<=-10", *map(str, range(-9, 0)), ROOT, *map(str, range(1, 10)), ">=10"],
        lambda arc: arc.clip(-10, 10).fill_null(0) + 10,
    ),
    "depth": Factor(
        "the number of arcs from the word up to the root",
        "depth",
        _numbers(1, 7),
        lambda arcs: arcs.clip(upper_bound=7) - 1,
    ),
    "siblings": Factor(
        "the number of other dependents of the word's head",
        "siblings",
        _numbers(0, 10),
        lambda others: others.clip(upper_bound=10),
    ),
    "nonprojectivity": Factor(
        "whether the arc passes over a word that does not descend from its head",
        "is_nonprojective",
        ["projective", "non-projective"],
        lambda flag: flag.cast(pl.Int8),
    ),
    "relation": Factor("the arc's label", "deprel"),
    "tag": Factor("the word's UPOS", "upos"),
}


def factor_named(name: str) -> str:
    """A factor's own name, which users may also type with a hyphen or a space."""
    if name == "length":
        raise ArcbiasError("length could be sentence_length or arc_length; name one of them")
    spellings = {each.replace("_", ""): each for each in FACTORS}
    if (
        not isinstance(name, str)
        or (letters := "".join(filter(str.isalpha, str(name).lower()))) not in spellings
    ):
        raise unknown("factor", name, FACTORS)
    return spellings[letters]


def profile_moments(parses: Sequence[pl.DataFrame | None], factors: Sequence[str]) -> Moments:
    """Of alignments with the same gold trees, under a preset. None stands for a missing parse."""
    counts = [
        _counts(rows, factor).with_columns(factor=pl.lit(factor), parser=number)
        for factor in factors
        for number, rows in enumerate(parses)
        if rows is not None
    ]
    return Moments.of(pl.concat(counts), KEYS, len(parses))


def profile(moments: Moments, systems: Sequence[str]) -> pl.DataFrame:
    """For each `factor`, `bin` and `system`, the COUNTS, and the MEASURES with intervals."""
    columns = {name: moments.sums[..., place] for place, name in enumerate(COUNTS)}
    for measure in MEASURES:
        low, high = (estimate := moments.estimate(measure)).interval()
        columns |= in_percent(
            {measure: estimate.value, f"{measure}_low": low, f"{measure}_high": high}
        )
    rows = in_rows(moments.bins, pl.DataFrame({"system": systems}), **columns)
    return _in_order(rows.cast(dict.fromkeys(COUNTS, pl.Int64)), moments)


def profile_differences(moments: Moments, systems: Sequence[str]) -> pl.DataFrame:
    """For each `factor`, `bin` and `measure`, the `first` system's score minus the `second`'s."""
    names, first, second = pairs_of(systems)
    parts = []
    for measure in MEASURES:
        columns = in_percent(moments.estimate(measure).differences(first, second))
        parts.append(in_rows(moments.bins, names.with_columns(measure=pl.lit(measure)), **columns))
    return _in_order(pl.concat(parts).drop("p"), moments)


def pairs_of(systems: Sequence[str]) -> tuple[pl.DataFrame, list[int], list[int]]:
    """Every two systems: a table of their names, and the numbers of the first and the second."""
    pairs = list(combinations(range(len(systems)), 2))
    first, second = ([pair[side] for pair in pairs] for side in (0, 1))
    names = pl.Series(systems, dtype=pl.String)
    return (
        pl.DataFrame({"first": names.gather(first), "second": names.gather(second)}),
        first,
        second,
    )


def confusions(rows: pl.DataFrame) -> pl.DataFrame:
    """The `words` with each `gold` and `predicted` relation, and those with the `right_head`.

    A relation is null where that file has no such word.
    """
    return (
        rows.group_by(gold="deprel", predicted="pred_deprel")
        .agg(words=pl.len().cast(pl.Int64), right_head=RIGHT_HEAD.sum().cast(pl.Int64))
        .sort(pl.col("gold").eq_missing(pl.col("predicted")), -pl.col("words"), "gold", "predicted")
    )


def scores_by_displacement(words: pl.DataFrame) -> pl.DataFrame:
    """The paper's unlabelled `precision` and `recall` of the arcs of each `displacement`.

    Precision is null where none was `predicted`, and recall where there is none in the `gold`.
    """
    gold = words.group_by(displacement=displacement()).agg(gold=pl.len(), correct=RIGHT_HEAD.sum())
    predicted = words.group_by(displacement=predicted_displacement(words.columns)).len("predicted")
    return (
        gold.join(predicted, "displacement", "full", coalesce=True)
        .drop_nulls("displacement")
        .with_columns(pl.col("gold", "correct", "predicted").fill_null(0).cast(pl.Int64))
        .with_columns(precision=_share_of("predicted"), recall=_share_of("gold"))
        .sort("displacement")
    )


def predicted_displacement(columns: Sequence[str]) -> pl.Expr:
    """It is counted in gold words if both ends of the arc are such, and otherwise in the parse's.

    So a right arc has the same displacement in both files.
    """
    among_gold = pl.when(pl.col("pred_head") > 0).then(pl.col("pred_head") - pl.col("id"))
    return pl.coalesce(among_gold, "pred_displacement") if "parse_id" in columns else among_gold


def _share_of(total: str) -> pl.Expr:
    return pl.when(pl.col(total) > 0).then(100 * pl.col("correct") / pl.col(total))


def _counts(rows: pl.DataFrame, factor: str) -> pl.DataFrame:
    """For each `sentence` and `bin`: a row for the gold words, and one for the parse's."""
    sides = (
        rows.select("sentence", bin=FACTORS[factor].bin(side), is_right=RIGHT_ARC)
        .drop_nulls("bin")
        .group_by("sentence", "bin", maintain_order=True)
        .agg(pl.len().alias(name), pl.sum("is_right").alias(f"{name}_correct"))
        for side, name in (("", "gold"), ("pred_", "predicted"))
    )
    return pl.concat(sides, how="diagonal").fill_null(0)


def _in_order(rows: pl.DataFrame, moments: Moments) -> pl.DataFrame:
    sizes = moments.bins.with_columns(size=moments.sums[..., 0].max(axis=1)).rows()

    def place(row: tuple[str, str, float]) -> tuple[int, float, str]:
        factor, name, size = row
        bins = FACTORS[factor].bins
        return list(FACTORS).index(factor), bins.index(name) if bins else -size, name

    order = pl.DataFrame([row[:2] for row in sorted(sizes, key=place)], list(KEYS), orient="row")
    return order.join(rows, KEYS, maintain_order="left_right")
