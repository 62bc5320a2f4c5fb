"""The matches that the page holds, each drawn into its tree."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from arcbias.drawing import Exhibit, Mark, Panel
from arcbias.engine.stored_run import StoredRun
from arcbias.matching import request as r

Row = dict[str, Any]
_MOST_DRAWN, _FEWEST_FOR_A_COUNT, _MOST_FOR_A_COUNT = 3000, 3, 500
_PLACE = ["treebank", "split", "sentence"]
_DRAWN = ("id", "form", "upos", "head", "deprel", "multiword_token")


class Cell(NamedTuple):
    """What one of the page's counts is of. None is all."""

    treebank: str | None = None
    key: str | None = None


def exhibits(run: StoredRun, request: r.Request, cells: Sequence[Any]) -> Iterator[Exhibit]:
    """For each count, some matches at even steps through all of them."""
    each = min(max(_MOST_DRAWN // len(cells), _FEWEST_FOR_A_COUNT), _MOST_FOR_A_COUNT)
    matches = run.scan("matches").with_row_index("the row")
    matches = matches if request.key else matches.with_columns(key=pl.lit(None, pl.String))
    wanted = pl.LazyFrame(cells, dict.fromkeys(Cell._fields, pl.String), orient="row")
    rows = []
    for kind in {tuple(value is not None for value in cell) for cell in cells}:
        names = [name for name, is_given in zip(Cell._fields, kind, strict=True) if is_given]
        own = matches.select("the row", *names)
        if names:
            own = own.join(wanted, names, "semi", maintain_order="left")
        is_taken = pl.int_range(pl.len(), dtype=pl.Int64) * each % pl.len() < each
        rows.append(own.filter(is_taken.over(names) if names else is_taken).select("the row"))
    drawn = matches.join(pl.concat(rows), "the row", "semi", maintain_order="left").collect()
    words = run.scan("arcs").select(*_PLACE, *_DRAWN).join(drawn.lazy(), _PLACE, "semi").collect()
    sentences = words.sort(*_PLACE, "id").rows_by_key(_PLACE, named=True)
    for match in drawn.iter_rows(named=True):
        yield _exhibit(match, sentences[tuple(match[name] for name in _PLACE)], request.pattern)


def _exhibit(match: Row, words: Sequence[Row], pattern: r.Block) -> Exhibit:
    ids = {node: match[f"{node}_id"] for node in pattern.nodes}
    below = {ids[each.dependent] for each in pattern.relations if isinstance(each, r.Edge)}
    marked = []
    for word in words:
        names = ",".join(node for node, number in ids.items() if number == word["id"])
        tag = f"{word['upos']} = {names}".removeprefix("_ ") if names else word["upos"]
        marked.append(
            word | {"upos": tag, "mark": Mark.NOTED if word["id"] in below else Mark.NONE}
        )
    name, key = match["treebank"], match["key"]
    place = f", at {match['file']}:{match['line']}" if match["file"] and match["line"] else ""
    sentence = match["sent_id"] or f"{match['split']} sentence {match['sentence']}"
    return Exhibit(
        f"{name}, {sentence}{place}",
        [] if key is None else [f"The key is {key}."],
        [Panel.of("", marked)],
        dict.fromkeys(
            (Cell(), Cell(name), Cell(key=key), Cell(name, key)),
            sorted(number - 1 for number in ids.values() if number),
        ),
    )
