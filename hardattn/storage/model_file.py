"""The model file: safetensors with JSON metadata. docs/model-file.md describes the format."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open

from hardattn.alignment.conventions import Conventions
from hardattn.answering.confidence import Experience
from hardattn.errors import ModelError, without_traceback
from hardattn.models.vocabulary import Vocabularies, Vocabulary
from hardattn.settings import ResolvedSettings
from hardattn.settings.decoders import in_one_spelling
from hardattn.storage.checkpoint import Checkpoint, EpochRecord, TrainingResult, Weights, digest
from hardattn.storage.migrations import notation_in, run_in, settings_in
from hardattn.version import __version__

FORMAT_VERSION = 9
_METADATA_KEY = "hardattn"
# A model is handed on, so its save_path has this in place of the folder that names its user.
_HOME = "$HOME"


class ModelFile(NamedTuple):
    """The contents of a file, which holds one model or an ensemble."""

    metadata: dict[str, Any]
    tensors: Weights

    def to_bytes(self) -> bytes:
        """Serialise the contents, adding the format version and a checksum."""
        metadata = {"format_version": FORMAT_VERSION, "written_by": __version__} | self.metadata
        metadata["checksum"] = _checksum(metadata, self.tensors)
        return safetensors.torch.save(self.tensors, {_METADATA_KEY: json.dumps(metadata)})


def pack(checkpoint: Checkpoint) -> ModelFile:
    """Lay out one model for a file."""
    result, settings = checkpoint.result, checkpoint.settings.as_documented()
    metadata = {
        "run": checkpoint.run._asdict(),
        "finished": checkpoint.finished,
        "settings": _moved(settings, os.path.expanduser("~"), _HOME),
        "layout": checkpoint.notation._asdict(),
        "experience": checkpoint.experience and checkpoint.experience._asdict(),
        "vocabularies": {k: v.symbols for k, v in checkpoint.vocabularies._asdict().items()},
        "history": [asdict(record) for record in result.history],
        "best_epoch": result.best_epoch,
        "snapshot_steps": list(result.snapshots),
        "conventions": len(checkpoint.conventions),
    }
    tensors = _prefixed("weights/", result.weights)
    tensors |= _prefixed("trainer/", checkpoint.trainer_state or {})
    for step, weights in result.snapshots.items():
        tensors |= _prefixed(f"snapshots/{step}/", weights)
    for number, conventions in enumerate(checkpoint.conventions):
        arrays = {name: torch.tensor(array) for name, array in conventions._asdict().items()}
        tensors |= _prefixed(f"conventions/{number}/", arrays)
    return ModelFile(metadata, tensors)


def pack_ensemble(members: Sequence[Checkpoint]) -> ModelFile:
    """Lay out several models for one file."""
    packed = [pack(member) for member in members]
    tensors: Weights = {}
    for number, (_, own) in enumerate(packed):
        # A model may be a member twice, and safetensors refuses tensors that share memory.
        tensors |= _prefixed(f"members/{number}/", {k: v.clone() for k, v in own.items()})
    return ModelFile({"members": [file.metadata for file in packed]}, tensors)


def read_metadata(path: Path) -> dict[str, Any]:
    """Read only the metadata, and raise `ModelError` unless this release knows its format."""
    if not path.is_file():
        message = f"There is no model file at {path}. fit writes <save_path>/<name>.safetensors."
        raise without_traceback(FileNotFoundError(message))
    try:
        with safe_open(path, framework="pt") as file:
            metadata = json.loads(file.metadata()[_METADATA_KEY])
        version = metadata["format_version"] = int(metadata["format_version"])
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


def members_in(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the metadata of each model in a file."""
    return metadata.get("members", [metadata])


def all_finite(weights: Weights) -> bool:
    """Return whether no weight is NaN or infinite."""
    return all(tensor.isfinite().all() for tensor in weights.values())


def read_members(path: Path) -> list[Checkpoint]:
    """Read the models in a file. A file with a single model gives a list of one."""
    metadata = read_metadata(path)
    # Read bytes rather than a memory map, because the model must outlive changes to its file.
    tensors = safetensors.torch.load(path.read_bytes())
    try:
        members = [
            _unpack(member, _under(f"members/{n}/", tensors) if "members" in metadata else tensors)
            for n, member in enumerate(members_in(metadata))
        ]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} has damaged metadata ({error!r}).") from error
    advice = "Restore it from a backup, or train the model again."
    if not all(all_finite(member.result.weights) for member in members):
        raise ModelError(f"{path} is damaged: some of its weights are not finite. {advice}")
    if metadata["format_version"] >= 4 and metadata.get("checksum") != _checksum(metadata, tensors):
        raise ModelError(f"{path} is damaged: its contents do not fit its checksum. {advice}")
    return members


def open_members(path: Path, device: str | torch.device) -> list[Checkpoint]:
    """Read the models in a file for use on this machine and this device."""
    # Reset overwrite, so that refitting cannot replace a file by accident, and reset threads,
    # which suited the machine that trained the model.
    here: dict[str, Any] = {"device": device, "overwrite": False, "threads": None}
    return [
        member._replace(settings=replace(member.settings, **here), trainer_state=None)
        for member in read_members(path)
    ]


def _unpack(metadata: dict[str, Any], tensors: Weights) -> Checkpoint:
    settings = _moved(settings_in(metadata), _HOME, os.path.expanduser("~"))
    return Checkpoint(
        run_in(metadata),
        ResolvedSettings(**in_one_spelling(settings)),
        Vocabularies(**{kind: Vocabulary(own) for kind, own in metadata["vocabularies"].items()}),
        notation_in(metadata),
        TypeAdapter(Experience | None).validate_python(metadata.get("experience")),
        TrainingResult(
            _under("weights/", tensors),
            metadata["best_epoch"],
            [EpochRecord(**record) for record in metadata["history"]],
            {step: _under(f"snapshots/{step}/", tensors) for step in metadata["snapshot_steps"]},
        ),
        metadata.get("finished", True),
        tuple(
            Conventions(*(tensors[f"conventions/{n}/{k}"].numpy() for k in Conventions._fields))
            for n in range(metadata.get("conventions", 0))
        ),
        _under("trainer/", tensors),
    )


def _moved(settings: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    """Return the settings with `new` in place of the folder `old` at the start of `save_path`."""
    path = settings["save_path"] or ""
    is_inside = path == old or path.startswith((f"{old}/", f"{old}\\"))
    return settings | {"save_path": new + path.removeprefix(old)} if is_inside else settings


def _checksum(metadata: dict[str, Any], tensors: Weights) -> str:
    hashes = {}
    for name, tensor in tensors.items():
        content = hashlib.sha256(tensor.numpy().tobytes()).hexdigest()
        hashes[name] = [str(tensor.dtype), tensor.shape, content]
    return digest([metadata | {"checksum": None}, hashes])


def _prefixed(prefix: str, tensors: Weights) -> Weights:
    return {prefix + name: value.contiguous() for name, value in tensors.items()}


def _under(prefix: str, tensors: Weights) -> Weights:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
