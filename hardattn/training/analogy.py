"""Inflect a word under a new bundle of tags by analogy with three bundles that training shows.

A network tends to learn each bundle as a whole, and to give a new one the affixes of a similar one.
A proportion (Lepage 1998) combines the affixes: if NOM;SG is ev, NOM;PL is evler and ABL;SG is
evden, then ABL;PL makes both changes to ev. That is evlerden or evdenler, and other proportions
and the network's own probabilities decide between them.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from heapq import nsmallest
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from hardattn.dataset import RawDataset

Bundle = tuple[str, ...]
Symbols = tuple[str, ...]
Votes = dict[Symbols, float]

_MOST_BUNDLES = 500  # Only the most frequent bundles take part.
_NEIGHBOURS = 24  # A bundle is compared with this many of the most similar ones.
_MOST_PROPORTIONS = 10  # A new bundle keeps this many of its closest proportions.
_WEIGHT_PER_CHANGED_TAG = 0.8
_SOLUTIONS_KEPT = 2


class Proportion(NamedTuple):
    """Three known bundles. `base` is to `first` as `second` is to a new bundle."""

    weight: float
    base: Bundle
    first: Bundle
    second: Bundle


NewBundles = dict[Bundle, list[Proportion]]


def new_bundles(data: RawDataset) -> NewBundles:
    """Return the bundles that the data lacks, each with the closest proportions that give it."""
    counts = Counter(map(tuple, data.features or []))
    known = {frozenset(bundle): bundle for bundle, _ in counts.most_common()}
    frequent = list(known)[:_MOST_BUNDLES]
    found: dict[frozenset[str], list[Proportion]] = defaultdict(list)
    for base in frequent:
        _, *nearest = nsmallest(_NEIGHBOURS + 1, frequent, key=lambda other: len(base ^ other))
        for first, second in combinations(nearest, 2):
            one, other = base ^ first, base ^ second
            if one.isdisjoint(other) and (new := first ^ other) not in known:
                weight = _WEIGHT_PER_CHANGED_TAG ** len(one | other)
                found[new].append(Proportion(weight, known[base], known[first], known[second]))
    # A new bundle's tags stand roughly where the data has them, so the part of speech stays first.
    place = {tag: index for bundle in reversed(counts) for index, tag in enumerate(bundle)}
    return {
        tuple(sorted(new, key=lambda tag: (place[tag], tag))): sorted(own)[-_MOST_PROPORTIONS:]
        for new, own in found.items()
        if new
    }


def votes(proportions: Sequence[Proportion], forms: Mapping[Bundle, Symbols | None]) -> Votes:
    """Solve proportions with one word's forms, and return the solutions with the most weight."""
    weights: Votes = defaultdict(float)
    for weight, *bundles in proportions:
        base, first, second = (forms[bundle] for bundle in bundles)
        words = solutions(base, first, second) if base and first and second else []
        for word in words:
            weights[word] += weight / len(words)
    return dict(Counter(weights).most_common(_SOLUTIONS_KEPT))


def solutions(base: Symbols, first: Symbols, second: Symbols) -> list[Symbols]:
    """Make the changes that turn `base` into `first` and into `second`, both at once.

    There is no solution if the changes overlap, and there are two if both insert at one place.
    """
    one, other = _changes(base, first), _changes(base, second)
    words = []
    for changes in (one + other, other + one):
        word: Symbols = ()
        done = 0
        for start, end, new in sorted(dict.fromkeys(changes), key=lambda change: change[:2]):
            if start < done:
                return []
            word, done = word + base[done:start] + new, end
        words.append(word + base[done:])
    return list(dict.fromkeys(words))


@lru_cache(maxsize=4096)
def _changes(old: Symbols, new: Symbols) -> list[tuple[int, int, Symbols]]:
    """Return the start and end of each stretch of `old` that changes, and what replaces it."""
    changes, i, j = [], 0, 0
    for block in LCSseq.editops(old, new).as_matching_blocks():
        if block.size == 1 and 0 < block.a < len(old) - 1:  # One inner symbol matches by chance.
            continue
        if block.a > i or block.b > j:
            changes.append((i, block.a, new[j : block.b]))
        i, j = block.a + block.size, block.b + block.size
    return changes
