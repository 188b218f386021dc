"""Score given pairs exactly, and find their best paths and lattices."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from hardattn.lattice import kernel
from hardattn.lattice.actions import Action, as_actions
from hardattn.lattice.likelihood import to_kernel
from hardattn.models.edit_network import EditNetwork
from hardattn.models.inputs import Example
from hardattn.models.network import Network


def log_mean(log_probs: np.ndarray) -> np.ndarray:
    """Return the log of the mean probability along the first axis of (members, ...)."""
    if len(log_probs) == 1:
        return log_probs[0]
    return torch.from_numpy(log_probs).logsumexp(dim=0).numpy() - math.log(len(log_probs))


@torch.no_grad()
def score_pairs(network: Network, examples: Sequence[Example]) -> np.ndarray:
    """Return (pairs,) log P(target | source)."""
    log_probs = np.empty(len(examples))
    for rows, batch in network.batches(examples):
        log_probs[rows] = network(batch).cpu().numpy()
    return log_probs


@torch.no_grad()
def best_paths(network: EditNetwork, examples: Sequence[Example]) -> list[list[Action]]:
    """Return each pair's most probable actions, or an empty list for an unreachable target."""
    paths: list[list[Action]] = [[] for _ in examples]
    for rows, batch in network.batches(examples):
        weights, shapes = network.arcs(network.log_policy(batch), batch)
        lattices = np.split(to_kernel(weights), batch.shapes.prod(axis=1).cumsum()[:-1])
        for row, arcs, shape in zip(rows, lattices, shapes, strict=True):
            paths[row] = as_actions(kernel.best_path(arcs.reshape(*shape, -1)))
    return paths


@torch.no_grad()
def log_policies(
    network: EditNetwork, examples: Sequence[Example]
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each pair's index and its (m+2, n+1, slots, 5) log-policy, shorter pairs first."""
    for rows, batch in network.batches(examples):
        cells = to_kernel(network.log_policy(batch))  # (cells, slots, 5)
        ends = batch.shapes.prod(axis=1).cumsum()
        for row, own, shape in zip(rows, np.split(cells, ends[:-1]), batch.shapes, strict=True):
            # The batch has slots for its longest target, but this pair can use only n+1 of them.
            yield row, own.reshape(*shape, *own.shape[1:])[:, :, : shape[1]].copy()
