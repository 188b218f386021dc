"""The recurrences of `plain`, compiled by Numba. All arrays are float64 and C-contiguous.

The kernel is serial on purpose, because a parallel one can reset PyTorch's thread count.
"""

import math
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numpy as np

ACTIONS = 5
_DELETE, _LAST_ADVANCING = 0, 2
# A term this much smaller than another, on the log scale, cannot change their sum in float64.
LOST_IN_ROUNDING = -37.0
# Training gives no gradient to a state whose posterior is below this.
_UNVISITED = 1e-14

Function = TypeVar("Function", bound=Callable[..., Any])


_uncompiled: list[tuple[Any, dict[str, Any]]] = []


def compiled(function: Function, **options: Any) -> Function:
    """Compile `function` with Numba on its first call, and cache the result on disk if possible."""
    _uncompiled.append((function, options))

    # Numba is imported only now, because that is slow and greedy decoding needs no kernel.
    @wraps(function)
    def on_first_call(*arguments: Any, **named: Any) -> Any:
        _hand_to_numba()
        return function.__globals__[function.__name__](*arguments, **named)

    return cast(Function, on_first_call)


def _hand_to_numba() -> None:
    """Put Numba's version of each kernel in its module, where the others look for it."""
    from numba import njit

    while _uncompiled:
        function, options = _uncompiled[-1]
        try:
            kernel = njit(cache=True, **options)(function)
        except RuntimeError:  # Numba found no writable folder, so each process compiles afresh.
            kernel = njit(**options)(function)
        function.__globals__[function.__name__] = kernel
        _uncompiled.pop()


@partial(compiled, inline="always")
def _next_state(i: int, j: int, q: int, action: int, slots: int) -> tuple[int, int, int]:
    if action == _DELETE:
        return i + 1, j, 0
    if action <= _LAST_ADVANCING:
        return i + 1, j + 1, 0
    return i, j + 1, min(q + 1, slots - 1)


@partial(compiled, inline="always")
def _open_actions(j: int, columns: int) -> int:
    """Count the actions that stay in the lattice. Once the target is written, only Delete does."""
    return ACTIONS if j + 1 < columns else 1


@compiled
def forward(arcs: np.ndarray) -> np.ndarray:
    """Map (m+2, n+1, slots, 5) arcs to the (m+3, n+1, slots) log P(arriving at each state)."""
    rows, columns, slots, _ = arcs.shape
    alpha = np.full((rows + 1, columns, slots), -np.inf)
    alpha[0, 0, 0] = 0.0
    for i in range(rows):
        for j in range(columns):
            for q in range(slots):
                for action in range(_open_actions(j, columns)):
                    after = _next_state(i, j, q, action, slots)
                    arriving = alpha[i, j, q] + arcs[i, j, q, action]
                    alpha[after] = np.logaddexp(alpha[after], arriving)
    return alpha


@compiled
def backward(arcs: np.ndarray, viterbi: bool) -> np.ndarray:
    """Return the (m+3, n+1, slots) log P(finishing from each state), by all paths or the best."""
    return _backward(arcs, viterbi, True)


@compiled
def _backward(arcs: np.ndarray, viterbi: bool, every_slot: bool) -> np.ndarray:
    """Run the backward algorithm. No path reaches a slot above j, so only views need those."""
    rows, columns, slots, _ = arcs.shape
    beta = np.full((rows + 1, columns, slots), -np.inf)
    beta[rows, columns - 1, 0] = 0.0
    for i in range(rows - 1, -1, -1):
        for j in range(columns - 1, -1, -1):
            for q in range(slots if every_slot else min(slots, j + 1)):
                top, total = -np.inf, 1.0  # The sum so far is exp(top) * total.
                for action in range(_open_actions(j, columns)):
                    leaving = arcs[i, j, q, action] + beta[_next_state(i, j, q, action, slots)]
                    if leaving == -np.inf:
                        continue
                    gap = -abs(leaving - top)
                    ratio = 0.0 if gap < LOST_IN_ROUNDING or viterbi else math.exp(gap)
                    if leaving <= top:
                        total += ratio
                    else:
                        top, total = leaving, total * ratio + 1.0
                beta[i, j, q] = top if total == 1.0 else top + math.log(total)
    return beta


@compiled
def posterior(arcs: np.ndarray, beta: np.ndarray) -> np.ndarray:
    """Return the (m+2, n+1, slots, 5) P(arc | target), which is zero for an unreachable target.

    Each state divides its own posterior among its arcs, in proportion to weight times beta.
    The result equals alpha * weight * beta / P, but needs no forward pass.
    """
    shares = np.zeros(arcs.shape)
    _fill_posterior(arcs, beta, shares, 0.0)
    return shares


@compiled
def _fill_posterior(arcs: np.ndarray, beta: np.ndarray, shares: np.ndarray, least: float) -> None:
    """Write into `shares` the posterior of each arc whose state has a posterior above `least`."""
    rows, columns, slots, _ = arcs.shape
    occupancy = np.zeros(beta.shape)
    occupancy[0, 0, 0] = 1.0
    for i in range(rows):
        for j in range(columns):
            for q in range(min(slots, j + 1)):
                if occupancy[i, j, q] <= least:
                    continue
                for action in range(_open_actions(j, columns)):
                    after = _next_state(i, j, q, action, slots)
                    leaving = arcs[i, j, q, action] + beta[after]
                    if leaving > -np.inf:
                        share = occupancy[i, j, q] * math.exp(leaving - beta[i, j, q])
                        shares[i, j, q, action] = share
                        occupancy[after] += share


@compiled
def best_path(arcs: np.ndarray) -> np.ndarray:
    """Return the actions of the most probable path, or none for an unreachable target."""
    rows, columns, slots, _ = arcs.shape
    best = _backward(arcs, True, False)
    path = np.empty(rows + columns, dtype=np.int64)
    i = j = q = steps = 0
    while i < rows and best[i, j, q] > -np.inf:
        chosen, top = _DELETE, -np.inf
        for action in range(_open_actions(j, columns)):
            leaving = arcs[i, j, q, action] + best[_next_state(i, j, q, action, slots)]
            if leaving > top:
                chosen, top = action, leaving
        path[steps] = chosen
        steps += 1
        i, j, q = _next_state(i, j, q, chosen, slots)
    return path[:steps]


@compiled
def score_batch(
    arcs: np.ndarray, shapes: np.ndarray, with_posterior: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Score many lattices that are laid end to end without padding.

    Args:
        arcs: (states, 5). The arc log-weights of all the lattices.
        shapes: (pairs, 3). The m+2, n+1 and slots of each lattice.
        with_posterior: If False, the second result is left at zero.

    Returns:
        The (pairs,) log-probabilities, and the (states, 5) posterior of each arc.
    """
    log_probs = np.empty(len(shapes))
    shares = np.zeros(arcs.shape)
    start = 0
    for pair in range(len(shapes)):
        rows, columns, slots = shapes[pair]
        stop = start + rows * columns * slots
        lattice = arcs[start:stop].reshape(rows, columns, slots, ACTIONS)
        beta = _backward(lattice, False, False)
        log_probs[pair] = beta[0, 0, 0]
        if with_posterior:
            _fill_posterior(lattice, beta, shares[start:stop].reshape(lattice.shape), _UNVISITED)
        start = stop
    return log_probs, shares
