"""Hard-attention edit transducers, trained by summing over all alignments.

Each public name is imported when it is first used. A training script therefore never waits for
Jupyter, matplotlib or pandas, and `hardattn --help` does not wait for PyTorch.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from hardattn.version import __version__ as __version__

if TYPE_CHECKING:
    from hardattn.data.catalogue import load_corpus as load_corpus
    from hardattn.data.reading import read_dataset as read_dataset
    from hardattn.dataset import RawDataset as RawDataset
    from hardattn.ensemble import Ensemble as Ensemble
    from hardattn.lab.analysis.alignments import write_alignments as write_alignments
    from hardattn.lab.analysis.audit import audit as audit
    from hardattn.lab.analysis.correspondences import correspondences as correspondences
    from hardattn.lab.views.explore import explore as explore
    from hardattn.lattice.actions import Action as Action
    from hardattn.lattice.lattice import Lattice as Lattice
    from hardattn.lattice.likelihood import log_likelihood as log_likelihood
    from hardattn.metrics import evaluate as evaluate
    from hardattn.metrics import evaluate_links as evaluate_links
    from hardattn.models.attention import MultiheadAttention as MultiheadAttention
    from hardattn.predictor import TransducerPrediction as TransducerPrediction
    from hardattn.running_text import Hypothesis as Hypothesis
    from hardattn.settings import make_settings as make_settings
    from hardattn.transducer import Transducer as Transducer

_MODULE_OF = {
    "Action": "lattice.actions",
    "Ensemble": "ensemble",
    "Hypothesis": "running_text",
    "Lattice": "lattice.lattice",
    "MultiheadAttention": "models.attention",
    "RawDataset": "dataset",
    "Transducer": "transducer",
    "TransducerPrediction": "predictor",
    "__version__": "version",
    "audit": "lab.analysis.audit",
    "correspondences": "lab.analysis.correspondences",
    "evaluate": "metrics",
    "evaluate_links": "metrics",
    "explore": "lab.views.explore",
    "load_corpus": "data.catalogue",
    "log_likelihood": "lattice.likelihood",
    "make_settings": "settings",
    "read_dataset": "data.reading",
    "write_alignments": "lab.analysis.alignments",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF:
        return getattr(import_module(f"hardattn.{_MODULE_OF[name]}"), name)
    if name.isidentifier() and name[0] != "_" and find_spec(f"hardattn.{name}"):
        return import_module(f"hardattn.{name}")
    raise AttributeError(f"module 'hardattn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
