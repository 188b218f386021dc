"""The phonetic prior: a score for linking any two sounds of a pair of IPA words.

A score is a weighted sum of features that know only classes of sounds, so it carries over to any
language. The classes come from the library linse, and benchmarks/fit_prior.py fits the weights.
"""

import unicodedata
import warnings
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from hardattn.dataset import RawDataset

# These are linse's "art" classes 1 to 8: the levels of the sonority hierarchy, and then tones.
MANNERS = ["plosive", "affricate", "fricative", "nasal", "liquid", "glide", "vowel", "tone"]
# From fine to coarse, these are the sound classes of Brown et al. (2008), List (2012) and
# Dolgopolsky (1964).
_CLASS_SYSTEMS = "asjp", "sca", "dolgo"
_VOWEL, _UNKNOWN = MANNERS.index("vowel"), -1
_MOST_SYMBOLS_NAMED = 30

FEATURE_WEIGHTS = {
    "any link": 1.0,
    "same asjp": 0.2,
    "same sca": 0.4,
    "same dolgo": 4.5,
    "both or neither a vowel": 3.4,
    "both first": 2.4,
    "one first": 0.7,
    "both last": -3.1,
    "one last": -1.3,
}
# MANNER_WEIGHTS[a][b] is for linking manner a with manner b, where b <= a.
MANNER_WEIGHTS = [
    [1.7],
    [2.8, 0.6],
    [2.1, 2.5, 1.4],
    [-4.2, 0.0, -2.1, 0.1],
    [-1.0, -0.8, -0.4, -0.1, -1.1],
    [-1.4, -0.3, 2.9, -1.7, -0.7, 3.8],
    [-1.6, 0.0, 1.5, -1.4, 0.8, -1.7, -0.4],
    [-15.0] * 7 + [4.0],  # The data of the fit has no tones, so these weights are set, not fitted.
]


@lru_cache(maxsize=100_000)
def _sound(symbol: str) -> tuple[int, ...]:
    """Return a symbol's manner and its class in each system as numbers, or _UNKNOWN for all."""
    from linse.annotate import soundclass

    unstressed = symbol.lstrip("ˈˌ'") or symbol
    # linse knows some accented letters only whole, such as "ç", and others only by their base.
    for spelling in (unstressed, unicodedata.normalize("NFD", unstressed)):
        # The "a" keeps linse from warning about a sequence of which it knows nothing.
        manner, *classes = (soundclass([spelling, "a"], s)[0] for s in ("art", *_CLASS_SYSTEMS))
        if manner in "12345678":
            return int(manner) - 1, *(ord(name[0]) for name in classes)
    return (_UNKNOWN,) * (1 + len(_CLASS_SYSTEMS))


def link_features(
    source: Sequence[str], target: Sequence[str]
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Describe every possible link of a pair.

    Returns:
        By name, an (m, n) array of whether a link has each feature; and the (m, n) place of each
        link's two manners in the flattened `MANNER_WEIGHTS`, or -1 if either sound is unknown.
    """
    a, b = (
        np.array(list(map(_sound, word)), dtype=int).reshape(-1, 4) for word in (source, target)
    )
    s, t = np.indices((len(source), len(target)))
    first, last = (s == 0, t == 0), (s == len(source) - 1, t == len(target) - 1)
    features = {
        "any link": s >= 0,
        **{f"same {name}": a[:, k, None] == b[:, k] for k, name in enumerate(_CLASS_SYSTEMS, 1)},
        "both or neither a vowel": (a[:, 0, None] == _VOWEL) == (b[:, 0] == _VOWEL),
        "both first": first[0] & first[1],
        "one first": first[0] ^ first[1],
        "both last": last[0] & last[1],
        "one last": last[0] ^ last[1],
    }
    low, high = np.minimum.outer(a[:, 0], b[:, 0]), np.maximum.outer(a[:, 0], b[:, 0])
    return features, np.where(low == _UNKNOWN, -1, high * (high + 1) // 2 + low)


def link_scores(source: Sequence[str], target: Sequence[str]) -> np.ndarray:
    """Return the (m, n) log-weight of each possible link, which is 0 if a symbol is unknown."""
    features, manners = link_features(source, target)
    scores = np.array(list(chain.from_iterable(MANNER_WEIGHTS)))[manners]
    scores = scores + sum(FEATURE_WEIGHTS[name] * has for name, has in features.items())
    return np.where(manners < 0, 0.0, scores)


def warn_about_unknown_sounds(data: RawDataset) -> None:
    """Warn once about all the symbols of `data` of which the prior knows nothing."""
    symbols = set(chain.from_iterable(chain(data.sources, data.targets or [])))
    if unknown := sorted(symbol for symbol in symbols if _sound(symbol)[0] == _UNKNOWN):
        warnings.warn(
            f"The phonetic prior does not know {len(unknown):,} of the {len(symbols):,} symbols, "
            f"so it is neutral about their links: {unknown[:_MOST_SYMBOLS_NAMED]}. It expects IPA "
            "on both sides, with each sound and its diacritics as one symbol, such as 'tʰ'.",
            stacklevel=4,
        )
