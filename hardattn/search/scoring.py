"""Exact scores and best paths of given pairs."""

from collections.abc import Sequence

import numpy as np
import torch

from hardattn.lattice import kernel
from hardattn.lattice.actions import Action
from hardattn.lattice.likelihood import to_kernel
from hardattn.models.inputs import Example, inference_batches
from hardattn.models.network import Network


@torch.no_grad()
def score_pairs(network: Network, examples: Sequence[Example]) -> np.ndarray:
    """(pairs,): log P(target | source)."""
    log_probs = np.empty(len(examples))
    for rows, batch in inference_batches(examples, network.device):
        log_probs[rows], _ = kernel.score_batch(to_kernel(network(batch)), batch.shapes, False)
    return log_probs


@torch.no_grad()
def best_paths(network: Network, examples: Sequence[Example]) -> list[list[Action]]:
    """Each pair's most probable actions; none for an unreachable target."""
    paths: list[list[Action]] = [[] for _ in examples]
    for rows, batch in inference_batches(examples, network.device):
        lattices = np.split(to_kernel(network(batch)), batch.shapes.prod(axis=1).cumsum()[:-1])
        for row, arcs, shape in zip(rows, lattices, batch.shapes, strict=True):
            paths[row] = [Action(a) for a in kernel.best_path(arcs.reshape(*shape, -1))]
    return paths
