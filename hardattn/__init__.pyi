from .analysis.alignments import write_alignments as write_alignments
from .analysis.audit import audit as audit
from .analysis.correspondences import correspondences as correspondences
from .analysis.grammar.export import write_grammar as write_grammar
from .analysis.grammar.sketch import inflection_classes as inflection_classes
from .analysis.grammar.sketch import rules as rules
from .analysis.grammar.sketch import segmentations as segmentations
from .answering.predictor import TransducerPrediction as TransducerPrediction
from .answering.running_text import Hypothesis as Hypothesis
from .data.catalogue import load_corpus as load_corpus
from .data.reader import read_dataset as read_dataset
from .dataset import RawDataset as RawDataset
from .ensemble import Ensemble as Ensemble
from .lattice.actions import Action as Action
from .lattice.lattice import Lattice as Lattice
from .lattice.likelihood import log_likelihood as log_likelihood
from .metrics import evaluate as evaluate
from .metrics import evaluate_links as evaluate_links
from .models.attention import MultiheadAttention as MultiheadAttention
from .settings import make_settings as make_settings
from .transducer import Transducer as Transducer
from .views.explore import explore as explore

__version__: str
