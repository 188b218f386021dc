"""Describe a link between two IPA symbols by their sound classes and their places in the word.

No feature names a single sound, so what is learnt about them carries over to any language. The
classes come from the library linse.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

# These are linse's "art" classes 1 to 8: the levels of the sonority hierarchy, and then tones.
MANNERS = ["plosive", "affricate", "fricative", "nasal", "liquid", "glide", "vowel", "tone"]
UNKNOWN = -1
_GLIDE, _VOWEL = MANNERS.index("glide"), MANNERS.index("vowel")
# From fine to coarse, these are the sound classes of ASJP, of SCA, and of Dolgopolsky.
_CLASS_SYSTEMS = "asjp", "sca", "dolgo"
# A vowel shares a place with the consonants that it resembles, as u does with w.
_PLACES = {
    "labial": {"bilabial", "labio-dental", "labio-velar", "rounded"},
    "coronal": {"dental", "alveolar", "retroflex", "post-alveolar"},
    "palatal": {"palatal", "alveolo-palatal", "palatalized", "front"},
    "back": {"velar", "uvular", "glottal", "labio-velar"},
}


class Sound(NamedTuple):
    """What linse knows about one symbol."""

    manner: int  # This is an index into MANNERS, or UNKNOWN.
    classes: tuple[str, ...]  # There is one for each system.
    description: frozenset[str]  # These are the words of a name such as "voiced velar stop".


@lru_cache(maxsize=100_000)
def sound_of(symbol: str) -> Sound:
    """Look up a symbol, ignoring any stress mark before it."""
    from linse.annotate import soundclass

    unstressed = symbol.lstrip("ˈˌ'") or symbol
    # linse knows some accented letters only whole, such as "ç", and others only by their base.
    for spelling in (unstressed, unicodedata.normalize("NFD", unstressed)):
        # The "a" keeps linse from warning about a sequence of which it knows nothing.
        systems = "art", "clts", *_CLASS_SYSTEMS
        manner, name, *classes = (soundclass([spelling, "a"], system)[0] for system in systems)
        if manner in list("12345678"):
            return Sound(int(manner) - 1, tuple(classes), frozenset(name.split()))
    return Sound(UNKNOWN, ("",) * len(_CLASS_SYSTEMS), frozenset())


@lru_cache(maxsize=100_000)
def _sound_features(a: Sound, b: Sound) -> dict[str, float]:
    shared, vowels = a.description & b.description, a.manner == b.manner == _VOWEL
    same = {name: a.classes[k] == b.classes[k] for k, name in enumerate(_CLASS_SYSTEMS)}
    return {
        "any link": 1,
        **{f"same {name} class": is_same for name, is_same in same.items()},
        "both or neither a vowel": (a.manner == _VOWEL) == (b.manner == _VOWEL),
        "vowels": vowels,
        **{f"vowels of one {name} class": vowels and same[name] for name in ("asjp", "sca")},
        "distance in sonority": abs(a.manner - b.manner) / 3,
        "shared description": 2 * len(shared) / max(1, len(a.description | b.description)),
        **{f"both {name}": bool(shared & words) for name, words in _PLACES.items()},
    }


def _roles(manners: np.ndarray) -> dict[str, np.ndarray]:
    """Return, by name, whether each sound of a word has each role in it."""
    vowel, place = manners == _VOWEL, np.arange(len(manners))
    after_vowel, before_vowel = np.append(False, vowel)[:-1], np.append(vowel, False)[1:]
    has_earlier_vowel = vowel.cumsum() > vowel
    return {
        "first": place == 0,
        "last": place == len(manners) - 1,
        "onset": ~vowel & before_vowel,
        "coda": ~vowel & after_vowel & ~before_vowel,
        "in a cluster": ~vowel & ~after_vowel & ~before_vowel,
        "glide": manners == _GLIDE,
        "first vowel": vowel & ~has_earlier_vowel,
        "second of two vowels": vowel & after_vowel,
        "final vowel": vowel & has_earlier_vowel & (place == len(manners) - 1),
    }


def link_features(
    source: Sequence[str], target: Sequence[str]
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Describe every possible link of a pair.

    Returns:
        By name, the (m, n) values of each feature. And the (m, n) number of each link's two
        manners among all the pairs (a, b) with b <= a, or UNKNOWN if either sound is unknown.
    """
    above, below = list(map(sound_of, source)), list(map(sound_of, target))
    names = list(_sound_features(sound_of("a"), sound_of("a")))
    values = [list(_sound_features(a, b).values()) for a in above for b in below]
    by_name = np.array(values, dtype=float).T.reshape(len(names), len(source), len(target))
    features = dict(zip(names, by_name, strict=True))
    a, b = (np.array([sound.manner for sound in word], dtype=int) for word in (above, below))
    for (role, in_source), in_target in zip(_roles(a).items(), _roles(b).values(), strict=True):
        features[f"one {role}"] = in_source[:, None] ^ in_target
        features[f"both {role}"] = in_source[:, None] & in_target
    s, t = ((np.arange(len(word)) + 0.5) / max(1, len(word)) for word in (source, target))
    features["distance in the word"] = 2 * abs(s[:, None] - t)
    low, high = np.minimum.outer(a, b), np.maximum.outer(a, b)
    return features, np.where(low == UNKNOWN, UNKNOWN, high * (high + 1) // 2 + low)
