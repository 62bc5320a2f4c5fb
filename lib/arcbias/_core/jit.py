"""The marks of code that Numba compiles. Nothing here imports Numba before a kernel needs it.

A `kernel` is what Python calls. A `step` is what kernels call in their inner loops. A kernel that
has to work with any transition system is handed that system's steps as `FirstClass` functions, so
it is compiled only once.
"""

import sys
from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from inspect import getclosurevars, isfunction
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from arcbias._core.clock import paused

Function = TypeVar("Function", bound=Callable[..., Any])

Holder = TypeVar("Holder", bound=type)

Integers = NDArray[np.int32]
Offsets = NDArray[np.int64]
"""Where each sentence starts in a flat array of words, and lastly where the array ends."""
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_MICROSECONDS_TO_LOAD_NUMBA, _MICROSECONDS_TO_LOAD_A_KERNEL = 300_000, 10_000
_MICROSECONDS_TO_COMPILE_A_KERNEL = 150_000

_STEPS: set[Callable[..., Any]] = set()
_UNANNOUNCED: list[Callable[[], object]] = []
_BY_REFERENCE: list[type] = []


class Kernel:
    """A function that is compiled, or loaded from the disk, when it is first needed."""

    _spent_by_all = 0.0
    """The microseconds that all simple kernels would have taken as Python."""

    def __init__(
        self, function: Callable[..., Any], microseconds: float = 0, allocates: bool = True
    ) -> None:
        update_wrapper(self, function)
        self._allocates = allocates
        self._function, self._microseconds, self._spent = function, microseconds, 0.0
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._dispatcher is None and self._microseconds and self._stays_python(arguments[0]):
            return self._function(*arguments)
        return self.dispatcher(*arguments)

    def _stays_python(self, first: Any) -> bool:
        work = self._microseconds * len(first[0] if isinstance(first, tuple) else first)
        self._spent += work
        Kernel._spent_by_all += work
        if "numba" not in sys.modules:
            return Kernel._spent_by_all < _MICROSECONDS_TO_LOAD_NUMBA
        return self._spent < _MICROSECONDS_TO_LOAD_A_KERNEL or (
            self._spent < _MICROSECONDS_TO_COMPILE_A_KERNEL
            and not _compiler().mark_of(self._function).exists()
        )

    @property
    def dispatcher(self) -> Any:
        if self._dispatcher is None:
            compiler = _compiler()
            from arcbias._core.references import pass_by_reference

            while _BY_REFERENCE:
                pass_by_reference(_BY_REFERENCE.pop())
            options = {"nogil": True, "no_cfunc_wrapper": True, "_nrt": self._allocates}
            self._dispatcher = compiler.cached(self._function, announce_steps, **options)
        return self._dispatcher

    @property
    def _numba_type_(self) -> Any:
        """By this, one kernel can call another."""
        return self.dispatcher._numba_type_


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk, and releases the GIL.

    Always call it with the same types: two processes that cache different signatures at once can
    make a third run the wrong code. Holding the GIL would stop a Dask worker's heartbeat.
    """
    return cast(Function, Kernel(function))


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no array and gives none back, so that Numba counts no references.

    For one that takes tuples of many arrays, the counting is most of what there is to compile.
    """
    return cast(Function, Kernel(function, allocates=False))


def simple_kernel(microseconds: float) -> Callable[[Function], Function]:
    """A kernel that runs as the Python that it is, until loading Numba would have been quicker.

    Python takes about these `microseconds` for each item of its first array. It must give the same
    result both ways, so no number in it may outgrow its array's type.
    """
    return cast(Callable[[Function], Function], partial(Kernel, microseconds=microseconds))


def expect_work(microseconds: float) -> None:
    """Say how long the coming simple kernels would take as Python, so that none starts in vain."""
    if microseconds > _MICROSECONDS_TO_LOAD_NUMBA:
        _compiler()


def step(function: Function) -> Function:
    """Mark a function as one that compiled code may call.

    A step works on whole numbers and on the arrays that it is given, with `if`, `for` and `while`,
    and it can call other steps. It cannot make a list or an array. Called from Python, it runs as
    the Python that it is, so a debugger can follow it.
    """
    return _callable_from_kernels(function, "step")


def routine(function: Function) -> Function:
    """Like a step, but too large to be compiled anew at each place that calls it."""
    return _callable_from_kernels(function, "routine")


def guarded(function: Callable[..., Any]) -> None:
    """Let compiled code call a plain function, and the helpers of its own that this calls.

    They may make lists and arrays, and an index out of bounds raises an error.
    """
    if function in _STEPS:
        return
    named = getclosurevars(_callable_from_kernels(function, "guarded"))
    for each in filter(isfunction, (*named.nonlocals.values(), *named.globals.values())):
        if each.__module__.partition(".")[0] == function.__module__.partition(".")[0]:
            guarded(each)


def _callable_from_kernels(function: Function, kind: str) -> Function:
    if function not in _STEPS:
        _STEPS.add(function)
        before_compiling(lambda: _compiler().register(function, kind))
    return function


def before_compiling(announce: Callable[[], object]) -> None:
    """Have this tell Numba of a function. A kernel that comes from the disk needs none."""
    _UNANNOUNCED.append(announce)


def announce_steps() -> None:
    while _UNANNOUNCED:
        _UNANNOUNCED.pop()()


def by_reference(holder: Holder) -> Holder:
    """Mark a large named tuple that Python makes, and of which compiled code only reads members.

    If it holds first-class functions, its members must have the same types in every call.
    """
    _BY_REFERENCE.append(holder)
    return holder


class FirstClass:
    """The signatures of a named tuple of functions, which a kernel then takes as one argument.

    They are in Numba's notation, such as `"int64(int32[::1])"`.
    """

    def __init__(self, holder: type, allocates: bool = False, **signatures: str) -> None:
        self._holder, self._allocates, self._notations = holder, allocates, signatures

    @cached_property
    def _signatures(self) -> dict[str, Any]:
        return dict(_compiler().declare_functions(self._holder, self._notations))

    def compiled(self, key: str, others: Any = None, /, **functions: Callable[..., Any]) -> Any:
        """Compile the functions, or load them from disk. `key` must change whenever they do.

        `others` is a compiled tuple that has the functions which are left out.
        """
        members = others._asdict() if others else {}
        for name, function in functions.items():
            # Numba names its files after a function, and two that share one can race.
            function.__qualname__ = f"{name}_{key}"
            members[name] = _compiler().first_class(
                function, announce_steps, self._signatures[name], self._allocates
            )
        return self._holder(**members)


def _compiler() -> ModuleType:
    with paused():
        from arcbias._core import compiler

    return compiler
