"""Data hallucination (Anastasopoulos and Neubig 2019): give training pairs random stems.

This keeps a model with little data from learning its few stems by heart.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import LCSseq

from hardattn.dataset import RawDataset

_SHORTEST_STEM = 3
_REDRAWN_SHARE = 0.9


class StemHallucinator:
    """Replace the consonants that a pair's source and target share.

    Vowels and a stem's last symbol stay, because harmony and the choice of ending depend on them.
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

    def redraw(self, share: float, rng: np.random.Generator) -> RawDataset:
        """Return the data with new stems in about this share of its pairs."""
        sources, targets = list(self.data.sources), list(self.data.targets or [])
        for row in np.flatnonzero(rng.random(len(sources)) < share):
            source, target = sources[row], targets[row] = list(sources[row]), list(targets[row])
            for i, j in self.places[row]:
                if rng.random() < _REDRAWN_SHARE:
                    source[i] = target[j] = self.consonants[rng.integers(len(self.consonants))]
        return RawDataset(sources, targets, self.data.features, links=self.data.links)


def _stem_places(source: Sequence[str], target: Sequence[str]) -> list[tuple[int, int]]:
    return [
        (block.a + k, block.b + k)
        for block in LCSseq.editops(source, target).as_matching_blocks()
        if block.size >= _SHORTEST_STEM
        for k in range(block.size - 1)
    ]


def likely_vowels(words: Sequence[Sequence[str]]) -> set[str]:
    """Guess the vowels of any script from the symbols' neighbours (Sukhotin 1962)."""
    symbols = sorted({symbol for word in words for symbol in word})
    ids = {symbol: number for number, symbol in enumerate(symbols)}
    neighbours: dict[int, Counter[int]] = defaultdict(Counter)
    for (left, right), count in Counter(pair for word in words for pair in pairwise(word)).items():
        if left != right:
            neighbours[ids[left]][ids[right]] += count
            neighbours[ids[right]][ids[left]] += count
    # A symbol's surplus is how much more often it stands beside a consonant than beside a vowel.
    surplus = np.array([neighbours[number].total() for number in range(len(symbols))], dtype=int)
    vowels = set()
    while surplus.max(initial=0) > 0:
        vowel = int(surplus.argmax())
        vowels.add(symbols[vowel])
        for neighbour, count in neighbours[vowel].items():
            surplus[neighbour] -= 2 * count
        surplus[vowel] = 0
    return vowels
