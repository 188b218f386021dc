"""`explore`, which opens the explorer that suits its arguments."""

import os
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from hardattn.analysis.checks import require_edit_model, require_targets
from hardattn.analysis.live_project import LiveProject
from hardattn.data.corrections import CorrectionsFile
from hardattn.dataset import RawDataset, targets_of
from hardattn.errors import DataError
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.transducer import Transducer
from hardattn.views.corrections import CorrectingExplorer
from hardattn.views.explorer import Explorer
from hardattn.views.tracers import LatticeTracer, ModelTracer, PairInput, PolicyTracer, Tracer


def explore(
    model: Transducer | LiveProject | Mapping[Any, Transducer] | Mapping[Action, float] | Lattice,
    source: str | Sequence[str] | None = None,
    target: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    *,
    corrections: str | os.PathLike[str] | None = None,
    data: RawDataset | None = None,
    dev: RawDataset | None = None,
) -> Explorer:
    """Make a widget that steps through a pair's lattice, and can change its alignment.

    Args:
        model: A trained model, a dict of models to switch between, a dict from actions to hand-set
            probabilities, or a `Lattice`. A `Lattice` takes no other arguments. Or the result of
            `open_project`, which stands for its model, `corrections`, `data` and `dev`.
        source: The source, as text or as a list of symbols.
        target: The target. By default, each model shows its own prediction.
        features: The tags, as a list or as text such as "N;PL", if the model uses tags.
        corrections: A text file in which to keep corrected alignments and targets, and from
            which to teach them to a single model. It is created when the first is kept.
        data: The model's training rows, which `corrections` needs for replay and for its lists.
            Without a `source`, the explorer opens at the most doubtful of them.
        dev: The rows on which to compare accuracy before and after teaching.

    Returns:
        The widget. To show it, make it the last line of a notebook cell.

    Raises:
        DataError: The model has no lattice, the probabilities are invalid, or a source, a target,
            tags or `data` are needed but missing, or the corrections file cannot be read.
        ModelError: The model is untrained.
    """
    given = PairInput(source, target, features)
    if isinstance(model, LiveProject):
        return CorrectingExplorer(model, given)
    if corrections is None and data is None and dev is None:
        return Explorer(_tracers_for(model, given), given)
    if not corrections or data is None:
        raise DataError(
            "To keep and teach corrections, pass both a file and the training rows: "
            "explore(model, corrections='corrections.tsv', data=train)."
        )
    first = require_edit_model(model, "corrections")
    require_targets(data, "data")
    if dev is not None:
        targets_of(dev, "dev")
    file = CorrectionsFile(corrections, has_tags=bool(first.settings.use_features))
    return CorrectingExplorer(LiveProject(first, data, file, dev=dev), given)


def _tracers_for(model: Any, given: PairInput) -> dict[str, Tracer]:
    """Return the tracers for the first argument of `explore`, by their names in the model menu."""
    if isinstance(model, Lattice):
        return {"": LatticeTracer(model)}
    if not (isinstance(model, Mapping) and model):
        return {"": ModelTracer(model)}
    if all(isinstance(value, Real) for value in model.values()):
        return {"": PolicyTracer(model, given)}
    return {str(name): ModelTracer(each) for name, each in model.items()}
