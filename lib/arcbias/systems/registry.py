"""Find a system by its name or its file, and get it ready to run."""

from contextlib import suppress
from functools import cache, partial
from os import PathLike

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.jit import kernel_folder
from arcbias._core.libraries import installed, installed_names
from arcbias._core.user_code import UserFile, names_python_file
from arcbias.systems.contract import check_contract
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

ENTRY_POINTS = "arcbias.systems"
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

_COMPILED: dict[str, Steps] = {}
_PASSED = {system.digest for system in SHIPPED.values()}


def find_system(system: SystemLike) -> System:
    """A shipped or installed system by its name, or the `SYSTEM` of a Python file by its path."""
    if isinstance(system, System):
        return _unreserved(system)
    if names_python_file(system):
        return _in_file(UserFile.at(str(system)))
    return system_named(str(system))


def system_named(name: str) -> System:
    """A shipped or an installed system. No file is run for it, so the name may be anyone's."""
    if name in SHIPPED:
        return SHIPPED[name]
    if name not in system_names():
        hint = ", or give the path of a .py file"
        raise ArcbiasError(f"{unknown('transition system', name, system_names())}{hint}")
    return _installed(name)


def system_names() -> list[str]:
    """The names of the shipped systems, and of those that installed packages offer."""
    return list(dict.fromkeys([*SHIPPED, *installed_names(ENTRY_POINTS)]))


def is_shipped(system: System) -> bool:
    return system.name in SHIPPED and system.digest == SHIPPED[system.name].digest


def check_system(system: SystemLike) -> None:
    """Test a transition system, and raise ArcbiasError with the first fault that is found.

    It follows every sequence of moves on short sentences, and random ones on longer. Each must end,
    give no word two heads and build no cycle. The oracle must change nothing, give only permitted
    moves, and rebuild every tree that those sequences built. `projective` must be true to the arcs,
    and any `cost` must be the one that a search finds. Lastly the steps must compile.

    arcbias runs this test by itself before it first uses a system of yours.
    """
    found = find_system(system)
    check_contract(found)
    _PASSED.add(found.digest)
    steps_of(found)
    if found.cost:
        costs_of(found)


def ensure_checked(system: System) -> None:
    """Run the contract test, unless this code has passed it here or in another process."""
    mark = kernel_folder() / f"{system.digest}.passed"
    if system.digest not in _PASSED and not mark.exists():
        check_contract(system)
        with suppress(OSError):
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
    _PASSED.add(system.digest)


def steps_of(system: System) -> Steps:
    """A system's compiled steps, for a learner's kernel."""
    if system.digest not in _COMPILED:
        ensure_checked(system)
        _COMPILED[system.digest] = compile_steps(system)
    return _COMPILED[system.digest]


@cache
def costs_of(system: System) -> Costs:
    """A system's compiled cost. Only a dynamic oracle waits for it."""
    ensure_checked(system)
    return compile_costs(system)


@cache
def _in_file(file: UserFile) -> System:
    system = _unreserved(file.defined("SYSTEM", System))
    return system.found_as(str(file.path), partial(_in_file, file))


def _installed(name: str) -> System:
    system = installed(ENTRY_POINTS, name)
    if not isinstance(system, System) or system.name != name:
        raise ArcbiasError(f"the entry point {name} should lead to an arcbias.System of that name")
    return system.found_as(name, partial(system_named, name))


def _unreserved(system: System) -> System:
    if system.name in SHIPPED and not is_shipped(system):
        raise ArcbiasError(f"{system.name} is the name of a shipped system; give yours another")
    return system
