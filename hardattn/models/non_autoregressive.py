"""What the non-autoregressive decoders share: the policy of (i, q) sees no written symbol."""

from torch import Tensor, nn

from hardattn.models.encoders import Tags
from hardattn.models.inputs import Batch
from hardattn.models.pooling import make_pooling
from hardattn.models.vocabulary import PAD
from hardattn.settings import Settings


class SlotDecoder(nn.Module):
    """Gives each source symbol one vector, which a subclass spreads over that symbol's slots."""

    # With True, every slot has its own output layer, and `spread` gives one state for them all.
    own_outputs = False

    def __init__(self, target_ids: int, settings: Settings) -> None:
        super().__init__()
        assert settings.slots
        self.slots = settings.slots
        self.from_source = nn.Linear(2 * settings.hidden_size, settings.hidden_size)
        self.pooling = make_pooling(settings)

    def spread(self, symbols: Tensor, slots: int) -> Tensor:
        """(positions, hidden) -> (positions, slots, hidden), for the first `slots` slots."""
        raise NotImplementedError

    def forward(self, encoded: Tensor, tags: Tags | None, batch: Batch, slots: int) -> Tensor:
        """(batch, source, 2 * hidden) -> (positions, slots, hidden) for every real position."""
        positions = (batch.source_ids != PAD).flatten().nonzero()[:, 0]
        symbols = self.from_source(encoded.flatten(0, 1).index_select(0, positions))
        if self.pooling is not None:
            symbols = symbols + self.pooling(tags, symbols, positions // encoded.shape[1])
        return self.spread(symbols, slots)
