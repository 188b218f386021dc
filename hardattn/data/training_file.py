"""What is known of a training file when another file is read to go with it."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from hardattn.dataset import RawDataset
from hardattn.text.notation import Notation


class TrainingFile(NamedTuple):
    """The notation and the vocabularies of training. `UNTRAINED` stands for no training file."""

    notation: Notation | None = None
    tags: Collection[str] = ()
    phones: Collection[str] = ()  # The symbols that have spaces between them.
    to_predict: bool = False  # Whether the other file's targets may be missing.

    @property
    def headings(self) -> Mapping[str, str]:
        """The role of each of the training file's headings."""
        return self.notation.headings if self.notation else {}


UNTRAINED = TrainingFile()


def training_on(data: RawDataset) -> TrainingFile:
    """Return what a model will remember of this training data."""
    assert data.notation is not None
    phones = phones_of(data.notation, chain(*data.sources), chain(*data.targets or []))
    return TrainingFile(data.notation, set(chain(*data.features or [])), phones)


def phones_of(notation: Notation, sources: Iterable[str], targets: Iterable[str]) -> set[str]:
    """Return the symbols of those sides that have spaces between their symbols."""
    sides = (notation.source_sep, sources), (notation.target_sep, targets)
    return {symbol for separator, symbols in sides if separator == " " for symbol in symbols}
