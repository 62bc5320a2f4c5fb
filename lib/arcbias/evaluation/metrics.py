"""The metrics of the CoNLL 2018 shared task, and those for enhanced graphs, over an alignment.

Each counts some items in the gold file and in the parse, and those that are right. Its score is
their F1.
"""

from collections.abc import Mapping
from functools import lru_cache
from operator import eq
from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias.evaluation.alignment import ROOT_ROW
from arcbias.evaluation.tallies import (
    IS_GOLD,
    IS_PREDICTED,
    RIGHT_ARC,
    RIGHT_HEAD,
    is_scored,
    universal,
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


class Counts(NamedTuple):
    """How many of a metric's items each row of an alignment has, and how many of them are right."""

    gold: pl.Series
    predicted: pl.Series
    gold_correct: pl.Series
    predicted_correct: pl.Series
    """It has the same sum. A right token can start with words that lie in different rows."""

    @property
    def is_right(self) -> pl.Series:
        """Null in a row that has no item."""
        right = (self.gold_correct >= self.gold) & (self.predicted_correct >= self.predicted)
        return pl.select(pl.when(self.gold + self.predicted > 0).then(right)).to_series()


def count_metrics(rows: pl.DataFrame, preset: str = "ud") -> dict[str, Counts]:
    """By metric. The preset bears on UAS and LAS alone. ELAS takes enhanced graphs."""
    labels = {name: universal(pl.col(name)) for name in ("deprel", "pred_deprel")}
    cut = rows.with_columns(**labels, same_feats=_same_features(rows))
    same_upos, same_xpos = (pl.col(name) == pl.col(f"pred_{name}") for name in ("upos", "xpos"))
    same_lemma = (pl.col("lemma") == "_") | (pl.col("lemma") == pl.col("pred_lemma"))
    same_feats = pl.col("same_feats")
    cut = cut.with_columns(right_word=(RIGHT_ARC & same_upos & same_feats).fill_null(False))
    tokens = pl.col("token").is_not_null(), pl.col("pred_token").is_not_null()
    sentences = pl.col("id").eq_missing(1), pl.col("parse_id").eq_missing(1)
    words = IS_GOLD, IS_PREDICTED
    content = tuple(pl.col(name).is_in(CONTENT_RELATIONS) for name in labels)
    scored = tuple(side & is_scored(preset) for side in words)
    return {
        "Tokens": _same_spans(rows, tokens, "end"),
        "Sentences": _same_spans(rows, sentences, "sentence_end"),
        **_on_words(
            cut,
            {
                "Words": (*words, pl.lit(True)),
                "UPOS": (*words, same_upos),
                "XPOS": (*words, same_xpos),
                "UFeats": (*words, same_feats),
                "AllTags": (*words, same_upos & same_xpos & same_feats),
                "Lemmas": (*words, same_lemma),
            },
        ),
        **_on_words(
            with_labels_of(rows, preset),
            {"UAS": (*scored, RIGHT_HEAD), "LAS": (*scored, RIGHT_ARC)},
        ),
        **_on_words(
            cut,
            {
                "CLAS": (*content, RIGHT_ARC),
                "MLAS": (*content, pl.col("right_word") & _same_function_words(cut)),
                "BLEX": (*content, RIGHT_ARC & same_lemma),
            },
        ),
        **_enhanced(rows),
    }


def metrics_table(counts: Mapping[str, Counts]) -> pl.DataFrame:
    """For each `metric`, its `correct`, `gold` and `predicted` items, and the percentages."""
    sums = [
        (name, each.gold_correct.sum(), each.gold.sum(), each.predicted.sum())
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


def _on_words(rows: pl.DataFrame, rules: Mapping[str, tuple[pl.Expr, ...]]) -> dict[str, Counts]:
    """A rule says which gold words count, which of the parse's do, and when a pair is right."""
    columns = iter(
        rows.select(
            each.fill_null(False).cast(pl.Int32).alias(f"{name} {place}")
            for name, (gold, predicted, same) in rules.items()
            for place, each in enumerate((gold, predicted, gold & predicted & same))
        )
    )
    triples = zip(rules, columns, columns, columns, strict=True)
    return {name: Counts(gold, predicted, right, right) for name, gold, predicted, right in triples}


def _same_spans(rows: pl.DataFrame, starts: tuple[pl.Expr, pl.Expr], end: str) -> Counts:
    """Tokens or sentences. Each is counted in the row of its first word, where `starts` holds."""
    flags, spans = [], []
    for side, is_first in zip(("", "pred_"), starts, strict=True):
        flags.append(rows.select(is_first).to_series().cast(pl.Int32))
        span = pl.col(f"{side}start") * (1 << 32) + pl.col(f"{side}{end}")
        spans.append(rows.select(span.filter(is_first)).to_series().to_numpy())
    right = []
    for flag, own, other in zip(flags, spans, reversed(spans), strict=True):
        is_shared = other.take(other.searchsorted(own), mode="clip") == own
        found = np.zeros(len(rows), np.int32)
        # Tokens with no characters can share a span, and it counts once.
        found[flag.to_numpy() == 1] = is_shared & (np.diff(own, prepend=-1) > 0)
        right.append(pl.Series(found))
    return Counts(*flags, *right)


def _same_features(rows: pl.DataFrame) -> pl.Series:
    same = rows["feats"] == rows["pred_feats"]
    others = (~same).arg_true()
    gold, predicted = (
        map(_universal, rows[name].gather(others).to_list()) for name in ("feats", "pred_feats")
    )
    return same.scatter(others, pl.Series(list(map(eq, gold, predicted)), dtype=pl.Boolean))


@lru_cache(1 << 14)
def _universal(feats: str) -> list[str]:
    names = _UNIVERSAL_FEATURES
    return sorted(each for each in feats.split("|") if each.partition("=")[0] in names)


def _same_function_words(rows: pl.DataFrame) -> pl.Series:
    """Whether a word's function words, in both files, are all right in arc, tag and features."""
    spoilt = np.zeros(len(rows), bool)
    for side in ("", "pred_"):
        is_wrong = pl.col(f"{side}deprel").is_in(FUNCTION_RELATIONS) & ~pl.col("right_word")
        heads = rows.select(pl.col(f"{side}head_row").filter(is_wrong)).to_series().to_numpy()
        spoilt[heads[heads != ROOT_ROW]] = True
    return pl.Series(~spoilt)


def _enhanced(rows: pl.DataFrame) -> dict[str, Counts]:
    """Each pair of equal arcs counts, so two that differ only in subtype count four times in EULAS.

    That is what the official scorer does.
    """
    sides = [_enhanced_arcs(rows, "deps", "id"), _enhanced_arcs(rows, "pred_deps", "parse_id")]
    if not any(map(len, sides)):
        return {}

    def per_row(arcs: pl.DataFrame) -> pl.Series:
        return pl.Series(np.bincount(arcs["row"], minlength=len(rows)), dtype=pl.Int32)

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
