"""The baseline: an encoder-decoder with soft attention, and so with no actions and no lattice."""

import math

import torch
from torch import Tensor, nn

from hardattn.models.attention import MultiheadAttention, attend_by_row
from hardattn.models.autoregressive import AutoregressiveDecoder
from hardattn.models.encoders import Tags
from hardattn.models.inputs import Batch
from hardattn.models.network import Network
from hardattn.models.vocabulary import PAD, RESERVED, UNKNOWN, Vocabularies
from hardattn.settings import Settings


class SoftNetwork(Network):
    """The autoregressive transducer's parts, with a weighted mean of the source in place of x_i.

    Its output column 0 ends the string; the others are the target symbols in order.
    """

    def __init__(self, vocabularies: Vocabularies, settings: Settings) -> None:
        super().__init__(vocabularies, settings)
        assert settings.num_heads
        self.decoder = AutoregressiveDecoder(len(vocabularies.target), settings)
        self.attention = MultiheadAttention(settings.hidden_size, settings.num_heads)
        self.output = nn.Linear(settings.hidden_size, 1 + len(vocabularies.target.symbols))

    def step(
        self, source: Tensor, real: Tensor, written: Tensor, tags: Tags | None, pair: Tensor
    ) -> tuple[Tensor, Tensor]:
        """log P(next symbol), (states, 1 + symbols), and the attention, (states, source).

        `source` is (batch, source, hidden) and `real` its mask; `written` is (states, hidden),
        the decoder's states, and `pair` their batch rows.
        """
        context, weights = attend_by_row(self.attention, written, pair, source, real)
        hidden = self.decoder.join(context, written, tags, pair)
        return self.output(hidden).log_softmax(dim=-1), weights

    def follow_targets(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """`step` after every prefix of every target, pair by pair."""
        encoded, tags = self.encode(batch)
        pair, j = (batch.written_ids != PAD).nonzero().T
        written = self.decoder.read(batch.written_ids, tags)[0][pair, j]
        source = self.decoder.from_source(encoded)
        return self.step(source, batch.source_ids != PAD, written, tags, pair)

    def forward(self, batch: Batch) -> Tensor:
        real = batch.written_ids != PAD
        next_ids = nn.functional.pad(batch.written_ids[:, 1:], (0, 1), value=PAD)[real]
        columns = (next_ids - RESERVED + 1).clamp(min=0)
        chosen = self.follow_targets(batch)[0].gather(1, columns[:, None])[:, 0]
        chosen = chosen.masked_fill(next_ids == UNKNOWN, -math.inf)
        return torch.zeros_like(real, dtype=chosen.dtype).masked_scatter(real, chosen).sum(dim=1)

    def load(self, rows: int, columns: int | None) -> float:
        return (columns or 1) * (rows + self.output.out_features / 256)
