"""The blocks that a study's page is made of. docs/how-to/add-a-study.md shows how to use them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
