"""The tables that say how one treebank has changed. None of them holds the treebank's name."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from arcbias.tools.diff.pairing import COMPARED, paired, sentences_of
from arcbias.tools.diff.words import ADDED, CHANGED, MOVED, REMOVED, SAME, WORDS, side_by_side
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.layout import UNSPLIT
from arcbias.treebank.surface import SENTENCE

RENAMED, UNCHANGED = "renamed", "unchanged"
OF_SENTENCES = (CHANGED, ADDED, REMOVED, MOVED)
"""The values of `status` in the table `changes`."""
WORD_ADDED, WORD_REMOVED = "word added", "word removed"
FIELD_NAMES = (WORD_ADDED, WORD_REMOVED, *COMPARED)
"""The values of `field` in the table `fields`."""

OF_A_TREE = (WORD_ADDED, WORD_REMOVED, "head", "deprel")
_PLACE: dict[str, Any] = {
    "split": str,
    "sent_id": str,
    "file": str,
    "line": pl.Int32,
    "sentence": pl.Int32,
}
_SIZES = ("old_sentences", "sentences", "old_words", "words")
_COUNTS: dict[str, Any] = {
    **dict.fromkeys((*OF_SENTENCES, "trees_changed", *_SIZES, "other_sent_id"), int),
    "reordered": bool,
}
_SUBSTITUTIONS = {"old": str, "new": str, "words": int}
SCHEMAS: dict[str, pl.Schema] = {
    "totals": pl.Schema({"status": str, "old_name": str, **_COUNTS}),
    "changes": pl.Schema(
        {"split": str, "sent_id": str, "status": str, "fields": str}
        | _PLACE
        | {f"old_{name}": kind for name, kind in _PLACE.items()}
        | {"pair": pl.Int32}
    ),
    "fields": pl.Schema({"field": str, "words": int, "sentences": int}),
    "relations": pl.Schema(_SUBSTITUTIONS),
    "tags": pl.Schema(_SUBSTITUTIONS),
    "words": pl.Schema({"split": pl.String(), "sent_id": pl.String(), **WORDS}),
}

_IS_PAIRED = pl.col("number").is_not_null() & pl.col("old_number").is_not_null()
# A file whose name gives no split may be any of them.
_HAS_SPLITS = pl.all_horizontal(pl.col("split", "old_split") != UNSPLIT)
_HAS_STATUS = {
    CHANGED: _IS_PAIRED & (pl.col("content") != pl.col("old_content")),
    ADDED: pl.col("old_number").is_null(),
    REMOVED: pl.col("number").is_null(),
    MOVED: _HAS_SPLITS & (pl.col("split") != pl.col("old_split")),
}


def differences(
    old: Mapping[str, pl.DataFrame], new: Mapping[str, pl.DataFrame]
) -> dict[str, pl.DataFrame]:
    """Of two editions, each with an arc table for every split that it has."""
    before, after = _joined(old), _joined(new)
    pairs = _all_pairs(sentences_of(before), sentences_of(after))
    listed = pairs.filter(pl.any_horizontal(_HAS_STATUS.values()))
    listed = listed.with_columns(pair=pl.int_range(pl.len(), dtype=pl.Int32))
    words = side_by_side(
        _words_of(before, listed, "old_number"), _words_of(after, listed, "number")
    )
    fields = _fields_by_word(words.join(listed.filter(_HAS_STATUS[CHANGED]), "pair", "semi"))
    changes = _changes(listed, fields)
    by_field = fields.group_by("field").agg(words=pl.len(), sentences=pl.n_unique("pair"))
    places = changes.unique("pair")["pair", "split", "sent_id"]
    tables = {
        "changes": changes,
        "fields": by_field.sort("field"),
        "relations": _substitutions(words, "deprel"),
        "tags": _substitutions(words, "upos"),
        "words": words.join(places, "pair", maintain_order="left"),
    }
    return {"counts": _counts(pairs, fields, len(before), len(after))} | {
        name: table.select(SCHEMAS[name].names()).cast(SCHEMAS[name])
        for name, table in tables.items()
    }


def unchanged(sentences: int, words: int) -> dict[str, pl.DataFrame]:
    """What `differences` gives for the same files twice."""
    tables = differences({}, {})
    sizes = dict(zip(_SIZES, (sentences, sentences, words, words), strict=True))
    return tables | {"counts": tables["counts"].with_columns(**sizes).cast(pl.Schema(_COUNTS))}


def totals(counts: pl.DataFrame, name: str, old_name: str | None) -> pl.DataFrame:
    """A treebank's row of the table `totals`, from the `counts` that `differences` gave."""
    row = counts.row(0, named=True)
    is_changed = any(row[each] for each in (*OF_SENTENCES, "reordered"))
    is_renamed = old_name not in (None, name)
    tests = {
        ADDED: not row["old_sentences"],
        REMOVED: not row["sentences"],
        RENAMED: is_renamed,
        CHANGED: is_changed,
    }
    status = next((each for each, holds in tests.items() if holds), UNCHANGED)
    own = {"status": [status], "old_name": [old_name if is_renamed else None]}
    return pl.DataFrame(own, dict.fromkeys(own, pl.String)).hstack(counts)


def _joined(splits: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    parts = {"": pl.DataFrame(schema=ARC_SCHEMA), **splits}.items()
    return pl.concat(
        words.select(ARC_SCHEMA.names()).with_columns(split=pl.lit(name)) for name, words in parts
    )


def _all_pairs(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """A row for each sentence of the new edition, and then for each that is gone."""
    pairs = paired(old, new).select(old_number="old", number="new")
    return (
        new.join(pairs, "number", "left")
        .join(old.select(pl.all().name.prefix("old_")), "old_number", "full", coalesce=True)
        .sort("number", "old_number", nulls_last=True)
    )


def _changes(listed: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    """A row for each status that a pair has. A sentence that was removed has its old place."""
    named = fields.unique(["pair", "field"]).sort("field").group_by("pair")
    summaries = named.agg(fields=pl.col("field").cast(pl.String).str.join(", "))
    rows = (
        listed.filter(test).with_columns(status=pl.lit(each)) for each, test in _HAS_STATUS.items()
    )
    place = (
        pl.when(status=REMOVED).then(f"old_{name}").otherwise(name).alias(name) for name in _PLACE
    )
    return (
        pl.concat(rows)
        .sort("pair", maintain_order=True)
        .join(summaries, "pair", "left", maintain_order="left")
        .with_columns(place)
    )


def _counts(pairs: pl.DataFrame, fields: pl.DataFrame, old_words: int, words: int) -> pl.DataFrame:
    staying = pairs.filter(_IS_PAIRED, ~_HAS_STATUS[MOVED]).partition_by("split", "old_split")
    return pairs.select(
        **{status: test.sum() for status, test in _HAS_STATUS.items()},
        trees_changed=fields.filter(pl.col("field").is_in(OF_A_TREE))["pair"].n_unique(),
        old_sentences=pl.count("old_number"),
        sentences=pl.count("number"),
        old_words=old_words,
        words=words,
        other_sent_id=(_IS_PAIRED & pl.col("sent_id").ne_missing(pl.col("old_sent_id"))).sum(),
        reordered=not all(each["old_number"].is_sorted() for each in staying),
    ).cast(pl.Schema(_COUNTS))


def _words_of(words: pl.DataFrame, listed: pl.DataFrame, number: str) -> pl.DataFrame:
    wanted = listed.select("pair", number=number).drop_nulls()
    return wanted.join(words.with_columns(number=SENTENCE), "number", maintain_order="left_right")


def _fields_by_word(words: pl.DataFrame) -> pl.DataFrame:
    """The `pair` and the `field` of each difference."""
    alone = pl.col("status").replace({ADDED: WORD_ADDED, REMOVED: WORD_REMOVED})
    field = pl.coalesce("fields", alone).str.split(", ")
    rows = words.filter(pl.col("status") != SAME).select("pair", field=field).explode("field")
    return rows.cast({"field": pl.Enum(FIELD_NAMES)})


def _substitutions(words: pl.DataFrame, column: str) -> pl.DataFrame:
    return (
        words.filter(pl.col(column) != pl.col(f"old_{column}"))
        .group_by(old=f"old_{column}", new=column)
        .agg(words=pl.len())
        .sort("words", "old", "new", descending=[True, False, False])
    )
