"""Three analog circuits that compute by falling to the minimum of a quadratic energy."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
