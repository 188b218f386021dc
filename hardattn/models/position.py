"""The `position` decoder: a symbol's encoding joined with a learned embedding of the slot."""

import torch
from torch import Tensor, nn

from hardattn.models.non_autoregressive import SlotDecoder
from hardattn.settings import ResolvedSettings


class PositionDecoder(SlotDecoder):
    """Scale and shift a symbol's vector differently in each slot."""

    def __init__(self, settings: ResolvedSettings) -> None:
        super().__init__(settings)
        # (slots, 2 * hidden): an offset and a gain for each dimension of the symbol's vector.
        self.position = nn.Parameter(torch.randn(self.slots, 2 * settings.hidden_size))

    def spread(self, symbols: Tensor, slots: int) -> Tensor:
        offset, gain = self.position[:slots].chunk(2, dim=1)
        return torch.addcmul(offset, gain, symbols[:, None]).relu()
