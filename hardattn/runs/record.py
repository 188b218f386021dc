"""Write a notebook's JSON, with what it takes to repeat the run: settings, hashes and versions."""

import inspect
import json
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from hardattn.analysis.predictions import Predictions
from hardattn.data.outputs import Output
from hardattn.dataset import RawDataset, content_hash
from hardattn.ensemble import load_any, members_of
from hardattn.errors import ModelError, warn
from hardattn.runs.parameters import require
from hardattn.runs.project import Project
from hardattn.settings import Settings
from hardattn.version import __version__
from hardattn.views.downloads import has_a_user, show_downloads

UNFINISHED = " (training unfinished)"  # This marks the scores of an interrupted run.
_PACKAGES = ("torch", "numpy", "numba", "papermill")


@dataclass(frozen=True, repr=False)
class RecordedPredictions(Predictions):
    """Predictions that know their project, so that `write_metrics` records it."""

    project: Project | None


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
            # A record travels with its model, so it names no folder of this machine.
            "file": data.origin and data.origin.path and data.origin.path.name,
            "file_sha256": data.origin and data.origin.sha256,
            "layout": data.notation and data.notation._asdict(),
        }
        for name, data in splits.items()
    }


def describe_model(model: Any, **splits: RawDataset) -> dict[str, Any]:
    """Describe a model that learnt `splits`. An ensemble has lists of seeds and of settings."""
    members = [member.checkpoint for member in members_of(model)]
    settings = [member.settings.as_documented() for member in members]
    seeds = [each["seed"] for each in settings]
    return {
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
        **metrics: The values to write. If `data` is the result of `load_data` or `predict_file`,
            its name is written, and the record of the run is added as `run`. So it is if `data` is
            the `.name` of such a result that one of the caller's variables holds. If the run has
            models, `finished` says whether all of them were trained to the end.

    Raises:
        FileExistsError: The path holds a file of the user's, and `overwrite` is False.
    """
    require(output_dir=output_dir)
    if isinstance(data := metrics.get("data"), str):
        caller = inspect.stack(context=0)[1].frame
        data = _result_named(data, caller.f_globals | caller.f_locals)
    if isinstance(data, Project | RecordedPredictions):
        run, metrics["data"] = _record(data, metrics.get("model_file")), data.name
        if run["models"]:
            metrics.setdefault("finished", all(model["finished"] for model in run["models"]))
        metrics.setdefault("run", run)
    path = Path(output_dir).expanduser() / f"{notebook}.json"
    path = Output(path, "metrics", overwrite).write(as_json(metrics))
    if has_a_user():
        files = metrics.get("files")
        files = list(files.values()) if isinstance(files, dict) else files
        listed = files if isinstance(files, list) else []
        named = [*listed, *(value for key, value in metrics.items() if key.endswith("_file")), path]
        show_downloads(Path(file) for file in named if isinstance(file, str | Path))


def _result_named(name: str, variables: dict[str, object]) -> object:
    """Return the variable that holds the predictions, or else the project, with this name."""
    # IPython keeps the results of earlier cells in variables such as _7.
    values = [value for variable, value in variables.items() if not variable.startswith("_")]
    for kind in (RecordedPredictions, Project):
        found = {id(each): each for each in values if isinstance(each, kind) and each.name == name}
        if len(found) == 1:
            return found.popitem()[1]
        if found:
            advice = "As `data`, pass the result itself in place of its name."
            problem = f"Several results are named {name!r}, so the run is not recorded."
            warn(f"{problem} {advice}")
            break
    return None


def _record(data: Project | RecordedPredictions, model_file: object) -> dict[str, Any]:
    """Return the record of a run, with the settings of `model_file` or else the latest model."""
    project = data if isinstance(data, Project) else data.project
    splits = project.splits if project and project.name == data.name else {}
    if isinstance(data, RecordedPredictions):
        splits["input"] = data.reading.dataset([guess.entry for guess in data.guesses])
    parameters, models = (project.parameters, dict(project.models)) if project else ({}, {})
    model = next(reversed(models.values()), {})
    if isinstance(model_file, str | Path):
        path = Path(model_file).expanduser().resolve()
        with suppress(OSError, ModelError):
            model = models[path] = models.get(path) or describe_model(load_any(path))
    return {
        # In JupyterLab a parameter can be any object, such as a DataFrame.
        "parameters": to_jsonable_python(parameters, fallback=lambda v: f"<{type(v).__name__}>"),
        "seed": model.get("seed"),
        "settings": model.get("settings"),
        "data": describe_data(**splits),
        "models": [{"file": file} | described for file, described in models.items()],
        "versions": versions(),
    }


def as_json(values: dict[str, Any]) -> bytes:
    """Return `values` as strict JSON, with dataclasses as objects and paths as absolute paths."""
    # Python writes NaN and Infinity, which JSON does not have. Reading them back makes them null.
    strict = json.loads(json.dumps(values, default=_plain), parse_constant=lambda _: None)
    return f"{json.dumps(strict, indent=2, ensure_ascii=False)}\n".encode()


def _plain(value: Any) -> object:
    if is_dataclass(type(value)):
        return value.as_documented() if isinstance(value, Settings) else asdict(value)
    if isinstance(value, Path):
        return str(value.resolve())
    raise TypeError(f"JSON cannot hold a value of the type {type(value).__name__}.")
