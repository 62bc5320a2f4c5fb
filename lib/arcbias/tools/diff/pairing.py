"""Which sentence of the old edition is which of the new one."""

from collections.abc import Callable
from functools import lru_cache

import polars as pl

from arcbias.treebank.lines import FIELDS
from arcbias.treebank.surface import FORM, SENTENCE, STARTS_TOKEN

COMPARED = (*FIELDS[1:], "multiword_token", "empty_nodes")
"""The columns in which a word can change. Comments are not among them."""

_ID, _TEXT, _SPLIT = "sent_id", "text", "split"
_BY_TEXT = (("content", _SPLIT), ("content",), (_TEXT, _SPLIT), (_TEXT,))
"""Among sentences with one text, the most alike are paired first."""
_ALIKE = 0.6
"""Two texts are versions of one if they share over this part of their runs of three letters."""
_NEAR = 5


def sentences_of(words: pl.DataFrame) -> pl.DataFrame:
    """Each sentence's `number` and place, with its `text` and a hash of all its `content`."""
    # Where a licence withholds a form, its tag stands in.
    token = pl.when(FORM == "_").then("upos").otherwise(FORM)
    parts = words.select(
        *(_SPLIT, "sentence", _ID, "file", "line"),
        number=SENTENCE,
        text=pl.when(STARTS_TOKEN).then(token),
        content=pl.struct("id", *COMPARED).hash(),
    )
    grouped = parts.group_by("number", maintain_order=True).agg(
        pl.first(_SPLIT, "sentence", _ID, "file", "line"), _TEXT, pl.col("content").bitwise_xor()
    )
    text = pl.col(_TEXT).list.join("").str.replace_all(r"\p{Zs}", "").str.normalize()
    return grouped.with_columns(text)


def paired(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """For two tables from `sentences_of`, the `old` and the `new` number of each pair.

    Sentences pair by their `sent_id`, and else by their text. But an id can pass to another
    sentence, as when a treebank is numbered anew after an insertion. So an id whose two texts are
    unlike counts only if nothing else explains them. Where each split counts its sentences from 1,
    an id names a sentence only together with its split.
    """
    recurs = pl.col(_SPLIT).n_unique().over(_ID) > 1
    is_local = any(len(side.drop_nulls(_ID).filter(recurs)) for side in (old, new))
    name = pl.format("{} {}", _SPLIT, _ID) if is_local else pl.col(_ID)
    matching = _Matching(old.with_columns(name=name), new.with_columns(name=name))
    matching.take(matching.agreeing("name", "content"))
    matching.take(matching.agreeing("name", _TEXT))
    matching.take(matching.edited())
    for keys in _BY_TEXT:
        matching.take(matching.agreeing(*keys))
    matching.take(matching.edited_and_renumbered())
    if not matching.shows_renumbering():
        matching.take(matching.agreeing("name"))
    return matching.pairs["old", "new"]


class _Matching:
    """The sentences of both editions that have no partner yet, and the pairs so far."""

    def __init__(self, old: pl.DataFrame, new: pl.DataFrame) -> None:
        # A sentence's id `is_reused` if the other edition has it too.
        self.old, self.new = (
            own.with_columns(
                is_reused=pl.col("name").is_in(other["name"].implode()).fill_null(False)
            )
            for own, other in ((old, new), (new, old))
        )
        self._all = self.old, self.new
        self.pairs = pl.DataFrame(schema=dict.fromkeys(("old", "new"), old.schema["number"]))

    def take(self, pairs: pl.DataFrame) -> None:
        self.pairs = pl.concat([self.pairs, pairs["old", "new"].cast(self.pairs.schema)])
        self.old = self.old.join(
            self.pairs, left_on="number", right_on="old", how="anti", maintain_order="left"
        )
        self.new = self.new.join(
            self.pairs, left_on="number", right_on="new", how="anti", maintain_order="left"
        )

    def agreeing(self, *keys: str) -> pl.DataFrame:
        """The pairs that agree in `keys`, with their texts. Where several do, they go in order."""
        turn = pl.int_range(pl.len()).over(keys)
        old = self.old.select(*keys, turn=turn, old="number", old_text=_TEXT)
        return old.join(
            self.new.select(*keys, turn=turn, new="number", new_text=_TEXT), [*keys, "turn"]
        )

    def edited(self) -> pl.DataFrame:
        """Those with one id and like texts, unless both texts are found under other ids."""
        has_passed = pl.col("old_text").is_in(self.new[_TEXT].implode())
        has_passed &= pl.col("new_text").is_in(self.old[_TEXT].implode())
        pairs = self.agreeing("name")
        passed = pairs.filter(has_passed)
        pairs = pairs.filter(
            ~pl.col("old_text").is_in(passed["new_text"].implode()),
            ~pl.col("new_text").is_in(passed["old_text"].implode()),
            ~has_passed,
        )
        # Measured by the shorter text, a sentence is like either half that it was cut into.
        return pairs.filter(_likeness(pairs, min) > _ALIKE)

    def edited_and_renumbered(self) -> pl.DataFrame:
        """Those with like texts at about one place, where an id has gone to another sentence."""
        sides = []
        for own, side in ((self.old, "old"), (self.new, "new")):
            before = self.pairs.select(number=side, after="new").sort("number")
            placed = own.join_asof(before, on="number").with_columns(pl.col("after").fill_null(-1))
            turn = pl.int_range(pl.len()).over("after")
            named = {side: "number", f"{side}_text": _TEXT, f"{side}_is_reused": "is_reused"}
            sides.append(placed.select("after", turn=turn, **named))
        steps = pl.DataFrame({"step": range(-_NEAR, _NEAR + 1)})
        near = sides[0].join(steps, how="cross").with_columns(pl.col("turn") + pl.col("step"))
        pairs = near.join(sides[1], ["after", "turn"]).filter(
            pl.col("old_is_reused") | pl.col("new_is_reused")
        )
        pairs = pairs.with_columns(likeness=_likeness(pairs, max)).filter(
            pl.col("likeness") > _ALIKE
        )
        best_first = pairs.sort(-pl.col("likeness"), "old", "new")
        return best_first.filter(pl.col("old").is_first_distinct()).filter(
            pl.col("new").is_first_distinct()
        )

    def shows_renumbering(self) -> bool:
        old, new = (
            side[self.pairs[name]] for side, name in zip(self._all, ("old", "new"), strict=True)
        )
        return bool(((old["name"] != new["name"]) & old["is_reused"] & new["is_reused"]).any())


def _likeness(pairs: pl.DataFrame, base: Callable[[int, int], int]) -> pl.Series:
    """The runs of three letters that two texts share, as a part of the `base` of their numbers."""

    @lru_cache(4096)
    def runs(text: str) -> set[str]:
        return {text[start : start + 3].lower() for start in range(max(len(text) - 2, 1))}

    both = (map(runs, texts) for texts in pairs["old_text", "new_text"].iter_rows())
    return pl.Series(
        [len(old & new) / base(len(old), len(new)) for old, new in both], dtype=pl.Float64
    )
