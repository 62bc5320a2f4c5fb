"""How arcbias has Numba compile a function, and keep it on the disk. `jit` says which functions."""

import hashlib
import os
import pickle
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.sigutils import normalize_signature
from numba.extending import register_jitable, typeof_impl

from arcbias._core.cache.home import cache_home, mark_used
from arcbias._core.clock import paused
from arcbias._core.errors import ArcbiasError
from arcbias._core.inlining import KernelCompiler, register_step
from arcbias._core.source import IMPORTED
from arcbias._core.storage import locked

Prepare = Callable[[], None]
"""Is called before anything is compiled, and not if the disk has it."""


def register(function: Callable[..., Any], kind: Literal["step", "routine", "guarded"]) -> None:
    if kind == "guarded":
        register_jitable(boundscheck=True)(function)
    else:
        register_step(function, is_inlined=kind == "step")


def declare_functions(holder: Any, notations: Mapping[str, str]) -> dict[str, Any]:
    """Give Numba the type of a named tuple of functions. The result has their signatures."""
    parts = {name: normalize_signature(notations[name]) for name in holder._fields}
    signatures = {name: result(*arguments) for name, (arguments, result) in parts.items()}
    members = [numba.types.FunctionType(each) for each in signatures.values()]
    numba_type = numba.types.BaseTuple.from_types(members, holder)
    typeof_impl.register(holder)(lambda value, context: numba_type)
    return signatures


def first_class(
    function: Callable[..., Any], prepare: Prepare, signature: Any, allocates: bool
) -> Any:
    dispatcher = cached(function, prepare, _nrt=allocates, no_cpython_wrapper=True)
    if not numba.config.DISABLE_JIT:
        dispatcher.compile(signature)
        # Numba looks a first-class function up twice at each call of a kernel that takes it.
        result = dispatcher.get_compile_result(signature)
        result.library.get_pointer_to_function = cache(result.library.get_pointer_to_function)
        dispatcher.get_compile_result = lambda _: result
    return dispatcher


def cached(function: Callable[..., Any], prepare: Prepare, **options: bool) -> Any:
    with paused(), global_compiler_lock:
        users_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(kernel_folder())
        try:
            dispatcher = numba.njit(pipeline_class=KernelCompiler, **options)(function)
            if not numba.config.DISABLE_JIT:
                dispatcher._cache = _KernelCache(function, prepare)
                dispatcher.compile = partial(_compiled_once, dispatcher.compile, function)
            return dispatcher
        finally:
            numba.config.CACHE_DIR = users_folder


def mark_of(function: Callable[..., Any]) -> Path:
    """An empty file that is there once the function has been compiled."""
    return kernel_folder() / "compiled" / f"{function.__module__}.{function.__qualname__}"


def _compiled_once(compile_for: Callable[[Any], Any], function: Any, signature: Any) -> Any:
    """Of several processes that need a new kernel, one compiles it while the others wait."""
    mark = mark_of(function)
    with paused(), global_compiler_lock, ExitStack() as stack:
        if not mark.exists():
            # Where that cannot be arranged, each compiles for itself.
            with suppress(OSError, ArcbiasError):
                stack.enter_context(locked(mark.with_name(f"{mark.name}.lock")))
        compiled = compile_for(signature)
        with suppress(OSError):
            mark.touch()
        return compiled


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], prepare: Prepare) -> None:
        super().__init__(function)
        self._prepare = prepare

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own imports the whole compiler, and fails for good on a file that was cut."""
        rtsys.initialize(context)
        try:
            if loaded := self._load_overload(signature, context):
                return loaded
        except (EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
        self._prepare()
        context.refresh()
        return None

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba's own also pickles a closure, which gives other bytes in each process."""
        return signature, self._py_func.__code__.co_code


@cache
def kernel_folder() -> Path:
    """A folder named after the kernels' sources, since Numba misses an edit to another file.

    Those are all files of a package that uses `jit`: a kernel may take a constant from any.
    The CPU is in the name too. Numba writes its index with no lock, so after a race between two
    kinds of node, one of them could load the other's code for good.
    """
    sources = {name: source for name, source in IMPORTED.files.items() if name.endswith(".py")}
    packages = {name.rpartition("/")[0] for name, each in sources.items() if b"_core.jit" in each}
    cpu = cpu_target.target_context.codegen().magic_tuple()
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK} {cpu}".encode())
    for name, source in sorted(sources.items()):
        if name.rpartition("/")[0] in packages:
            digest.update(source)
    home = os.environ.get("NUMBA_CACHE_DIR") or cache_home() / "kernels"
    mark_used(folder := Path(home) / digest.hexdigest()[:16])
    return folder
