"""Estimate the chance that an answer is right, which a network's own probability overstates.

The estimate is a logistic regression. Each of its terms is a feature of the answer times a feature
of the model. web/model/confidence.js repeats the features of the answer for saved pages.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np

from hardattn.answering.confidence_weights import WEIGHTS, WEIGHTS_WITHOUT_EXPERIENCE
from hardattn.dataset import RawDataset
from hardattn.settings import ResolvedSettings

_LEAST_LOG_PROB = -8.0
_MOST_LOG_ODDS = 12.0  # Beyond this, the rounding of float32 decides the log-odds.
_SPREAD_OF_LANGUAGES = 0.4  # The standard deviation of the shift that a language needs.


class Experience(NamedTuple):
    """What a model's training showed, as a few numbers that give none of its words away."""

    pairs: int = 0
    sources: int = 0
    bundles: Sequence[tuple[Sequence[str], int]] = ()  # Each set of tags, and its number of rows.
    loss: float = 0.0  # The training loss of the kept epoch.
    dev_shift: float = 0.0  # This is added to the log-odds, so that they fit the dev rows.

    def after(self, data: RawDataset) -> Self:
        """Add the rows of `data`."""
        counts = Counter({tuple(tags): rows for tags, rows in self.bundles})
        counts.update(map(tuple, data.features or []))
        return self._replace(
            pairs=self.pairs + len(data),
            sources=self.sources + len(set(map(tuple, data.sources))),
            bundles=[(list(tags), rows) for tags, rows in counts.items()],
        )


class Calibrator:
    """The regression for one model. A file from before format 8 has no `experience`."""

    def __init__(
        self,
        experience: Experience | None,
        settings: ResolvedSettings,
        tags: Sequence[str],
        first_loss: float,
        members: int,
    ) -> None:
        # Each range ends a little beyond the models to which the weights were fitted.
        epochs = np.log(np.clip(settings.epochs, 2, 120) / 30)
        self.model_features = {
            "any model": 1.0,
            "tags": float(bool(tags)),
            "members": np.log(min(members, 3)),
            "epochs": epochs,
            "first loss": np.log(np.clip(first_loss, 3, 40) / 15),
            # Only the teachers of a small set, which hallucinate, make a model much too sure.
            "teachers": float(bool(settings.teachers and settings.hallucination)),
            "batch": np.log(np.clip(settings.batch, 10, 100) / 20),  # It grows with the data.
        }
        self.bundles, self.terms, shift = [tags], WEIGHTS_WITHOUT_EXPERIENCE, 0.0
        if experience:
            pairs, sources, bundles, loss, shift = experience
            self.bundles, self.terms = [tags for tags, _ in bundles], WEIGHTS
            self.model_features |= {
                "pairs": np.log(np.clip(pairs, 30, 20_000) / 1000),
                "pairs per source": np.log(min(pairs / sources, 12)),
                "pairs per bundle": np.log(min(pairs / (len(bundles) or pairs), 200)),
                "epochs times loss": epochs * np.log(np.clip(loss, 0.02, 5)),
            }
        self.weights = {
            name: float(sum(weight * self.model_features[of] for of, weight in own.items()))
            for name, own in self.terms.items()
        }
        self.weights["any answer"] += shift

    def answer_features(self, asked: RawDataset, log_probs: np.ndarray) -> dict[str, np.ndarray]:
        """Return (rows,) for each feature of the answers, whose `log_probs` are (rows,)."""
        seen, together = set(map(frozenset, self.bundles)), _pairs_of_tags(self.bundles)
        bundles = [frozenset(tags) for tags in asked.features or [[]] * len(asked)]
        new_pairs = {tags: len(_pairs_of_tags([tags]) - together) for tags in set(bundles)}
        log_probs = log_probs.clip(_LEAST_LOG_PROB, -np.exp(-_MOST_LOG_ODDS))
        return {
            "any answer": np.ones(len(asked)),
            "log-probability": log_probs,
            "log-odds": log_probs - np.log(-np.expm1(log_probs)),
            "new bundle": np.array([bool(seen) and tags not in seen for tags in bundles]),
            "new pairs of tags": np.log1p([bool(together) * new_pairs[tags] for tags in bundles]),
        }

    def log_odds(self, asked: RawDataset, log_probs: np.ndarray) -> np.ndarray:
        """Return (rows,) the log-odds that each row's answer is right."""
        features = self.answer_features(asked, log_probs)
        return np.sum([weight * features[name] for name, weight in self.weights.items()], axis=0)


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    """Turn log-odds into chances."""
    return 1 / (1 + np.exp(-log_odds))


def best_shift(log_odds: np.ndarray, right: np.ndarray) -> float:
    """Return the most probable shift of (rows,) log-odds, given which of the rows are right."""
    shifts = np.linspace(-5, 5, 1001)
    margins = np.where(right, 1, -1) * (log_odds + shifts[:, None])  # (shifts, rows)
    losses = np.logaddexp(0, -margins).sum(axis=1) + (shifts / _SPREAD_OF_LANGUAGES) ** 2 / 2
    return round(float(shifts[losses.argmin()]), 2)


def _pairs_of_tags(bundles: Iterable[Collection[str]]) -> set[tuple[str, str]]:
    return {pair for tags in bundles for pair in combinations_with_replacement(sorted(tags), 2)}
