"""The kernel as a differentiable torch function."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hardattn.lattice import kernel


def to_kernel(weights: Tensor) -> np.ndarray:
    """The kernel runs on the CPU in float64, wherever the network runs."""
    return np.ascontiguousarray(weights.detach().cpu().numpy(), dtype=np.float64)


class _LogLikelihood(torch.autograd.Function):
    """The gradient of log P on an arc's log-weight is that arc's posterior."""

    @staticmethod
    def forward(ctx: Any, arcs: Tensor, shapes: np.ndarray) -> Tensor:
        log_probs, ctx.posterior = kernel.score_batch(
            to_kernel(arcs), shapes, ctx.needs_input_grad[0]
        )
        ctx.states_per_pair = shapes.prod(axis=1)
        ctx.like = {"dtype": arcs.dtype, "device": arcs.device}
        return torch.from_numpy(log_probs)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None]:
        scale = to_kernel(upstream).repeat(ctx.states_per_pair)  # (states,)
        return torch.from_numpy(ctx.posterior * scale[:, None]).to(**ctx.like), None


def log_likelihood(arcs: Tensor, shapes: np.ndarray) -> Tensor:
    """(pairs,): log P(target | source), or -inf with a zero gradient where it is unreachable.

    `arcs` is (states, 5): each pair's lattice flattened, one after another, with no padding.
    `shapes` is (pairs, 3): each lattice's m+2, n+1 and slots. Like the kernel, the result is
    float64 and on the CPU.
    """
    return _LogLikelihood.apply(arcs, shapes)
