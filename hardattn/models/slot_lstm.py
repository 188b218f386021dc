"""The `lstm` decoder: an LSTM over the slots of each source symbol alone."""

import torch
from torch import Tensor, nn

from hardattn.models.non_autoregressive import SlotDecoder
from hardattn.settings import ResolvedSettings


class LstmDecoder(SlotDecoder):
    """Run an LSTM whose input is the same symbol vector in every slot.

    It is written out because nn.LSTM would project that input again for each slot.
    """

    def __init__(self, settings: ResolvedSettings) -> None:
        super().__init__(settings)
        size = settings.hidden_size
        self.from_input = nn.Linear(size, 4 * size)
        self.from_state = nn.Linear(size, 4 * size, bias=False)
        # Only the cell state tells one slot from the next, so the forget gate starts out open.
        self.from_input.bias.data[size : 2 * size] += 1.0

    def spread(self, symbols: Tensor, slots: int) -> Tensor:
        # Without normalisation, the input soon saturates the gates, and learning stalls.
        symbols = nn.functional.layer_norm(symbols, symbols.shape[1:])
        gates = fed = self.from_input(symbols)  # (positions, 4 * hidden)
        cell = torch.zeros_like(symbols)
        states: list[Tensor] = []
        for _ in range(slots):
            if states:
                gates = torch.addmm(fed, states[-1], self.from_state.weight.T)
            input_gate, forget_gate, output_gate, update = gates.sigmoid().chunk(4, dim=1)
            # 2 * sigmoid - 1 is a tanh, and spares a second pass over the gates.
            cell = forget_gate * cell + input_gate * (2 * update - 1)
            states.append(output_gate * cell.tanh())
        return torch.stack(states, dim=1)
