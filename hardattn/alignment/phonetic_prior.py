"""The phonetic prior: a score for linking any two sounds of a pair of IPA words.

A score is a weighted sum of the link's features. benchmarks/fit_prior.py fits the weights.
"""

import re
import warnings
from collections.abc import Sequence
from itertools import chain

import numpy as np
from rapidfuzz.distance import Levenshtein

from hardattn.alignment.link_features import UNKNOWN, link_features, sound_of
from hardattn.dataset import RawDataset

_MOST_SYMBOLS_NAMED = 30
# These are IPA's own letters and its marks of articulation, stress, length and tone.
_IPA = re.compile("[ŋɐ-ʸˀˁˈˌːˑ˞ˠ-˩\u0329\u032f\u0361]")
# The spellings of some languages, such as Azerbaijani and Ewe, have borrowed these letters.
_BORROWED = set("ŋɓɔɖɗəɛɣɨɩɲʉʋʒʔ")
_LEAST_SHARE_IN_IPA = 0.1
# In BDPA, at least half of the pairs have a sound change. Most inflection has under a quarter.
_LEAST_SHARE_WITH_SOUND_CHANGE = 0.3

FEATURE_WEIGHTS = {
    "any link": 1.05,
    "same asjp class": -0.2,
    "same sca class": 0.75,
    "same dolgo class": 2.26,
    "both or neither a vowel": 1.35,
    "vowels": 0.62,
    "vowels of one asjp class": -1.13,
    "vowels of one sca class": -0.52,
    "distance in sonority": -0.29,
    "shared description": 1.33,
    "both labial": 0.58,
    "both coronal": 1.25,
    "both palatal": 0.45,
    "both back": 0.22,
    "one first": -0.28,
    "both first": 1.74,
    "one last": -0.9,
    "both last": -1.22,
    "one onset": -0.01,
    "both onset": 0.14,
    "one coda": 0.11,
    "both coda": -0.15,
    "one in a cluster": 0.04,
    "both in a cluster": 0.52,
    "one glide": 0.31,
    "both glide": 0.55,
    "one first vowel": -0.2,
    "both first vowel": 0.98,
    "one second of two vowels": -0.63,
    "both second of two vowels": 0.02,
    "one final vowel": -0.76,
    "both final vowel": 0.59,
    "distance in the word": 0.24,
}
# MANNER_WEIGHTS[a][b] is for linking manner a with manner b, where b <= a.
MANNER_WEIGHTS = [
    [0.29],
    [0.39, 0.03],
    [0.7, 0.42, 0.08],
    [-1.07, 0.0, -0.86, -0.2],
    [-0.07, -0.06, 0.07, -0.04, 0.01],
    [0.11, -0.07, 0.82, -0.25, -0.21, 0.27],
    [-0.27, -0.01, 0.63, -0.32, 0.08, -0.25, 0.3],
    [-15.0] * 7 + [4.0],  # The data of the fit has no tones, so these weights are set, not fitted.
]


def link_scores(source: Sequence[str], target: Sequence[str]) -> np.ndarray:
    """Return the (m, n) log-weight of each possible link, which is 0 if a symbol is unknown."""
    features, manners = link_features(source, target)
    scores = np.array(list(chain.from_iterable(MANNER_WEIGHTS)))[manners]
    scores = scores + sum(FEATURE_WEIGHTS[name] * has for name, has in features.items())
    return np.where(manners == UNKNOWN, 0.0, scores)


def are_related_words_in_ipa(data: RawDataset) -> bool:
    """Return whether the pairs are of the kind that the prior was made for.

    Pronunciation has IPA on only one side. Inflection has tags, or mostly changes the ending.
    """
    if data.features is not None or not _both_in_ipa(data.sources, data.gold_targets):
        return False
    pairs = zip(data.sources, data.gold_targets, strict=True)
    edits = [list(Levenshtein.opcodes(a, b)) for a, b in pairs if a != b]
    changed = sum(any(edit.tag == "replace" for edit in each[:-1]) for each in edits)
    return changed > _LEAST_SHARE_WITH_SOUND_CHANGE * len(edits)


def _both_in_ipa(*sides: Sequence[Sequence[str]]) -> bool:
    letters = [[set(_IPA.findall("".join(word))) for word in side] for side in sides]
    with_any = [sum(map(bool, side)) for side in letters]
    with_unborrowed = [sum(not word <= _BORROWED for word in side) for side in letters]
    enough = _LEAST_SHARE_IN_IPA * len(sides[0])
    one_is_spelling = min(with_unborrowed) == 0 and max(with_unborrowed) >= enough
    return min(with_any) >= enough and not one_is_spelling


def warn_about_unknown_sounds(data: RawDataset) -> None:
    """Warn once about all the symbols of `data` of which the prior knows nothing."""
    symbols = set(chain.from_iterable(chain(data.sources, data.gold_targets)))
    if unknown := sorted(symbol for symbol in symbols if sound_of(symbol).manner == UNKNOWN):
        warnings.warn(
            f"The phonetic prior does not know {len(unknown):,} of the {len(symbols):,} symbols, "
            f"so it is neutral about their links: {unknown[:_MOST_SYMBOLS_NAMED]}. It expects IPA "
            "on both sides, with each sound and its diacritics as one symbol, such as 'tʰ'.",
            stacklevel=4,
        )
