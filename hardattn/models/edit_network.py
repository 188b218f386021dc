"""The base class of the networks that put weights on the arcs of an edit lattice."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from hardattn.errors import ModelError
from hardattn.lattice.actions import Action, as_actions
from hardattn.lattice.likelihood import packed_log_likelihood
from hardattn.models.inputs import MAX_BATCH_COST, Batch, Cells
from hardattn.models.network import Decoded, Network
from hardattn.models.policy import PolicyHead
from hardattn.models.vocabulary import RESERVED

# Computing this many cells at a time keeps their hidden states in the processor's cache.
_CELLS_PER_PIECE = 768

CellPolicy = Callable[[Cells], Tensor]


class EditNetwork(Network):
    """A network that gives each lattice state a policy, which is a distribution over actions."""

    decoder: nn.Module
    head: PolicyHead
    slots: int  # The number of slots in its lattices.

    def cell_cost(self, rows: int) -> float:
        """Return the memory for the policy of one cell of m+2 rows, counted in ordinary cells."""
        raise NotImplementedError

    def cell_policy(self, batch: Batch) -> CellPolicy:
        """Encode a batch, and return a function from any of its cells to their `log_policy`."""
        raise NotImplementedError

    def log_policy_at(self, batch: Batch, states: Tensor) -> Tensor:
        """Map (states, 4) rows of (pair, i, j, q) to the (states, actions) log-policy there."""
        raise NotImplementedError

    def greedy_columns(self, batch: Batch, limits: np.ndarray) -> list[list[int]]:
        """Return the columns of the policy that greedy decoding chooses for each row."""
        raise NotImplementedError

    @torch.no_grad()
    def copy_weights_of(self, old: Network) -> None:
        super().copy_weights_of(old)
        # New symbols shift the columns of the policy, so those are matched by their meaning.
        old = as_edit_network(old)
        column_of = {meaning: column for column, meaning in enumerate(self.column_meanings())}
        columns = [column_of[meaning] for meaning in old.column_meanings()]
        for values, learnt in zip(self.head.parameters(), old.head.parameters(), strict=True):
            new_outputs = values.unflatten(0, (-1, len(column_of)))
            old_outputs = learnt.unflatten(0, (-1, len(columns)))
            new_outputs[:] = old_outputs.mean(dim=1, keepdim=True)
            new_outputs[:, columns] = old_outputs

    def log_policy(self, batch: Batch) -> Tensor:
        """Return (cells, slots, 5): log P(action | state), as `Lattice.policy` defines it."""
        return self._in_pieces(self.cell_policy(batch), batch.cells, batch)

    def arcs(self, log_policy: Tensor, batch: Batch) -> tuple[Tensor, np.ndarray]:
        """Turn a log-policy into arc weights by forbidding wrong copies and adding any guidance.

        The results are the (cells, slots, 5) log-weights and the (pairs, 3) lattice shapes.
        """
        copies = torch.tensor([action.copies for action in Action], device=self.device)
        wrong_copies = copies & ~batch.cells.copyable[:, None, None]
        shapes = np.insert(batch.shapes, 2, log_policy.shape[1], axis=1)
        if batch.guidance is not None:
            log_policy = log_policy + batch.guidance[:, None]
        return log_policy.masked_fill(wrong_copies, -math.inf), shapes

    def forward(self, batch: Batch) -> Tensor:
        policy = self.cell_policy(batch)
        with torch.no_grad():
            arcs, shapes = self.arcs(self._in_pieces(policy, batch.cells, batch), batch)

        def with_gradient(indices: Tensor) -> Tensor:
            cells = Cells(*(field.index_select(0, indices) for field in batch.cells))
            if len(indices) * self.cell_cost(batch.source_ids.shape[1]) <= MAX_BATCH_COST:
                return policy(cells) if len(indices) else arcs[indices].requires_grad_()
            # This pair is too large for a batch, so save memory with gradient checkpointing.
            return self._in_pieces(partial(checkpoint, policy, use_reentrant=False), cells, batch)

        return packed_log_likelihood(arcs, shapes, with_gradient)

    def decode_greedily(
        self, batch: Batch, sources: Sequence[Sequence[str]], limits: np.ndarray
    ) -> list[Decoded]:
        effects = [(a, a.writes, a.advances, named) for a, named in self.column_meanings()]

        def spell_out(source: Sequence[str], columns: list[int], limit: int) -> Decoded:
            symbols: list[str] = []
            actions: list[Action] = []
            i = 0
            for column in columns:
                k = column - len(effects)  # The pointer has a column for each source position.
                pointed = k > 0 and (Action.INSERTION, True, False, source[k - 1])
                action, writes, advances, named = pointed or effects[column]
                if writes:
                    if len(symbols) == limit:
                        # Delete the rest of the source, so that the alignment is complete.
                        rest = [Action.DELETE] * (len(source) + 2 - i)
                        return Decoded(symbols, actions + rest, truncated=True)
                    symbols.append(named or source[i - 1])
                actions.append(action)
                i += advances
            return Decoded(symbols, actions, truncated=False)

        return list(map(spell_out, sources, self.greedy_columns(batch, limits), limits.tolist()))

    def column_meanings(self) -> list[tuple[Action, str | None]]:
        """Return each policy column's action, and the symbol that it substitutes or inserts."""
        alphabet = self.vocabularies.target.symbols
        named = [
            None if s < 0 else alphabet[s - RESERVED] for s in self.head.column_symbol.tolist()
        ]
        return list(zip(as_actions(self.head.column_action.tolist()), named, strict=True))

    def _in_pieces(self, policy: CellPolicy, cells: Cells, batch: Batch) -> Tensor:
        cost = _CELLS_PER_PIECE if self.device.type == "cpu" else MAX_BATCH_COST
        size = math.ceil(cost / self.cell_cost(batch.source_ids.shape[1]))
        pieces = zip(*(field.split(size) for field in cells), strict=True)
        return torch.cat([policy(Cells(*piece)) for piece in pieces])


def as_edit_network(network: Network) -> EditNetwork:
    """Return `network` if it has a lattice, and otherwise raise `ModelError`."""
    if not isinstance(network, EditNetwork):
        raise ModelError(
            "A model with decoder='soft' takes no edit actions, so it has no alignments and "
            "no lattice. Use predict, nbest or score, or train one of the other decoders."
        )
    return network


def kept_by_row(values: Tensor, kept: Tensor) -> list[list[int]]:
    """Return the values of each row where `kept` is True. Both tensors are (batch, steps)."""
    flat, ends = values[kept].tolist(), kept.sum(dim=1).cumsum(0).tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
