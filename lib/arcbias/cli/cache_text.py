"""What the cache holds, for the terminal."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from pathlib import Path

import polars as pl
from rich.filesize import decimal

from arcbias._core.cache.pruning import Entry
from arcbias._core.terminal import text_table


def describe_cache(cache: Path, entries: Sequence[Entry]) -> str:
    if not entries:
        return f"{cache} holds nothing"
    rows = []
    for kind, group in groupby(sorted(entries, key=lambda each: each.kind), lambda each: each.kind):
        own = list(group)
        last_used = date.fromtimestamp(max(entry.last_used for entry in own))
        rows.append((kind, len(own), size_of(own), str(last_used)))
    table = pl.DataFrame(rows, ["kind", "items", "size", "last used"], orient="row")
    return f"{cache} holds {size_of(entries)}\n{text_table(table)}"


def size_of(entries: Sequence[Entry]) -> str:
    return decimal(sum(entry.size for entry in entries))
