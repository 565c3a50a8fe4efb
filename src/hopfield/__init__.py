"""Hopfield networks: store patterns, recall them, repair them, and optimize by energy descent."""

import lazy_loader

# The names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `from hopfield import *` must work without the extras.
__all__ = [name for name in __all__ if name not in ("dask", "dimod", "nn", "sklearn")]
