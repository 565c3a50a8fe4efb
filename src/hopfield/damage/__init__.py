"""Damage to a pairwise memory, and its repair from a few reminders (Novitsky 2012)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
