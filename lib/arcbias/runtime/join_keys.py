"""One column to join by, which names a sentence or a word across all splits and treebanks."""

from collections.abc import Collection, Mapping

import polars as pl

from arcbias._core.errors import ArcbiasError

KEYS = ("sentence_key", "word_key", "head_key")
_OF_THE_ARCS = ("arcs", "predictions", "sentences", "suspects", "matches")
"""The tables whose column `sentence` counts the sentences of `arcs`."""


def with_keys(
    tables: Mapping[str, pl.LazyFrame], wanted: Collection[str], is_checked: bool = True
) -> dict[str, pl.LazyFrame]:
    """A key is a text such as `Welsh-CCG/test/12/3`. A root's `head_key` is null."""
    keyed = dict(tables)
    arcs = tables["arcs"].collect_schema() if "arcs" in tables else {}
    if not wanted or "sentence" not in arcs:
        return keyed
    # A run has one release of each treebank, and most of its tables do not name that.
    names = [*(["release"] if "splits" not in tables else []), "treebank", "split"]
    names = [name for name in names if name in arcs]
    if is_checked and "splits" not in tables and "id" in arcs:
        _refuse_repeats(tables["arcs"], names)
    sentence = pl.concat_str(*names, "sentence", separator="/", ignore_nulls=True)
    word, head = (pl.concat_str(sentence, each, separator="/") for each in ("id", "head"))
    keys = {"sentence": sentence, "id": word, "head": pl.when(pl.col("head") != 0).then(head)}
    for name in keyed.keys() & _OF_THE_ARCS:
        if {*names, "sentence"} <= {*(columns := keyed[name].collect_schema())}:
            keyed[name] = keyed[name].with_columns(
                expression.alias(key)
                for key, (column, expression) in zip(KEYS, keys.items(), strict=True)
                if key in wanted and column in columns and key not in columns
            )
    return keyed


def _refuse_repeats(arcs: pl.LazyFrame, names: list[str]) -> None:
    firsts = arcs.filter(id=1).select(*names, "sentence")
    if firsts.select(pl.struct(pl.all()).is_duplicated().any()).collect().item():
        raise ArcbiasError(
            "two sentences of one split have the same number, so no key can tell them apart. Number"
            ' them anew: words.with_columns(sentence=(pl.col("id") == 1).cum_sum() - 1)'
        )
