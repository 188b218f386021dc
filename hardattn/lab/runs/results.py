"""What a notebook leaves in its output folder: a model and its metrics."""

import json
import math
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from IPython.display import display

from hardattn.dataset import refuse_long_rows
from hardattn.files import write_atomically
from hardattn.lab.runs.data import RunData
from hardattn.lab.runs.parameters import require
from hardattn.lab.runs.record import RECORD, describe_model, versions
from hardattn.settings import make_settings
from hardattn.training.checkpoints import holds_run, model_path
from hardattn.training.curves import curves_picture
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
    values: dict[str, Any] = {"use_features": data.train.features is not None, "name": data.name}
    if not (settings.get("decoder") or settings.get("non_autoregressive_decoder")):
        values["autoregressive"] = True
    if not full_training:
        values |= _short_recipe(len(data.train))
    values |= settings

    draft = make_settings(**{"save_path": output_dir, **values})
    # For the explorer. Not in a folder of the user's, where it would make a run another one.
    if draft.decoder != "soft" and "save_path" not in values:
        values.setdefault("snapshots", _SNAPSHOTS)
        draft = make_settings(**{"save_path": output_dir, **values})
    for split in (data.train, data.dev, data.test):
        refuse_long_rows(split, draft.max_sequence_length)
    plan = Transducer(draft)._plan(data.train, data.dev)
    run = plan.run_id
    folder = Path(output_dir).expanduser() / "models" / run[:12]
    chosen = make_settings(**{"save_path": folder, **values})
    path = model_path(chosen)
    reused = holds_run(path, run) and not chosen.overwrite
    if reused:
        print("Reusing the model that was trained on this data with these settings.")
        model = Transducer.load(path, device=chosen.device)
        if model._layout != plan.layout:  # the same rows, from a file that is written differently
            model = Transducer._restore(model._checkpoint._replace(layout=plan.layout))
            model.save(path)
        if chosen.verbose and in_notebook():
            display(curves_picture(model.history, model.best_epoch))
    else:
        model = Transducer(chosen).fit(data.train, data.dev)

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
