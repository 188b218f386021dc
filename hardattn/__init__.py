"""Hard-attention edit transducers, trained by summing over all alignments.

Each public name is imported when it is first used. A training script therefore never waits for
Jupyter, matplotlib or pandas, and `hardattn --help` does not wait for PyTorch.
"""

import lazy_loader

from hardattn.training import progress as _progress
from hardattn.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# A star import must not put modules in the place of a program's own `settings` or `dataset`.
_MODULES = {"course", "dataset", "lattice", "runs", "settings", "transducer", "views"}
__all__ = [name for name in __all__ if name not in _MODULES]


def _live_curves() -> _progress.Display:
    from hardattn.views.progress import NotebookProgress  # This needs matplotlib and IPython.

    return NotebookProgress()


_progress.notebook_display = _live_curves
