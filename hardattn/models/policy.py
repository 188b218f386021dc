"""The output layer of an edit network: a softmax over every action that it could take."""

import math

import torch
from torch import Tensor, nn

from hardattn.lattice.actions import Action
from hardattn.lattice.prefix import (
    COPY_COLUMN,
    COPY_SHIFT_COLUMN,
    DELETE_COLUMN,
    FIRST_SUBSTITUTION,
)
from hardattn.models.vocabulary import EOS, RESERVED, SOS, Vocabulary
from hardattn.settings import ResolvedSettings

# A policy row of this many actions takes about as much memory as the rest of a cell.
_ORDINARY_ACTIONS = 256


class PolicyHead(nn.Module):
    """Map hidden states to policies.

    The columns of a policy are Delete, CopyShift, Copy, a Substitution for each target symbol and
    an Insertion for each target symbol. A lattice cell reads only five of them: see `toward`.
    """

    column_action: Tensor  # (actions,) the `Action` of each column
    column_symbol: Tensor  # (actions,) the id of the symbol that it names; -1 for none
    columns_toward: Tensor  # (target ids, 5) the columns that may lead on to a symbol
    absent_toward: Tensor  # (target ids, 5) -inf where no column names the symbol, else 0

    def __init__(self, targets: Vocabulary, settings: ResolvedSettings, outputs: int = 1) -> None:
        super().__init__()
        self.allow_copy, self.enforce_copy = settings.allow_copy, settings.enforce_copy
        columns = [(action, -1) for action in (Action.DELETE, Action.COPY_SHIFT, Action.COPY)]
        for action in (Action.SUBSTITUTION, Action.INSERTION):
            columns += [(action, symbol) for symbol in range(RESERVED, len(targets))]
        actions, symbols = torch.tensor(columns).T
        self.register_buffer("column_action", actions, persistent=False)
        self.register_buffer("column_symbol", symbols, persistent=False)
        unnamed = [DELETE_COLUMN, COPY_SHIFT_COLUMN, -1, COPY_COLUMN, -1]
        toward = torch.tensor(unnamed).repeat(len(targets), 1)
        named = torch.arange(FIRST_SUBSTITUTION, len(columns))
        toward[symbols[named], actions[named]] = named
        self.register_buffer("columns_toward", toward.clamp(min=0), persistent=False)
        self.register_buffer("absent_toward", (toward >= 0).log(), persistent=False)

        # The Insertion of a symbol is in the column of its id plus this.
        self.insertion_offset = len(columns) - len(targets)
        self.row_cost = max(1.0, len(columns) / _ORDINARY_ACTIONS)

        self.output = nn.Linear(settings.hidden_size, outputs * len(columns))
        # A model tends to keep the alignments that it finds first, so bias it towards copying.
        bias = self.output.bias.data.view(outputs, -1)
        bias[:, COPY_SHIFT_COLUMN] = 3.0
        bias[:, actions == Action.INSERTION] = -1.0

    def masks(self, copy_ids: Tensor) -> Tensor:
        """Map (positions,) source ids to (positions, actions) masks: -inf if forbidden, else 0."""
        forbidden = (self.column_symbol == copy_ids[:, None]) & self.enforce_copy
        no_copy = (copy_ids == SOS) | (copy_ids == EOS) | (not self.allow_copy)
        forbidden[:, COPY_SHIFT_COLUMN] = forbidden[:, COPY_COLUMN] = no_copy
        return self.output.bias.new_zeros(forbidden.shape).masked_fill(forbidden, -math.inf)

    def in_slots(self, hidden: Tensor, masks: Tensor, slots: int, *, closed: bool) -> Tensor:
        """Compute log P(action | position, slot) for a non-autoregressive decoder.

        Args:
            hidden: (positions, slots or 1, hidden).
            masks: (positions, actions), from `masks`.
            slots: How many slots to compute, from the first on.
            closed: Whether the last of them is the model's last, which forbids Copy and Insertion.

        Returns:
            (positions, slots, actions).
        """
        logits = self.output(hidden).view(len(hidden), -1, masks.shape[1])[:, :slots]
        slot_masks = masks.new_zeros(slots, masks.shape[1])
        if closed:
            slot_masks[-1, self.column_action >= Action.COPY] = -math.inf
        return (logits + (masks[:, None] + slot_masks)).log_softmax(dim=-1)

    def toward(self, log_policy: Tensor, next_ids: Tensor, rows: Tensor | None = None) -> Tensor:
        """Select the five columns that can lead toward the target.

        Args:
            log_policy: (rows, slots, actions).
            next_ids: (cells,). The target symbol that each cell must write next.
            rows: (cells,). The row of `log_policy` that each cell reads. None means its own.

        Returns:
            (cells, slots, 5), in the order of `Action`.
        """
        places = self.columns_toward.index_select(0, next_ids)[:, None]  # (cells, 1, 5)
        if rows is None:
            chosen = log_policy.gather(2, places)
        else:
            _, slots, actions = log_policy.shape
            starts = (rows[:, None] * slots + torch.arange(slots, device=rows.device)) * actions
            places = starts[:, :, None] + places
            chosen = log_policy.flatten().gather(0, places.flatten()).view_as(places)
        return chosen + self.absent_toward.index_select(0, next_ids)[:, None]
