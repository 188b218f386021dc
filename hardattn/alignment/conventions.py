"""Generalise from a few given alignments to the rows that have none.

Shown fifty alignments, a network learns those words, but it is slow to change its habits on others.
So we first fit a small conditional random field (Lafferty et al. 2001) to the given links. It adds
a score for each link to the arcs of the network or the prior, and so guides the other rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from hardattn.lattice.actions import Action
from hardattn.lattice.likelihood import packed_log_likelihood
from hardattn.lattice.links import LINKING
from hardattn.models.inputs import Example
from hardattn.settings.limits import MAX_ALPHABET

_L2_PENALTY = 0.02
_ITERATIONS = 40


def _link_features(example: Example, vowels: np.ndarray) -> np.ndarray:
    """Return (m, n, features) numbers that stand for the features of each possible link."""
    source, target = np.array(example.source_ids)[:, None], np.array(example.target_ids)[None]
    before, a, after = source[:-2], source[1:-1], source[2:]
    written, b, following = target[:, :-2], target[:, 1:-1], target[:, 2:]
    templates = [
        (a,),
        (b,),
        (a, b),
        (a, before),
        (a, after),
        (a, b, before),
        (a, b, after),
        (a, b, written),
        (a, b, following),
        # These name no symbol, so a convention for "ll" can carry over to "tt", but not to "ee".
        (a == before, a == after, np.isin(a, vowels)),
        (b == written, b == following),
    ]
    features = np.empty((a.size, b.size, len(templates)), dtype=np.int64)
    for number, parts in enumerate(templates):
        key = np.int64(0)
        for part in parts:
            key = key * 2 * MAX_ALPHABET + part
        features[..., number] = key * len(templates) + number
    return features


class Conventions(NamedTuple):
    """The weights of the link features that occur in the given alignments."""

    features: np.ndarray  # These are sorted.
    weights: np.ndarray
    vowels: np.ndarray  # These are ids of source symbols.

    def link_scores(self, example: Example) -> np.ndarray:
        """Return the (m, n) log-weight of each possible link of a pair."""
        wanted = _link_features(example, self.vowels)
        places = np.searchsorted(self.features, wanted).clip(max=len(self.features) - 1)
        return (self.weights[places] * (self.features[places] == wanted)).sum(axis=-1)


@torch.enable_grad()
def learn_conventions(
    arcs: torch.Tensor,
    shapes: np.ndarray,
    examples: Sequence[Example],
    masks: Sequence[np.ndarray],
    vowels: np.ndarray,
) -> Conventions:
    """Find the smallest weights that make the given links more probable than all others.

    Args:
        arcs: (cells, slots, 5). The log-weights that would align the rows if they had no links.
            Where those already agree with the links, no weight is needed.
        shapes: (rows, 3). The m+2, n+1 and slots of each row's lattice.
        examples: The rows with given links.
        masks: The `link_mask` of each row.
        vowels: The ids of the source symbols that seem to be vowels.
    """
    given = torch.from_numpy(np.concatenate([mask.reshape(-1, 1, len(Action)) for mask in masks]))
    # Feature -1 fills the cells in which no link can be made, and keeps a weight of 0.
    padded = (
        np.pad(_link_features(example, vowels), ((1, 1), (0, 1), (0, 0)), constant_values=-1)
        for example in examples
    )
    by_cell = np.concatenate([each.reshape(-1, each.shape[-1]) for each in padded])
    features, places = np.unique(by_cell, return_inverse=True)
    indices, is_real = torch.from_numpy(places.reshape(by_cell.shape)), torch.tensor(features >= 0)
    is_link = torch.tensor([action in LINKING for action in Action])
    weights = torch.zeros(len(features), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=_ITERATIONS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        every = arcs + (weights * is_real)[indices].sum(dim=1)[:, None, None] * is_link
        log_all, log_given = (
            packed_log_likelihood(own, shapes, own.__getitem__) for own in (every, every + given)
        )
        total = (log_all - log_given).sum() + _L2_PENALTY * weights.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return Conventions(features, weights.detach().numpy(), vowels)
