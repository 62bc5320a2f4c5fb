"""A workbench for dependency parsing, and for the bias of transition-based parsers.

docs/reference/python.md lists every public name. Each loads on first use, so the import is quick.
"""

import lazy_loader

from arcbias._core import source as _source  # noqa: F401  (it hashes the code as it is now)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
