"""What the author of a transition system needs. docs/how-to/add-a-system.md shows how to use it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
