"""Prepare a run: check the data, and resolve the settings that depend on it."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hardattn.answering.spelling import Spelling, habits_of, has_hangul, layout_for
from hardattn.dataset import RawDataset, linked_rows, match_features, select_rows, targets_of
from hardattn.errors import DataError, SettingsError
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings, Settings
from hardattn.settings.limits import MAX_ALPHABET
from hardattn.storage.identity import RunIdentity, identify
from hardattn.text.layout import Layout
from hardattn.training.recipe import resolve


class Plan(NamedTuple):
    """Everything that training needs."""

    settings: ResolvedSettings
    layout: Layout
    vocabularies: Vocabularies
    train_data: RawDataset
    dev_data: RawDataset | None
    identity: RunIdentity


def make_plan(asked: Settings, train_data: RawDataset, dev_data: RawDataset | None) -> Plan:
    """Check the data against the settings, and choose every setting that was left open."""
    if not (targets := targets_of(train_data, "train_data")):
        raise DataError("train_data is empty: training needs at least one pair.")
    use_features, split_hangul = asked.use_features, asked.split_hangul
    use_features = train_data.features is not None if use_features is None else use_features
    if split_hangul is None:  # Links that were given for syllables would not fit their jamo.
        linked = select_rows(train_data, list(linked_rows(train_data)))
        split_hangul = has_hangul(train_data) and not has_hangul(linked)
    layout = train_data.layout or layout_for(
        chain.from_iterable(train_data.sources), chain.from_iterable(targets), use_features
    )
    spelling = Spelling(layout, split_hangul, asked.max_sequence_length, writable=())

    def prepare(data: RawDataset, name: str) -> RawDataset:
        return spelling.for_network(match_features(data, name, use_features=use_features), name)

    train_data = prepare(train_data, "train_data")
    layout = layout._replace(habits=layout.habits or habits_of(train_data, layout))
    if dev_data is not None:
        targets_of(dev_data, "development_data")
        dev_data = prepare(replace(dev_data, links=None), "development_data")
    if not dev_data and asked.patience is not None:
        raise SettingsError("Early stopping (patience) needs development_data.")
    vocabularies = Vocabularies.of(train_data)
    refuse_large_alphabets(vocabularies)
    asked = replace(asked, use_features=use_features)
    settings = resolve(replace(asked, split_hangul=split_hangul), train_data)
    identity = identify(asked, settings, train_data, dev_data)
    return Plan(settings, layout, vocabularies, train_data, dev_data, identity)


def model_path(settings: Settings) -> Path | None:
    """Return the file in which `fit` saves the model, or None if the settings name none."""
    if settings.name is None and settings.save_path is None:
        return None
    return Path(settings.save_path or ".").expanduser() / f"{settings.name or 'model'}.safetensors"


def unfinished_path(path: Path, identity: RunIdentity) -> Path:
    """Return the file beside `path` from which an interrupted run resumes."""
    return path.with_suffix(f".{identity.run_id[:12]}.unfinished")


def refuse_large_alphabets(vocabularies: Vocabularies) -> None:
    """Raise `DataError` if there are more symbols or tags than the limit."""
    kinds = "source symbols", "target symbols", "tags"
    for kind, vocabulary in zip(kinds, vocabularies, strict=True):
        if (size := len(vocabulary.symbols)) > MAX_ALPHABET:
            raise DataError(
                f"The data has {size:,} different {kind}, but the limit is {MAX_ALPHABET:,}. "
                "Check that its columns are the right ones, and that words are split into symbols."
            )
