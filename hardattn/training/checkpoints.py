"""The model file: safetensors with JSON metadata. docs/model-file.md describes the format."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
from safetensors import SafetensorError, safe_open

from hardattn.dataset import RawDataset, content_hash
from hardattn.errors import ModelError
from hardattn.files import write_atomically
from hardattn.models.vocabulary import Vocabularies, Vocabulary
from hardattn.settings import Settings
from hardattn.spelling import layout_for
from hardattn.text import Layout
from hardattn.training.history import EpochRecord, Outcome, Weights
from hardattn.version import __version__

FORMAT_VERSION = 3
_METADATA_KEY = "hardattn"
# These say where a run goes, how it is shown and what it refuses, not what it learns.
_INCIDENTAL_SETTINGS = {"name", "save_path", "verbose", "overwrite", "max_sequence_length"}
# Part of every run's id. It stays as it is, so that a run may be repeated by a later release.
_RUN_SALT = "0.1.0"
# The settings that earlier formats lack, at the values under which their models were made.
_FORMAT_2_IMPLIES = {"teachers": 0}
_FORMAT_1_IMPLIES = {
    "non_autoregressive_decoder": None,
    "tau": None,
    "max_targets_per_symbol": None,
    "num_heads": None,
    "split_hangul": False,
    "max_sequence_length": None,
    "beam_search": False,
    "num_beams": 5,
    "hallucination": 0.0,
    **_FORMAT_2_IMPLIES,
}


class Checkpoint(NamedTuple):
    run_id: str
    settings: Settings
    vocabularies: Vocabularies
    layout: Layout
    outcome: Outcome
    finished: bool  # False for the best model so far of an interrupted run


def model_path(settings: Settings) -> Path:
    return Path(settings.save_path).expanduser() / f"{settings.name}.safetensors"


def run_id(settings: Settings, train_data: RawDataset, dev_data: RawDataset | None) -> str:
    """Equal for runs on the same data under the same resolved settings."""
    # A run keeps its id when settings are added that it does not use, so that it may be repeated.
    used = asdict(settings).items() - _FORMAT_1_IMPLIES.items()
    decisive = {name: value for name, value in used if name not in _INCIDENTAL_SETTINGS}
    data = [content_hash(split) for split in (train_data, dev_data) if split]
    return _digest([_RUN_SALT, decisive, data])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def holds_run(path: Path, run: str) -> bool:
    """Whether the file has the finished model of this run."""
    metadata = _metadata_or_nothing(path)
    return metadata.get("run_id") == run and metadata.get("finished", True)


def holds_ensemble(path: Path) -> bool:
    return "members" in _read_metadata(path)


def refuse_to_replace(path: Path, run: str) -> None:
    if path.exists() and _metadata_or_nothing(path).get("run_id") != run:
        raise FileExistsError(
            f"{path} exists and is not from this run (its data or settings differ). "
            "Choose another name, or pass overwrite=True to replace it."
        )


def write_checkpoint(checkpoint: Checkpoint, path: Path, *, overwrite: bool) -> None:
    _write(*_pack(checkpoint), path, overwrite)


def write_unfinished(checkpoint: Checkpoint, state: Weights, path: Path) -> None:
    """A model file like any other, with the trainer's state added."""
    metadata, tensors = _pack(checkpoint)
    _write(metadata, tensors | _prefixed("trainer/", state), path, overwrite=True)


def write_ensemble(members: Sequence[Checkpoint], path: Path, *, overwrite: bool) -> None:
    described = []
    tensors: Weights = {}
    for number, member in enumerate(members):
        metadata, own = _pack(member)
        described.append(metadata)
        # Copies, as a model may be a member twice, and safetensors refuses shared memory.
        tensors |= _prefixed(f"members/{number}/", {k: v.clone() for k, v in own.items()})
    run = _digest([member.run_id for member in members])
    _write({"run_id": run, "members": described}, tensors, path, overwrite)


def read_checkpoint(path: Path) -> Checkpoint:
    if holds_ensemble(path):
        raise ModelError(f"{path} holds an ensemble: open it with Ensemble.load.")
    return _unpack(*_read(path), path)


def read_unfinished(path: Path) -> tuple[Checkpoint, Weights]:
    metadata, tensors = _read(path)
    return _unpack(metadata, tensors, path), _under("trainer/", tensors)


def read_members(path: Path) -> list[Checkpoint]:
    metadata, tensors = _read(path)
    if not isinstance(members := metadata.get("members"), list):
        return [_unpack(metadata, tensors, path)]
    return [_unpack(m, _under(f"members/{n}/", tensors), path) for n, m in enumerate(members)]


def _prefixed(prefix: str, tensors: Weights) -> Weights:
    return {prefix + name: value.contiguous() for name, value in tensors.items()}


def _under(prefix: str, tensors: Weights) -> Weights:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _pack(checkpoint: Checkpoint) -> tuple[dict[str, Any], Weights]:
    outcome = checkpoint.outcome
    metadata = {
        "run_id": checkpoint.run_id,
        "finished": checkpoint.finished,
        "settings": asdict(checkpoint.settings),
        "layout": checkpoint.layout._asdict(),
        "vocabularies": {k: v.symbols for k, v in checkpoint.vocabularies._asdict().items()},
        "history": [asdict(record) for record in outcome.history],
        "best_epoch": outcome.best_epoch,
        "snapshot_steps": list(outcome.snapshots),
    }
    tensors = _prefixed("weights/", outcome.weights)
    for step, weights in outcome.snapshots.items():
        tensors |= _prefixed(f"snapshots/{step}/", weights)
    return metadata, tensors


def _unpack(metadata: dict[str, Any], tensors: Weights, path: Path) -> Checkpoint:
    try:
        if metadata.get("format_version") == 1:
            metadata = _from_format_1(metadata)
        # An ensemble's members have no version of their own.
        settings, layout = _FORMAT_2_IMPLIES | metadata["settings"], metadata["layout"]
        return Checkpoint(
            metadata["run_id"],
            Settings(**settings),
            Vocabularies(**{k: Vocabulary(v) for k, v in metadata["vocabularies"].items()}),
            Layout(**layout | {"columns": tuple(layout["columns"])}),
            Outcome(
                _under("weights/", tensors),
                metadata["best_epoch"],
                [EpochRecord(**record) for record in metadata["history"]],
                {
                    step: _under(f"snapshots/{step}/", tensors)
                    for step in metadata["snapshot_steps"]
                },
            ),
            metadata["finished"],
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} has damaged metadata ({error!r}).") from error


def _from_format_1(metadata: dict[str, Any]) -> dict[str, Any]:
    symbols, settings = metadata["vocabularies"], metadata["settings"]
    layout = layout_for(symbols["source"], symbols["target"], settings["use_features"])
    added = {"settings": _FORMAT_1_IMPLIES | settings, "layout": layout._asdict(), "finished": True}
    return metadata | added


def _write(metadata: dict[str, Any], tensors: Weights, path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder: name a file, such as model.safetensors.")
    if not overwrite:
        refuse_to_replace(path, metadata["run_id"])
    text = json.dumps({"format_version": FORMAT_VERSION, "written_by": __version__, **metadata})
    write_atomically(path, safetensors.torch.save(tensors, {_METADATA_KEY: text}))


def _read(path: Path) -> tuple[dict[str, Any], Weights]:
    # From bytes, not a memory map: the model must outlive changes to its file.
    return _read_metadata(path), safetensors.torch.load(path.read_bytes())


def _metadata_or_nothing(path: Path) -> dict[str, Any]:
    try:
        return _read_metadata(path)
    except (ModelError, OSError):
        return {}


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
