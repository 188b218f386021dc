"""Hard-attention edit transducers, trained by summing over all alignments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hardattn.data.catalogue import load_corpus
from hardattn.data.reading import read_dataset
from hardattn.dataset import RawDataset
from hardattn.ensemble import Ensemble
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.metrics import evaluate
from hardattn.models.attention import MultiheadAttention
from hardattn.predictor import Hypothesis, TransducerPrediction
from hardattn.settings import make_settings
from hardattn.transducer import Transducer
from hardattn.version import __version__

if TYPE_CHECKING:
    from hardattn.lab.analysis.audit import audit
    from hardattn.lab.views.explorer import explore

__all__ = [
    "Action",
    "Ensemble",
    "Hypothesis",
    "Lattice",
    "MultiheadAttention",
    "RawDataset",
    "Transducer",
    "TransducerPrediction",
    "__version__",
    "audit",
    "evaluate",
    "explore",
    "load_corpus",
    "make_settings",
    "read_dataset",
]

# These load Jupyter, matplotlib or pandas, which a training script should not wait for.
_LAZY = {"audit": "hardattn.lab.analysis.audit", "explore": "hardattn.lab.views.explorer"}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'hardattn' has no attribute {name!r}")
