"""A workbench for the displacement bias of transition-based dependency parsers.

The names in `__all__` are the whole public interface. Each loads on first use, so that importing
arcbias costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arcbias import source  # noqa: F401  (it hashes the code as it is now)
from arcbias.errors import ArcbiasError, TreebankError
from arcbias.version import __version__

if TYPE_CHECKING:
    from arcbias.measures.emd import emd
    from arcbias.runtime.finished import scan
    from arcbias.treebank.exchange import from_conllu, to_conllu
    from arcbias.treebank.reader import read
    from arcbias.treebank.writer import write
    from arcbias.walks.inherent import inherent

__all__ = [
    "ArcbiasError",
    "TreebankError",
    "__version__",
    "emd",
    "from_conllu",
    "inherent",
    "read",
    "scan",
    "to_conllu",
    "write",
]

_MODULES = {
    "emd": "measures.emd",
    "from_conllu": "treebank.exchange",
    "inherent": "walks.inherent",
    "read": "treebank.reader",
    "scan": "runtime.finished",
    "to_conllu": "treebank.exchange",
    "write": "treebank.writer",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'arcbias' has no attribute {name!r}")
    return getattr(import_module(f"arcbias.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
