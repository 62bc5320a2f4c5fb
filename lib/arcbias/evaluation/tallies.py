"""The one definition of each score, in percent.

A table with gold and predicted arcs side by side becomes a *tally*, which counts what is right in
each word or sentence. Every score is a ratio of sums over a tally's rows. If the table is an
alignment, some rows lack one of the two words, and a score is the F1 of precision and recall.
"""

from typing import Literal, NamedTuple

import polars as pl

from arcbias._core.errors import unknown
from arcbias.treebank.bins import Frame

IS_GOLD, IS_PREDICTED = pl.col("head").is_not_null(), pl.col("pred_head").is_not_null()
RIGHT_HEAD = pl.col("pred_head").eq_missing(pl.col("head"))
RIGHT_LABEL = pl.col("pred_deprel").eq_missing(pl.col("deprel"))
RIGHT_ARC = RIGHT_HEAD & RIGHT_LABEL

_IS_ROOT, _IS_PREDICTED_ROOT = pl.col("head").eq_missing(0), pl.col("pred_head").eq_missing(0)
_COUNTED = {
    "words": IS_GOLD,
    "predicted": IS_PREDICTED,
    "heads": RIGHT_HEAD,
    "labels": RIGHT_LABEL,
    "arcs": RIGHT_ARC,
    "roots": _IS_ROOT,
    "predicted_roots": _IS_PREDICTED_ROOT,
    "right_roots": _IS_ROOT & _IS_PREDICTED_ROOT,
}


class Preset(NamedTuple):
    """A scorer's conventions."""

    counts_punctuation: bool
    whole_labels: bool


PRESETS = {
    "ud": Preset(counts_punctuation=True, whole_labels=False),
    "malteval": Preset(counts_punctuation=True, whole_labels=True),
    "conll-x": Preset(counts_punctuation=False, whole_labels=True),
}


def percent(holds: pl.Expr) -> pl.Expr:
    """The share of rows for which something holds: null if there are none."""
    return 100 * holds.mean()


def ratio(part: str, whole: str) -> pl.Expr:
    """One column's sum as a share of another's: null if that is 0."""
    return pl.when(pl.sum(whole) > 0).then(100 * pl.sum(part) / pl.sum(whole))


_BOTH = pl.col("words") + pl.col("predicted")


def f1(right: str) -> pl.Expr:
    """Where the parse has the gold file's words, this is just the share of them that are right."""
    return pl.when(_BOTH.sum() > 0).then(200 * pl.sum(right) / _BOTH.sum())


ATTACHMENT = {"uas": f1("heads"), "las": f1("arcs")}
"""Over a tally of words or of sentences. The other measures take one of sentences."""

MEASURES = {
    "las": ATTACHMENT["las"],
    "uas": ATTACHMENT["uas"],
    "la": f1("labels"),
    "lcm": percent(2 * pl.col("arcs") == _BOTH),
    "ucm": percent(2 * pl.col("heads") == _BOTH),
    "macro_las": percent(2 * pl.col("arcs") / _BOTH),
}
"""The six measures by name, each as an expression over a tally with a row for each sentence."""

ROOT_MEASURES = {
    "root_precision": ratio("right_roots", "predicted_roots"),
    "root_recall": ratio("right_roots", "roots"),
}


def universal(label: pl.Expr) -> pl.Expr:
    """A relation without its subtype, as UD's scorer compares it: `nmod` for `nmod:poss`."""
    return label.str.slice(0, label.str.find(":", literal=True))


def under_preset(words: Frame, name: str) -> Frame:
    """The words that a preset scores, with labels as it compares them."""
    words = with_labels_of(words, name)
    return words if PRESETS[name].counts_punctuation else words.filter(is_scored(name))


def with_labels_of(words: Frame, preset: str) -> Frame:
    """With labels as a preset compares them."""
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    if PRESETS[preset].whole_labels:
        return words
    return words.with_columns(universal(pl.col(name)) for name in ("deprel", "pred_deprel"))


def is_scored(preset: str) -> pl.Expr:
    """Whether a preset counts a row. The gold word's form decides, if there is one."""
    if PRESETS[preset].counts_punctuation:
        return pl.lit(True)
    form = pl.coalesce(pl.selectors.by_name("form", "pred_form", require_all=False))
    return ~form.str.contains(r"^\p{P}+$")


def tally(words: Frame, per: Literal["word", "sentence"] = "sentence") -> Frame:
    """The gold `words` and those `predicted`; the right `heads`, `labels` and `arcs`; the roots.

    Apply a preset first.
    """
    counts = words.with_columns(**{name: each.cast(pl.Int64) for name, each in _COUNTED.items()})
    if per == "word":
        return counts
    sentences = counts.group_by("sentence", maintain_order=True).agg(pl.sum(*_COUNTED))
    return sentences.cast(pl.Int64)


def title_of(measure: str) -> str:
    """A measure's name as a heading."""
    return measure.upper().replace("MACRO_", "macro ")
