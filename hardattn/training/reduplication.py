"""Tell from the strings whether a training set has reduplication, and so needs the pointer.

A target may have a stretch of its source once more by chance, as "enten" has the "en" of "ent".
But an affix is added to other sources just as often, and a copy is not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

from hardattn.dataset import RawDataset

Pair = tuple[list[str], list[str]]
Stretch = tuple[str, ...]

# A copied stretch is added this many times as often to the sources that have it as to the others.
_TIMES_CHANCE = 4
_FEWEST_COPIES = 8  # The rows must have this many different copies.
_LEAST_SHARE_OF_ROWS = 1 / 3
_ROWS_LOOKED_AT = 100  # A larger group of rows is sampled.


def repeats_stretches(data: RawDataset) -> bool:
    """Return whether many targets repeat part of their source, in all rows or under some tag."""
    groups: dict[str | None, list[Pair]] = defaultdict(list)
    features = data.features or [[]] * len(data)
    for source, target, tags in zip(data.sources, data.gold_targets, features, strict=True):
        for group in {None, *tags}:
            groups[group].append((source, target))
    for pairs in groups.values():
        sample = pairs[:: math.ceil(len(pairs) / _ROWS_LOOKED_AT)]
        found = list(filter(None, _copies(sample)))
        if len(set(found)) >= _FEWEST_COPIES and len(found) >= _LEAST_SHARE_OF_ROWS * len(sample):
            return True
    return False


def _copies(pairs: list[Pair]) -> list[tuple[Stretch, ...]]:
    """Return the first symbol and the bigrams of each source, if its target has copies of them."""
    offered = [dict.fromkeys([tuple(source[:1]), *pairwise(source)]) for source, _ in pairs]
    added = [set(_stretches(target) - _stretches(source)) for source, target in pairs]
    repeated = [[s for s in own if s in more] for own, more in zip(offered, added, strict=True)]
    having, adding, repeating = (
        Counter(stretch for row in rows for stretch in row) for rows in (offered, added, repeated)
    )

    def is_copy(stretch: Stretch) -> bool:
        chance = (adding[stretch] - repeating[stretch] + 1) / (len(pairs) - having[stretch] + 1)
        return repeating[stretch] / having[stretch] > _TIMES_CHANCE * chance

    return [tuple(filter(is_copy, row)) for row in repeated]


def _stretches(word: Sequence[str]) -> Counter[Stretch]:
    """Count a word's symbols and bigrams. A doubled symbol counts once, since Copy can write it."""
    symbols = [symbol for symbol, _ in groupby(word)]
    return Counter([*zip(symbols), *pairwise(symbols)])
