"""Find a system by its name or its file, and get it ready to run."""

from functools import cache
from os import PathLike

from arcbias.systems.contract import check_contract
from arcbias.systems.definitions import Registry
from arcbias.systems.shipped import (
    arc_eager,
    arc_hybrid,
    arc_standard,
    covington,
    covington_np,
    planar,
    stack_projective,
    swap_eager,
    swap_lazy,
    two_planar,
)
from arcbias.systems.steps import Costs, Steps, compile_costs, compile_steps
from arcbias.systems.system import System

SHIPPED: dict[str, System] = {
    module.SYSTEM.name: module.SYSTEM
    for module in (
        arc_standard,
        arc_eager,
        covington,
        covington_np,
        swap_eager,
        stack_projective,
        swap_lazy,
        planar,
        two_planar,
        arc_hybrid,
    )
}

SystemLike = System | str | PathLike[str]

SYSTEMS = Registry(System, "transition system", SHIPPED, check_contract)


def find_system(system: SystemLike) -> System:
    """A shipped or installed system by its name, or the `SYSTEM` of a Python file by its path."""
    return SYSTEMS.find(system)


def check_system(system: SystemLike) -> None:
    """Test a transition system, and raise ArcbiasError with the first fault that is found.

    It follows every sequence of moves on short sentences, and random ones on longer. Each must end,
    give no word two heads and build no cycle. The oracle must change nothing, give only permitted
    moves, and rebuild every tree that those sequences built. `projective` must be true to the arcs,
    and any `cost` must be the one that a search finds. Lastly the steps must compile.

    arcbias runs this test by itself before it first uses a system of yours.
    """
    SYSTEMS.check(found := find_system(system))
    steps_of(found)
    if found.cost:
        costs_of(found)


@cache
def steps_of(system: System) -> Steps:
    """A system's compiled steps, for a learner's kernel."""
    SYSTEMS.ensure_checked(system)
    return compile_steps(system)


@cache
def costs_of(system: System) -> Costs:
    """A system's compiled cost. Only a dynamic oracle and a trace wait for it."""
    SYSTEMS.ensure_checked(system)
    return compile_costs(system)
