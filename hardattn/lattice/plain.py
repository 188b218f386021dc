"""The lattice recurrences, written to be read. `kernel` computes the same, but compiled.

Every function takes `arcs` of shape (m+2, n+1, slots, 5). `arcs[i, j, q, action]` is the
log-probability of taking that action in state (i, j, q), or -inf if it would write a wrong symbol.
The sum over all paths follows Yu et al. (2016), "Online Segment to Segment Neural Transduction".
"""

from collections.abc import Callable, Iterator

import numpy as np

from hardattn.lattice.actions import Action, State, next_state

Combine = Callable[[float, float], float]


def each_arc(arcs: np.ndarray) -> Iterator[tuple[State, Action, State]]:
    """Yield each arc as (state, action, next state). Arcs into a state precede those out of it."""
    rows, columns, slots, _ = arcs.shape
    for i, j, q in np.ndindex(rows, columns, slots):
        for action in Action:
            if not action.writes or j + 1 < columns:
                yield (i, j, q), action, next_state((i, j, q), action, slots)


def forward(arcs: np.ndarray, combine: Combine = np.logaddexp) -> np.ndarray:
    """Run the forward algorithm.

    Args:
        arcs: (m+2, n+1, slots, 5). The log-probability of each action in each state.
        combine: How two paths into a state are merged. `max` keeps only the better one.

    Returns:
        (m+3, n+1, slots). The log-probability of arriving at each state. The element
        [-1, -1, 0] is log P(target | source).
    """
    rows, columns, slots, _ = arcs.shape
    alpha = np.full((rows + 1, columns, slots), -np.inf)
    alpha[0, 0, 0] = 0.0
    for state, action, after in each_arc(arcs):
        alpha[after] = combine(alpha[after], alpha[state] + arcs[state][action])
    return alpha


def backward(arcs: np.ndarray, combine: Combine = np.logaddexp) -> np.ndarray:
    """Run the backward algorithm.

    Args:
        arcs: (m+2, n+1, slots, 5). The log-probability of each action in each state.
        combine: How two paths out of a state are merged. `max` keeps only the better one.

    Returns:
        (m+3, n+1, slots). The log-probability of finishing the target from each state.
    """
    rows, columns, slots, _ = arcs.shape
    beta = np.full((rows + 1, columns, slots), -np.inf)
    beta[-1, -1, 0] = 0.0
    for state, action, after in reversed(list(each_arc(arcs))):
        beta[state] = combine(beta[state], arcs[state][action] + beta[after])
    return beta


def posterior(arcs: np.ndarray) -> np.ndarray:
    """Combine the forward and backward algorithms.

    Args:
        arcs: (m+2, n+1, slots, 5). The log-probability of each action in each state.

    Returns:
        (m+2, n+1, slots, 5). The probability that each arc was taken, given the target. It is
        zero everywhere if no path writes the target.
    """
    alpha, beta = forward(arcs), backward(arcs)
    log_prob = alpha[-1, -1, 0]
    shares = np.zeros(arcs.shape)
    if log_prob > -np.inf:
        for state, action, after in each_arc(arcs):
            through = alpha[state] + arcs[state][action] + beta[after]
            shares[state][action] = np.exp(through - log_prob)
    return shares


def best_path(arcs: np.ndarray) -> list[Action] | None:
    """Run the Viterbi algorithm, which takes a maximum where the others take a sum.

    Args:
        arcs: (m+2, n+1, slots, 5). The log-probability of each action in each state.

    Returns:
        The actions of the most probable path, or None if no path writes the target.
    """
    best = backward(arcs, combine=max)
    if best[0, 0, 0] == -np.inf:
        return None
    path, here = [], (0, 0, 0)
    for state, action, after in each_arc(arcs):
        if state == here and arcs[state][action] + best[after] == best[state]:
            path.append(action)
            here = after
    return path
