"""The `position` decoder: a symbol's encoding joined with a learned embedding of the slot."""

import torch
from torch import Tensor, nn

from hardattn.models.non_autoregressive import SlotDecoder
from hardattn.settings import Settings


class PositionDecoder(SlotDecoder):
    def __init__(self, target_ids: int, settings: Settings) -> None:
        super().__init__(target_ids, settings)
        self.position = nn.Parameter(torch.randn(self.slots, settings.hidden_size))

    def spread(self, symbols: Tensor, slots: int) -> Tensor:
        return torch.relu(symbols[:, None] + self.position[:slots])
