"""Every path, listed straight from the table of actions. Shares no code with the library."""

import math

import numpy as np


def all_paths(source, target, weights, autoregressive):
    """(probability, [(i, j, q, action)]) for each path; `weights` is (m+2, n+1, slots, 5)."""
    x, n, slots = [None, *source, None], len(target), weights.shape[2]

    def walk(i, j, q):
        if i == len(x):
            if j == n:
                yield []
            return
        moves = {0: (i + 1, j, 0)}
        if j < n:
            moves[2] = (i + 1, j + 1, 0)
            if x[i] == target[j]:
                moves[1] = (i + 1, j + 1, 0)
            if autoregressive or q + 1 < slots:
                moves[4] = (i, j + 1, q if autoregressive else q + 1)
                if x[i] == target[j]:
                    moves[3] = moves[4]
        for action, after in moves.items():
            for rest in walk(*after):
                yield [(i, j, q, action), *rest]

    return [(math.prod(weights[arc] for arc in path), path) for path in walk(0, 0, 0)]


def arc_posteriors(paths, shape):
    shares, total = np.zeros(shape), sum(p for p, _ in paths)
    for p, path in paths:
        for arc in path:
            shares[arc] += p / total
    return shares
