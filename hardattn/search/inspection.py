"""What a network thinks along the way, for one pair. The views draw this."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardattn.lattice.actions import Action, State, next_state
from hardattn.models.edit_networks import AutoregressiveNetwork, EditNetwork, SlotNetwork
from hardattn.models.inputs import Batch
from hardattn.models.pooling import FixedPooling
from hardattn.models.vocabulary import RESERVED


class DecodeStep(NamedTuple):
    i: int
    j: int
    q: int
    action: Action
    symbol: str | None  # what it writes
    top: list[tuple[Action, str | None, float]]  # the most probable actions of this state


@torch.no_grad()
def decode_steps(
    network: EditNetwork,
    batch: Batch,
    source: Sequence[str],
    target: Sequence[str],
    actions: Sequence[Action],
    top: int,
) -> list[DecodeStep]:
    """Each step of a path from `source` to `target`, which `batch` holds, with its rivals."""
    slots = network.slots if isinstance(network, SlotNetwork) else 1
    states: list[State] = [(0, 0, 0)]
    for action in actions[:-1]:
        states.append(next_state(states[-1], action, slots))
    head, alphabet = network.head, network.vocabularies.target.symbols
    best = _log_policy_at(network, batch, states).topk(min(top, len(head.column_action)))

    def rival(i: int, column: int, log_prob: float) -> tuple[Action, str | None, float]:
        action, named = Action(int(head.column_action[column])), int(head.column_symbol[column])
        symbol = (
            source[i - 1] if action.copies else alphabet[named - RESERVED] if named > 0 else None
        )
        return action, symbol, float(np.exp(log_prob))

    steps = []
    for (i, j, q), action, log_probs, columns in zip(
        states, actions, best.values.tolist(), best.indices.tolist(), strict=True
    ):
        rivals = [rival(i, c, p) for c, p in zip(columns, log_probs, strict=True) if p > -np.inf]
        steps.append(DecodeStep(i, j, q, action, target[j] if action.writes else None, rivals))
    return steps


def _log_policy_at(network: EditNetwork, batch: Batch, states: Sequence[State]) -> Tensor:
    """(states, actions)."""
    i, j, q = torch.tensor(states, device=network.device).T
    if isinstance(network, SlotNetwork):
        return network.slot_log_policy(batch, int(q.max()) + 1)[i, q]
    assert isinstance(network, AutoregressiveNetwork)
    decoder, (encoded, tags) = network.decoder, network.encode(batch)
    written = decoder.read(batch.written_ids, tags)[0][0, j]
    hidden = decoder.join(decoder.from_source(encoded)[0, i], written, tags, torch.zeros_like(i))
    return network.head(hidden, network.head.masks(batch.copy_ids[0, i]))


@torch.no_grad()
def tag_attention(network: EditNetwork, batch: Batch) -> np.ndarray | None:
    """(m+2, n+1, tags+1): each cell's weights on the tags; None if the pooling has none."""
    assert isinstance(network, AutoregressiveNetwork | SlotNetwork)
    pooling = network.decoder.pooling
    if pooling is None or isinstance(pooling, FixedPooling):
        return None
    seen: list[Tensor] = []
    with pooling.register_forward_pre_hook(lambda _, query: seen.append(pooling.attend(*query)[1])):
        network.log_policy(batch)
    rows, columns = batch.shapes[0]
    weights = torch.cat(seen).cpu().numpy().reshape(rows, -1, batch.tag_ids.shape[1])
    return np.broadcast_to(weights, (rows, columns, weights.shape[2])).copy()
