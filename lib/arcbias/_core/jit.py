"""How arcbias compiles with Numba.

A `kernel` is what Python calls. A `step` is what kernels call in their inner loops. A kernel that
has to work with any transition system is handed that system's steps as `FirstClass` functions, so
it is compiled only once.
"""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from inspect import getclosurevars, isfunction
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable, typeof_impl
from numpy.typing import NDArray

from arcbias._core.cache.home import cache_home, mark_used
from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import locked

Function = TypeVar("Function", bound=Callable[..., Any])

Holder = TypeVar("Holder", bound=type)

Integers = NDArray[np.int32]
Offsets = NDArray[np.int64]
"""Where each sentence starts in a flat array of words, and lastly where the array ends."""
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_STEPS: set[Callable[..., Any]] = set()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk, and releases the GIL.

    Always call it with the same types: two processes that cache different signatures at once can
    make a third run the wrong code. Holding the GIL would stop a Dask worker's heartbeat.
    """
    return cast(Function, _cached(function, nogil=True))


def step(function: Function) -> Function:
    """Mark a function as one that compiled code may call.

    A step works on whole numbers and on the arrays that it is given, with `if`, `for` and `while`,
    and it can call other steps. It cannot make a list or an array. Called from Python, it runs as
    the Python that it is, so a debugger can follow it.
    """
    if function not in _STEPS:
        # Without its runtime, Numba counts no references, which costs more than a step's own work.
        _STEPS.add(register_jitable(_nrt=False, forceinline=True)(function))
    return function


def routine(function: Function) -> Function:
    """Like a step, but too large to be compiled anew at each place that calls it."""
    return cast(Function, register_jitable(_nrt=False)(function))


def guarded(function: Callable[..., Any]) -> None:
    """Let compiled code call a plain function, and the helpers of its own that this calls.

    They may make lists and arrays, and an index out of bounds raises an error.
    """
    if function in _STEPS:
        return
    _STEPS.add(register_jitable(boundscheck=True)(function))
    named = getclosurevars(function)
    for each in filter(isfunction, (*named.nonlocals.values(), *named.globals.values())):
        if each.__module__.partition(".")[0] == function.__module__.partition(".")[0]:
            guarded(each)


def same_types(holder: Holder) -> Holder:
    """Mark a named tuple that holds first-class functions, and whose members never change type.

    Numba would work the type out in Python at each call, which takes longer than a short sentence.
    """
    of_any_tuple, found = typeof_impl.dispatch(tuple), list[Any]()

    def type_of(value: Any, context: Any) -> Any:
        found[:] = found or [of_any_tuple(value, context)]
        return found[0]

    typeof_impl.register(holder)(type_of)
    return holder


class FirstClass:
    """The signatures of a named tuple of functions, which a kernel then takes as one argument."""

    def __init__(self, holder: type, allocates: bool = False, **signatures: Any) -> None:
        self._holder, self._allocates, self._signatures = holder, allocates, signatures
        members = [numba.types.FunctionType(signatures[name]) for name in holder._fields]  # type: ignore[attr-defined]
        numba_type = numba.types.BaseTuple.from_types(members, holder)
        typeof_impl.register(holder)(lambda value, context: numba_type)

    def compiled(self, key: str, others: Any = None, /, **functions: Callable[..., Any]) -> Any:
        """Compile the functions, or load them from disk. `key` must change whenever they do.

        `others` is a compiled tuple that has the functions which are left out.
        """
        members = others._asdict() if others else {}
        for name, function in functions.items():
            # Numba names its files after a function, and two that share one can race.
            function.__qualname__ = f"{name}_{key}"
            members[name] = _cached(function, _nrt=self._allocates, no_cpython_wrapper=True)
            if not numba.config.DISABLE_JIT:
                members[name].compile(self._signatures[name])
                _remember_address(members[name], self._signatures[name])
        return self._holder(**members)


def _remember_address(dispatcher: Any, signature: Any) -> None:
    """Numba looks a first-class function up twice at each call of a kernel that takes it."""
    result = dispatcher.get_compile_result(signature)
    result.library.get_pointer_to_function = cache(result.library.get_pointer_to_function)
    dispatcher.get_compile_result = lambda _: result


def _cached(function: Callable[..., Any], **options: bool) -> Any:
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(kernel_folder())
    try:
        dispatcher = numba.njit(**options)(function)
        if not numba.config.DISABLE_JIT:
            dispatcher._cache = _KernelCache(function)
            dispatcher.compile = partial(_compiled_once, dispatcher.compile, function)
        return dispatcher
    finally:
        numba.config.CACHE_DIR = users_folder


def _compiled_once(compile_for: Callable[[Any], Any], function: Any, signature: Any) -> Any:
    """Of several processes that need a new kernel, one compiles it while the others wait."""
    mark = kernel_folder() / "compiled" / f"{function.__module__}.{function.__qualname__}"
    if mark.exists():
        return compile_for(signature)
    with global_compiler_lock, ExitStack() as stack:
        # Where that cannot be arranged, each compiles for itself.
        with suppress(OSError, ArcbiasError):
            stack.enter_context(locked(mark.with_name(f"{mark.name}.lock")))
        compiled = compile_for(signature)
        with suppress(OSError):
            mark.touch()
        return compiled


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own fails on a file that was cut short, and goes on failing."""
        try:
            return super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba's own also pickles a closure, which gives other bytes in each process."""
        return signature, self._py_func.__code__.co_code


@cache
def kernel_folder() -> Path:
    """A folder named after the kernels' sources, since Numba misses an edit to another file.

    Those are all files of a package that uses this module: a kernel may take a constant from any.
    The CPU is in the name too. Numba writes its index with no lock, so after a race between two
    kinds of node, one of them could load the other's code for good.
    """
    sources = {path: path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))}
    packages = {path.parent for path, source in sources.items() if b"_core.jit" in source}
    cpu = cpu_target.target_context.codegen().magic_tuple()
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK} {cpu}".encode())
    for path, source in sources.items():
        if path.parent in packages:
            digest.update(source)
    home = os.environ.get("NUMBA_CACHE_DIR") or cache_home() / "kernels"
    mark_used(folder := Path(home) / digest.hexdigest()[:16])
    return folder
