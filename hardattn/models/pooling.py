"""Ways to pool a row's tags into one vector.

Each module takes the encoded tags, (queries, hidden) queries, and the (queries,) batch row of each
query in rising order. It returns (queries, hidden).
"""

import math

import torch
from torch import Tensor, nn

from hardattn.models.attention import MultiheadAttention, attend_by_row
from hardattn.models.encoders import Tags
from hardattn.settings import ResolvedSettings


class FixedPooling(nn.Module):
    """Pool by mean, sum or max, which gives the same vector for every query."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def pool(self, tags: Tags) -> Tensor:
        """Return one (batch, hidden) vector per row."""
        real = tags.real[..., None]
        if self.kind == "max":
            return tags.states.masked_fill(~real, -math.inf).amax(dim=1)
        total = (tags.states * real).sum(dim=1)
        return total / real.sum(dim=1) if self.kind == "mean" else total

    def forward(self, tags: Tags, queries: Tensor, pair: Tensor) -> Tensor:
        return self.pool(tags).index_select(0, pair)


class AttentionPooling(nn.Module):
    """Pool by a weighted mean whose weights depend on the query."""

    def attend(self, tags: Tags, queries: Tensor, pair: Tensor) -> tuple[Tensor, Tensor]:
        """Return the pooled vectors and the (queries, tags) attention weights."""
        raise NotImplementedError

    def forward(self, tags: Tags, queries: Tensor, pair: Tensor) -> Tensor:
        return self.attend(tags, queries, pair)[0]


class SingleHeadPooling(AttentionPooling):
    """Score tags by a dot product (Luong et al. 2015) or a small MLP (Bahdanau et al. 2015)."""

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
    """Pool by multi-head attention."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.attention = MultiheadAttention(size, heads)

    def attend(self, tags: Tags, queries: Tensor, pair: Tensor) -> tuple[Tensor, Tensor]:
        return attend_by_row(self.attention, queries, pair, tags.states, tags.real)


def make_pooling(settings: ResolvedSettings) -> FixedPooling | AttentionPooling | None:
    """Return the pooling that the settings name, or None for a model without tags."""
    kind, size = settings.features_pooling, settings.hidden_size
    if not settings.use_features:
        return None
    if kind == "multihead":
        return MultiheadPooling(size, settings.num_heads or 1)
    return SingleHeadPooling(kind, size) if kind in ("dot", "mlp") else FixedPooling(kind)
