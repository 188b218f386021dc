"""The phonetic prior: a model of how linguists align two related words in IPA.

It is a conditional random field on the edit lattice. A path's score is a weighted sum of the
features of its links and gaps. benchmarks/fit_prior.py fits the weights.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from hardattn.alignment.link_features import gap_features, link_features
from hardattn.alignment.sounds import Manner, sound_of
from hardattn.dataset import RawDataset
from hardattn.errors import warn
from hardattn.lattice.actions import COPYING, WRITING, Action
from hardattn.text.ipa import are_related_words_in_ipa

_MOST_SYMBOLS_NAMED = 30

WEIGHTS = {
    "any link": 1.12,
    "vowels": 1.87,
    "vowel and consonant": -3.28,
    "of one kind, but no sounds": 4.79,
    "tone, boundary or mark with another kind": -30.0,
    "consonants of one asjp class": 1.0,
    "consonants of one sca class": 1.29,
    "consonants of one dolgo class": 1.75,
    "shared description of consonants": 0.46,
    "shared description of vowels": 1.48,
    "shared letter": 1.08,
    "consonants of one place": 0.96,
    "vowel and consonant of one place": 1.68,
    "distance in sonority": -1.12,
    "obstruents": 1.16,
    "nasal and other consonant": -2.55,
    "glide and other consonant": 0.79,
    "glottal": -0.37,
    "reduced vowel": -0.49,
    "long vowel or diphthong": 0.64,
    "one first": -0.74,
    "both first": 2.13,
    "one last": -1.27,
    "both last": -0.13,
    "one onset": -0.59,
    "both onset": -0.44,
    "one first vowel": 0.24,
    "both first vowel": 1.22,
    "one second of two vowels": -0.43,
    "both second of two vowels": 0.01,
    "one final vowel": -0.72,
    "both final vowel": 0.51,
    "gap before the word": -0.04,
    "gap between morphemes": -0.53,
    "gap inside a morpheme": -2.18,
    "gap before a syllabic consonant": 1.34,
}


def prior_arcs(
    source: Sequence[str], target: Sequence[str], weights: Mapping[str, Any] = WEIGHTS
) -> np.ndarray:
    """Return the (m+2, n+1, slots, 5) log-weights of a pair's lattice under the prior alone.

    Every link is a Substitution. Delete leaves a gap in the target, and Insertion in the source.
    There is one slot. If each weight is a vector, that axis holds a lattice for each element.
    """

    def score(features: dict[str, np.ndarray]) -> np.ndarray:
        chosen = np.array([weights[name] for name in features]).reshape(len(features), -1)
        return np.stack(list(features.values()), axis=-1) @ chosen

    above, below = list(map(sound_of, source)), list(map(sound_of, target))
    links = score(link_features(above, below))
    arcs = np.zeros((len(source) + 2, len(target) + 1, links.shape[-1], len(Action)))
    arcs[1:-1, :-1, :, Action.SUBSTITUTION] = links
    arcs[1:-1, :, :, Action.DELETE] = score(gap_features(below))
    arcs[1:, :, :, Action.INSERTION] = score(gap_features(above))[:, None]
    arcs[..., COPYING] = arcs[-1, ..., Action.SUBSTITUTION] = -np.inf
    arcs[0, ..., WRITING] = arcs[:, -1, :, WRITING] = -np.inf
    return arcs


def is_mostly_known(word: Sequence[str]) -> bool:
    """Return whether the prior knows at least half of a word's symbols."""
    return 2 * sum(sound_of(symbol).manner is Manner.UNKNOWN for symbol in word) <= len(word)


def suits_the_prior(data: RawDataset) -> bool:
    """Return whether the pairs are related words, in letters that the prior knows."""
    sides = data.sources, data.gold_targets
    if data.notation and data.notation.languages:
        return all(is_mostly_known(list(chain(*side))) for side in sides)
    was_cut_as_such = data.notation is not None and data.notation.sounds
    return data.features is None and (was_cut_as_such or are_related_words_in_ipa(*sides))


def warn_about_unknown_sounds(data: RawDataset) -> None:
    """Warn once about all the symbols of `data` of which the prior knows nothing."""
    symbols = set(chain.from_iterable(chain(data.sources, data.gold_targets)))
    if unknown := sorted(symbol for symbol in symbols if sound_of(symbol).manner is Manner.UNKNOWN):
        warn(
            f"The phonetic prior does not know {len(unknown):,} of the {len(symbols):,} symbols, "
            f"so it links them only by their places: {unknown[:_MOST_SYMBOLS_NAMED]}. It expects "
            "IPA on both sides, with each sound and its diacritics as one symbol, such as 'tʰ'."
        )
