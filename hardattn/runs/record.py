"""Write a notebook's JSON, with what it takes to repeat the run: settings, hashes and versions."""

import json
import math
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, field, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from hardattn import __version__
from hardattn.data.outputs import Output
from hardattn.dataset import RawDataset, content_hash
from hardattn.errors import ModelError
from hardattn.runs.parameters import FilePath, Parameters, require
from hardattn.views.downloads import has_a_user, show_downloads

UNFINISHED = " (training unfinished)"  # This marks the scores of an interrupted run.
_PACKAGES = ("torch", "numpy", "numba", "papermill")


@dataclass
class RunRecord:
    """A run's parameters, the description of each data split, and the models trained on them."""

    parameters: Parameters = field(default_factory=dict)
    data: dict[str, dict[str, Any]] = field(default_factory=dict)
    models: dict[Path, dict[str, Any]] = field(default_factory=dict)  # The latest comes last.


class DataName(str):
    """The name of a dataset, which also carries the record of the run that loaded it.

    Released notebooks pass only `data=data.name` to `write_metrics`, and expect the record in
    their JSON. The name is therefore the one object that can bring the record there.
    """

    record: RunRecord

    def __new__(cls, name: str, record: RunRecord | None = None) -> Self:
        self = super().__new__(cls, name)
        self.record = record or RunRecord()
        return self


def versions() -> dict[str, str]:
    """Return the versions of the software that can affect a result."""
    return {
        "hardattn": __version__,
        "python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
        "platform": platform.platform(),
    }


def describe_data(**splits: RawDataset) -> dict[str, dict[str, Any]]:
    """Describe each split. `sha256` covers the rows as used, and `file_sha256` the whole file."""
    return {
        name: {
            "rows": len(data),
            "sha256": content_hash(data),
            "file": data.origin and data.origin.path and data.origin.path.resolve(),
            "file_sha256": data.origin and data.origin.sha256,
            "layout": data.layout and data.layout._asdict(),
        }
        for name, data in splits.items()
    }


def describe_model(path: Path, model: Any = None, **splits: RawDataset) -> dict[str, Any]:
    """Describe a model that was trained on `splits`, by default the one that `path` holds.

    An ensemble has a list of seeds and a list of settings.
    """
    from hardattn.analysis import (
        inspection,  # A sweep's command imports this module, and needs no PyTorch.
    )

    model = model or inspection.load_any(path)
    members = [member.checkpoint for member in getattr(model, "models", [model])]
    seeds, settings = [m.settings.seed for m in members], [m.settings for m in members]
    return {
        "file": path.expanduser().resolve(),
        "finished": all(member.finished for member in members),
        "seed": seeds[0] if len(members) == 1 else seeds,
        "settings": settings[0] if len(members) == 1 else settings,
        "data": describe_data(**splits),
    }


def write_metrics(
    output_dir: str | Path, notebook: str, *, overwrite: bool = False, **metrics: object
) -> None:
    """Write `output_dir`/`notebook`.json. JSON has no infinity, so that is written as null.

    In JupyterLab, it shows links that download this file and each file that `metrics` names.

    Args:
        output_dir: The output folder.
        notebook: The name of the file, without its suffix.
        overwrite: Whether to replace a file that hardattn did not write, or that was edited.
        **metrics: The values to write. If `data` is the `.name` of the result of `load_data` or
            `predict_file`, the record of the run is added as `run`. If the run has models,
            `finished` says whether all of them were trained to the end.

    Raises:
        FileExistsError: The path holds a file of the user's, and `overwrite` is False.
    """
    require(FilePath, output_dir=output_dir)
    if isinstance(name := metrics.get("data"), DataName):
        run = _summary(name.record, metrics.get("model_file"))
        if run["models"]:
            metrics.setdefault("finished", all(model["finished"] for model in run["models"]))
        metrics.setdefault("run", run)
    path = Path(output_dir).expanduser() / f"{notebook}.json"
    metrics_output(path, overwrite).write(as_json(metrics))
    if has_a_user():
        files: Any = metrics.get("files") or []
        named = [value for key, value in metrics.items() if key.endswith("_file")]
        named[:0] = (
            files.values() if isinstance(files, dict) else files if isinstance(files, list) else []
        )
        show_downloads([*(Path(file) for file in named if isinstance(file, str | Path)), path])


def _summary(record: RunRecord, model_file: object) -> dict[str, Any]:
    """Return the record as a dict, with the settings of `model_file` or else the latest model."""
    models = dict(record.models)
    model = next(reversed(models.values()), {})
    if isinstance(model_file, str | Path):
        path = Path(model_file).expanduser().resolve()
        with suppress(OSError, ModelError):
            model = models[path] = models.get(path) or describe_model(path)
    return {
        # In JupyterLab a parameter can be any object, such as a DataFrame.
        "parameters": _plain(record.parameters, any_object=True),
        "seed": model.get("seed"),
        "settings": model.get("settings"),
        "data": record.data,
        "models": list(models.values()),
        "versions": versions(),
    }


def metrics_output(path: Path, overwrite: bool) -> Output:
    """Return the output for a file of `as_json`."""
    return Output(path, "metrics", overwrite)


def as_json(values: dict[str, Any]) -> bytes:
    """Return `values` as strict JSON, with dataclasses as objects and paths as absolute paths."""
    return f"{json.dumps(_plain(values), indent=2, ensure_ascii=False, allow_nan=False)}\n".encode()


def _plain(value: object, any_object: bool = False) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        return {str(k) if any_object else k: _plain(v, any_object) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, any_object) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if any_object and not isinstance(value, str | int | float | Path | None):
        return f"<{type(value).__name__}>"
    return str(value.resolve()) if isinstance(value, Path) else value
