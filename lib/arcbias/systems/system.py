"""What a transition system consists of."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from inspect import isfunction
from typing import Any, Literal, Self

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers, step
from arcbias.systems.configuration import (
    ROOT_POSITIONS,
    Configuration,
    Tree,
    buffer,
    new_row,
    stack,
)
from arcbias.systems.definitions import Definition
from arcbias.systems.features import parse_feature

__all__ = ["RootPosition", "System", "Variant", "step"]

RootPosition = Literal["left", "right", "none"]

_MOST_MOVES, _MOST_OPTIONS, _MOST_ROWS = 60, 8, 100
_STEPS = ("start", "is_final", "permits", "arc", "apply", "prepare", "oracle")
_USUAL_FEATURES = """
    upos(s2)  upos(s1)  upos(s0)  upos(b0)  upos(b1)  upos(b2)  upos(s1)+upos(s0)  upos(s0)+upos(b0)
    upos(s2)+upos(s1)+upos(s0)  upos(s1)+upos(s0)+upos(b0)
    upos(s0)+upos(b0)+upos(b1)  upos(b0)+upos(b1)+upos(b2)
    deprel(ldep(s0))  deprel(rdep(s0))  deprel(ldep(s1))  deprel(rdep(s1))  deprel(ldep(b0))
    upos(s0)+deprel(ldep(s0))+deprel(rdep(s0))  upos(s1)+deprel(ldep(s1))+deprel(rdep(s1))
    form(s0)  form(s1)  form(b0)
"""


@step
def _do_nothing(row: Integers) -> None:
    pass


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class System(Definition):
    """A transition system: the one definition that random walks, oracles and parsers all follow.

    A parse starts with ROOT on the stack and every word in the buffer. To make a move, arcbias adds
    the arc that `arc` names, if any, and then calls `apply`. A word that ends with no head goes on
    the root.
    """

    noun = "system"
    compiled_rule = (
        "A step works on whole numbers, and calls only functions that are marked with @step"
    )

    moves: type[IntEnum]
    """An IntEnum that numbers its moves from 0. There can be up to 60."""
    projective: bool
    """Whether no two of its arcs can cross. A study compares it with the systems that agree."""
    is_final: Callable[[Configuration], bool]
    """`is_final(configuration)` says whether the parse has ended."""
    permits: Callable[[Configuration, int], bool]
    """`permits(configuration, move)` says whether a move may be made."""
    arc: Callable[[Configuration, int], tuple[int, int]]
    """`arc(configuration, move)` gives the head and the dependent of a move's arc, or NO_ARC."""
    apply: Callable[[Configuration, int], None]
    """`apply(configuration, move)` changes the stack, the buffer and the scratch rows."""
    oracle: Callable[[Configuration, Tree], int]
    """`oracle(configuration, gold)` gives a permitted move towards the tree, or OUTSIDE_CLASS."""
    cost: Callable[[Configuration, Tree, int], int] | None = None
    """`cost(configuration, gold, move)` gives the number of gold arcs that a permitted move loses.

    That is the fall in the most gold arcs which any moves from here on can still build. A system
    with a cost can be trained with `oracle = "dynamic"`.
    """
    workspace: Callable[[int], int] | None = None
    """`workspace(words)` gives the number of cells that `cost` needs for a sentence so long."""
    features: str = _USUAL_FEATURES
    """Its default features, with white space between them.

    Unless you give others, they are the tags of the first three items of the stack and the buffer,
    the forms of s0, s1 and b0, and the labels of their dependents.
    """
    origins: Mapping[str, Callable[[Configuration, int], int]] = field(
        default_factory=lambda: {"s": stack, "b": buffer}
    )
    """Where features can look. By default `s0` is `stack(configuration, 0)`, and so on.

    Each name, such as `s`, has a step that takes a configuration and a position.
    """
    targets: tuple[str, str] = ("s0", "b0")
    """The two places, such as `s0`, that the rich features and the optimiser centre on."""
    options: type[IntEnum] | None = None
    """An IntEnum of switches, from 0. Users turn one on by its name in lower case."""
    roots: tuple[RootPosition, ...] = ("left",)
    """The values of the setting `root` that its steps heed."""
    scratch: int = 0
    """The number of scratch rows that each configuration needs."""
    start: Callable[[Configuration], None] = _do_nothing
    """`start(configuration)` changes the first configuration, before any move."""
    notes: int = 0
    """The number of rows that `prepare` needs for its notes on a gold tree."""
    prepare: Callable[[Tree], None] = _do_nothing
    """`prepare(gold)` works out what the oracle has to know. It may use the gold tree's stack."""
    fallback: int | None = None
    """The move that a parser is taught wherever the oracle says OUTSIDE_CLASS, permitted or not.

    By default it learns the moves up to that point, and no more.
    """
    scans: bool = False
    """Whether it makes a move for each word that an arc passes over. Estimates of time use it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._refuse(self._fault())
        for text in self.features.split():
            parse_feature(text, tuple(self.origins))
        for function in self._functions:
            step(function)

    def __repr__(self) -> str:
        return f"System({self.name!r}, moves: {', '.join(self.move_names)})"

    def changed(self, **changes: Any) -> Self:
        """A system like this one, with other values for some of its fields.

        One with other moves does not inherit the `cost`, which is true of these alone.
        """
        if not changes.keys().isdisjoint(("moves", "start", "is_final", "permits", "arc", "apply")):
            changes = {"cost": None, "workspace": None, **changes}
        return replace(self, **changes)

    @property
    def move_names(self) -> list[str]:
        return [move.name for move in sorted(self.moves)]

    @property
    def option_names(self) -> list[str]:
        return [option.name.lower() for option in sorted(self.options or ())]

    def walks_like(self, other: "System") -> bool:
        """Whether the two have the very same moves, whatever their oracles and features."""
        parts = ("moves", "options", "start", "is_final", "permits", "arc", "apply")
        return all(getattr(self, name) is getattr(other, name) for name in parts)

    @property
    def _functions(self) -> list[Any]:
        optional = [] if self.cost is None else [self.cost]
        return [*(getattr(self, name) for name in _STEPS), *optional, *self.origins.values()]

    def _fault(self) -> str | None:
        if not _numbers_from_zero(self.moves, _MOST_MOVES):
            return f"moves should be an IntEnum of up to {_MOST_MOVES}, numbered 0, 1, 2 and so on"
        if self.options and not _numbers_from_zero(self.options, _MOST_OPTIONS):
            return f"options should be an IntEnum of up to {_MOST_OPTIONS}, numbered from 0"
        if not all(map(isfunction, self._functions)):
            return f"each of {', '.join(_STEPS)}, cost and the origins should be a plain function"
        if not isinstance(self.features, str) or not self.features.split():
            return "features should be one string, with white space between the features"
        if "left" not in self.roots or not {*self.roots} <= {*ROOT_POSITIONS}:
            return 'roots should have "left", and may have "right" and "none"'
        if not {self.scratch, self.notes} <= {*range(_MOST_ROWS + 1)}:
            return f"scratch and notes should be numbers of rows, up to {_MOST_ROWS}"
        if len(self.targets) != 2 or not all(
            map(re.compile(r"[a-z]+[0-9]+").fullmatch, self.targets)
        ):
            return 'targets should be two addresses, such as ("s0", "b0")'
        if self.fallback not in (None, *self.moves):
            return "fallback should be one of its moves"
        return None


@dataclass(frozen=True)
class Variant:
    """A system with its root's position and its options chosen: all that decides its moves."""

    system: System
    root: RootPosition = "left"
    options: frozenset[str] = frozenset()
    """Those that are on."""

    def __post_init__(self) -> None:
        if self.root not in self.system.roots:
            choices = " or ".join(f'"{each}"' for each in self.system.roots)
            raise ArcbiasError(
                f'{self.system.name} has no root = "{self.root}"; its root can be {choices}'
            )
        for name in sorted(self.options - {*self.system.option_names}):
            raise ArcbiasError(f"{self.system.name} has no option {name}")

    @property
    def fingerprint(self) -> list[object]:
        return [self.system.fingerprint, self.root, sorted(self.options)]

    @property
    def has_dummy(self) -> bool:
        """Whether each sentence gets one more word, which stands for the root."""
        return self.root == "right"

    def new_configuration(self, longest: int, notes: int = 0, workspace: int = 0) -> Configuration:
        """Room for any sentence of up to `longest` words, the dummy included."""
        return new_row(longest, self.root, self._bits, self.system.scratch, notes, workspace)

    def new_gold(self, longest: int, for_costs: bool = False) -> Tree:
        """Room for the gold tree of any such sentence."""
        system = self.system
        workspace = system.workspace(longest) if for_costs and system.workspace else 0
        return new_row(longest, self.root, self._bits, system.scratch, system.notes, workspace)

    @property
    def _bits(self) -> int:
        return sum(1 << self.system.option_names.index(name) for name in self.options)


def _numbers_from_zero(members: object, most: int) -> bool:
    is_enum = isinstance(members, type) and issubclass(members, IntEnum)
    values = sorted(members.__members__.values()) if is_enum else []  # type: ignore[attr-defined]
    return 0 < len(values) <= most and values == list(range(len(values)))
