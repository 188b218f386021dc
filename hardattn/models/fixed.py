"""The `fixed` decoder: an MLP with its own outputs for each of tau slots."""

import torch
from torch import Tensor

from hardattn.models.non_autoregressive import SlotDecoder


class FixedDecoder(SlotDecoder):
    """Give all slots the same state. Only their output layers tell them apart."""

    own_outputs = True

    def spread(self, symbols: Tensor, slots: int) -> Tensor:
        return torch.relu(symbols)[:, None]
