"""The metrics of the CoNLL 2018 shared task, and those for enhanced graphs, over an alignment.

Each counts some items in the gold file and in the parse, and those that are right. Its score is
their F1.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import eq
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Flags
from arcbias.evaluation.alignment import ROOT_ROW
from arcbias.evaluation.tallies import (
    IS_GOLD,
    IS_PREDICTED,
    RIGHT_ARC,
    RIGHT_HEAD,
    is_scored,
    with_labels_of,
)

FUNCTION_RELATIONS = ["aux", "case", "cc", "clf", "cop", "det", "mark"]
CONTENT_RELATIONS = """
    acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat
    goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp
""".split()  # noqa: SIM905
_UNIVERSAL_FEATURES = """
    Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person
    Polarity Polite Poss PronType Reflex Tense VerbForm Voice
""".split()  # noqa: SIM905
METRICS = (
    *("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"),
    *("UAS", "LAS", "CLAS", "MLAS", "BLEX", "ELAS", "EULAS"),
)
ENHANCED = ("ELAS", "EULAS")
_SIDES = ("", "pred_")

Items = NDArray[np.signedinteger]


class Counts(NamedTuple):
    """How many of a metric's items each row of an alignment has, and how many of them are right."""

    gold: Items
    predicted: Items
    gold_correct: Items
    predicted_correct: Items
    """It has the same sum. A right token can start with words that lie in different rows."""

    @property
    def is_right(self) -> pl.Series:
        """Null in a row that has no item."""
        right = (self.gold_correct >= self.gold) & (self.predicted_correct >= self.predicted)
        return pl.Series(right).scatter(np.flatnonzero(self.gold + self.predicted == 0), None)


def count_metrics(rows: pl.DataFrame, preset: str = "ud") -> dict[str, Counts]:
    """By metric. The preset bears on UAS and LAS alone. ELAS takes enhanced graphs."""
    cut = with_labels_of(rows, "ud")
    own = cut if preset == "ud" else with_labels_of(rows, preset)
    upos, xpos, lemma = (
        _flags(rows, pl.col(name) == pl.col(f"pred_{name}")) for name in ("upos", "xpos", "lemma")
    )
    lemma |= _flags(rows, pl.col("lemma") == "_")
    feats, arc = _same_features(rows), _flags(cut, RIGHT_ARC)
    morphology = arc & upos & feats

    words = _flags(rows, IS_GOLD), _flags(rows, IS_PREDICTED)
    scored = tuple(side & _flags(rows, is_scored(preset)) for side in words)
    content = tuple(
        _flags(cut, pl.col(f"{side}deprel").is_in(CONTENT_RELATIONS)) for side in _SIDES
    )
    tokens = tuple(_flags(rows, pl.col(f"{side}token").is_not_null()) for side in _SIDES)
    sentences = tuple(_flags(rows, pl.col(name) == 1) for name in ("id", "parse_id"))
    return {
        "Tokens": _same_spans(rows, tokens, "end"),
        "Sentences": _same_spans(rows, sentences, "sentence_end"),
        "Words": _on_words(words, words[0]),
        "UPOS": _on_words(words, upos),
        "XPOS": _on_words(words, xpos),
        "UFeats": _on_words(words, feats),
        "AllTags": _on_words(words, upos & xpos & feats),
        "Lemmas": _on_words(words, lemma),
        "UAS": _on_words(scored, _flags(own, RIGHT_HEAD)),
        "LAS": _on_words(scored, _flags(own, RIGHT_ARC)),
        "CLAS": _on_words(content, arc),
        "MLAS": _on_words(content, morphology & _same_function_words(cut, morphology)),
        "BLEX": _on_words(content, arc & lemma),
        **_enhanced(rows),
    }


def metrics_table(counts: Mapping[str, Counts]) -> pl.DataFrame:
    """For each `metric`, its `correct`, `gold` and `predicted` items, and the percentages."""
    sums = [
        (name, *(int(side.sum()) for side in (each.gold_correct, each.gold, each.predicted)))
        for name, each in counts.items()
    ]
    schema = {"metric": pl.String, **dict.fromkeys(("correct", "gold", "predicted"), pl.Int64)}
    return with_percentages(pl.DataFrame(sums, schema, orient="row"))


def with_percentages(table: pl.DataFrame) -> pl.DataFrame:
    """With `precision`, `recall` and `f1`. As for the official scorer, a share of nothing is 0."""
    gold, predicted = pl.col("gold"), pl.col("predicted")
    wholes = {"precision": predicted, "recall": gold, "f1": (gold + predicted) / 2}
    return table.with_columns(
        **{name: (100 * pl.col("correct") / whole).fill_nan(0) for name, whole in wholes.items()}
    )


def _flags(rows: pl.DataFrame, holds: pl.Expr) -> Flags:
    """False in a row that lacks a word which the test needs."""
    return rows.select(holds.fill_null(False)).to_series().to_numpy(writable=True)


def _on_words(counted: Sequence[Flags], is_same: Flags) -> Counts:
    """`counted` says which gold words count, and which of the parse's do."""
    gold, predicted = counted
    right = gold & predicted & is_same
    return Counts(*(each.view(np.int8) for each in (gold, predicted, right, right)))


def _same_spans(rows: pl.DataFrame, starts: Sequence[Flags], end: str) -> Counts:
    """Tokens or sentences. Each is counted in the row of its first word, where `starts` holds."""
    spans = [
        (rows[f"{side}start"] * (1 << 32) + rows[f"{side}{end}"]).fill_null(0).to_numpy()[is_first]
        for side, is_first in zip(_SIDES, starts, strict=True)
    ]
    right = np.zeros((2, len(rows)), np.int8)
    for found, is_first, own, other in zip(right, starts, spans, reversed(spans), strict=True):
        is_shared = other.take(other.searchsorted(own), mode="clip") == own
        # Tokens with no characters can share a span, and it counts once.
        found[is_first] = is_shared & (np.diff(own, prepend=-1) > 0)
    return Counts(starts[0].view(np.int8), starts[1].view(np.int8), *right)


def _same_features(rows: pl.DataFrame) -> Flags:
    same = _flags(rows, pl.col("feats") == pl.col("pred_feats"))
    others = (rows["feats"] != rows["pred_feats"]).arg_true()
    gold, predicted = (
        map(_universal, rows[f"{side}feats"].gather(others).to_list()) for side in _SIDES
    )
    same[others.to_numpy()] = list(map(eq, gold, predicted))
    return same


@lru_cache(1 << 14)
def _universal(feats: str) -> list[str]:
    names = _UNIVERSAL_FEATURES
    return sorted(each for each in feats.split("|") if each.partition("=")[0] in names)


def _same_function_words(rows: pl.DataFrame, is_right: Flags) -> Flags:
    """Whether a word's function words, in both files, are all right."""
    same = np.ones(len(rows), bool)
    for side in _SIDES:
        is_wrong = _flags(rows, pl.col(f"{side}deprel").is_in(FUNCTION_RELATIONS)) & ~is_right
        heads = rows[f"{side}head_row"].fill_null(ROOT_ROW).to_numpy()[is_wrong]
        same[heads[heads != ROOT_ROW]] = False
    return same


def _enhanced(rows: pl.DataFrame) -> dict[str, Counts]:
    """Each pair of equal arcs counts, so two that differ only in subtype count four times in EULAS.

    That is what the official scorer does. A parse with no graphs has not attempted them, and so has
    no score, where that scorer gives 0.
    """
    if any((rows[f"{side}deps"] == "_").all() for side in _SIDES):
        return {}
    sides = [_enhanced_arcs(rows, "deps", "id"), _enhanced_arcs(rows, "pred_deps", "parse_id")]
    if not all(map(len, sides)):
        return {}

    def per_row(arcs: pl.DataFrame) -> Items:
        return np.bincount(arcs["row"], minlength=len(rows))

    counts = {}
    label = pl.col("label")
    for name, compared in zip(ENHANCED, (label, label.str.replace_all(":[^>]*", "")), strict=True):
        gold, predicted = (arcs.with_columns(compared) for arcs in sides)
        right = per_row(gold.join(predicted, ["row", "head_row", "label"]))
        counts[name] = Counts(per_row(gold), per_row(predicted), right, right)
    return counts


def _enhanced_arcs(rows: pl.DataFrame, deps: str, ids: str) -> pl.DataFrame:
    """The `row`, `head_row` and `label` of one file's. Those from empty nodes do not count."""
    length = "sentence_length" if ids == "id" else "pred_sentence_length"
    words = rows.select(deps, ids, length).with_row_index("row").drop_nulls(ids)
    head = pl.col("head").cast(pl.Int64, strict=False)
    at_head = pl.when(head.is_between(1, pl.col(length))).then(pl.col("place") - pl.col(ids) + head)
    return (
        words.with_row_index("place")
        .filter(pl.col(deps) != "_")
        .with_columns(pl.col(deps).str.split("|"))
        .explode(deps)
        .with_columns(pl.col(deps).str.splitn(":", 2).struct.rename_fields(["head", "label"]))
        .unnest(deps)
        .filter(pl.col("label").is_not_null(), ~pl.col("head").str.contains(".", literal=True))
        .select(
            "row",
            "label",
            head_row=pl.when(head == 0)
            .then(ROOT_ROW)
            .otherwise(pl.lit(words["row"].cast(pl.Int64)).gather(at_head)),
        )
    )
