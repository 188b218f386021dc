"""Describe the links and gaps of two words in IPA by their sounds' classes and places in the word.

No feature names a single sound, so what is learnt about them carries over to any language.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hardattn.alignment.sounds import CLASS_SYSTEMS, Manner, Sound

# A vowel shares a place with the consonants that it resembles, as u does with w.
_PLACES = [
    {"bilabial", "labio-dental", "labio-velar", "rounded"},
    {"dental", "alveolar", "retroflex", "post-alveolar", "alveolo-palatal"},
    {"palatal", "alveolo-palatal", "post-alveolar", "labio-palatal", "front", "near-front"},
    {"velar", "uvular", "glottal", "labio-velar", "pharyngeal"},
]


@lru_cache(maxsize=100_000)
def _sound_features(a: Sound, b: Sound) -> dict[str, float]:
    low, high = sorted((a.manner, b.manner))
    consonants, vowels = high < Manner.VOWEL, low == high == Manner.VOWEL
    mixed = low < high == Manner.VOWEL
    shared = 2 * len(a.description & b.description) / max(1, len(a.description | b.description))
    one_place = any(a.description & place and b.description & place for place in _PLACES)
    classes = zip(CLASS_SYSTEMS, a.classes, b.classes, strict=True)
    return {
        "any link": 1,
        "vowels": vowels,
        "vowel and consonant": mixed,
        "of one kind, but no sounds": low == high > Manner.VOWEL,
        "tone, boundary or mark with another kind": low != high
        and any(Manner.VOWEL < manner < Manner.UNKNOWN for manner in (low, high)),
        **{f"consonants of one {name} class": consonants and x == y for name, x, y in classes},
        "shared description of consonants": consonants * shared,
        "shared description of vowels": vowels * shared,
        "shared letter": high <= Manner.VOWEL and not set(a.letters).isdisjoint(b.letters),
        "consonants of one place": consonants and one_place,
        "vowel and consonant of one place": mixed and one_place,
        "distance in sonority": (high <= Manner.VOWEL) * (high - low) / 3,
        "obstruents": high <= Manner.FRICATIVE,
        "nasal and other consonant": consonants and low != high and Manner.NASAL in (low, high),
        "glide and other consonant": low < high == Manner.GLIDE,
        # These count the sounds that are more, or less, often lost than others.
        "glottal": sum("glottal" in sound.description for sound in (a, b)),
        "reduced vowel": sum(sound.letters in ("ə", "ɐ") for sound in (a, b)),
        "long vowel or diphthong": sum(sound.is_heavy for sound in (a, b)),
    }


def _roles(word: Sequence[Sound]) -> dict[str, np.ndarray]:
    """Return, by name, whether each sound has each role. Tones and boundaries end a morpheme."""
    manners = np.array([Manner.BOUNDARY, *(sound.manner for sound in word), Manner.BOUNDARY])
    vowel, edge = manners == Manner.VOWEL, (manners == Manner.TONE) | (manners == Manner.BOUNDARY)
    before, here, after = slice(None, -2), slice(1, -1), slice(2, None)
    has_earlier_vowel = vowel.cumsum()[before] > 0
    return {
        "first": edge[before] & ~edge[here],
        "last": edge[after] & ~edge[here],
        "onset": (manners[here] < Manner.VOWEL) & vowel[after],
        "first vowel": vowel[here] & ~has_earlier_vowel,
        "second of two vowels": vowel[here] & vowel[before],
        "final vowel": vowel[here] & has_earlier_vowel & edge[after],
    }


def link_features(source: Sequence[Sound], target: Sequence[Sound]) -> dict[str, np.ndarray]:
    """Return, by name, the (m, n) values of each feature for every possible link of a pair."""
    names = list(_sound_features(Sound(Manner.UNKNOWN), Sound(Manner.UNKNOWN)))
    values = [list(_sound_features(a, b).values()) for a in source for b in target]
    by_name = np.array(values, dtype=float).T.reshape(len(names), len(source), len(target))
    features = dict(zip(names, by_name, strict=True))
    for (role, above), below in zip(_roles(source).items(), _roles(target).values(), strict=True):
        features[f"one {role}"] = above[:, None] ^ below
        features[f"both {role}"] = above[:, None] & below
    return features


def gap_features(word: Sequence[Sound]) -> dict[str, np.ndarray]:
    """Return, by name, the (length+1,) values of each feature for a gap before each sound.

    The last place is the end of the word, where a gap has no feature and so costs nothing. Gaps
    inside a word cost most, which keeps a short word together when it is aligned with a compound.
    """
    manners = np.array([Manner.UNKNOWN, *(sound.manner for sound in word), Manner.UNKNOWN])
    before, after, place = manners[:-1], manners[1:], np.arange(len(word) + 1)
    inside = (place > 0) & (place < len(word))
    joint = (before == Manner.TONE) | (before == Manner.BOUNDARY) | (after == Manner.BOUNDARY)
    return {
        "gap before the word": place == 0,
        "gap between morphemes": inside & joint,
        "gap inside a morpheme": inside & ~joint,
        "gap before a syllabic consonant": np.array([*(s.is_syllabic_consonant for s in word), 0]),
    }
