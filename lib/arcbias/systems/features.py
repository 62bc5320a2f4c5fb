"""The language of features: what a parser may look at in a configuration.

upos(s0)                  an attribute of the word at an address
deprel(ldep(s0))          an address can take steps through the tree or the sentence
distance(s0,b0)           how two words stand to each other
upos(s0)+upos(b0)         a conjunction
split(feats(s0))          each part of FEATS on its own
feats[case](s0)           one part of it
suffix[3](s0)             the last letters of the form
lvalency(s0)              what is known of the dependents on one side
"""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from arcbias._core.errors import ArcbiasError, unknown

COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
ATTRIBUTES = (*COLUMNS, "deprel")
"""`deprel` is the label that the parser has given the word so far. The rest are input columns."""
SPLIT = "split"
DEPENDENTS = ("lvalency", "rvalency", "llabels", "rlabels")
"""Of a word's dependents so far, on its left or its right: their number, and their labels."""
_DERIVED = re.compile(r"(?:prefix|suffix)\[[1-9]\]|feats\[\w+\]")
RELATIONS = ("arc", "distance")
"""Of two words: the direction of the arc between them so far, and how far apart they are."""
DISTANCES = (0, 1, 2, 3, 4, 5, 7, 10)
"""Where each of the ranges starts that `distance` tells apart."""
_MOST_CALLS = 100
_CALL = re.compile(r"(\w+(?:\[\w+\])?)\((.+)\)")
_START = re.compile(r"([a-z]+)([0-9]{1,2})")


class Link(IntEnum):
    """A way from one item to another."""

    HEAD = 0
    LDEP = 1
    RDEP = 2
    PRED = 3
    SUCC = 4
    LDEP2 = 5
    RDEP2 = 6


class Address(NamedTuple):
    """Where in a configuration to find an item."""

    origin: str
    position: int
    steps: tuple[Link, ...] = ()
    """In the order in which they are taken."""


class Atom(NamedTuple):
    attribute: str
    address: Address
    other: Address | None = None
    """The second word of a relation."""

    @property
    def column(self) -> str | None:
        """The input column that it reads."""
        if self.attribute in ("deprel", *DEPENDENTS) or self.other:
            return None
        name = self.attribute.partition("[")[0]
        return {SPLIT: "feats", "prefix": "form", "suffix": "form"}.get(name, name)

    @property
    def is_derived(self) -> bool:
        """Whether it is a part of its column, as a suffix is."""
        return "[" in self.attribute


Feature = tuple[Atom, ...]

_STEPS = {step.name.lower(): step for step in Link}


def tidy(text: str) -> str:
    return "".join(text.lower().split())


@lru_cache(4096)
def parse_feature(text: str, origins: tuple[str, ...]) -> Feature:
    """Read one feature of a system whose addresses start from `origins`."""
    if text.count("(") > _MOST_CALLS:
        raise ArcbiasError(
            f"the feature {text[:40]}... has {text.count('('):,} attributes and steps; the limit is"
            f" {_MOST_CALLS}"
        )
    try:
        atoms = tuple(_parse_atom(atom, origins) for atom in tidy(text).split("+"))
        if len(atoms) > 1 and any(atom.attribute == SPLIT for atom in atoms):
            raise ArcbiasError("split gives several values, and cannot be part of a conjunction")
    except ArcbiasError as error:
        raise ArcbiasError(f"feature {text!r}: {error}") from None
    return atoms


def _parse_atom(text: str, origins: Collection[str]) -> Atom:
    if text.count("(") != text.count(")"):
        raise ArcbiasError("its brackets do not match")
    if not (call := _CALL.fullmatch(text)):
        raise _not_an_atom(text, origins)
    name, inside = call.groups()
    if name == SPLIT:
        if (atom := _parse_atom(inside, origins)).attribute != "feats":
            raise ArcbiasError("only feats can be split")
        return atom._replace(attribute=SPLIT)
    known = (*ATTRIBUTES, *DEPENDENTS, *RELATIONS)
    if name not in known and not _DERIVED.fullmatch(name):
        raise unknown("attribute", name, (*known, SPLIT, "feats[case]", "prefix[3]", "suffix[3]"))
    addresses = [_parse_address(part, origins) for part in inside.split(",")]
    if len(addresses) != (2 if name in RELATIONS else 1):
        raise ArcbiasError(
            f"{name} takes {'two addresses' if name in RELATIONS else 'one address'}"
        )
    return Atom(name, *addresses)


def _parse_address(text: str, origins: Collection[str]) -> Address:
    steps: list[Link] = []
    while call := _CALL.fullmatch(text):
        name, text = call.groups()
        if name not in _STEPS:
            raise unknown("step", name, _STEPS)
        steps.insert(0, _STEPS[name])
    if not (match := _START.fullmatch(text)):
        raise _not_an_atom(text, origins)
    if match[1] not in origins:
        raise unknown("address", text, (name + match[2] for name in origins))
    return Address(match[1], int(match[2]), tuple(steps))


def _not_an_atom(text: str, origins: Collection[str]) -> ArcbiasError:
    example = f"upos({next(iter(origins))}0)"
    return ArcbiasError(f"expected an attribute of an address, such as {example}, not {text!r}")
