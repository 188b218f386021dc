"""Decide whether two models come from the same run, or at least from the same call.

A *run* is the data together with the resolved settings. A *call* is the data together with the
settings that the user asked for. When a release changes a default, the same call is another run.
"""

import hashlib
import json
from dataclasses import asdict, fields
from typing import Any, NamedTuple

from hardattn.dataset import RawDataset, content_hash
from hardattn.settings import ResolvedSettings, Settings

# Files of format 1 lack these settings. Their models were made as if with these values.
FORMAT_1_IMPLIES = {
    "non_autoregressive_decoder": None,
    "tau": None,
    "max_targets_per_symbol": None,
    "num_heads": None,
    "split_hangul": False,
    "max_sequence_length": None,
    "beam_search": False,
    "num_beams": 5,
    "hallucination": 0.0,
    "teachers": 0,
    "alignment_prior": None,
    "effort": "standard",
}
# These settings do not decide what a model learns. Up to format 3, the search settings did.
_INCIDENTAL = {"name", "save_path", "verbose", "overwrite", "max_sequence_length", "threads"}
_SEARCH = {"beam_search", "num_beams"}
_SALT = "0.1.0"  # Changing this would change the id of every run.


class RunIdentity(NamedTuple):
    """Where a model came from. Files up to format 3 hold only the id."""

    run_id: str
    asked: dict[str, Any]  # The settings that the user chose.
    data_hashes: list[str]  # The hashes of the training data and the dev data.


def identify(
    asked: Settings, settings: ResolvedSettings, train_data: RawDataset, dev_data: RawDataset | None
) -> RunIdentity:
    """Return the identity of a run."""
    hashes = [content_hash(split) for split in (train_data, dev_data) if split]
    chosen = {
        field.name: value
        for field in fields(Settings)
        # The seed always counts as chosen, since its default will never change.
        if (value := getattr(asked, field.name)) != field.default or field.name == "seed"
        if field.name not in _INCIDENTAL | _SEARCH
    }
    return RunIdentity(_run_id(asdict(settings), hashes, _INCIDENTAL | _SEARCH), chosen, hashes)


def same_call(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Given the metadata of two model files, say whether one call can have made both.

    That needs the same data, and each model must have the settings that the other one asked for.
    """
    if "members" in old or "members" in new:
        olds, news = old.get("members", []), new.get("members", [])
        return len(olds) == len(news) and all(map(same_call, olds, news))
    (old_id, _, old_snapshot), hashes = old["run_id"].partition("@"), new["data_hashes"]
    same_data = hashes and (
        hashes == old.get("data_hashes") or old_id == _run_id(old["settings"], hashes, _INCIDENTAL)
    )
    return (
        bool(same_data)
        and old_snapshot == new["run_id"].partition("@")[2]
        and _has_settings(old, new["asked"])
        and _has_settings(new, old.get("asked", {}))
    )


def digest(value: object) -> str:
    """Return a SHA-256 of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _has_settings(metadata: dict[str, Any], asked: dict[str, Any]) -> bool:
    own = FORMAT_1_IMPLIES | metadata["settings"] | metadata.get("asked", {})
    return asked.items() <= own.items()


def _run_id(settings: dict[str, Any], data_hashes: list[str], left_out: set[str]) -> str:
    # Leave out the settings that a run does not use, so that adding one changes no older id.
    used = settings.items() - FORMAT_1_IMPLIES.items()
    return digest([_SALT, {k: v for k, v in used if k not in left_out}, data_hashes])
