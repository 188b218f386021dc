"""The model file: safetensors with JSON metadata. docs/model-file.md describes the format."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open

from hardattn import __version__
from hardattn.alignment.conventions import Conventions
from hardattn.answering.spelling import has_lemmas_for_targets, layout_for
from hardattn.errors import ModelError, without_traceback
from hardattn.models.vocabulary import Vocabularies, Vocabulary
from hardattn.settings import ResolvedSettings
from hardattn.storage.history import EpochRecord, TrainingResult, Weights
from hardattn.storage.identity import FORMAT_1_IMPLIES, RunIdentity, digest
from hardattn.text.habits import LOWER, TITLE, UPPER, Habits, marks_in
from hardattn.text.layout import Layout

FORMAT_VERSION = 7
RELEASE = {"format_version": FORMAT_VERSION, "written_by": __version__}
_METADATA_KEY = "hardattn"


class Checkpoint(NamedTuple):
    """A trained model as plain data."""

    identity: RunIdentity
    settings: ResolvedSettings
    vocabularies: Vocabularies
    layout: Layout
    result: TrainingResult
    finished: bool  # False for the best model so far of an interrupted run.
    conventions: tuple[Conventions, ...] = ()  # These adjust the alignment prior, if there is one.


class ModelFile(NamedTuple):
    """The contents of a file, which holds one model or an ensemble."""

    metadata: dict[str, Any]
    tensors: Weights

    def to_bytes(self) -> bytes:
        """Serialise the contents, adding the format version and a checksum."""
        metadata = RELEASE | self.metadata
        metadata["checksum"] = _checksum(metadata, self.tensors)
        return safetensors.torch.save(self.tensors, {_METADATA_KEY: json.dumps(metadata)})


def pack(checkpoint: Checkpoint, trainer_state: Weights | None = None) -> ModelFile:
    """Lay out one model for a file, with the trainer's state if training is to be resumed."""
    result = checkpoint.result
    metadata = checkpoint.identity._asdict() | {
        "finished": checkpoint.finished,
        "settings": asdict(checkpoint.settings),
        "layout": checkpoint.layout._asdict(),
        "vocabularies": {k: v.symbols for k, v in checkpoint.vocabularies._asdict().items()},
        "history": [asdict(record) for record in result.history],
        "best_epoch": result.best_epoch,
        "snapshot_steps": list(result.snapshots),
        "conventions": len(checkpoint.conventions),
    }
    tensors = _prefixed("weights/", result.weights) | _prefixed("trainer/", trainer_state or {})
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
    run_id = digest([member.identity.run_id for member in members])
    return ModelFile({"run_id": run_id, "members": [file.metadata for file in packed]}, tensors)


def read_members(path: Path) -> list[Checkpoint]:
    """Read the models in a file. A file with a single model gives a list of one."""
    return _members(read_file(path), path)


def read_unfinished(path: Path) -> tuple[Checkpoint, Weights]:
    """Read an interrupted run's best model and its trainer's state."""
    file = read_file(path)
    return _members(file, path)[0], _under("trainer/", file.tensors)


def read_file(path: Path) -> ModelFile:
    """Read a file's metadata and tensors, without checking them."""
    # Read bytes rather than a memory map, because the model must outlive changes to its file.
    return ModelFile(read_metadata(path), safetensors.torch.load(path.read_bytes()))


def read_metadata(path: Path) -> dict[str, Any]:
    """Read only the metadata, and raise `ModelError` unless this release knows its format."""
    if not path.is_file():
        raise without_traceback(
            FileNotFoundError(
                f"There is no model file at {path}. fit writes <save_path>/<name>.safetensors."
            )
        )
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


def all_finite(weights: Weights) -> bool:
    """Return whether no weight is NaN or infinite."""
    return all(tensor.isfinite().all() for tensor in weights.values())


def _members(file: ModelFile, path: Path) -> list[Checkpoint]:
    metadata, tensors = file
    try:
        members = (
            [
                _unpack(m, _under(f"members/{n}/", tensors))
                for n, m in enumerate(metadata["members"])
            ]
            if "members" in metadata
            else [_unpack(metadata, tensors)]
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} has damaged metadata ({error!r}).") from error
    advice = "Restore it from a backup, or train the model again."
    if not all(all_finite(member.result.weights) for member in members):
        raise ModelError(f"{path} is damaged: some of its weights are not finite. {advice}")
    if metadata["format_version"] >= 4 and metadata.get("checksum") != _checksum(*file):
        raise ModelError(f"{path} is damaged: its contents do not fit its checksum. {advice}")
    return members


def _unpack(metadata: dict[str, Any], tensors: Weights) -> Checkpoint:
    symbols, settings = metadata["vocabularies"], FORMAT_1_IMPLIES | metadata["settings"]
    settings["hallucination"] = settings["hallucination"] or 0.0  # Format 2 may hold None.
    if metadata.get("format_version") == 1:
        guessed = layout_for(symbols["source"], symbols["target"], settings["use_features"])
        metadata = metadata | {"layout": guessed._asdict(), "finished": True}
    return Checkpoint(
        RunIdentity(metadata["run_id"], metadata.get("asked", {}), metadata.get("data_hashes", [])),
        ResolvedSettings(**settings),
        Vocabularies(**{kind: Vocabulary(known) for kind, known in symbols.items()}),
        _layout(metadata),
        TrainingResult(
            _under("weights/", tensors),
            metadata["best_epoch"],
            [EpochRecord(**record) for record in metadata["history"]],
            {step: _under(f"snapshots/{step}/", tensors) for step in metadata["snapshot_steps"]},
        ),
        metadata["finished"],
        tuple(
            Conventions(*(tensors[f"conventions/{n}/{k}"].numpy() for k in Conventions._fields))
            for n in range(metadata.get("conventions", 0))
        ),
    )


def _layout(metadata: dict[str, Any]) -> Layout:
    """Return a model's layout. Up to format 6, its habits must follow from its alphabet."""
    stored = {"headings": metadata.get("headings", {})} | metadata["layout"]
    layout = TypeAdapter(Layout).validate_python(stored)
    if layout.habits:
        return layout
    alphabet, tags = (
        "".join(metadata["vocabularies"]["source"]),
        metadata["vocabularies"]["features"],
    )
    habits = Habits(marks=marks_in(alphabet), lemmatises=has_lemmas_for_targets(layout))
    if habits.lemmatises and "PUNCT" in tags:
        # A treebank was learnt without the capitals of its sentences. German nouns kept theirs.
        usual = {"": LOWER, "PROPN": TITLE, "NOUN": TITLE if "ß" in alphabet else LOWER}
        cases = {tag: dict.fromkeys((TITLE, UPPER), (case, False)) for tag, case in usual.items()}
        habits = habits._replace(cases=cases)
    return layout._replace(habits=habits)


def _checksum(metadata: dict[str, Any], tensors: Weights) -> str:
    hashes = {
        name: [
            str(tensor.dtype),
            tensor.shape,
            hashlib.sha256(tensor.numpy().tobytes()).hexdigest(),
        ]
        for name, tensor in tensors.items()
    }
    return digest([metadata | {"checksum": None}, hashes])


def _prefixed(prefix: str, tensors: Weights) -> Weights:
    return {prefix + name: value.contiguous() for name, value in tensors.items()}


def _under(prefix: str, tensors: Weights) -> Weights:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
