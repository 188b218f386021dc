"""Encoders for the source and for its tags."""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hardattn.models.vocabulary import PAD, RESERVED, UNKNOWN
from hardattn.settings import ResolvedSettings

LstmState = tuple[Tensor, Tensor]  # hidden and cell, each (1, batch, hidden)
_LEAST_MASK_BITS = 17


class SymbolEmbedding(nn.Embedding):
    """Embed symbols. Training hides a few, so that the unknown symbol's embedding is learnt too."""

    def __init__(self, ids: int, settings: ResolvedSettings) -> None:
        super().__init__(ids, settings.embedding_size, padding_idx=PAD)
        self.hide_rate = settings.symbol_dropout

    def forward(self, ids: Tensor) -> Tensor:
        if self.training and self.hide_rate:
            hidden = torch.rand(ids.shape, device=ids.device) < self.hide_rate
            ids = ids.masked_fill(hidden & (ids >= RESERVED), UNKNOWN)
        return super().forward(ids)


class Dropout(nn.Module):
    """Dropout whose rate a training stage may change."""

    def __init__(self, settings: ResolvedSettings) -> None:
        super().__init__()
        self.rate = settings.dropout

    def forward(self, inputs: Tensor) -> Tensor:
        return dropped_out(inputs, self.rate) if self.training and self.rate else inputs


def dropped_out(inputs: Tensor, rate: float) -> Tensor:
    """Zero a share `rate` of the inputs, and scale up the rest (Srivastava et al. 2014)."""
    if not inputs.is_cpu:
        return nn.functional.dropout(inputs, rate)
    # Drawing a fresh mask takes a tenth of a CPU step, so take a random slice of one long mask.
    size = inputs.numel()
    starts = 2 ** max(_LEAST_MASK_BITS, size.bit_length())
    start = int(torch.randint(starts, ()))
    return inputs * _long_mask(rate, 2 * starts)[start : start + size].view(inputs.shape)


@lru_cache(maxsize=4)
def _long_mask(rate: float, length: int) -> Tensor:
    # The seed is fixed, so that a resumed run needs only the state of torch's own generator.
    draws = torch.rand(length, generator=torch.Generator().manual_seed(0))
    return (draws >= rate) / (1 - rate)


class Lstm(nn.Module):
    """One left-to-right layer with a trainable initial state."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.initial = nn.Parameter(torch.zeros(2, 1, 1, hidden_size))

    def forward(self, inputs: Tensor, state: LstmState | None = None) -> tuple[Tensor, LstmState]:
        """Map (batch, length, input) to (batch, length, hidden), and return the last state too."""
        if state is None:
            hidden, cell = self.initial.expand(-1, -1, len(inputs), -1).contiguous()
            state = hidden, cell
        return self.lstm(inputs, state)


class BiLstm(nn.Module):
    """A bidirectional LSTM. It reverses each row within its own length, so padding never leaks."""

    def __init__(self, layers: int, settings: ResolvedSettings) -> None:
        super().__init__()
        hidden = settings.hidden_size
        *input_sizes, self.output_size = [settings.embedding_size, *[2 * hidden] * layers]
        self.rightward = nn.ModuleList(Lstm(size, hidden) for size in input_sizes)
        self.leftward = nn.ModuleList(Lstm(size, hidden) for size in input_sizes)
        self.dropout = Dropout(settings)

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        """Map (batch, length, embedding) to (batch, length, output). `real` is False on padding."""
        if not self.rightward:
            return self.dropout(inputs)
        batch, length = real.shape
        positions = torch.arange(batch * length, device=real.device).view(batch, length)
        ends = 2 * positions[:, :1] + real.sum(dim=1, keepdim=True) - 1
        mirror = torch.where(real, ends - positions, positions).flatten()

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirror).view(batch, length, -1)

        states = self.dropout(inputs)
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            both = rightward(states)[0], reverse(leftward(reverse(states))[0])
            states = self.dropout(torch.cat(both, dim=-1))
        return states


class Tags(NamedTuple):
    """The encoded tags of a batch."""

    states: Tensor  # (batch, tags, hidden), to be pooled
    real: Tensor  # (batch, tags), False on padding
    total: Tensor  # (batch, 1, embedding): the summed embeddings, the same on every path


class FeatureEncoder(nn.Module):
    """Encode (batch, tags) tag ids."""

    def __init__(self, ids: int, settings: ResolvedSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(ids, settings.embedding_size, padding_idx=PAD)
        # The sum of several tags is added to each symbol's embedding, and should not swamp it.
        self.embedding.weight.data *= 0.5
        self.bilstm = BiLstm(settings.features_num_layers, settings)
        self.projection = nn.Linear(self.bilstm.output_size, settings.hidden_size, bias=False)

    def forward(self, tag_ids: Tensor) -> Tags:
        embedded, real = self.embedding(tag_ids), tag_ids != PAD
        total = (embedded * real[..., None]).sum(dim=1, keepdim=True)
        return Tags(self.projection(self.bilstm(embedded, real)), real, total)


class SourceEncoder(nn.Module):
    """Give each source symbol a state that sees the whole source and the tags."""

    def __init__(self, ids: int, settings: ResolvedSettings) -> None:
        super().__init__()
        self.embedding = SymbolEmbedding(ids, settings)
        self.bilstm = BiLstm(settings.hidden_layers, settings)

    def forward(self, source_ids: Tensor, tags: Tags | None) -> Tensor:
        """Map (batch, source) ids to (batch, source, 2 * hidden)."""
        embedded = self.embedding(source_ids)
        return self.bilstm(embedded if tags is None else embedded + tags.total, source_ids != PAD)
