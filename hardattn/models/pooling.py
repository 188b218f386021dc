"""Ways to make one vector of a row's tags.

Each maps `tags`, queries (queries, hidden) and the batch row of each query (queries,),
in rising order, to (queries, hidden).
"""

import math

import torch
from torch import Tensor, nn

from hardattn.models.attention import MultiheadAttention, attend_by_row
from hardattn.models.encoders import Tags
from hardattn.settings import Settings


class FixedPooling(nn.Module):
    """Mean, sum or max: the same vector whatever the query."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def pool(self, tags: Tags) -> Tensor:
        """(batch, hidden)."""
        real = tags.real[..., None]
        if self.kind == "max":
            return tags.states.masked_fill(~real, -math.inf).amax(dim=1)
        total = (tags.states * real).sum(dim=1)
        return total / real.sum(dim=1) if self.kind == "mean" else total

    def forward(self, tags: Tags, queries: Tensor, pair: Tensor) -> Tensor:
        return self.pool(tags).index_select(0, pair)


class AttentionPooling(nn.Module):
    def attend(self, tags: Tags, queries: Tensor, pair: Tensor) -> tuple[Tensor, Tensor]:
        """The pooled vectors, and the (queries, tags) weights."""
        raise NotImplementedError

    def forward(self, tags: Tags, queries: Tensor, pair: Tensor) -> Tensor:
        return self.attend(tags, queries, pair)[0]


class SingleHeadPooling(AttentionPooling):
    """Scored by a dot product or by a small MLP."""

    def __init__(self, kind: str, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size)
        self.key = nn.Linear(size, size, bias=False)
        self.scorer = nn.Linear(size, 1, bias=False) if kind == "mlp" else None

    def attend(self, tags: Tags, queries: Tensor, pair: Tensor) -> tuple[Tensor, Tensor]:
        keys = self.key(tags.states).index_select(0, pair)  # (queries, tags, hidden)
        asked = self.query(queries)[:, None]  # (queries, 1, hidden)
        if self.scorer is None:
            scores = (keys * asked).sum(dim=-1) / math.sqrt(keys.shape[-1])
        else:
            scores = self.scorer(torch.tanh(keys + asked)).squeeze(-1)
        weights = scores.masked_fill(~tags.real[pair], -math.inf).softmax(dim=-1)
        return (weights[..., None] * tags.states.index_select(0, pair)).sum(dim=1), weights


class MultiheadPooling(AttentionPooling):
    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.attention = MultiheadAttention(size, heads)

    def attend(self, tags: Tags, queries: Tensor, pair: Tensor) -> tuple[Tensor, Tensor]:
        return attend_by_row(self.attention, queries, pair, tags.states, tags.real)


def make_pooling(settings: Settings) -> FixedPooling | AttentionPooling | None:
    kind, size = settings.features_pooling, settings.hidden_size
    if not settings.use_features:
        return None
    if kind == "multihead":
        assert settings.num_heads
        return MultiheadPooling(size, settings.num_heads)
    return SingleHeadPooling(kind, size) if kind in ("dot", "mlp") else FixedPooling(kind)
