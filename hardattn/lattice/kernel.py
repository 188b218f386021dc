"""The recurrences of `plain`, compiled by Numba. All arrays are float64 and C-contiguous.

The kernel is serial on purpose: a parallel one can reset torch's thread count.
"""

import math

import numpy as np
from numba import njit

ACTIONS = 5
_DELETE, _LAST_ADVANCING = 0, 2
# A term this much smaller than another, on the log scale, cannot change their sum in float64.
_LOST_IN_ROUNDING = -37.0
# Training gives no gradient to a state whose posterior is below this.
_UNVISITED = 1e-14


@njit(cache=True, inline="always")
def _next_state(i: int, j: int, q: int, action: int, slots: int) -> tuple[int, int, int]:
    if action == _DELETE:
        return i + 1, j, 0
    if action <= _LAST_ADVANCING:
        return i + 1, j + 1, 0
    return i, j + 1, min(q + 1, slots - 1)


@njit(cache=True, inline="always")
def _open_actions(j: int, columns: int) -> int:
    """Once the target is written, only Delete stays inside the lattice."""
    return ACTIONS if j + 1 < columns else 1


@njit(cache=True)
def forward(arcs: np.ndarray) -> np.ndarray:
    """(m+2, n+1, slots, 5) -> (m+3, n+1, slots): log P(arriving at the state)."""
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


@njit(cache=True)
def backward(arcs: np.ndarray, viterbi: bool) -> np.ndarray:
    """(m+3, n+1, slots): log P(finishing from the state), by all paths or by the best one."""
    return _backward(arcs, viterbi, True)


@njit(cache=True)
def _backward(arcs: np.ndarray, viterbi: bool, every_slot: bool) -> np.ndarray:
    """No path is in a slot above j, so those states are needed only for showing them."""
    rows, columns, slots, _ = arcs.shape
    beta = np.full((rows + 1, columns, slots), -np.inf)
    beta[rows, columns - 1, 0] = 0.0
    for i in range(rows - 1, -1, -1):
        for j in range(columns - 1, -1, -1):
            for q in range(slots if every_slot else min(slots, j + 1)):
                top, total = -np.inf, 1.0  # the sum so far is exp(top) * total
                for action in range(_open_actions(j, columns)):
                    leaving = arcs[i, j, q, action] + beta[_next_state(i, j, q, action, slots)]
                    if leaving == -np.inf:
                        continue
                    gap = -abs(leaving - top)
                    ratio = 0.0 if gap < _LOST_IN_ROUNDING or viterbi else math.exp(gap)
                    if leaving <= top:
                        total += ratio
                    else:
                        top, total = leaving, total * ratio + 1.0
                beta[i, j, q] = top if total == 1.0 else top + math.log(total)
    return beta


@njit(cache=True)
def posterior(arcs: np.ndarray, beta: np.ndarray) -> np.ndarray:
    """(m+2, n+1, slots, 5): P(arc | target); all zero for an unreachable target.

    Each state hands its own posterior on to its arcs, in proportion to weight times beta.
    This equals alpha * weight * beta / P and saves training the forward pass.
    """
    shares = np.zeros(arcs.shape)
    _hand_on(arcs, beta, shares, 0.0)
    return shares


@njit(cache=True)
def _hand_on(arcs: np.ndarray, beta: np.ndarray, shares: np.ndarray, least: float) -> None:
    """Fill in the `shares` of the states whose own posterior is above `least`."""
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


@njit(cache=True)
def best_path(arcs: np.ndarray) -> np.ndarray:
    """(steps,): the actions of the most probable path; empty for an unreachable target."""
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


@njit(cache=True)
def score_batch(
    arcs: np.ndarray, shapes: np.ndarray, with_posterior: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Log-probabilities (pairs,) and posteriors (states, 5) of lattices laid end to end.

    `arcs` is (states, 5); `shapes` is (pairs, 3) and holds each m+2, n+1 and slots.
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
            _hand_on(lattice, beta, shares[start:stop].reshape(lattice.shape), _UNVISITED)
        start = stop
    return log_probs, shares
