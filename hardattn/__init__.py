"""Hard-attention edit transducers, trained by summing over all alignments.

Each public name is imported when it is first used. A training script therefore never waits for
Jupyter, matplotlib or pandas, and `hardattn --help` does not wait for PyTorch.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# A star import must not put modules in the place of a program's own `settings` or `dataset`.
_MODULES = {"course", "dataset", "lattice", "runs", "settings", "transducer", "views"}
__all__ = [name for name in __all__ if name not in _MODULES]
