"""Rank, sample and count the paths through a lattice of (m+2, n+1, slots, 5) arcs."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np

from hardattn.lattice import kernel
from hardattn.lattice.actions import Action, State, next_state

START: State = (0, 0, 0)


def _options(arcs: np.ndarray, beta: np.ndarray, state: State) -> list[tuple[float, Action, State]]:
    """List the arcs from `state` that can finish, as (log-weight + beta, action, next state)."""
    options = []
    for action in Action:
        if arcs[state][action] > -np.inf:
            after = next_state(state, action, arcs.shape[2])
            if beta[after] > -np.inf:
                options.append((arcs[state][action] + beta[after], action, after))
    return options


def ranked_paths(arcs: np.ndarray) -> Iterator[list[Action]]:
    """Yield every path, the most probable first.

    The queue holds the beginnings of paths. The best beginning is completed in the best way, and
    every alternative that is passed on the way joins the queue. Each pop therefore yields a path,
    however many ties there are.
    """
    best = kernel.backward(arcs, True)
    arrival = count()
    queue: list[tuple[float, int, list[Action], State]] = []
    if best[START] > -np.inf:
        queue.append((0.0, next(arrival), [], START))
    while queue:
        regret, _, path, state = heapq.heappop(queue)
        while state[0] < len(arcs):
            options = sorted(_options(arcs, best, state), key=lambda option: -option[0])
            (top, chosen, state), *others = options
            for value, action, after in others:
                heapq.heappush(queue, (regret + top - value, next(arrival), [*path, action], after))
            path.append(chosen)
        yield path


def sample_path(arcs: np.ndarray, beta: np.ndarray, rng: np.random.Generator) -> list[Action]:
    """Draw a path with its posterior probability. The target must be reachable."""
    path, state = [], START
    while state[0] < len(arcs):
        options = _options(arcs, beta, state)
        weights = np.exp([value - beta[state] for value, _, _ in options])
        _, action, state = options[rng.choice(len(options), p=weights / weights.sum())]
        path.append(action)
    return path


def count_paths(arcs: np.ndarray) -> int:
    """Count the paths by the forward recurrence, on Python's integers, which never overflow."""
    rows, columns, slots, _ = arcs.shape
    ways = Counter({START: 1})
    for i, j, q, action in np.argwhere(arcs > -np.inf).tolist():
        ways[next_state((i, j, q), Action(action), slots)] += ways[i, j, q]
    return ways[rows, columns - 1, 0]
