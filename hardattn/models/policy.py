"""The softmax over all actions: its columns, its masks, and the five that a lattice reads."""

import math

import torch
from torch import Tensor, nn

from hardattn.lattice.actions import Action
from hardattn.models.vocabulary import EOS, RESERVED, SOS, Vocabulary
from hardattn.settings import Settings

# The columns: these three, a Substitution per target symbol, an Insertion per target symbol.
DELETE_COLUMN, _COPY_SHIFT, _COPY, _FIRST_SUBSTITUTION = range(4)


class PolicyHead(nn.Module):
    column_action: Tensor  # (actions,) the `Action` of each column
    column_symbol: Tensor  # (actions,) the id of the symbol that it names; -1 for none

    def __init__(self, targets: Vocabulary, settings: Settings) -> None:
        super().__init__()
        self.symbol_count = len(targets.symbols)
        self.allow_copy, self.enforce_copy = settings.allow_copy, settings.enforce_copy
        columns = [(action, -1) for action in (Action.DELETE, Action.COPY_SHIFT, Action.COPY)]
        for action in (Action.SUBSTITUTION, Action.INSERTION):
            columns += [(action, symbol) for symbol in range(RESERVED, len(targets))]
        actions, symbols = torch.tensor(columns).T
        self.register_buffer("column_action", actions, persistent=False)
        self.register_buffer("column_symbol", symbols, persistent=False)

        self.output = nn.Linear(settings.hidden_size, len(columns))
        # The first alignments tend to last, so start near "one symbol in, one symbol out".
        self.output.bias.data[_COPY_SHIFT] = 3.0
        self.output.bias.data[actions == Action.INSERTION] = -1.0

    def masks(self, copy_ids: Tensor) -> Tensor:
        """(positions,) ids of source symbols -> (positions, actions): 0, or -inf if forbidden."""
        forbidden = (self.column_symbol == copy_ids[:, None]) & self.enforce_copy
        no_copy = (copy_ids == SOS) | (copy_ids == EOS) | (not self.allow_copy)
        forbidden[:, _COPY_SHIFT] = forbidden[:, _COPY] = no_copy
        return self.output.bias.new_zeros(forbidden.shape).masked_fill(forbidden, -math.inf)

    def forward(self, hidden: Tensor, masks: Tensor) -> Tensor:
        """(states, hidden) and (states, actions) -> (states, actions): log P(action | state)."""
        return (self.output(hidden) + masks).log_softmax(dim=-1)

    def toward(self, log_policy: Tensor, next_ids: Tensor) -> Tensor:
        """(states, actions) -> (states, 5), keeping the writes of each state's next symbol."""
        substitution = _FIRST_SUBSTITUTION + next_ids - RESERVED
        unnamed = next_ids < RESERVED
        columns = next_ids.new_tensor([DELETE_COLUMN, _COPY_SHIFT, 0, _COPY, 0]).repeat(
            len(next_ids), 1
        )
        absent = torch.zeros_like(columns, dtype=torch.bool)
        for action, offset in ((Action.SUBSTITUTION, 0), (Action.INSERTION, self.symbol_count)):
            columns[:, action] = (substitution + offset).masked_fill(unnamed, 0)
            absent[:, action] = unnamed
        return log_policy.gather(1, columns).masked_fill(absent, -math.inf)
