"""How arcbias compiles with Numba.

Two decorators cover every need. A `kernel` is what Python calls. A `step` is what kernels call in
their inner loops.
"""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.extending import register_jitable
from numpy.typing import NDArray

from arcbias.cache.home import cache_home, mark_used

Function = TypeVar("Function", bound=Callable[..., Any])

Integers = NDArray[np.int32]
Offsets = NDArray[np.int64]
"""Where each sentence starts in a flat array of words, and lastly where the array ends."""
Flags = NDArray[np.bool_]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk, and releases the GIL.

    Always call it with the same types: two processes that cache different signatures at once can
    make a third run the wrong code. Holding the GIL would stop a Dask worker's heartbeat.
    """
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _kernel_folder()
    try:
        dispatcher = numba.njit(nogil=True)(function)
        if not numba.config.DISABLE_JIT:
            dispatcher._cache = _ForgivingCache(function)
        return cast(Function, dispatcher)
    finally:
        numba.config.CACHE_DIR = users_folder


def step(function: Function) -> Function:
    """Compile a function into the kernels that call it. It cannot allocate an array.

    In exchange it counts no references, which for a tuple of arrays costs more than the work.
    Called from Python, it runs as the Python that it is.
    """
    return cast(Function, register_jitable(_nrt=False, forceinline=True)(function))


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's own fails on a file that was cut short, and goes on failing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None


@cache
def _kernel_folder() -> str:
    """A folder named after the kernels' sources, since Numba misses an edit to another file.

    Those are all files of a package that uses this module: a kernel may take a constant from any.
    The CPU is in the name too. Numba writes its index with no lock, so after a race between two
    kinds of node, one of them could load the other's code for good.
    """
    sources = {path: path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))}
    packages = {path.parent for path, source in sources.items() if b"arcbias.jit" in source}
    cpu = cpu_target.target_context.codegen().magic_tuple()
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK} {cpu}".encode())
    for path, source in sources.items():
        if path.parent in packages:
            digest.update(source)
    home = os.environ.get("NUMBA_CACHE_DIR") or cache_home() / "kernels"
    mark_used(folder := Path(home) / digest.hexdigest()[:16])
    return str(folder)
