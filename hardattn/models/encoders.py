"""Encoders for the source and for its tags."""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hardattn.models.vocabulary import PAD, RESERVED, UNKNOWN
from hardattn.settings import Settings

LstmState = tuple[Tensor, Tensor]  # hidden and cell, each (1, batch, hidden)
_LEAST_MASK_BITS = 17


class SymbolEmbedding(nn.Embedding):
    """Hides some symbols in training, so that the unknown symbol's embedding is learnt too."""

    def __init__(self, ids: int, settings: Settings) -> None:
        super().__init__(ids, settings.embedding_size, padding_idx=PAD)
        self.hide_rate = settings.symbol_dropout

    def forward(self, ids: Tensor) -> Tensor:
        if self.training and self.hide_rate:
            hidden = torch.rand(ids.shape, device=ids.device) < self.hide_rate
            ids = ids.masked_fill(hidden & (ids >= RESERVED), UNKNOWN)
        return super().forward(ids)


class Dropout(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.rate = settings.dropout or 0.0

    def forward(self, inputs: Tensor) -> Tensor:
        return dropped_out(inputs, self.rate) if self.training and self.rate else inputs


def dropped_out(inputs: Tensor, rate: float) -> Tensor:
    """On a CPU, takes a random stretch of one long mask: drawing afresh is a tenth of a step."""
    if not inputs.is_cpu:
        return nn.functional.dropout(inputs, rate)
    size = inputs.numel()
    starts = 2 ** max(_LEAST_MASK_BITS, size.bit_length())
    start = int(torch.randint(starts, ()))
    return inputs * _long_mask(rate, 2 * starts)[start : start + size].view(inputs.shape)


@lru_cache(maxsize=4)
def _long_mask(rate: float, length: int) -> Tensor:
    """Always the same, so that a resumed run needs only the state of torch's own generator."""
    draws = torch.rand(length, generator=torch.Generator().manual_seed(0))
    return (draws >= rate) / (1 - rate)


class Lstm(nn.Module):
    """One left-to-right layer with a trainable initial state."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.initial = nn.Parameter(torch.zeros(2, 1, 1, hidden_size))

    def forward(self, inputs: Tensor, state: LstmState | None = None) -> tuple[Tensor, LstmState]:
        """(batch, length, input) -> (batch, length, hidden), and the last state."""
        if state is None:
            hidden, cell = self.initial.expand(-1, -1, len(inputs), -1).contiguous()
            state = hidden, cell
        return self.lstm(inputs, state)


class BiLstm(nn.Module):
    """Reverses each row within its own length: padding never leaks, and nothing is packed."""

    def __init__(self, layers: int, settings: Settings) -> None:
        super().__init__()
        hidden = settings.hidden_size
        *input_sizes, self.output_size = [settings.embedding_size, *[2 * hidden] * layers]
        self.rightward = nn.ModuleList(Lstm(size, hidden) for size in input_sizes)
        self.leftward = nn.ModuleList(Lstm(size, hidden) for size in input_sizes)
        self.dropout = Dropout(settings)

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        """(batch, length, embedding) and its (batch, length) mask -> (batch, length, output)."""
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
    states: Tensor  # (batch, tags, hidden), to be pooled
    real: Tensor  # (batch, tags), False on padding
    total: Tensor  # (batch, 1, embedding): the summed embeddings, the same on every path


class FeatureEncoder(nn.Module):
    def __init__(self, ids: int, settings: Settings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(ids, settings.embedding_size, padding_idx=PAD)
        # Several tags are summed, and together they should not drown the symbol they join.
        self.embedding.weight.data *= 0.5
        self.bilstm = BiLstm(settings.features_num_layers, settings)
        self.projection = nn.Linear(self.bilstm.output_size, settings.hidden_size, bias=False)

    def forward(self, tag_ids: Tensor) -> Tags:
        embedded, real = self.embedding(tag_ids), tag_ids != PAD
        total = (embedded * real[..., None]).sum(dim=1, keepdim=True)
        return Tags(self.projection(self.bilstm(embedded, real)), real, total)


class SourceEncoder(nn.Module):
    def __init__(self, ids: int, settings: Settings) -> None:
        super().__init__()
        self.embedding = SymbolEmbedding(ids, settings)
        assert settings.hidden_layers
        self.bilstm = BiLstm(settings.hidden_layers, settings)

    def forward(self, source_ids: Tensor, tags: Tags | None) -> Tensor:
        """(batch, source) -> (batch, source, 2 * hidden)."""
        embedded = self.embedding(source_ids)
        return self.bilstm(embedded if tags is None else embedded + tags.total, source_ids != PAD)
