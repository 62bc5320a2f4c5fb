"""Parsers, behind one small interface. docs/how-to/add-a-parser.md shows how to write one."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
