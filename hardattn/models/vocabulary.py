"""Map symbols to ids. The reserved ids have no spelling, so any text is an ordinary symbol."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self

from hardattn.dataset import RawDataset

PAD, UNKNOWN, SOS, EOS = range(4)
RESERVED = 4


class Vocabulary:
    """The symbols of one kind that a network knows."""

    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = list(symbols)
        self._ids = {symbol: RESERVED + index for index, symbol in enumerate(self.symbols)}

    def __len__(self) -> int:
        """Count the ids, the reserved ones included."""
        return RESERVED + len(self.symbols)

    def __contains__(self, symbol: object) -> bool:
        return symbol in self._ids

    def ids(self, symbols: Iterable[str]) -> list[int]:
        """Return the id of each symbol, or UNKNOWN."""
        return [self._ids.get(symbol, UNKNOWN) for symbol in symbols]

    def copy_ids(self, source: Sequence[str]) -> list[int]:
        """Return a source's ids, with SOS and EOS, such that different symbols never share one.

        An unknown symbol that first stands at position k, counting SOS, gets len(self) + k.
        """
        ids = (self._ids.get(symbol) or len(self) + 1 + source.index(symbol) for symbol in source)
        return [SOS, *ids, EOS]


class Vocabularies(NamedTuple):
    """The three vocabularies of a network."""

    source: Vocabulary
    target: Vocabulary
    features: Vocabulary

    @classmethod
    def of(cls, data: RawDataset) -> Self:
        """Collect the symbols of a training set."""
        columns = data.sources, data.targets or [], data.features or []
        return cls(*(Vocabulary(sorted(set(chain.from_iterable(rows)))) for rows in columns))

    def extended(self, more: Self) -> Self:
        """Add the symbols of `more` at the end, so that the present ones keep their ids."""
        symbols = (dict.fromkeys(a.symbols + b.symbols) for a, b in zip(self, more, strict=True))
        return type(self)(*(Vocabulary(list(known)) for known in symbols))
