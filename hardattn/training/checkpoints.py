"""The model file: safetensors with JSON metadata. docs/model-file.md describes the format."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
from safetensors import SafetensorError, safe_open

from hardattn._files import write_atomically
from hardattn._version import __version__
from hardattn.dataset import RawDataset, content_hash
from hardattn.errors import ModelError
from hardattn.models.vocabulary import Vocabularies, Vocabulary
from hardattn.settings import Settings
from hardattn.training.history import EpochRecord
from hardattn.training.loop import Outcome, Weights

FORMAT_VERSION = 1
_METADATA_KEY = "hardattn"
# These say where a run goes and how it is shown, not what it learns.
_INCIDENTAL_SETTINGS = {"name", "save_path", "verbose", "overwrite"}


class Checkpoint(NamedTuple):
    run_id: str
    settings: Settings
    vocabularies: Vocabularies
    outcome: Outcome


def model_path(settings: Settings) -> Path:
    return Path(settings.save_path).expanduser() / f"{settings.name}.safetensors"


def run_id(settings: Settings, train_data: RawDataset, dev_data: RawDataset | None) -> str:
    """Equal for runs of one release on the same data under the same resolved settings."""
    decisive = {k: v for k, v in asdict(settings).items() if k not in _INCIDENTAL_SETTINGS}
    data = [content_hash(split) for split in (train_data, dev_data) if split]
    described = json.dumps([__version__, decisive, data], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()


def holds_run(path: Path, run: str) -> bool:
    try:
        return _read_metadata(path).get("run_id") == run
    except (ModelError, OSError):
        return False


def refuse_to_replace(path: Path, run: str) -> None:
    if path.exists() and not holds_run(path, run):
        raise FileExistsError(
            f"{path} exists and is not from this run (its data, settings or release differ). "
            "Choose another name, or pass overwrite=True to replace it."
        )


def write_checkpoint(checkpoint: Checkpoint, path: Path, *, overwrite: bool) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder: name a file, such as model.safetensors.")
    if not overwrite:
        refuse_to_replace(path, checkpoint.run_id)
    outcome = checkpoint.outcome
    metadata = {
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "run_id": checkpoint.run_id,
        "settings": asdict(checkpoint.settings),
        "vocabularies": {k: v.symbols for k, v in checkpoint.vocabularies._asdict().items()},
        "history": [asdict(record) for record in outcome.history],
        "best_epoch": outcome.best_epoch,
        "snapshot_steps": list(outcome.snapshots),
    }
    groups = {"weights": outcome.weights}
    groups |= {f"snapshots/{step}": weights for step, weights in outcome.snapshots.items()}
    tensors = {
        f"{group}/{name}": value.contiguous()
        for group, weights in groups.items()
        for name, value in weights.items()
    }
    write_atomically(path, safetensors.torch.save(tensors, {_METADATA_KEY: json.dumps(metadata)}))


def read_checkpoint(path: Path) -> Checkpoint:
    metadata = _read_metadata(path)
    # From bytes, not a memory map: the model must outlive changes to its file.
    tensors = safetensors.torch.load(path.read_bytes())

    def group(prefix: str) -> Weights:
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    try:
        return Checkpoint(
            metadata["run_id"],
            Settings(**metadata["settings"]),
            Vocabularies(**{k: Vocabulary(v) for k, v in metadata["vocabularies"].items()}),
            Outcome(
                group("weights/"),
                metadata["best_epoch"],
                [EpochRecord(**record) for record in metadata["history"]],
                {step: group(f"snapshots/{step}/") for step in metadata["snapshot_steps"]},
            ),
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} has damaged metadata ({error!r}).") from error


def _read_metadata(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no model file at {path}. fit writes <save_path>/<name>.safetensors."
        )
    try:
        with safe_open(path, framework="pt") as file:
            metadata = json.loads(file.metadata()[_METADATA_KEY])
        version = int(metadata["format_version"])
    except SafetensorError as error:
        raise ModelError(f"{path} is cut short, or is no model file ({error}).") from error
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is a safetensors file, but no hardattn model.") from error
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade hardattn."
        )
    return metadata
