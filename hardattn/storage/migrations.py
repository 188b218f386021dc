"""Bring the metadata of a model from an earlier format up to date."""

from typing import Any

from pydantic import TypeAdapter

from hardattn.answering.spelling import has_lemmas_for_targets, notation_for
from hardattn.settings import for_learning
from hardattn.storage.checkpoint import Run, digest
from hardattn.text.habits import LOWER, TITLE, UPPER, Habits, marks_in
from hardattn.text.notation import Notation

# Files of format 1 lack these settings. Their models were made as if with these values.
_FORMAT_1_IMPLIES = {
    **dict.fromkeys(["non_autoregressive_decoder", "tau", "max_targets_per_symbol", "num_heads"]),
    "split_hangul": False,
    "max_sequence_length": None,
    "hallucination": 0.0,
    "teachers": 0,
    "alignment_prior": None,
    "effort": "standard",
    "pointer": False,
}


def settings_in(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return a model's settings under their documented names."""
    settings = _FORMAT_1_IMPLIES | metadata["settings"]
    return settings | {"hallucination": settings["hallucination"] or 0.0}  # Format 2 may hold None.


def run_in(metadata: dict[str, Any]) -> Run:
    """Return a model's run. If a file does not record its data, its `run_id` stands for that."""
    if "run" in metadata:
        return Run(**metadata["run"])
    run_id, _, step = metadata["run_id"].partition("@")
    hashes = metadata.get("data_hashes") or [run_id]
    return Run(metadata.get("asked", {}), hashes, snapshot_step=int(step) if step else None)


def resolved_id(metadata: dict[str, Any]) -> str:
    """Return a hash of a model's data and resolved settings. Older files store it as `run_id`."""
    if "run_id" in metadata:
        return metadata["run_id"]
    run, settings = run_in(metadata), for_learning(metadata["settings"])
    used = dict(settings.items() - _FORMAT_1_IMPLIES.items())
    run_id = digest(["0.1.0", used, run.data_hashes])
    for hashes in run.fine_tuned_on:
        run_id = digest([run_id, *hashes])
    return run_id if run.snapshot_step is None else f"{run_id}@{run.snapshot_step}"


def notation_in(metadata: dict[str, Any]) -> Notation:
    """Return a model's notation. Up to format 6, its habits must follow from its alphabet."""
    symbols = metadata["vocabularies"]
    if "layout" in metadata:
        stored = {"headings": metadata.get("headings", {})} | metadata["layout"]
        notation = TypeAdapter(Notation).validate_python(stored)
    else:
        notation = notation_for(
            symbols["source"], symbols["target"], metadata["settings"]["use_features"]
        )
    if notation.habits:
        return notation
    alphabet = "".join(symbols["source"])
    habits = Habits(marks=marks_in(alphabet), lemmatises=has_lemmas_for_targets(notation))
    if habits.lemmatises and "PUNCT" in symbols["features"]:
        # A treebank was learnt without the capitals of its sentences. German nouns kept theirs.
        usual = {"": LOWER, "PROPN": TITLE, "NOUN": TITLE if "ß" in alphabet else LOWER}
        cases = {tag: dict.fromkeys((TITLE, UPPER), (case, False)) for tag, case in usual.items()}
        habits = habits._replace(cases=cases)
    return notation._replace(habits=habits)
