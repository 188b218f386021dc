"""Multi-head attention, written out."""

import math

import torch
from torch import Tensor, nn

from hardattn.errors import DataError, SettingsError
from hardattn.settings.validation import PositiveCount, checked


class MultiheadAttention(nn.Module):
    """Scaled dot-product attention in several slices of the embedding (Vaswani et al. 2017).

    Its four projections are the layers `q_linear`, `k_linear`, `v_linear` and `out_linear`. Only
    the last has a bias.

    Args:
        embed_dim: The size of the queries, keys, values and outputs.
        num_heads: The number of slices, which must divide `embed_dim`.
        dropout: The dropout rate on the attention weights.

    Raises:
        SettingsError: A size is not a positive whole number, or the heads do not divide it.
    """

    def __init__(self, embed_dim: int, num_heads: int, dropout: float = 0.0) -> None:
        super().__init__()
        embed_dim = checked("embed_dim", embed_dim, PositiveCount)
        num_heads = checked("num_heads", num_heads, PositiveCount)
        if embed_dim % num_heads:
            raise SettingsError(
                f"embed_dim ({embed_dim}) must be divisible by num_heads ({num_heads}), "
                "as every head gets an equal slice of it."
            )
        self.embed_dim, self.num_heads = embed_dim, num_heads
        self.q_linear = nn.Linear(embed_dim, embed_dim, bias=False)
        self.k_linear = nn.Linear(embed_dim, embed_dim, bias=False)
        self.v_linear = nn.Linear(embed_dim, embed_dim, bias=False)
        self.out_linear = nn.Linear(embed_dim, embed_dim)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        *,
        average_attn_weights: bool = True,
    ) -> tuple[Tensor, Tensor]:
        """Let each query attend to the keys of its own batch row.

        Args:
            query: (target, batch, embed).
            key, value: (source, batch, embed).
            key_padding_mask: (batch, source). True at the keys to ignore.
            average_attn_weights: Whether to average the returned weights over the heads.

        Returns:
            The (target, batch, embed) output, and the (batch, target, source) weights. Without
            averaging, the weights are (batch, heads, target, source).

        Raises:
            DataError: The shapes do not fit together, or a row has no key left.
        """
        self._check(query, key, value, key_padding_mask)
        q = split_heads(self.q_linear(query), self.num_heads)
        k = split_heads(self.k_linear(key), self.num_heads)
        v = split_heads(self.v_linear(value), self.num_heads)
        scores = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1])
        if key_padding_mask is not None:
            scores = scores.masked_fill(key_padding_mask[:, None, None], -math.inf)
        weights = self.dropout(scores.softmax(dim=-1))
        output = self.out_linear((weights @ v).permute(2, 0, 1, 3).flatten(2))
        return output, weights.mean(dim=1) if average_attn_weights else weights

    def _check(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> None:
        if key.shape != value.shape:
            raise DataError(
                f"key and value must have the same shape, not {tuple(key.shape)} "
                f"and {tuple(value.shape)}."
            )
        if query.ndim != 3 or query.shape[1:] != key.shape[1:] or key.shape[2] != self.embed_dim:
            raise DataError(
                f"query and key must both be (length, batch, {self.embed_dim}) with the same "
                f"batch, not {tuple(query.shape)} and {tuple(key.shape)}."
            )
        if mask is None:
            return
        if mask.dtype != torch.bool or mask.shape != (key.shape[1], len(key)):
            raise DataError(
                f"key_padding_mask must be boolean and (batch, source) = "
                f"{(key.shape[1], len(key))}, not {mask.dtype} and {tuple(mask.shape)}."
            )
        if mask.all(dim=1).any():
            raise DataError("key_padding_mask hides every key of a row: leave at least one.")


def split_heads(states: Tensor, heads: int) -> Tensor:
    """Reshape (length, batch, embed) to (batch, heads, length, embed / heads)."""
    return states.unflatten(-1, (heads, -1)).permute(1, 2, 0, 3)


def attend_by_row(
    attention: MultiheadAttention, queries: Tensor, pair: Tensor, memory: Tensor, real: Tensor
) -> tuple[Tensor, Tensor]:
    """Apply attention when the batch rows have different numbers of queries.

    `queries` is (queries, embed), and `pair` gives the batch row of each, in rising order.
    `memory` is (batch, source, embed), and `real` is False on its padding. The results are the
    (queries, embed) output and the (queries, source) weights.
    """
    rows, column, counts = pair.unique_consecutive(return_inverse=True, return_counts=True)
    rank = torch.arange(len(pair), device=pair.device) - (counts.cumsum(0) - counts)[column]
    padded = queries.new_zeros(int(counts.max()), len(rows), queries.shape[1])
    keys = memory.index_select(0, rows).transpose(0, 1)
    output, weights = attention(padded.index_put((rank, column), queries), keys, keys, ~real[rows])
    return output[rank, column], weights[column, rank]
