"""What is known of a training file when another file is read to go with it."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from hardattn.dataset import RawDataset
from hardattn.text.layout import Layout


class TrainingFile(NamedTuple):
    """The layout and the vocabularies of training. `UNTRAINED` stands for no training file."""

    layout: Layout | None = None
    tags: Collection[str] = ()
    phones: Collection[str] = ()  # The symbols that have spaces between them.
    to_predict: bool = False  # Whether the other file's targets may be missing.

    @property
    def headings(self) -> Mapping[str, str]:
        """The role of each of the training file's headings."""
        return self.layout.headings if self.layout else {}


UNTRAINED = TrainingFile()


def training_on(data: RawDataset) -> TrainingFile:
    """Return what a model will remember of this training data."""
    assert data.layout is not None
    phones = phones_of(data.layout, chain(*data.sources), chain(*data.targets or []))
    return TrainingFile(data.layout, set(chain(*data.features or [])), phones)


def phones_of(layout: Layout, sources: Iterable[str], targets: Iterable[str]) -> set[str]:
    """Return the symbols of those sides that have spaces between their symbols."""
    sides = (layout.source_sep, sources), (layout.target_sep, targets)
    return {symbol for separator, symbols in sides if separator == " " for symbol in symbols}
