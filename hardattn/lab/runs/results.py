"""What a notebook leaves in its output folder: a model and its metrics."""

import json
import math
from dataclasses import asdict, is_dataclass, replace
from pathlib import Path
from typing import Any

from IPython.display import display

from hardattn import inner
from hardattn.dataset import refuse_long_rows
from hardattn.files import write_atomically
from hardattn.lab.runs.data import RunData
from hardattn.lab.runs.parameters import require
from hardattn.lab.runs.record import RECORD, describe_model, versions
from hardattn.lab.views.progress import curves_picture
from hardattn.settings import make_settings
from hardattn.training.plan import make_plan, model_path
from hardattn.training.progress import in_notebook
from hardattn.training.recipe import default_epochs, short_epochs
from hardattn.transducer import Transducer

# Short training stops after about this many pairs, which takes about a minute.
_SHORT_TRAINING_PAIRS = 40_000
_FEW_EPOCHS = 10
_SNAPSHOTS = 8


def train_or_reuse(
    data: RunData,
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
) -> tuple[Transducer, Path]:
    """The model for this data and these settings, and its file; trained only if there is none.

    Each run has its own folder under `output_dir`/models, so no run replaces another.
    """
    require("a dict", settings=settings)
    require("a path", output_dir=output_dir)
    require("True or False", full_training=full_training)
    values = {"name": data.name, **({} if full_training else _short_recipe(len(data.train)))}
    asked = make_settings(**values | settings)
    # The explorer needs snapshots. In a user's own folder, adding them would make it another run.
    if asked.decoder_entry.has_lattice and asked.save_path is None and "snapshots" not in settings:
        asked = replace(asked, snapshots=_SNAPSHOTS)
    for split in (data.train, data.dev, data.test):
        refuse_long_rows(split, asked.max_sequence_length)
    plan = make_plan(asked, data.train, data.dev)
    folder = asked.save_path or str(
        Path(output_dir, "models", plan.identity.run_id[:12]).expanduser()
    )
    asked = replace(asked, save_path=folder)
    plan = plan._replace(settings=replace(plan.settings, save_path=folder))
    path = model_path(asked) or Path()
    if reused := None if asked.overwrite else inner.reuse(plan, path):
        print("Reusing the model that was trained on this data with these settings.")
        if asked.verbose and in_notebook():
            display(curves_picture(reused.history, reused.best_epoch))
    model = reused or Transducer(asked).fit(data.train, data.dev)

    described = describe_model(path, [model.settings], train=data.train, dev=data.dev)
    RECORD.add_model(described)
    if not reused:
        _write_json(path.with_suffix(".run.json"), described | {"versions": versions()})
    return model, path


def _short_recipe(pairs: int) -> dict[str, Any]:
    epochs = short_epochs(pairs, _SHORT_TRAINING_PAIRS)
    if epochs == default_epochs(pairs):
        return {}  # the full recipe is short enough, and may bring teachers
    if epochs > _FEW_EPOCHS:
        return {"epochs": epochs}
    # In so few passes, more and cheaper steps beat the full recipe for large data.
    return {"epochs": epochs, "hidden_layers": 1, "batch": 32, "scheduler": "one_cycle"}


def write_metrics(output_dir: str | Path, notebook: str, **metrics: object) -> None:
    """Write `output_dir`/`notebook`.json. JSON has no infinity, so that becomes null.

    If `data` names what was loaded, the record of the run is added under `run`.
    """
    require("a path", output_dir=output_dir)
    if isinstance(name := metrics.get("data"), str) and name in RECORD.data:
        metrics.setdefault("run", RECORD.summary(name, metrics.get("model_file")))
    _write_json(Path(output_dir).expanduser() / f"{notebook}.json", metrics)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps(_plain(content), indent=2, ensure_ascii=False, allow_nan=False)
    write_atomically(path, f"{text}\n".encode())


def _plain(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value.resolve()) if isinstance(value, Path) else value
