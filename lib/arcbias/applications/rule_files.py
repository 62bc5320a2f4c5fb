"""Read a rule file, and say where its mistakes are."""

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
from pydantic import Field

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import DEEPEST, Settings, assign, read_toml

_UD_RELATIONS = """
    acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp
"""
_MOST_VALUES = 200_000
_MOST_MISTAKES_SHOWN = 5
_STRAY_LABELS = 0.02


class RuleFile(Settings):
    other_relations: list[str] = Field(default_factory=list)
    """Those that it reads, and that UD 2 does not have."""

    def check_labels(self, words: pl.DataFrame) -> None:
        """Rules for UD 2 would find next to nothing in trees of another scheme, and not notice."""
        labels = words.select(pl.col("deprel").fill_null("_").str.replace(":.*", "")).to_series()
        foreign = labels.filter(~labels.is_in([*_UD_RELATIONS.split(), "ROOT"]))
        is_other_scheme = len(foreign) > _STRAY_LABELS * len(labels) or "neg" in foreign
        if is_other_scheme and not self.other_relations:
            names = (
                foreign.value_counts(name="n")
                .sort("n", "deprel", descending=[True, False])["deprel"]
                .head(8)
            )
            raise ArcbiasError(
                f"the rules read the relations of UD 2, and the trees have others:"
                f" {', '.join(names)}. Parse the text with a UD 2 model, or write rules that list"
                " these under other_relations"
            )


Rules = TypeVar("Rules", bound=RuleFile)


def rules(name: str) -> str:
    """The text of a shipped rule file, such as `"english"`, to be copied and changed."""
    if name not in shipped_rules():
        raise unknown("rules", name, shipped_rules())
    return shipped_rules()[name].read_text("utf-8")


def shipped_rules() -> dict[str, Path]:
    return {file.stem: file for file in sorted(Path(__file__).with_name("rules").glob("*.toml"))}


def load_rules(
    kind: type[Rules], name: str, shipped: Iterable[str], changes: Iterable[tuple[str, str]] = ()
) -> Rules:
    """`name` is a file, or one of `shipped`. `changes` are the keys and values of `--set`."""
    file = Path(name).expanduser()
    if name in shipped:
        file = shipped_rules()[name]
    elif not file.is_file():
        raise ArcbiasError(f"{unknown('rules', name, shipped)}, or give the path of a TOML file")
    values = read_toml(file)
    for key, text in changes:
        assign(values, key, text)
    try:
        return kind.checked(_Expander(values).rules, numbered=True)
    except ArcbiasError as error:
        mistakes = str(error).splitlines()[:_MOST_MISTAKES_SHOWN]
        raise ArcbiasError("\n".join(f"{file}: {mistake}" for mistake in mistakes)) from None


class _Expander:
    """Puts each of the file's `names` in the place of its `$name`, and checks the relations."""

    def __init__(self, values: dict[str, Any]) -> None:
        names, others = values.pop("names", {}), values.get("other_relations", [])
        if not isinstance(names, dict) or not isinstance(others, list):
            raise ArcbiasError("names should be a table, and other_relations a list")
        self._relations = [*_UD_RELATIONS.split(), *map(str, others)]
        self._names: dict[str, Any] = {}
        self._counter = count()
        for name, value in names.items():
            self._names[name] = self._expanded(value, f"names.{name}")
        self.rules = {key: self._expanded(value, key) for key, value in values.items()}

    def _expanded(self, value: Any, place: str) -> Any:
        if next(self._counter) > _MOST_VALUES or place.count(".") + place.count("[") > DEEPEST:
            raise ArcbiasError(
                f"{place[:80]}: with their names written out, rules can have {_MOST_VALUES:,}"
                f" values, {DEEPEST} deep"
            )
        if isinstance(value, str) and value[:1] == "$" and value[1:2].isalpha():
            if value[1:] not in self._names:
                mistake = unknown("name", value[1:], self._names)
                raise ArcbiasError(f"{place}: {mistake}. A name is defined before it is used")
            return self._expanded(self._names[value[1:]], place)
        if isinstance(value, list):
            return list(self._spliced(value, place))
        if isinstance(value, dict):
            table = {key: self._expanded(item, f"{place}.{key}") for key, item in value.items()}
            self._check_relations(table.get("relation", []), place)
            return table
        return value

    def _spliced(self, items: list[Any], place: str) -> Iterator[Any]:
        for number, item in enumerate(items, 1):
            expanded = self._expanded(item, f"{place}[{number}]")
            yield from expanded if isinstance(expanded, list) else [expanded]

    def _check_relations(self, given: Any, place: str) -> None:
        """A mistyped one would never match, and nobody would notice."""
        for relation in map(str, given if isinstance(given, list) else [given]):
            if "*" not in relation and relation.partition(":")[0] not in self._relations:
                mistake = unknown("relation", relation, self._relations)
                raise ArcbiasError(f"{place}.relation: {mistake}, or list it in other_relations")
