"""Which languages are related. The shipped families and genera are those that UD lists."""

import csv
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, NamedTuple

from pydantic import Field, model_validator

from arcbias._core.settings import Settings

_Name = Annotated[str, Field(min_length=1)]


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
    cluster = f"{found.family}: {found.genus}" if found.genus else found.family
    return Lineage(language, found.family, found.genus, cluster)


def _key(name: str) -> str:
    return name.removeprefix("UD_").replace(" ", "_").casefold()


@cache
def _shipped() -> dict[str, Family]:
    table = files(__package__).joinpath("families.tsv").read_text("utf-8").splitlines()
    return {
        _key(row["language"]): Family(family=row["family"], genus=row["genus"] or None)
        for row in csv.DictReader(table, delimiter="\t")
    }
