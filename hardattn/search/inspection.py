"""Read out what a network computes along the way for one pair, so that views can draw it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardattn.lattice.actions import Action, states_along
from hardattn.models.autoregressive import AutoregressiveNetwork
from hardattn.models.edit_network import EditNetwork
from hardattn.models.inputs import Batch
from hardattn.models.pointer import FollowedTargets
from hardattn.models.pooling import AttentionPooling


class DecodeStep(NamedTuple):
    """One step of a path, with the actions that competed for it."""

    i: int
    j: int
    q: int
    action: Action
    symbol: str | None  # The symbol that the action writes.
    top: list[tuple[Action, str | None, float]]  # The state's most probable actions.


@torch.no_grad()
def decode_steps(
    network: EditNetwork,
    batch: Batch,
    source: Sequence[str],
    target: Sequence[str],
    actions: Sequence[Action],
    top: int,
) -> list[DecodeStep]:
    """Describe each step of a path from `source` to `target`, which `batch` holds as ids."""
    states = states_along(actions, network.slots)
    meanings = network.column_meanings() + [(Action.INSERTION, s) for s in (None, *source)]
    in_batch = batch.source_ids.new_tensor([(0, *state) for state in states])
    log_policy = network.log_policy_at(batch, in_batch)
    best = log_policy.topk(min(top, log_policy.shape[1]))

    def rival(i: int, column: int, log_prob: float) -> tuple[Action, str | None, float]:
        action, named = meanings[column]
        return action, source[i - 1] if action.copies else named, float(np.exp(log_prob))

    steps = []
    for (i, j, q), action, log_probs, columns in zip(
        states, actions, best.values.tolist(), best.indices.tolist(), strict=True
    ):
        rivals = [rival(i, c, p) for c, p in zip(columns, log_probs, strict=True) if p > -np.inf]
        steps.append(DecodeStep(i, j, q, action, target[j] if action.writes else None, rivals))
    return steps


@torch.no_grad()
def tag_attention(network: EditNetwork, batch: Batch) -> np.ndarray | None:
    """Return each cell's (m+2, n+1, tags+1) attention on the tags, or None if there is none."""
    pooling = network.decoder.pooling
    if not isinstance(pooling, AttentionPooling):
        return None
    seen: list[Tensor] = []
    with pooling.register_forward_pre_hook(lambda _, query: seen.append(pooling.attend(*query)[1])):
        network.log_policy(batch)
    rows, columns = batch.shapes[0]
    weights = torch.cat(seen).cpu().numpy().reshape(rows, -1, batch.tag_ids.shape[1])
    return np.broadcast_to(weights, (rows, columns, weights.shape[2])).copy()


@torch.no_grad()
def pointer_shares(network: EditNetwork, batch: Batch) -> np.ndarray | None:
    """Return where the Insertion of each cell points, or None for a network without a pointer.

    Element (i, j, k) of the (m+2, n+1, m+2) result is the share of that Insertion's probability
    that comes from pointing at source position k. The rest comes from naming the symbol.
    """
    if not isinstance(network, AutoregressiveNetwork) or (pointer := network.pointer) is None:
        return None
    seen: list[Tensor] = []

    def record(_: object, inputs: tuple, merged: Tensor) -> None:
        _, hidden, context = inputs
        of_symbol = merged.gather(-1, pointer.columns(context))
        seen.append((pointer.logits(hidden, context) - of_symbol).exp().nan_to_num())

    with pointer.register_forward_hook(record):
        network.log_policy(batch)
    rows, columns = batch.shapes[0]
    holds_next = batch.copy_ids == FollowedTargets(batch).next_ids.T  # (n+1, m+2)
    return (torch.cat(seen).view(rows, columns, rows) * holds_next).cpu().numpy()
