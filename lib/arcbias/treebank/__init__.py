"""From files to arc tables and back.

Beyond `arcbias.read` and `arcbias.write`, the names here are for programs that work on arc tables.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
