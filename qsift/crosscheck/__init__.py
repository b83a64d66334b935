"""Hold the memory's closed form (Eq. 8) against what its circuits do."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
