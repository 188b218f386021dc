"""The sum over all paths as a differentiable PyTorch function.

The gradient of log P(target | source) with respect to an arc's log-weight is that arc's posterior
probability (Eisner 2016, "Inside-Outside and Forward-Backward Algorithms Are Just Backprop"). The
kernel computes the posterior directly, so autograd never has to follow the recurrence.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hardattn.errors import DataError
from hardattn.lattice import kernel

# A cell whose posterior is below this adds nothing to a gradient in float32.
_NEGLIGIBLE = {torch.float32: 1e-6}


def log_likelihood(arcs: Tensor, source_lengths: Tensor, target_lengths: Tensor) -> Tensor:
    """Sum over all edit paths with the forward-backward algorithm (Yu et al. 2016).

    This is the lattice as a loss for any network, as `ctc_loss` is for CTC. To train, minimise
    the negative mean of the finite results.

    Args:
        arcs: (batch, m+2, n+1, 5) or (batch, m+2, n+1, slots, 5). arcs[b, i, j, a] is the
            log-probability of taking action a while attending to source position i, with j
            target symbols written. Set it to -inf where the action would not write the next
            target symbol, such as a copy of another symbol. Copy and Insertion lead to the next
            slot, and from the last slot back to itself unless they are -inf there.
        source_lengths, target_lengths: (batch,). Each pair's m and n, without SOS and EOS. The
            rest of `arcs` is padding and is never read.

    Returns:
        (batch,), with the type and device of `arcs`. log P(target | source), or -inf if no path
        writes the target. Its gradient with respect to an arc is that arc's posterior
        probability, which is zero for an unreachable target.

    Raises:
        DataError: A shape is wrong, or a length does not fit `arcs`.
    """
    if not isinstance(arcs, Tensor) or not arcs.is_floating_point():
        given = arcs.dtype if isinstance(arcs, Tensor) else type(arcs).__name__
        raise DataError(f"arcs must be a floating-point tensor, not {given}.")
    if arcs.ndim not in (4, 5) or arcs.shape[-1] != kernel.ACTIONS or 0 in arcs.shape[1:]:
        raise DataError(
            f"arcs has shape {tuple(arcs.shape)}, but must be (batch, m+2, n+1, 5) or "
            "(batch, m+2, n+1, slots, 5)."
        )
    arcs = arcs if arcs.ndim == 5 else arcs.unsqueeze(3)
    batch, rows, columns, slots, _ = arcs.shape
    own_rows = _checked_lengths(source_lengths, "source_lengths", batch, rows - 2) + 2
    own_columns = _checked_lengths(target_lengths, "target_lengths", batch, columns - 1) + 1
    real_rows = torch.arange(rows) < own_rows[:, None]
    real_columns = torch.arange(columns) < own_columns[:, None]
    cells = arcs[(real_rows[:, :, None] & real_columns[:, None, :]).to(arcs.device)]
    shapes = np.column_stack([own_rows.numpy(), own_columns.numpy(), np.full(batch, slots)])
    return packed_log_likelihood(cells, shapes, cells.__getitem__, negligible=0).to(arcs)


def _checked_lengths(lengths: Tensor, name: str, batch: int, most: int) -> Tensor:
    values = np.asarray(lengths.detach().cpu() if isinstance(lengths, Tensor) else lengths)
    if values.shape != (batch,) or (batch and values.dtype.kind not in "iu"):
        raise DataError(
            f"{name} must hold one integer per pair, so shape ({batch},), "
            f"but it is {values.dtype} with shape {values.shape}."
        )
    if len(wrong := np.flatnonzero((values < 0) | (values > most))):
        raise DataError(
            f"{name}[{wrong[0]}] is {values[wrong[0]]}, but arcs has room for lengths from 0 to "
            f"{most}. A pair needs m+2 rows and n+1 columns."
        )
    return torch.from_numpy(values.astype(np.int64))


def packed_log_likelihood(
    arcs: Tensor,
    shapes: np.ndarray,
    with_gradient: Callable[[Tensor], Tensor],
    negligible: float | None = None,
) -> Tensor:
    """Compute `log_likelihood` for lattices that are laid end to end without padding.

    Most cells have a posterior of almost zero, and so almost no gradient. A network saves time by
    computing `arcs` without autograd, and recomputing only the cells that matter.

    Args:
        arcs: (cells, slots, 5). The arc log-weights of all the lattices.
        shapes: (pairs, 3). The m+2, n+1 and slots of each lattice.
        with_gradient: Maps the indices of some cells to `arcs[indices]`, computed with autograd.
        negligible: Cells with no more posterior than this get no gradient. The default depends
            on the precision of `arcs`.

    Returns:
        (pairs,). log P(target | source), in float64 and on the CPU.
    """
    learning = torch.is_grad_enabled()
    scores, posterior = kernel.score_batch(to_kernel(arcs).reshape(-1, 5), shapes, learning)
    log_probs = torch.from_numpy(scores)
    if not learning:
        return log_probs
    posterior = posterior.reshape(len(arcs), arcs.shape[1] * kernel.ACTIONS)
    negligible = _NEGLIGIBLE.get(arcs.dtype, 0) if negligible is None else negligible
    visited = np.flatnonzero(posterior.sum(axis=1) > negligible)
    weights = with_gradient(torch.from_numpy(visited).to(arcs.device)).flatten(1)
    ends = shapes[:, :2].prod(axis=1).cumsum()
    pairs = torch.from_numpy(np.searchsorted(ends, visited, side="right"))
    return _PosteriorAsGradient.apply(
        weights, log_probs, torch.from_numpy(posterior[visited]), pairs
    )


def to_kernel(weights: Tensor) -> np.ndarray:
    """Convert a tensor for the kernel, which runs in float64 on the CPU wherever networks run."""
    return weights.detach().cpu().double().contiguous().numpy()


class _PosteriorAsGradient(torch.autograd.Function):
    """Tell autograd that the gradient of `log_probs` with respect to `weights` is `posterior`.

    `weights` and `posterior` are (cells, slots * 5), and `pairs` is the (cells,) pair of each cell.
    """

    @staticmethod
    def forward(
        ctx: Any, weights: Tensor, log_probs: Tensor, posterior: Tensor, pairs: Tensor
    ) -> Tensor:
        ctx.save_for_backward(weights, posterior, pairs)
        return log_probs.clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        weights, posterior, pairs = ctx.saved_tensors
        return (posterior * gradients[0][pairs, None]).to(weights), None, None, None
