"""A running mean of the weights, which smooths out the noise of a high learning rate."""

from copy import deepcopy

import torch

from hardattn.models.network import Network

# The mean looks back over about this share of the steps so far.
_SPAN = 0.15


class Average:
    def __init__(self, followed: Network) -> None:
        self.network = deepcopy(followed).eval()
        self._pairs = list(zip(self.network.parameters(), followed.parameters(), strict=True))

    @torch.no_grad()
    def update(self, steps_taken: int) -> None:
        weight = min(1.0, 1 / (_SPAN * steps_taken))
        for mean, latest in self._pairs:
            mean.lerp_(latest, weight)
