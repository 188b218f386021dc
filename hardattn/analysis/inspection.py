"""Open a saved model."""

import os
from dataclasses import replace
from pathlib import Path

from hardattn.ensemble import Ensemble
from hardattn.errors import ModelError
from hardattn.storage.model_file import read_members, read_metadata
from hardattn.storage.saving import holds_finished_run
from hardattn.training.plan import Plan
from hardattn.transducer import Transducer


def load_any(path: str | os.PathLike[str], *, device: str = "cpu") -> Transducer | Ensemble:
    """Open a file as a model or as an ensemble, whichever it holds."""
    is_ensemble = "members" in read_metadata(Path(path).expanduser())
    return (Ensemble if is_ensemble else Transducer).load(path, device=device)


def reuse(plan: Plan, path: Path) -> Transducer | None:
    """Return the finished model of a plan if `path` holds it undamaged, and otherwise None.

    The model takes the plan's layout and the settings that do not affect training, and its file
    is brought up to date.
    """
    if not holds_finished_run(path, plan.identity.run_id):
        return None
    try:
        [saved] = read_members(path)
    except ModelError:
        return None
    model = Transducer._restore(saved._replace(settings=plan.settings, layout=plan.layout))
    own = {name: getattr(saved.settings, name) for name in ("save_path", "verbose", "threads")}
    if (saved.layout, saved.settings) != (plan.layout, replace(plan.settings, **own)):
        model.save(path)
    return model
