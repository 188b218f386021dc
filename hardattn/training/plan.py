"""Prepare a run: check the data, and resolve the settings that depend on it."""

from dataclasses import replace
from typing import Any, NamedTuple

from hardattn.answering.spelling import learn_spelling
from hardattn.dataset import (
    RawDataset,
    content_hash,
    labelled,
    targets_of,
)
from hardattn.errors import DataError, SettingsError
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import DEFAULTS, ResolvedSettings, Settings, for_learning
from hardattn.settings.limits import MAX_ALPHABET
from hardattn.storage.checkpoint import Checkpoint, Run
from hardattn.text.notation import Notation
from hardattn.training.recipe import resolve


class Plan(NamedTuple):
    """Everything that training needs."""

    settings: ResolvedSettings
    notation: Notation
    vocabularies: Vocabularies
    train_data: RawDataset
    dev_data: RawDataset | None
    run: Run

    def repeats(self, model: Checkpoint) -> bool:
        """Return whether a model was trained on this data, with all of these resolved settings."""
        ours, theirs = (for_learning(each.settings.as_documented()) for each in (self, model))
        return ours == theirs and self.run == model.run._replace(asked=self.run.asked)


def make_plan(asked: Settings, train_data: RawDataset, dev_data: RawDataset | None) -> Plan:
    """Check the data against the settings, and choose every setting that was left open."""
    if not targets_of(train_data, "train_data"):
        raise DataError("train_data is empty: training needs at least one pair.")
    if asked.use_features is None:
        asked = replace(asked, use_features=train_data.features is not None)
    train_data = labelled(train_data, "train_data", use_features=bool(asked.use_features))
    spelling, train_data = learn_spelling(
        train_data, "train_data", asked.split_hangul, asked.max_sequence_length
    )
    if dev_data is not None:
        dev_data = labelled(dev_data, "development_data", use_features=bool(asked.use_features))
        dev_data = spelling.for_network(replace(dev_data, links=None), "development_data")
    if not dev_data and asked.patience is not None:
        raise SettingsError("Early stopping (patience) needs development_data.")
    vocabularies = Vocabularies.of(train_data)
    refuse_large_alphabets(vocabularies)
    settings = resolve(replace(asked, split_hangul=spelling.split_hangul), train_data)
    run = Run(_chosen(asked), [content_hash(split) for split in (train_data, dev_data) if split])
    return Plan(settings, spelling.notation, vocabularies, train_data, dev_data, run)


def _chosen(asked: Settings) -> dict[str, Any]:
    """Return the seed, and the other settings that affect learning and are not at their default."""
    values = for_learning(asked.as_documented()).items()
    return {name: value for name, value in values if value != DEFAULTS[name] or name == "seed"}


def refuse_large_alphabets(vocabularies: Vocabularies) -> None:
    """Raise `DataError` if there are more symbols or tags than the limit."""
    kinds = "source symbols", "target symbols", "tags"
    for kind, vocabulary in zip(kinds, vocabularies, strict=True):
        if (size := len(vocabulary.symbols)) > MAX_ALPHABET:
            raise DataError(
                f"The data has {size:,} different {kind}, but the limit is {MAX_ALPHABET:,}. "
                "Check that its columns are the right ones, and that words are split into symbols."
            )
