"""What it takes to repeat a run: parameters, settings, seed, data hashes and versions.

A notebook's steps are separate calls, so each adds what it knows to the one record of its kernel.
"""

import platform
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hardattn.dataset import RawDataset, content_hash
from hardattn.settings import Settings
from hardattn.version import __version__

_PACKAGES = ("torch", "numpy", "numba", "papermill")


def versions() -> dict[str, str]:
    return {
        "hardattn": __version__,
        "python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
        "platform": platform.platform(),
    }


def describe_data(data: RawDataset) -> dict[str, Any]:
    """`sha256` is of the rows as used, after any split or sample; `file_sha256` is of the file."""
    origin = data._origin
    return {
        "rows": len(data),
        "sha256": content_hash(data),
        "file": origin and origin.path and origin.path.resolve(),
        "file_sha256": origin and origin.sha256,
        "layout": data._layout and data._layout._asdict(),
    }


def describe_model(path: Path, members: list[Settings], **splits: RawDataset) -> dict[str, Any]:
    """An ensemble has a list of seeds and of settings. `splits` is what it was trained on."""
    seeds, settings = [member.seed for member in members], list(map(asdict, members))
    return {
        "file": path.resolve(),
        "seed": seeds[0] if len(members) == 1 else seeds,
        "settings": settings[0] if len(members) == 1 else settings,
        "data": {name: describe_data(split) for name, split in splits.items()},
    }


@dataclass
class Record:
    parameters: dict[str, Any] = field(default_factory=dict)
    data: dict[str, dict[str, Any]] = field(default_factory=dict)  # by the data's name
    models: dict[Path, dict[str, Any]] = field(default_factory=dict)
    files_read: set[Path] = field(default_factory=set)  # these must never be written to

    def begin(self, parameters: dict[str, Any]) -> None:
        """A kernel can be used again, and with other parameters that is another run."""
        plain = {name: _storable(value) for name, value in parameters.items()}
        if plain != self.parameters:
            self.parameters, self.data, self.models = plain, {}, {}

    def add_data(self, name: str, **splits: RawDataset) -> None:
        described = {split: describe_data(data) for split, data in splits.items()}
        self.data[name] = self.data.get(name, {}) | described
        self.files_read |= {split["file"] for split in described.values() if split["file"]}

    def add_model(self, description: dict[str, Any]) -> None:
        path = description["file"]
        self.models.pop(path, None)  # so that the latest is last
        self.models[path] = description
        self.files_read.add(path)

    def summary(self, name: str, model_file: object) -> dict[str, Any]:
        """Seed and settings are those of `model_file`, or else of the latest model."""
        latest = next(reversed(self.models.values()), {})
        key = Path(model_file).resolve() if isinstance(model_file, str | Path) else None
        model = self.models.get(key, latest) if key else latest
        return {
            "parameters": self.parameters,
            "seed": model.get("seed"),
            "settings": model.get("settings"),
            "data": self.data[name],
            "models": list(self.models.values()),
            "versions": versions(),
        }


def _storable(value: object) -> object:
    """In JupyterLab a parameter can be any object, such as a DataFrame."""
    if isinstance(value, dict):
        return {str(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    if isinstance(value, str | int | float | Path | None):
        return value
    return f"<{type(value).__name__}>"


RECORD = Record()
