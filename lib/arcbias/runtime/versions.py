"""The versions that a result depends on."""

import platform
from functools import cache
from importlib.metadata import version

from arcbias._core.errors import ArcbiasError
from arcbias._core.source import IMPORTED, Sources
from arcbias.version import __version__

_COMPUTING = ("polars", "numpy", "scipy", "numba")
_SCHEDULING = ("dask", "distributed")


@cache
def versions() -> dict[str, str]:
    """`source` is a hash of arcbias's files."""
    return {
        "arcbias": __version__,
        "source": IMPORTED.digest,
        "python": platform.python_version(),
        **{name: version(name) for name in (*_COMPUTING, *_SCHEDULING)},
    }


@cache
def computing_code(*modules: str) -> dict[str, str]:
    """All the code that can change what a task of these modules gives."""
    libraries = {name: versions()[name] for name in ("arcbias", *_COMPUTING)}
    return {"source": IMPORTED.reach_digest(*modules), **libraries}


def refuse_edited_code() -> None:
    """Modules load when they are first used, so after an edit a process has some of each."""
    if Sources.on_disk().files != IMPORTED.files:
        raise ArcbiasError(
            "arcbias's own files have changed since it was imported; start Python again"
        )
