"""The contract test of a transition system, run on its steps as plain Python.

A compiled step that never ends cannot be interrupted, so no system is compiled before it has
passed. The test follows every sequence of moves on short sentences, and random ones on longer.
"""

import ctypes
import hashlib
import random
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import combinations
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from arcbias._core.errors import cause_of, counted
from arcbias._core.user_code import place_of
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    essence,
    head_of,
    load_tree,
    reset,
    sentence_length,
    top_of_tree,
)
from arcbias.systems.definitions import ContractError
from arcbias.systems.exact_costs import every_configuration, exact_costs
from arcbias.systems.oracles import OUTSIDE_CLASS
from arcbias.systems.steps import joined_steps
from arcbias.systems.system import System, Variant

_LONGEST_SEARCHED, _MOST_TO_GO_ON = 5, 300
"""The search takes one more word only while the last length had so few configurations."""
_LONGEST_COSTED = 3
_LONGER = (*[5, 6, 7, 8, 10] * 6, 14, 20, 40)
_SECONDS_FOR_A_MOVE = 3

Heads = tuple[int, ...]


class _EndlessError(Exception):
    pass


def check_contract(system: System) -> None:
    """Raise ContractError with the first fault that is found, under any setting of the system."""
    names = system.option_names
    choices = dict.fromkeys(map(frozenset, ([], *([name] for name in names), names)))
    has_crossed = False
    for root in system.roots:
        for options in choices:
            walker = _Walker(Variant(system, root, options))
            with walker.explaining():
                walker.check()
            has_crossed |= walker.has_crossed
    if not system.projective and not has_crossed:
        raise ContractError(f"{system.name} says projective=False, and none of its arcs crossed")


@cache
def behaviour_digest(variant: Variant) -> str:
    """A hash of what some fixed walks meet: the moves permitted, the arcs and the addresses.

    A model records it, so it stays the same under an edit that changes nothing for a parser.
    """
    walker, generator = _Walker(variant), random.Random(0)
    origins = range(len(variant.system.origins))
    wanted = np.array([(4 * o + at, o, at) for o in origins for at in range(4)], np.int32)
    seen, items = [repr((variant.system.move_names, *variant.system.origins))], wanted[:, 0].copy()
    for length in _LONGER[-12:]:
        for configuration in walker.walk(length, generator):
            walker.steps.locate(configuration, wanted, items)
            seen.append(f"{walker.steps.permitted(configuration)} {items.tolist()}")
        seen.append(str(_heads(configuration)))
    return hashlib.sha256(" ".join(seen).encode()).hexdigest()[:16]


class _Walker:
    """Makes one variant's moves, checks each, and remembers the way to where it is."""

    def __init__(self, variant: Variant) -> None:
        self.variant, self.system = variant, variant.system
        self.steps, self.names = joined_steps(variant.system), variant.system.move_names
        self.length, self.calls, self.has_crossed = 0, 0, False
        self.path: list[int] = []
        self.rebuilt: set[Heads] = set()

    def check(self) -> None:
        generator = random.Random(0)
        for length in range(1, _LONGEST_SEARCHED + 1):
            finished: set[object] = set()
            trees: dict[Heads, None] = {}
            self._search(self._begun(length), set(), finished, trees)
            for heads in trees:
                self._check_oracle(heads)
            if self.system.cost and length <= _LONGEST_COSTED:
                self._check_costs(length)
            if len(finished) > _MOST_TO_GO_ON:
                break
        for length in _LONGER:
            *_, last = self.walk(length, generator)
            self._check_oracle(self._ended(last))
        for length in _LONGER[:10]:
            self._follow_oracle(self._with_dummy(any_tree(length, generator)))

    def walk(self, length: int, generator: random.Random) -> Iterator[Configuration]:
        yield (configuration := self._begun(length))
        while moves := self._permitted(configuration):
            self._make(configuration, moves[int(generator.random() * len(moves))])
            yield configuration

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Add to a fault the sentence and the moves that led to it."""
        try:
            with self._interrupting():
                yield
        except Exception as error:
            cause = "a step never ends" if isinstance(error, _EndlessError) else cause_of(error)
            if not isinstance(error, ContractError):
                cause = f"{self._last_place(error)}: {cause}"
            names = [self.names[move] for move in self.path]
            shown = " ".join(names if len(names) <= 30 else [*names[:10], "...", *names[-10:]])
            settings = [f'root = "{self.variant.root}"'] if self.variant.root != "left" else []
            settings += [f"{name} = true" for name in sorted(self.variant.options)]
            raise ContractError(
                f"{cause}\nThat was with {', '.join([self.system.name, *settings])}, on a sentence"
                f" of {counted(self.length, 'word')},"
                f" {f'after {shown}' if shown else 'at the start'}."
            ) from None

    def _begun(self, length: int) -> Configuration:
        self.length, self.path = length, []
        configuration = self.variant.new_configuration(length + self.variant.has_dummy)
        reset(configuration, length + self.variant.has_dummy)
        self.steps.start(configuration)
        return configuration

    def _permitted(self, configuration: Configuration) -> list[int]:
        before = essence(configuration)
        bits = self.steps.permitted(configuration)
        if essence(configuration) != before:
            raise _fault(self.system.permits, "permits and is_final must change nothing")
        return [move for move in range(len(self.names)) if bits >> move & 1]

    def _make(self, configuration: Configuration, move: int) -> tuple[int, int]:
        self.calls += 1
        self.path.append(move)
        arc: Any = self.system.arc(configuration, move)
        is_pair = isinstance(arc, tuple) and len(arc) == 2
        if not is_pair or not all(isinstance(item, Integral) for item in arc):
            raise _fault(
                self.system.arc, f"arc should give (head, dependent) or NO_ARC, not {arc!r}"
            )
        head, dependent = arc
        if (head, dependent) != (NONE, NONE) and (fault := self._fault_of(configuration, *arc)):
            raise _fault(
                self.system.arc,
                f"{self.names[move]} builds an arc from {_named(head)} to {_named(dependent)},"
                f" {fault}. Is that the arc that it is meant to build?",
            )
        self.steps.make(configuration, move, 0)
        return head, dependent

    def _fault_of(self, configuration: Configuration, head: int, dependent: int) -> str | None:
        last = sentence_length(configuration)
        if not (ROOT < dependent <= last and ROOT <= head <= last):
            return "and an arc must go from the root or a word to a word"
        if head_of(configuration, dependent) != NONE:
            return "which has a head already"
        if top_of_tree(configuration, head) == dependent:
            return "which makes a cycle"
        if head == ROOT and self.variant.root != "left":
            return "though the root is not on the left"
        return None

    def _search(
        self,
        configuration: Configuration,
        above: set[object],
        finished: set[object],
        trees: dict[Heads, None],
    ) -> None:
        """Depth first, through every configuration that can be reached from this one."""
        if (key := essence(configuration)) in above:
            raise _fault(
                self.system.apply,
                "the moves lead back to an earlier configuration, so a parse may never end",
            )
        if key in finished:
            return
        above.add(key)
        if not (moves := self._permitted(configuration)):
            trees[self._ended(configuration)] = None
        for move in moves:
            self._make(following := configuration.copy(), move)
            self._search(following, above, finished, trees)
            self.path.pop()
        above.remove(key)
        finished.add(key)

    def _ended(self, configuration: Configuration) -> Heads:
        heads = _heads(configuration)
        self.has_crossed |= _has_crossing(heads)
        if self.system.projective and self.has_crossed:
            raise _fault(
                self.system.arc, f"arcs cross in the heads {heads}, and it says projective=True"
            )
        return heads

    def _check_oracle(self, built: Heads) -> None:
        """A word with no head counts as the root's, unless that would make arcs cross."""
        words = built[: self.length]
        tree = self._with_dummy(tuple(head if ROOT < head <= self.length else 0 for head in words))
        if tree in self.rebuilt or (NONE in words and _has_crossing(tree)):
            return
        self.rebuilt.add(tree)
        found = self._follow_oracle(tree)
        root = self.length + 1 if self.variant.has_dummy else ROOT
        if found is None or any(
            ours != theirs and (ours, theirs) != (NONE, root)
            for ours, theirs in zip(found[: self.length], tree, strict=False)
        ):
            raise _fault(
                self.system.oracle,
                f"the oracle misses the tree with the heads {tree}, which the moves can build",
            )

    def _check_costs(self, length: int) -> None:
        """For every tree of this length that the moves can build."""
        nodes, cost = every_configuration(self.variant, length), self.system.cost
        gold = self.variant.new_gold(length + self.variant.has_dummy, for_costs=True)
        for tree in (
            each for each in sorted(self.rebuilt) if len(each) == length + self.variant.has_dummy
        ):
            load_tree(gold, np.array(tree, np.int32), np.array(tree, np.int32))
            self.steps.prepare(gold)
            for node, move, exact in exact_costs(nodes, tree):
                self.calls, self.length, self.path = self.calls + 1, length, list(node.path)
                before = essence(node.configuration), essence(gold)
                given = cost and cost(node.configuration, gold, move)
                if (essence(node.configuration), essence(gold)) != before:
                    raise _fault(cost, "cost must change nothing but its workspace")
                if given != exact:
                    raise _fault(
                        cost,
                        f"for the heads {tree}, cost gives {given} for {self.names[move]}, and a"
                        f" search finds {exact}",
                    )

    def _follow_oracle(self, tree: Heads) -> Heads | None:
        """The heads that it builds, or None if it says that the tree is outside its class."""
        configuration = self._begun(len(tree) - self.variant.has_dummy)
        gold, heads = self.variant.new_gold(len(tree)), np.array(tree, np.int32)
        load_tree(gold, heads, heads)
        self.steps.prepare(gold)
        is_outside = False
        while moves := self._permitted(configuration):
            before = essence(configuration), essence(gold)
            move = self.system.oracle(configuration, gold)
            if (essence(configuration), essence(gold)) != before:
                raise _fault(self.system.oracle, "the oracle must change nothing")
            if move == OUTSIDE_CLASS:
                if self.system.fallback is None:
                    return None
                move, is_outside = self.system.fallback, True
            elif move not in moves:
                name = self.names[move] if move in range(len(self.names)) else repr(move)
                raise _fault(
                    self.system.oracle,
                    f"for the heads {tree} the oracle gives {name}, which is not permitted. Where"
                    " no move leads to the tree, it should give OUTSIDE_CLASS",
                )
            head, dependent = self._make(configuration, move)
            if dependent != NONE and tree[dependent - 1] != head:
                raise _fault(
                    self.system.arc,
                    f"for the heads {tree} the oracle gives {self.names[move]}, and arc says that"
                    f" this goes from {_named(head)} to {_named(dependent)}, which is not in the"
                    " tree. Either arc misnames it, or the oracle is wrong",
                )
        return None if is_outside else _heads(configuration)

    def _with_dummy(self, heads: Heads) -> Heads:
        if not self.variant.has_dummy:
            return heads
        return (*(head or len(heads) + 1 for head in heads), ROOT)

    def _last_place(self, error: Exception) -> str:
        """The innermost line of the system's own that an error passed through."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [each for each in frames if Path(each.filename).parent != Path(__file__).parent]
        if not (own := [each for each in own if "contextlib" not in each.filename]):
            return place_of(self.system.permits)
        return f"{Path(own[-1].filename).name}:{own[-1].lineno}"

    @contextmanager
    def _interrupting(self) -> Iterator[None]:
        """Raise an error inside a move that has taken seconds of CPU. A breakpoint takes none."""
        thread, done = threading.get_ident(), threading.Event()

        def watch() -> None:
            calls, since = self.calls, time.process_time()
            while not done.wait(0.1):
                if self.calls != calls:
                    calls, since = self.calls, time.process_time()
                elif time.process_time() - since > _SECONDS_FOR_A_MOVE:
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(thread), ctypes.py_object(_EndlessError))
                    return

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()


def _fault(function: object, cause: str) -> ContractError:
    return ContractError(f"{place_of(function)}: {cause}")


def _named(item: int) -> str:
    return {ROOT: "the root", NONE: "NONE"}.get(item, f"word {item}")


def _heads(configuration: Configuration) -> Heads:
    words = range(1, sentence_length(configuration) + 1)
    return tuple(int(head_of(configuration, word)) for word in words)


def _has_crossing(heads: Sequence[int]) -> bool:
    spans = sorted(sorted((word, head)) for word, head in enumerate(heads, 1) if head != NONE)
    return any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2))


def any_tree(length: int, generator: random.Random) -> Heads:
    order = [ROOT, *generator.sample(range(1, length + 1), length)]
    heads = {word: generator.choice(order[:rank]) for rank, word in enumerate(order) if rank}
    return tuple(heads[word] for word in sorted(heads))
