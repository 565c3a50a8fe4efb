"""Trainable Hopfield networks as PyTorch modules: attention-like layers and energy networks."""

import lazy_loader

from hopfield.errors import needs_extra

with needs_extra("torch"):
    import torch  # noqa: F401

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
