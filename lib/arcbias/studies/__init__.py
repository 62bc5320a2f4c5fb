"""Studies: one driver, the tasks that they share, and a folder for each that is shipped.

The names here are what the author of a study needs. docs/adding-a-study.md shows how to use them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
