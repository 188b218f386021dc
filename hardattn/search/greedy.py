"""Batched greedy decoding: always take the most probable action."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardattn.lattice.actions import Action, as_actions
from hardattn.lattice.prefix import DELETE_COLUMN
from hardattn.models.edit_networks import AutoregressiveNetwork, EditNetwork, SlotNetwork
from hardattn.models.inputs import Batch, Example
from hardattn.models.network import Network
from hardattn.models.soft import SoftNetwork
from hardattn.models.vocabulary import PAD, RESERVED
from hardattn.search.prefixes import start_prefixes


class Decoded(NamedTuple):
    symbols: list[str]
    actions: list[Action] | None  # None from the soft-attention baseline
    truncated: bool  # the model would have written more than the limit


def length_limits(source_lengths: np.ndarray, max_decoding_length: int | None) -> np.ndarray:
    """(batch,): how many symbols each row may write. It never depends on the other rows."""
    if max_decoding_length is None:
        return 16 * source_lengths + 64
    return np.full_like(source_lengths, max_decoding_length)


@torch.no_grad()
def decode_greedily(
    network: Network,
    sources: Sequence[Sequence[str]],
    examples: Sequence[Example],
    max_decoding_length: int | None,
) -> list[Decoded]:
    decoded: dict[int, Decoded] = {}
    for rows, batch in network.batches(examples, decoding=True):
        limits = length_limits(batch.shapes[:, 0] - 2, max_decoding_length)
        if isinstance(network, SoftNetwork):
            results = _choose_symbols(network, batch, limits)
        else:
            results = _choose_edits(network, batch, limits, [sources[row] for row in rows])
        decoded.update(zip(rows, results, strict=True))
    return [decoded[row] for row in range(len(examples))]


def _choose_edits(
    network: Network, batch: Batch, limits: np.ndarray, sources: Sequence[Sequence[str]]
) -> list[Decoded]:
    assert isinstance(network, EditNetwork)
    if isinstance(network, SlotNetwork):
        paths = _in_parallel(network, batch)
    else:
        assert isinstance(network, AutoregressiveNetwork)
        paths = _step_by_step(network, batch, limits)
    alphabet = network.vocabularies.target.symbols
    column_action = as_actions(network.head.column_action.tolist())
    columns_do = [
        (action, action.writes, action.advances, None if named < 0 else alphabet[named - RESERVED])
        for action, named in zip(column_action, network.head.column_symbol.tolist(), strict=True)
    ]

    def spell_out(source: Sequence[str], columns: list[int], limit: int) -> Decoded:
        symbols: list[str] = []
        actions: list[Action] = []
        i = 0
        for column in columns:
            action, writes, advances, named = columns_do[column]
            if writes:
                if len(symbols) == limit:
                    # Out of room: delete the rest, so that the alignment is complete.
                    rest = [Action.DELETE] * (len(source) + 2 - i)
                    return Decoded(symbols, actions + rest, truncated=True)
                symbols.append(named or source[i - 1])
            actions.append(action)
            i += advances
        return Decoded(symbols, actions, truncated=False)

    return list(map(spell_out, sources, paths, limits.tolist()))


def _ragged(values: Tensor, kept: Tensor) -> list[list[int]]:
    """Two (batch, steps) tensors -> the kept values of each row."""
    flat, ends = values[kept].tolist(), kept.sum(dim=1).cumsum(0).tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _in_parallel(network: SlotNetwork, batch: Batch) -> list[list[int]]:
    """The policy columns taken: at every source symbol, those up to the first that advances."""
    real = batch.source_ids != PAD
    columns = batch.source_ids.new_zeros(*real.shape, network.slots)
    columns[real] = network.slot_log_policy(batch, network.slots).argmax(dim=-1)
    advances = (network.head.column_action[columns] <= Action.SUBSTITUTION).long()
    taken = real[..., None] & (advances.cumsum(dim=-1) == advances)
    return _ragged(columns.flatten(1), taken.flatten(1))


def _step_by_step(
    network: AutoregressiveNetwork, batch: Batch, limits: np.ndarray
) -> list[list[int]]:
    """The policy columns taken, until EOS is left or one symbol too many is written."""
    decoder, head = network.decoder, network.head
    encoded, tags = network.encode(batch)
    source, unpooled = decoder.rows(encoded, tags)
    outputs, (hidden, cell) = decoder.read(batch.written_ids[:, :1], tags)
    written = outputs[:, 0]  # (batch, hidden)

    # Source positions are numbered through the batch. Finished words leave these tensors.
    words, width = batch.source_ids.shape
    source, copy_ids = source.flatten(0, 1), batch.copy_ids.flatten()
    masks, advances = head.masks(copy_ids), head.column_action <= Action.SUBSTITUTION
    live = torch.arange(words, device=network.device)
    i, room = live * width, live.new_tensor(limits)
    ends = i + (batch.source_ids != PAD).sum(dim=1)
    steps = []
    while len(live):
        joined = decoder.join(source.index_select(0, i), written, unpooled, live)
        column = head.output(joined).add_(masks.index_select(0, i)).argmax(dim=-1)
        steps.append(live.new_full((words,), -1).index_copy_(0, live, column))

        writes, named = column != DELETE_COLUMN, head.column_symbol[column]
        symbol_ids = torch.where(named < 0, copy_ids[i], named)
        i, room = i + advances[column], room - writes.long()
        if len(going := ((i < ends) & (room >= 0)).nonzero()[:, 0]) < len(live):
            live, i, room, ends, writes, symbol_ids, written = (
                each.index_select(0, going)
                for each in (live, i, room, ends, writes, symbol_ids, written)
            )
            hidden, cell = hidden.index_select(1, going), cell.index_select(1, going)
        if len(writers := writes.nonzero()[:, 0]):
            outputs, state = decoder.read(
                symbol_ids[writers, None],
                tags and tags._replace(total=tags.total[live[writers]]),
                (hidden.index_select(1, writers), cell.index_select(1, writers)),
            )
            written.index_copy_(0, writers, outputs[:, 0])
            hidden.index_copy_(1, writers, state[0])
            cell.index_copy_(1, writers, state[1])
    columns = torch.stack(steps, dim=1)
    return _ragged(columns, columns >= 0)


def _choose_symbols(network: SoftNetwork, batch: Batch, limits: np.ndarray) -> list[Decoded]:
    alphabet = network.vocabularies.target.symbols
    # One place for copies, which this network never makes, keeps the candidates from being none.
    prefixes = start_prefixes(network, batch, alphabet, np.zeros((len(limits), 1), dtype=np.int64))
    strings: list[list[str]] = [[] for _ in limits]
    live, truncated = np.arange(len(limits)), np.zeros(len(limits), dtype=bool)
    for length in range(limits.max() + 1):
        finished, extensions = prefixes.open()
        goes_on = extensions.max(axis=1) > finished
        truncated[live] = goes_on & (limits[live] == length)
        parents = np.flatnonzero(goes_on & ~truncated[live])
        if not len(parents):
            break
        live, candidates = live[parents], extensions[parents].argmax(axis=1)
        for row, candidate in zip(live.tolist(), candidates.tolist(), strict=True):
            strings[row].append(alphabet[candidate])
        prefixes.extend(parents, candidates)
    return [Decoded(s, None, cut) for s, cut in zip(strings, truncated.tolist(), strict=True)]
