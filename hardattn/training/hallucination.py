"""Data hallucination (Anastasopoulos and Neubig 2019): give training pairs random stems.

This keeps a model with little data from learning its few stems by heart.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from rapidfuzz.distance import LCSseq

from hardattn.dataset import RawDataset
from hardattn.text.vowels import likely_vowels

_SHORTEST_STEM = 3
_REDRAWN_SHARE = 0.9


class StemHallucinator:
    """Replace the consonants that a pair's source and target share.

    Vowels and a stem's last symbol stay, because harmony and the choice of ending depend on them.
    Reduplication repeats a consonant outside the stem, and that copy is replaced along with it.
    """

    def __init__(self, data: RawDataset) -> None:
        self.data = data
        vowels = likely_vowels(data.sources)
        pairs = list(zip(data.sources, data.gold_targets, strict=True))
        in_affixes = {symbol for source, target in pairs for symbol in set(source) ^ set(target)}
        self.places = [list(_consonant_places(*pair, vowels, in_affixes)) for pair in pairs]
        rows = zip(data.sources, self.places, strict=True)
        self.consonants = [source[i[0]] for source, places in rows for i, _ in places]

    def redraw(self, share: float, rng: np.random.Generator) -> RawDataset:
        """Return the data with new stems in about this share of its pairs."""
        sources, targets = list(self.data.sources), list(self.data.gold_targets)
        for row in np.flatnonzero(rng.random(len(sources)) < share):
            source, target = sources[row], targets[row] = list(sources[row]), list(targets[row])
            for in_source, in_target in self.places[row]:
                if rng.random() < _REDRAWN_SHARE:
                    consonant = self.consonants[rng.integers(len(self.consonants))]
                    for i, j in product(in_source, in_target):
                        source[i] = target[j] = consonant
        return RawDataset(sources, targets, self.data.features, links=self.data.links)


def _consonant_places(
    source: list[str], target: list[str], vowels: set[str], in_affixes: set[str]
) -> Iterator[tuple[list[int], list[int]]]:
    """Yield each consonant that may be redrawn, as its places in the source and in the target."""
    for i, j in _stem_places(source, target):
        if (symbol := source[i]) in vowels:
            continue
        above, below = ([k for k, s in enumerate(word) if s == symbol] for word in (source, target))
        if len(above) == len(below):
            yield [i], [j]
        # One side has the consonant more often. If that may be due to an affix, or if it is
        # unclear which consonant was repeated, redrawing could make the pair wrong.
        elif symbol not in in_affixes and 1 in (len(above), len(below)):
            yield above, below


def _stem_places(source: Sequence[str], target: Sequence[str]) -> list[tuple[int, int]]:
    return [
        (block.a + k, block.b + k)
        for block in LCSseq.editops(source, target).as_matching_blocks()
        if block.size >= _SHORTEST_STEM
        for k in range(block.size - 1)
    ]
