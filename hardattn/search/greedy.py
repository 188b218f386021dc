"""Batched greedy decoding: take the most probable action until EOS is left."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from hardattn.lattice.actions import Action
from hardattn.models.inputs import Batch, Example, inference_batches
from hardattn.models.network import Network
from hardattn.models.policy import DELETE_COLUMN
from hardattn.models.vocabulary import PAD, RESERVED

_ACTIONS = list(Action)


class Decoded(NamedTuple):
    symbols: list[str]
    actions: list[Action]
    truncated: bool  # the model would have written more than the limit


def length_limits(source_lengths: Tensor, max_decoding_length: int | None) -> Tensor:
    """(batch,): how many symbols each row may write. It never depends on the other rows."""
    if max_decoding_length is None:
        return 16 * source_lengths + 64
    return torch.full_like(source_lengths, max_decoding_length)


@torch.no_grad()
def decode_greedily(
    network: Network,
    sources: Sequence[Sequence[str]],
    examples: Sequence[Example],
    max_decoding_length: int | None,
) -> list[Decoded]:
    head, alphabet = network.head, network.vocabularies.target.symbols
    column_action = [_ACTIONS[action] for action in head.column_action.tolist()]
    column_symbol = head.column_symbol.tolist()

    def spell_out(source: Sequence[str], columns: list[int], truncated: bool) -> Decoded:
        symbols, actions, i = [], [], 0
        for column in columns:
            if column < 0:
                break
            action = column_action[column]
            if action.copies:
                symbols.append(source[i - 1])
            elif action.writes:
                symbols.append(alphabet[column_symbol[column] - RESERVED])
            actions.append(action)
            i += action.advances
        return Decoded(symbols, actions, truncated)

    decoded = {}
    for rows, batch in inference_batches(examples, network.device):
        columns, truncated = _choose_actions(network, batch, max_decoding_length)
        for row, chosen, cut in zip(rows, columns.tolist(), truncated.tolist(), strict=True):
            decoded[row] = spell_out(sources[row], chosen, cut)
    return [decoded[row] for row in range(len(examples))]


def _choose_actions(
    network: Network, batch: Batch, max_decoding_length: int | None
) -> tuple[Tensor, Tensor]:
    """The policy columns taken, (batch, steps) with -1 after the end, and who was cut, (batch,)."""
    decoder, head = network.decoder, network.head
    encoded, tags = network.encode(batch)
    source = decoder.from_source(encoded)  # (batch, source, hidden)
    outputs, (hidden, cell) = decoder.read(batch.written_ids[:, :1], tags)
    written = outputs[:, 0]  # (batch, hidden)

    ends = (batch.source_ids != PAD).sum(dim=1)
    room = length_limits(ends - 2, max_decoding_length)
    i = torch.zeros_like(ends)
    truncated = torch.zeros_like(ends, dtype=torch.bool)
    steps = []
    while len(live := (i < ends).nonzero()[:, 0]):
        copy_ids = batch.copy_ids[live, i[live]]
        joined = decoder.join(source[live, i[live]], written[live], tags, live)
        column = head(joined, head.masks(copy_ids)).argmax(dim=-1)
        # A row that is out of room deletes the rest, so that its alignment is complete.
        cut = (room[live] == 0) & (column != DELETE_COLUMN)
        truncated[live] |= cut
        column = column.masked_fill(cut, DELETE_COLUMN)
        steps.append(torch.full_like(i, -1).index_copy(0, live, column))

        action, named = head.column_action[column], head.column_symbol[column]
        i[live] += action <= Action.SUBSTITUTION
        writes = action != Action.DELETE
        if len(writers := live[writes]):
            room[writers] -= 1
            symbol_ids = torch.where(named < 0, copy_ids, named)[writes, None]
            outputs, (hidden[:, writers], cell[:, writers]) = decoder.read(
                symbol_ids,
                None if tags is None else tags._replace(total=tags.total[writers]),
                (hidden[:, writers], cell[:, writers]),
            )
            written[writers] = outputs[:, 0]
    return torch.stack(steps, dim=1), truncated
