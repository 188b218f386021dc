"""Networks that weight a lattice's arcs. They differ in which policy row a state reads."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from hardattn.lattice.actions import Action
from hardattn.lattice.likelihood import log_likelihood
from hardattn.models.autoregressive import AutoregressiveDecoder
from hardattn.models.inputs import MAX_BATCH_LOAD, Batch, Cells
from hardattn.models.network import Network
from hardattn.models.non_autoregressive import SlotDecoder
from hardattn.models.policy import PolicyHead
from hardattn.models.vocabulary import PAD, Vocabularies
from hardattn.settings import Settings

# A state that only reads its policy from another takes about this share of a cell's memory.
_STATE_LOAD = 1 / 16
# Cells are weighed so many at a time, which keeps their hidden states in the processor's cache.
_PIECE_LOAD = 768

CellPolicy = Callable[[Cells], Tensor]


class EditNetwork(Network):
    head: PolicyHead
    cell_load: float  # the memory that weighing one cell takes, in ordinary cells

    def cell_policy(self, batch: Batch) -> CellPolicy:
        """Encode a batch. The result maps any of its cells to their part of `log_policy`."""
        raise NotImplementedError

    def log_policy(self, batch: Batch) -> Tensor:
        """(cells, slots, 5): each state's log-probabilities, as `Lattice.policy` defines them."""
        return self._in_pieces(self.cell_policy(batch), batch.cells)

    def arcs(self, batch: Batch) -> tuple[Tensor, np.ndarray]:
        """The kernel's input: (cells, slots, 5) arc log-weights, and (pairs, 3) lattice shapes."""
        return self._arcs(self.log_policy(batch), batch)

    def forward(self, batch: Batch) -> Tensor:
        policy = self.cell_policy(batch)
        with torch.no_grad():
            arcs, shapes = self._arcs(self._in_pieces(policy, batch.cells), batch)

        def again(rows: Tensor) -> Tensor:
            cells = Cells(*(field.index_select(0, rows) for field in batch.cells))
            if len(rows) * self.cell_load <= MAX_BATCH_LOAD:
                return policy(cells) if len(rows) else arcs[rows].requires_grad_()
            # One pair too large for a batch: each piece is computed once more for its gradient.
            return self._in_pieces(partial(checkpoint, policy, use_reentrant=False), cells)

        return log_likelihood(arcs, shapes, again)

    def _in_pieces(self, policy: CellPolicy, cells: Cells) -> Tensor:
        load = _PIECE_LOAD if self.device.type == "cpu" else MAX_BATCH_LOAD
        pieces = zip(*(f.split(math.ceil(load / self.cell_load)) for f in cells), strict=True)
        return torch.cat([policy(Cells(*piece)) for piece in pieces])

    def _arcs(self, log_policy: Tensor, batch: Batch) -> tuple[Tensor, np.ndarray]:
        """The weights are the policy less copies of the wrong symbol."""
        copies = torch.tensor([action.copies for action in Action], device=self.device)
        wrong_copies = copies & ~batch.cells.copyable[:, None, None]
        shapes = np.insert(batch.shapes, 2, log_policy.shape[1], axis=1)
        return log_policy.masked_fill(wrong_copies, -math.inf), shapes


class AutoregressiveNetwork(EditNetwork):
    """A policy row per cell (i, j), and a single slot."""

    def __init__(self, vocabularies: Vocabularies, settings: Settings) -> None:
        super().__init__(vocabularies, settings)
        self.decoder = AutoregressiveDecoder(len(vocabularies.target), settings)
        self.head = PolicyHead(vocabularies.target, settings)
        self.cell_load = self.head.row_load

    def cell_policy(self, batch: Batch) -> CellPolicy:
        encoded, tags = self.encode(batch)
        rows, unpooled = self.decoder.rows(encoded, tags)
        source = rows.flatten(0, 1)
        written = self.decoder.read(batch.written_ids, tags)[0].flatten(0, 1)
        masks = self.head.masks(batch.copy_ids.flatten())

        def of(cells: Cells) -> Tensor:
            states = source.index_select(0, cells.source), written.index_select(0, cells.written)
            hidden = self.decoder.join(*states, unpooled, cells.pair)
            log_policy = self.head(hidden, masks.index_select(0, cells.source))
            return self.head.toward(log_policy[:, None], cells.next_id)

        return of

    def load(self, rows: int, columns: int | None) -> float:
        return rows * (columns or 1) * self.head.row_load


class SlotNetwork(EditNetwork):
    """A policy row per source position and slot (i, q), which all columns j share."""

    def __init__(
        self, decoder: type[SlotDecoder], vocabularies: Vocabularies, settings: Settings
    ) -> None:
        super().__init__(vocabularies, settings)
        self.decoder = decoder(len(vocabularies.target), settings)
        self.slots = self.decoder.slots
        self.head = PolicyHead(
            vocabularies.target, settings, self.slots if decoder.own_outputs else 1
        )
        self.cell_load = _STATE_LOAD

    def slot_log_policy(self, batch: Batch, slots: int) -> Tensor:
        """(positions, slots, actions) for every real source position and its first slots."""
        hidden = self.decoder(*self.encode(batch), batch, slots)
        masks = self.head.masks(batch.copy_ids[batch.copy_ids != PAD])
        return self.head.in_slots(hidden, masks, slots, closed=slots == self.slots)

    def cell_policy(self, batch: Batch) -> CellPolicy:
        # Reaching slot q takes q writes, so n+1 slots are enough for a target of n symbols.
        log_policy = self.slot_log_policy(batch, min(self.slots, batch.written_ids.shape[1]))
        position = (batch.source_ids != PAD).flatten().cumsum(0) - 1
        return lambda cells: self.head.toward(log_policy, cells.next_id, position[cells.source])

    def load(self, rows: int, columns: int | None) -> float:
        slots = min(self.slots, columns or self.slots)
        return rows * slots * (self.head.row_load + (columns or 0) * _STATE_LOAD)
