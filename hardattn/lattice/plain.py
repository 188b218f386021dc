"""The lattice recurrences, written to be read. `kernel` computes the same, compiled.

`arcs[i, j, q, action]` is a log-weight, and -inf where an arc cannot lead to the target.
"""

from collections.abc import Callable, Iterator

import numpy as np

from hardattn.lattice.actions import Action, State, next_state

Combine = Callable[[float, float], float]


def each_arc(arcs: np.ndarray) -> Iterator[tuple[State, Action, State]]:
    """Every arc as (state, action, next state); a state's arcs come after all arcs into it."""
    rows, columns, slots, _ = arcs.shape
    for i, j, q in np.ndindex(rows, columns, slots):
        for action in Action:
            if not action.writes or j + 1 < columns:
                yield (i, j, q), action, next_state((i, j, q), action, slots)


def forward(arcs: np.ndarray, combine: Combine = np.logaddexp) -> np.ndarray:
    """(m+3, n+1, slots): the log-probability of arriving at each state."""
    rows, columns, slots, _ = arcs.shape
    alpha = np.full((rows + 1, columns, slots), -np.inf)
    alpha[0, 0, 0] = 0.0
    for state, action, after in each_arc(arcs):
        alpha[after] = combine(alpha[after], alpha[state] + arcs[state][action])
    return alpha


def backward(arcs: np.ndarray, combine: Combine = np.logaddexp) -> np.ndarray:
    """(m+3, n+1, slots): the log-probability of finishing the target from each state."""
    rows, columns, slots, _ = arcs.shape
    beta = np.full((rows + 1, columns, slots), -np.inf)
    beta[-1, -1, 0] = 0.0
    for state, action, after in reversed(list(each_arc(arcs))):
        beta[state] = combine(beta[state], arcs[state][action] + beta[after])
    return beta


def posterior(arcs: np.ndarray) -> np.ndarray:
    """(m+2, n+1, slots, 5): the probability that each arc was taken, given the target."""
    alpha, beta = forward(arcs), backward(arcs)
    log_prob = alpha[-1, -1, 0]
    shares = np.zeros(arcs.shape)
    if log_prob > -np.inf:
        for state, action, after in each_arc(arcs):
            through = alpha[state] + arcs[state][action] + beta[after]
            shares[state][action] = np.exp(through - log_prob)
    return shares


def best_path(arcs: np.ndarray) -> list[Action] | None:
    """The actions of the most probable path (Viterbi: max in place of the sum), if any."""
    best = backward(arcs, combine=max)
    if best[0, 0, 0] == -np.inf:
        return None
    path, here = [], (0, 0, 0)
    for state, action, after in each_arc(arcs):
        if state == here and arcs[state][action] + best[after] == best[state]:
            path.append(action)
            here = after
    return path
