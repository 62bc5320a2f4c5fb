"""Matches as lines of text, aligned at their first word, with each node's name at its word."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl
from rich.cells import cell_len

from arcbias._core.printable import printable
from arcbias.matching.search import Hits

_LEFT_CELLS, _WORDS_AFTER, _LONGEST_GAP = 32, 6, 8
_BOLD, _PLAIN = "\x1b[1;34m", "\x1b[0m"


def lines_of(hits: Hits, nodes: Sequence[str], is_styled: bool) -> Iterator[str]:
    matches, forms = hits.matches, hits.words["form"].cast(pl.String).fill_null("_")
    place = pl.concat_str("file", "line", separator=":", ignore_nulls=True).replace("", None)
    labels = [pl.coalesce(place, "sent_id", "sentence"), *(["key"] if "key" in matches else [])]
    columns = [
        [*map(printable, each.cast(pl.String).fill_null(""))] for each in matches.select(labels)
    ]
    widths = [max(map(cell_len, each), default=0) for each in columns]
    ids = matches.select(f"{node}_id" for node in nodes).rows() if nodes else [()] * len(matches)
    for start, end, own, *cells in zip(hits.starts, hits.ends, ids, *columns, strict=True):
        names: dict[int, list[str]] = {}
        for node, word in zip(nodes, own, strict=True):
            names.setdefault(word - 1, []).append(node)
        names.pop(-1, None)
        padded = (
            each + " " * (most - cell_len(each)) for each, most in zip(cells, widths, strict=True)
        )
        yield f"{'  '.join(padded)}  {_text(forms[start:end].to_list(), names, is_styled)}\n"


def _text(forms: list[str], names: Mapping[int, Sequence[str]], is_styled: bool) -> str:
    """With no word to mark, it is the whole sentence."""
    if not names:
        return printable(" ".join(forms))
    first, last = min(names), max(names)
    left = printable(" ".join(forms[max(0, first - _LEFT_CELLS) : first]))
    while cell_len(left) > _LEFT_CELLS:
        left = "… " + left.removeprefix("… ").partition(" ")[2]
    parts, previous = [" " * (_LEFT_CELLS - cell_len(left)) + left], first - 1
    for place in sorted(names):
        gap = forms[previous + 1 : place]
        gap = gap if len(gap) <= _LONGEST_GAP else [*gap[:3], "…", *gap[-3:]]
        marked = printable(f"[{','.join(names[place])} {forms[place]}]")
        parts += [*map(printable, gap), f"{_BOLD}{marked}{_PLAIN}" if is_styled else marked]
        previous = place
    after = forms[last + 1 :]
    parts += map(printable, after[:_WORDS_AFTER] + ["…"] * (len(after) > _WORDS_AFTER))
    return " ".join(parts)
