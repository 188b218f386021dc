"""The `lstm` decoder: an LSTM over the slots of each source symbol alone."""

import torch
from torch import Tensor, nn

from hardattn.models.non_autoregressive import SlotDecoder
from hardattn.settings import Settings


class LstmDecoder(SlotDecoder):
    """Every slot is fed the same input, so this projects it once, which nn.LSTM cannot."""

    def __init__(self, target_ids: int, settings: Settings) -> None:
        super().__init__(target_ids, settings)
        size = settings.hidden_size
        self.from_input = nn.Linear(size, 4 * size)
        self.from_state = nn.Linear(size, 4 * size, bias=False)
        # The cell is all that tells one slot from the next, so it starts out keeping its content.
        self.from_input.bias.data[size : 2 * size] += 1.0

    def spread(self, symbols: Tensor, slots: int) -> Tensor:
        # Left to grow, the input saturates the gates early in training, and learning stalls.
        symbols = nn.functional.layer_norm(symbols, symbols.shape[1:])
        gates = fed = self.from_input(symbols)  # (positions, 4 * hidden)
        cell = torch.zeros_like(symbols)
        states: list[Tensor] = []
        for _ in range(slots):
            if states:
                gates = torch.addmm(fed, states[-1], self.from_state.weight.T)
            admit, keep, show, news = gates.sigmoid().chunk(4, dim=1)
            # 2 * sigmoid - 1 is a tanh, and spares a second pass over the gates.
            cell = keep * cell + admit * (2 * news - 1)
            states.append(show * cell.tanh())
        return torch.stack(states, dim=1)
