"""Encoders for the source and for its tags."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from hardattn.models.vocabulary import PAD, RESERVED, UNKNOWN
from hardattn.settings import Settings

LstmState = tuple[Tensor, Tensor]  # hidden and cell, each (1, batch, hidden)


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
    """Draws one random number for four units; with nn.Dropout, drawing is 6% of a CPU's step."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.dropped = min(int((settings.dropout or 0.0) * 2**15), 2**15 - 1)  # of 2**15

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return inputs
        draws = inputs.new_empty(inputs.numel() // 4 + 1, dtype=torch.int64).random_()
        lots = (draws.view(torch.int16)[: inputs.numel()] & (2**15 - 1)).view(inputs.shape)
        return inputs * (lots >= self.dropped).to(inputs.dtype).div_(1 - self.dropped / 2**15)


class Lstm(nn.Module):
    """One left-to-right layer with a trainable initial state."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.initial = nn.Parameter(torch.zeros(2, 1, 1, hidden_size))

    def forward(self, inputs: Tensor, state: LstmState | None = None) -> tuple[Tensor, LstmState]:
        """(batch, length, input) -> (batch, length, hidden), and the last state."""
        if state is None:
            hidden, cell = self.initial.repeat(1, 1, len(inputs), 1)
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
