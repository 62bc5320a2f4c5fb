"""Correlations, resampling and intervals: tables in, tables out.

The names here are for the authors of studies.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
