"""The phonetic prior: a score for linking any two sounds of a pair of IPA words.

The score is a weighted sum of features that know only classes of sounds, so that it carries over
to any language. The classes come from linse. benchmarks/fit_prior.py fits the weights.
"""

import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

# These are the levels of the sonority hierarchy, in the order of linse's "art" classes 1 to 7.
_SONORITY = ["plosive", "affricate", "fricative", "nasal", "liquid", "glide", "vowel", "other"]
_VOWEL = _SONORITY.index("vowel")
_UNKNOWN = "\ufffd"

WEIGHTS: dict[str, float] = {}


class _Word(NamedTuple):
    """The sounds of one word. Each array is (symbols,)."""

    known: np.ndarray
    sonority: np.ndarray  # An index into _SONORITY.
    symbol: np.ndarray
    # From fine to coarse, these are the classes of Brown et al. (2008), List (2012) and
    # Dolgopolsky (1964).
    asjp: np.ndarray
    sca: np.ndarray
    dolgo: np.ndarray
    syllables_before: np.ndarray
    syllables_after: np.ndarray


@lru_cache(maxsize=100_000)
def _classes(symbol: str) -> tuple[str, ...]:
    from linse.annotate import soundclass

    # linse files some accented letters, such as "ç", only whole, and others only by their base.
    for spelling in (symbol.lstrip("ˈˌ'"), unicodedata.normalize("NFD", symbol.lstrip("ˈˌ'"))):
        # The "a" keeps linse from warning about a sequence in which it knows nothing.
        found = [soundclass([spelling or " ", "a"], m)[0] for m in ("art", "asjp", "sca", "dolgo")]
        if _UNKNOWN not in found:
            return tuple(found)
    return (_UNKNOWN,) * 4


def _word(symbols: Sequence[str]) -> _Word:
    art, *classes = np.array(list(map(_classes, symbols)), dtype=str).reshape(-1, 4).T
    sonority = np.array([int(c) - 1 if c in "1234567" else _VOWEL + 1 for c in art], dtype=int)
    vowel = sonority == _VOWEL
    # A run of vowels is one syllable.
    starts, ends = vowel & ~np.r_[False, vowel][:-1], vowel & ~np.r_[vowel, False][1:]
    before, after = starts.cumsum(), ends[::-1].cumsum()[::-1]
    return _Word(art != _UNKNOWN, sonority, np.array(symbols, str), *classes, before, after)


def link_features(source: Sequence[str], target: Sequence[str]) -> dict[str, np.ndarray]:
    """Return, by name, the (m, n) array of whether each possible link has a feature."""
    a, b = _word(source), _word(target)
    features = {
        f"same {name}": getattr(a, name)[:, None] == getattr(b, name)
        for name in _Word._fields[2:]
    }
    i, j = np.indices((len(source), len(target)))
    first, last = (i == 0, j == 0), (i == len(source) - 1, j == len(target) - 1)
    features |= {"both first": first[0] & first[1], "both last": last[0] & last[1]}
    features |= {"one first": first[0] ^ first[1], "one last": last[0] ^ last[1]}
    low, high = np.minimum.outer(a.sonority, b.sonority), np.maximum.outer(a.sonority, b.sonority)
    for x, y in set(zip(low.flat, high.flat, strict=True)):
        features[f"{_SONORITY[x]} with {_SONORITY[y]}"] = (low == x) & (high == y)
    features["vowel with vowel or neither"] = (a.sonority == _VOWEL)[:, None] == (b.sonority == _VOWEL)
    features["link"] = i>=0
    vowels = (a.sonority == _VOWEL)[:, None] & (b.sonority == _VOWEL)
    def first_v(w):
        v=w.sonority==_VOWEL; return v&~np.r_[False,v][:-1]
    features["X1 later vowel"]=vowels&~(first_v(a)[:,None]&first_v(b))
    features["X2 dist"]=np.abs(a.sonority[:,None]-b.sonority)/3
    features["X3 syl"]=features["same syllables_before"]&~vowels
    known = a.known[:, None] & b.known
    return {name: has * known for name, has in features.items()}


def link_scores(source: Sequence[str], target: Sequence[str]) -> np.ndarray:
    """Return the (m, n) log-weight of each possible link. It is 0 where a symbol is unknown."""
    features = link_features(source, target)
    return np.sum([WEIGHTS.get(name, 0.0) * has for name, has in features.items()], axis=0)
