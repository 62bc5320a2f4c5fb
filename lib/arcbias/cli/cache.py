"""`arcbias cache` and `arcbias cache prune`."""

import re
from collections.abc import Mapping
from typing import Annotated

from typer import BadParameter, Context, Option, Typer

from arcbias._core.errors import counted
from arcbias.cli.options import CacheFolder, comma_separated

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800, "": 86_400}
_BYTES = {"": 1, "b": 1} | {
    letter + ending: base**power
    for power, letter in enumerate("kmgt", 1)
    for ending, base in {"": 1000, "b": 1000, "ib": 1024}.items()
}
_USUAL_AGE = "30d"

app = Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(context: Context, cache: CacheFolder = None) -> None:
    """Show what the cache holds, or prune it."""
    context.obj = cache
    if context.invoked_subcommand:
        return

    from arcbias._core.cache.home import cache_home
    from arcbias._core.cache.pruning import entries_of
    from arcbias.cli.cache_text import describe_cache

    cache = cache or cache_home()
    print(describe_cache(cache, entries_of(cache)))


@app.command()
def prune(
    context: Context,
    older_than: Annotated[
        str | None, Option(help="Remove what has not been used for 30d, 12h, ...", metavar="AGE")
    ] = None,
    max_size: Annotated[
        str | None, Option(help="Remove the oldest until 5GB, 500MB, ... is left.", metavar="SIZE")
    ] = None,
    kind: Annotated[
        list[str] | None,
        Option(help="Touch only these kinds. Alone, it removes them all.", metavar="NAME,NAME"),
    ] = None,
    cache: CacheFolder = None,
) -> None:
    """Remove entries from the cache: by default, those that have not been used for 30 days."""
    kinds = comma_separated(kind)
    if older_than is None and max_size is None and not kinds:
        older_than = _USUAL_AGE
    seconds = _amount(older_than, _SECONDS, "--older-than", "an age such as 30d or 12h")
    size = _amount(max_size, _BYTES, "--max-size", "a size such as 5GB or 500MB")

    from arcbias._core.cache import pruning
    from arcbias._core.cache.home import cache_home
    from arcbias.cli.cache_text import size_of

    removed, in_use = pruning.prune(cache or context.obj or cache_home(), kinds, seconds, size)
    spared = f"; a running job is using {size_of(in_use)} more" if in_use else ""
    print(f"Removed {counted(len(removed), 'item')}, {size_of(removed)}{spared}")


def _amount(text: str | None, units: Mapping[str, int], option: str, example: str) -> float | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *([a-z]*)", text.strip().lower())
    if not match or match[2] not in units:
        raise BadParameter(f"{text!r} is not {example}", param_hint=option)
    return float(match[1]) * units[match[2]]
