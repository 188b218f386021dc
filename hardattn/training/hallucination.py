"""Made-up stems, which keep a model with little data from learning its few stems by heart."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from hardattn.dataset import RawDataset

_SHORTEST_STEM = 3
_REDRAWN_SHARE = 0.9


class Stems:
    """The consonants that each pair carries over unchanged, and their stand-ins.

    Vowels and a stem's last symbol stay, since harmony and the choice of ending hang on them.
    """

    def __init__(self, data: RawDataset) -> None:
        self.data = data
        vowels = likely_vowels(data.sources)
        self.places = [
            [(i, j) for i, j in _stem_places(source, target) if source[i] not in vowels]
            for source, target in zip(data.sources, data.targets or [], strict=True)
        ]
        rows = zip(data.sources, self.places, strict=True)
        self.consonants = [source[i] for source, places in rows for i, _ in places]

    def redrawn(self, share: float, rng: np.random.Generator) -> RawDataset:
        """The data, with new stems in about this share of its pairs."""
        sources, targets = list(self.data.sources), list(self.data.targets or [])
        for row in np.flatnonzero(rng.random(len(sources)) < share):
            source, target = sources[row], targets[row] = list(sources[row]), list(targets[row])
            for i, j in self.places[row]:
                if rng.random() < _REDRAWN_SHARE:
                    source[i] = target[j] = self.consonants[rng.integers(len(self.consonants))]
        return RawDataset(sources, targets, self.data.features)


def _stem_places(source: Sequence[str], target: Sequence[str]) -> list[tuple[int, int]]:
    return [
        (block.a + k, block.b + k)
        for block in LCSseq.editops(source, target).as_matching_blocks()
        if block.size >= _SHORTEST_STEM
        for k in range(block.size - 1)
    ]


def likely_vowels(words: Sequence[Sequence[str]]) -> set[str]:
    """Sukhotin's (1962) guess, for any script: vowels stand beside consonants more than not."""
    symbols = sorted({symbol for word in words for symbol in word})
    ids = {symbol: number for number, symbol in enumerate(symbols)}
    beside = np.zeros((len(symbols), len(symbols)), dtype=np.float32)
    for word in words:
        numbers = np.array([ids[symbol] for symbol in word], dtype=int)
        np.add.at(beside, (numbers[:-1], numbers[1:]), 1)
    beside = beside + beside.T
    np.fill_diagonal(beside, 0)
    surplus, vowels = beside.sum(axis=1), set()
    while surplus.max(initial=0) > 0:
        vowel = int(surplus.argmax())
        vowels.add(symbols[vowel])
        surplus -= 2 * beside[vowel]
        surplus[vowel] = 0
    return vowels
