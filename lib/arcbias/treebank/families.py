"""Which languages are related. The shipped families and genera are those that UD lists."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, NamedTuple

import polars as pl
from pydantic import StringConstraints, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import Settings

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Family(Settings):
    """A language's `family` and perhaps its `genus`. A name alone is taken for the family."""

    family: _Name
    genus: _Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"family": given} if isinstance(given, str) else given


class Lineage(NamedTuple):
    """Where a treebank's language belongs. One that is not listed has no family."""

    language: str
    family: str | None
    genus: str | None
    cluster: str
    """The treebanks that count as one in a test: its genus, else its family, else its language."""


def lineage_of(treebank: str, own: Mapping[str, Family] | None = None) -> Lineage:
    """`own` has a user's families, by language or by a treebank's whole name."""
    language = treebank.partition("-")[0]
    listed = _shipped() | {_key(name): each for name, each in (own or {}).items()}
    if not (found := listed.get(_key(treebank)) or listed.get(_key(language))):
        return Lineage(language, None, None, language)
    every = [*_shipped().values(), *(own or {}).values()]
    family = _first_spelling(found.family, (each.family for each in every))
    genus = found.genus and _first_spelling(found.genus, (each.genus or "" for each in every))
    return Lineage(language, family, genus, f"{family}: {genus}" if genus else family)


def check_keys(own: Iterable[str], treebanks: Sequence[str], has_all: bool) -> None:
    """Each key must be one of the treebanks, the language of one, or a language that UD lists.

    Unless it `has_all` the treebanks' names, any other of a listed language will do.
    """
    languages = [name.partition("-")[0] for name in treebanks]
    known = {key: key.title() for key in _shipped()}
    known |= {_key(name): name for name in (*treebanks, *languages)}
    seen: dict[str, str] = {}
    for name in own:
        if (twin := seen.setdefault(key := _key(name), name)) != name:
            raise ArcbiasError(f"families: {twin!r} and {name!r} are the same; keep one")
        language = key.partition("-")[0]
        is_elsewhere = not has_all and language in _shipped().keys() - {*map(_key, languages)}
        if key not in known and not is_elsewhere:
            close = get_close_matches(key, known, n=1)
            hint = f" (did you mean {known[close[0]]!r}?)" if close else ""
            raise ArcbiasError(f"families: no treebank or language is called {name!r}{hint}")


def _first_spelling(name: str, spellings: Iterable[str]) -> str:
    return next(each for each in spellings if _key(each) == _key(name))


def _key(name: str) -> str:
    return "_".join(name.split()).casefold().removeprefix("ud_")


@cache
def _shipped() -> dict[str, Family]:
    table = files(__package__).joinpath("families.tsv").read_text("utf-8").splitlines()
    return {
        _key(row["language"]): Family(family=row["family"], genus=row["genus"] or None)
        for row in csv.DictReader(table, delimiter="\t")
    }


def treebanks_table(rows: Iterable[tuple[str | None, str, Lineage, str | None]]) -> pl.DataFrame:
    """From each treebank's release, name, lineage and licence."""
    columns = dict.fromkeys(("release", "treebank", *Lineage._fields, "licence"), pl.String)
    flat = [(release, name, *lineage, licence) for release, name, lineage, licence in rows]
    return pl.DataFrame(flat, columns, orient="row")
