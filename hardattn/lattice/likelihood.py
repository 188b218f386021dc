"""The kernel as a differentiable torch function."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hardattn.lattice import kernel

# Cells whose posterior is below this add nothing to a gradient in float32.
_NEGLIGIBLE = {torch.float32: 1e-6}


def to_kernel(weights: Tensor) -> np.ndarray:
    """The kernel runs on the CPU in float64, wherever the network runs."""
    return np.ascontiguousarray(weights.detach().cpu().numpy(), dtype=np.float64)


def log_likelihood(arcs: Tensor, shapes: np.ndarray, again: Callable[[Tensor], Tensor]) -> Tensor:
    """(pairs,): log P(target | source), or -inf with a zero gradient where it is unreachable.

    `arcs` is (cells, slots, 5) or (states, 5): the pairs' lattices end to end, with no padding.
    `shapes` is (pairs, 3): each lattice's m+2, n+1 and slots. Like the kernel, the result is
    float64 and on the CPU.

    The gradient of log P on an arc's log-weight is that arc's posterior, which in most cells is
    next to nothing. So `arcs` needs no graph: `again(rows)` gives `arcs[rows]` with one, and
    only the cells that matter are differentiated.
    """
    learning = torch.is_grad_enabled()
    scores, shares = kernel.score_batch(to_kernel(arcs).reshape(-1, 5), shapes, learning)
    log_probs = torch.from_numpy(scores)
    if not learning:
        return log_probs
    shares = shares.reshape(len(arcs), -1)
    visited = np.flatnonzero(shares.sum(axis=1) > _NEGLIGIBLE.get(arcs.dtype, 0))
    weights = again(torch.from_numpy(visited).to(arcs.device)).flatten(1)
    ends = shapes.prod(axis=1).cumsum() * 5 // shares.shape[1]
    pairs = torch.from_numpy(np.searchsorted(ends, visited, side="right"))
    return _WithPosterior.apply(weights, log_probs, torch.from_numpy(shares[visited]), pairs)


class _WithPosterior(torch.autograd.Function):
    """Makes `log_probs` a function of the (cells, arcs) `weights` of the (cells,) `pairs`."""

    @staticmethod
    def forward(
        ctx: Any, weights: Tensor, log_probs: Tensor, posterior: Tensor, pairs: Tensor
    ) -> Tensor:
        ctx.save_for_backward(weights, posterior, pairs)
        return log_probs.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        weights, posterior, pairs = ctx.saved_tensors
        return (posterior * gradients[0][pairs, None]).to(weights), None, None, None
