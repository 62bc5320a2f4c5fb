"""Which sentence of the old edition is which of the new one."""

import polars as pl

from arcbias.treebank.lines import FIELDS
from arcbias.treebank.surface import FORM, SENTENCE, STARTS_TOKEN

COMPARED = (*FIELDS[1:], "multiword_token", "empty_nodes")
"""The columns in which a word can change. Comments are not among them."""

_ID, _TEXT, _SPLIT = "sent_id", "text", "split"
_BY_TEXT = (("content", _SPLIT), ("content",), (_TEXT, _SPLIT), (_TEXT,))
"""Among sentences with one text, the most alike are paired first."""


def sentences_of(words: pl.DataFrame) -> pl.DataFrame:
    """Each sentence's `number` and place, with hashes of its `text` and of all its `content`."""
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
    return grouped.with_columns(text.hash())


def paired(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """For two tables from `sentences_of`, the `old` and the `new` number of each pair.

    Sentences pair by their `sent_id`, and else by their text. Where each split counts its sentences
    from 1, an id names a sentence only together with its split.
    """
    recurs = pl.col(_SPLIT).n_unique().over(_ID) > 1
    is_local = any(len(side.drop_nulls(_ID).filter(recurs)) for side in (old, new))
    name = (_ID, _SPLIT) if is_local else (_ID,)
    matching = _Matching(old, new)
    matching.by(*name, "content")
    matching.by(*name, _TEXT)
    displaced = pl.col(_TEXT).is_in(matching.displaced_texts(name).implode())
    for keys in _BY_TEXT:
        matching.by(*keys, among=displaced)
    matching.by(*name)
    for keys in _BY_TEXT:
        matching.by(*keys)
    return pl.concat(matching.pairs)


class _Matching:
    """The sentences of both editions that have no partner yet, and the pairs so far."""

    def __init__(self, old: pl.DataFrame, new: pl.DataFrame) -> None:
        self.old, self.new, self.pairs = old, new, list[pl.DataFrame]()

    def by(self, *keys: str, among: pl.Expr | bool = True) -> None:
        """Pair those that agree in `keys`. Where several do, they pair in their order."""
        old, new = (
            side.filter(among).select(*keys, "number", turn=pl.int_range(pl.len()).over(keys))
            for side in (self.old, self.new)
        )
        pairs = old.join(new, [*keys, "turn"]).select(old="number", new="number_right")
        self.pairs.append(pairs)
        self.old = self.old.filter(~pl.col("number").is_in(pairs["old"].implode()))
        self.new = self.new.filter(~pl.col("number").is_in(pairs["new"].implode()))

    def displaced_texts(self, name: tuple[str, ...]) -> pl.Series:
        """Those whose id has passed to another sentence, as after an insertion and a renumbering.

        The sign is an id whose old text and new text are both found elsewhere in the other edition.
        """
        old, new = (side.unique(name, keep="first") for side in (self.old, self.new))
        passed = old.join(new, name).filter(
            pl.col(_TEXT).is_in(self.new[_TEXT].implode()),
            pl.col("text_right").is_in(self.old[_TEXT].implode()),
        )
        return pl.concat([passed[_TEXT], passed["text_right"]])
