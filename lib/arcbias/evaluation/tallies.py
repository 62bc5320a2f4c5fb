"""The one definition of each score, in percent.

A table with gold and predicted arcs side by side becomes a *tally*, which counts what is right in
each word or sentence. Every score is a ratio of sums over a tally's rows.
"""

from typing import Literal, NamedTuple

import polars as pl

from arcbias._core.errors import unknown
from arcbias.treebank.bins import Frame

RIGHT_HEAD = pl.col("pred_head") == pl.col("head")
RIGHT_LABEL = pl.col("pred_deprel") == pl.col("deprel")
RIGHT_ARC = RIGHT_HEAD & RIGHT_LABEL

_IS_ROOT, _IS_PREDICTED_ROOT = pl.col("head") == 0, pl.col("pred_head") == 0
_COUNTED = {
    "words": pl.col("head").is_not_null(),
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


ATTACHMENT = {"uas": ratio("heads", "words"), "las": ratio("arcs", "words")}
"""Over a tally of words or of sentences. The other measures take one of sentences."""

MEASURES = {
    "las": ATTACHMENT["las"],
    "uas": ATTACHMENT["uas"],
    "la": ratio("labels", "words"),
    "lcm": percent(pl.col("arcs") == pl.col("words")),
    "ucm": percent(pl.col("heads") == pl.col("words")),
    "macro_las": percent(pl.col("arcs") / pl.col("words")),
}

ROOT_MEASURES = {
    "root_precision": ratio("right_roots", "predicted_roots"),
    "root_recall": ratio("right_roots", "roots"),
}


def universal(label: pl.Expr) -> pl.Expr:
    """A relation without its subtype, as UD's scorer compares it: `nmod` for `nmod:poss`."""
    return label.str.replace(":.*", "")


def under_preset(words: Frame, name: str) -> Frame:
    """The words that a preset scores, with labels as it compares them."""
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    if not PRESETS[name].counts_punctuation:
        words = words.filter(~pl.col("form").str.contains(r"^\p{P}+$"))
    if not PRESETS[name].whole_labels:
        words = words.with_columns(universal(pl.col("deprel", "pred_deprel")))
    return words


def tally(words: Frame, per: Literal["word", "sentence"] = "sentence") -> Frame:
    """The `words`; the right `heads`, `labels` and `arcs`; and the roots. Apply a preset first."""
    counts = words.with_columns(**{name: each.cast(pl.Int64) for name, each in _COUNTED.items()})
    if per == "word":
        return counts
    sentences = counts.group_by("sentence", maintain_order=True).agg(pl.sum(*_COUNTED))
    return sentences.cast(pl.Int64)


def title_of(measure: str) -> str:
    """A measure's name as a heading."""
    return measure.upper().replace("MACRO_", "macro ")
