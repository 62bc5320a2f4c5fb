"""Set the words of paired sentences side by side, and say how each has changed.

Both tables have a column `pair`, which numbers the sentences alike, and are sorted by it.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import polars as pl

from arcbias.evaluation.alignment import align
from arcbias.evaluation.spans import with_tokens
from arcbias.tools.diff.pairing import COMPARED
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.surface import LAST_ID, last_id

ADDED, REMOVED, MOVED, CHANGED, SAME = "added", "removed", "moved", "changed", "same"
_OF_A_WORD = ("line", "id", *COMPARED)
WORDS = pl.Schema(
    {
        "pair": pl.Int32(),
        "status": pl.String(),
        "fields": pl.String(),
        **{side + name: ARC_SCHEMA[name] for side in ("", "old_") for name in _OF_A_WORD},
    }
)
_PARTNERS = pl.Schema(dict.fromkeys(("pair", "old_id", "id"), pl.Int32()))
_HEAD_IN_DEPS = re.compile(r"(?:^|(?<=\|))[1-9][0-9]*")

_id, _old_id = pl.col("id"), pl.col("old_id")


def side_by_side(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """A row for each pair of words and for each word without a partner, in the sentences' order."""
    partners = _partners(old, new)
    before = old.select("pair", pl.col(_OF_A_WORD).name.prefix("old_"))
    # A word that is gone stands after the partner of the last word before it that has one.
    before = before.join(partners, ["pair", "old_id"], "left", maintain_order="left").with_columns(
        after=_id.forward_fill().over("pair").fill_null(0)
    )
    rows = (
        before.join(new.select("pair", *_OF_A_WORD), ["pair", "id"], "full", coalesce=True)
        .sort("pair", pl.coalesce("after", "id"), "old_id")
        .join(
            partners.select("pair", old_head="old_id", head_now="id"),
            ["pair", "old_head"],
            "left",
            maintain_order="left",
        )
    )
    differs = _differences(rows)
    names = (pl.when(test).then(pl.lit(name)) for name, test in differs.items())
    fields = pl.concat_str(names, separator=", ", ignore_nulls=True).replace("", None)
    rows = rows.with_columns(fields=pl.when(_id.is_not_null(), _old_id.is_not_null()).then(fields))
    status = pl.coalesce(
        pl.when(_old_id.is_null()).then(pl.lit(ADDED)),
        pl.when(_id.is_null()).then(pl.lit(REMOVED)),
        pl.when(pl.col("fields").is_not_null()).then(pl.lit(CHANGED)),
        pl.lit(SAME),
    )
    return rows.with_columns(status=status).select(WORDS.names()).cast(WORDS)


def _differences(rows: pl.DataFrame) -> dict[str, pl.Expr]:
    """An id that has merely shifted, since a word was added before it, is no difference."""
    is_renumbered = (_id != _old_id).any().over("pair")
    differs = {name: pl.col(name).ne_missing(pl.col(f"old_{name}")) for name in COMPARED}
    old_head = pl.when(old_head=0).then(0).otherwise("head_now")
    differs["head"] = pl.col("head").ne_missing(old_head)
    differs["deps"] = pl.col("deps") != _renumbered_deps(rows, is_renumbered)
    old_token = pl.col("old_multiword_token")
    old_last_id = last_id(old_token)
    differs["multiword_token"] = (LAST_ID - _id).ne_missing(old_last_id - _old_id) | (
        _without(r"^[^\t]*", "multiword_token").ne_missing(
            _without(r"^[^\t]*", "old_multiword_token")
        )
    )
    differs["empty_nodes"] &= ~is_renumbered | (
        _without("[0-9]+", "empty_nodes").ne_missing(_without("[0-9]+", "old_empty_nodes"))
    )
    return differs


def _without(pattern: str, column: str) -> pl.Expr:
    return pl.col(column).str.replace_all(pattern, "")


def _renumbered_deps(rows: pl.DataFrame, is_renumbered: pl.Expr) -> pl.Series:
    """The old DEPS, with the ids that their heads have now."""
    shifted = rows.with_row_index().filter(
        is_renumbered, (pl.col("old_deps") != "_").any().over("pair")
    )
    shifted = shifted.drop_nulls("old_id").cast({"old_id": pl.String, "id": pl.String})
    sentences = shifted.group_by("pair", maintain_order=True).agg("old_id", "id", "old_deps")
    cells = []
    for _, old_ids, ids, deps in sentences.iter_rows():
        now = dict(zip(old_ids, ids, strict=True))
        cells += [_with_ids(each, now) for each in deps]
    return rows["old_deps"].clone().scatter(shifted["index"], pl.Series(cells, dtype=pl.String))


def _with_ids(deps: str, now: dict[str, str | None]) -> str:
    """A head that is gone gets no id, so that it cannot pass for the word that has its id now."""
    return _HEAD_IN_DEPS.sub(lambda head: now.get(head[0], head[0]) or "", deps)


def _partners(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The scorer aligns two tokenisations of one text. Where the text was edited, forms decide."""
    spellings = (
        with_tokens(side)
        .group_by("pair", maintain_order=True)
        .agg(pl.col("token").str.join(), "form")
        for side in (old, new)
    )
    both = next(spellings).join(next(spellings), "pair", suffix="_new", maintain_order="left")
    is_same = pl.col("form") == pl.col("form_new")
    is_same_text = pl.col("token") == pl.col("token_new")
    same, retokenised = (
        pl.col("pair").is_in(both.filter(test)["pair"].implode())
        for test in (is_same, ~is_same & is_same_text)
    )
    edited = both.filter(~is_same, ~is_same_text)["pair", "form", "form_new"]
    matches = [(pair, *ids) for pair, *forms in edited.iter_rows() for ids in _by_forms(*forms)]
    return pl.concat(
        [
            old.filter(same).select("pair", old_id="id", id="id"),
            _aligned(old.filter(retokenised), new.filter(retokenised)),
            pl.DataFrame(matches, _PARTNERS, orient="row"),
        ]
    )


def _aligned(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    if old.is_empty():
        return pl.DataFrame(schema=_PARTNERS)
    numbered = (
        side.with_columns(sentence="pair", sent_id=pl.col("pair").cast(pl.String))
        for side in (old, new)
    )
    rows = align(next(numbered), next(numbered), ("the old edition", "the new one"))
    rows = rows.filter(pl.col("sentence") == pl.col("parse_sentence")).drop_nulls("id")
    return rows.select(pair="sentence", old_id="id", id="parse_id")


def _by_forms(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The ids of words that stay, whatever their case, and of those replaced one for one."""
    old, new = [*map(str.lower, old)], [*map(str.lower, new)]
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if end - start == new_end - new_start:
            yield from zip(
                range(start + 1, end + 1), range(new_start + 1, new_end + 1), strict=True
            )
