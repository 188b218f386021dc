"""Exact scores and best paths of given pairs."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from hardattn.lattice import kernel
from hardattn.lattice.actions import Action, as_actions
from hardattn.lattice.likelihood import to_kernel
from hardattn.models.edit_networks import EditNetwork
from hardattn.models.inputs import Example
from hardattn.models.network import Network


def log_mean(log_probs: np.ndarray) -> np.ndarray:
    """(members, ...) -> (...): the log of the members' mean probability."""
    if len(log_probs) == 1:
        return log_probs[0]
    return torch.from_numpy(log_probs).logsumexp(dim=0).numpy() - math.log(len(log_probs))


@torch.no_grad()
def score_pairs(network: Network, examples: Sequence[Example]) -> np.ndarray:
    """(pairs,): log P(target | source)."""
    log_probs = np.empty(len(examples))
    for rows, batch in network.batches(examples):
        log_probs[rows] = network(batch).cpu().numpy()
    return log_probs


@torch.no_grad()
def best_paths(network: EditNetwork, examples: Sequence[Example]) -> list[list[Action]]:
    """Each pair's most probable actions; none for an unreachable target."""
    paths: list[list[Action]] = [[] for _ in examples]
    for rows, batch in network.batches(examples):
        weights, shapes = network.arcs(batch)
        lattices = np.split(to_kernel(weights), batch.shapes.prod(axis=1).cumsum()[:-1])
        for row, arcs, shape in zip(rows, lattices, shapes, strict=True):
            paths[row] = as_actions(kernel.best_path(arcs.reshape(*shape, -1)))
    return paths
