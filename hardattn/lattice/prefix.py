"""The forward recurrence a column at a time, for a target that is still being chosen.

All paths that write the same prefix share one forward vector, so a search over prefixes merges
them. Here a policy is (policies, source, slots, actions) and holds probabilities, with the columns
Delete, CopyShift, Copy, a Substitution per symbol and an Insertion per symbol.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from hardattn.lattice.actions import Action
from hardattn.lattice.kernel import ACTIONS

DELETE_COLUMN, COPY_SHIFT_COLUMN, COPY_COLUMN, FIRST_SUBSTITUTION = range(4)
_DELETE, _COPY_SHIFT, _SUBSTITUTION, _COPY, _INSERTION = map(int, Action)


class Columns(NamedTuple):
    """The forward vectors of some prefixes. All are (prefixes, source + 1, slots)."""

    mass: np.ndarray  # of all paths into the state, scaled by a factor for each prefix
    best: np.ndarray  # of the best path into it, scaled likewise
    came: np.ndarray  # that path's last step, as slot * ACTIONS + action


class Words(NamedTuple):
    """What is being decoded. A candidate is a symbol that may be written next."""

    ends: np.ndarray  # (words,) m+2
    copied: np.ndarray  # (words, source) the candidate that a copy of x_i writes
    named: np.ndarray  # (candidates,) its number among the policy's symbols, or -1


@njit(cache=True)
def empty_columns(prefixes: int, rows: int, slots: int) -> Columns:
    shape = prefixes, rows, slots
    return Columns(np.zeros(shape), np.zeros(shape), np.zeros(shape, dtype=np.int32))


@njit(cache=True)
def open_prefixes(
    columns: Columns, policy: np.ndarray, owner: np.ndarray, word: np.ndarray, words: Words
) -> np.ndarray:
    """Follow the Deletes, in place; then (prefixes, candidates), the mass of each extension.

    `owner` and `word` are (prefixes,): the policy that each one reads, and its word.
    """
    mass, best, came = columns
    symbols = (policy.shape[3] - FIRST_SUBSTITUTION) // 2
    extensions = np.zeros((len(word), len(words.named)))
    for p in range(len(word)):
        by_name = np.zeros(symbols)
        for i in range(words.ends[word[p]]):
            for q in range(mass.shape[2]):
                here = mass[p, i, q]
                if here == 0:
                    continue
                chances = policy[owner[p], i, q]
                mass[p, i + 1, 0] += here * chances[DELETE_COLUMN]
                path = best[p, i, q] * chances[DELETE_COLUMN]
                if path > best[p, i + 1, 0]:
                    best[p, i + 1, 0], came[p, i + 1, 0] = path, q * ACTIONS + _DELETE
                copying = chances[COPY_SHIFT_COLUMN] + chances[COPY_COLUMN]
                extensions[p, words.copied[word[p], i]] += here * copying
                substituting = chances[FIRST_SUBSTITUTION:]
                inserting = substituting[symbols:]
                for symbol in range(symbols):
                    by_name[symbol] += here * (substituting[symbol] + inserting[symbol])
        for candidate, symbol in enumerate(words.named):
            if symbol >= 0:
                extensions[p, candidate] += by_name[symbol]
    return extensions


@njit(cache=True)
def extend_prefixes(
    columns: Columns,
    policy: np.ndarray,
    owner: np.ndarray,
    word: np.ndarray,
    words: Words,
    parents: np.ndarray,
    candidates: np.ndarray,
) -> Columns:
    """The columns just after each of the opened `parents` writes its candidate, summing to 1."""
    _, rows, slots = columns.mass.shape
    symbols = (policy.shape[3] - FIRST_SUBSTITUTION) // 2
    extended = empty_columns(len(parents), rows, slots)
    mass, best, came = extended
    chance = np.zeros(ACTIONS)
    for new, p in enumerate(parents):
        symbol = words.named[candidates[new]]
        for i in range(words.ends[word[p]]):
            copies = words.copied[word[p], i] == candidates[new]
            for q in range(slots):
                if columns.mass[p, i, q] == 0:
                    continue
                chances = policy[owner[p], i, q]
                chance[_COPY_SHIFT] = chances[COPY_SHIFT_COLUMN] * copies
                chance[_COPY] = chances[COPY_COLUMN] * copies
                chance[_SUBSTITUTION] = chances[FIRST_SUBSTITUTION + symbol] * (symbol >= 0)
                chance[_INSERTION] = chances[FIRST_SUBSTITUTION + symbols + symbol] * (symbol >= 0)
                for action in range(_COPY_SHIFT, ACTIONS):
                    after = (new, i + 1, 0) if action < _COPY else (new, i, min(q + 1, slots - 1))
                    mass[after] += columns.mass[p, i, q] * chance[action]
                    path = columns.best[p, i, q] * chance[action]
                    if path > best[after]:
                        best[after], came[after] = path, q * ACTIONS + action
        # Rescaled, or a long string's probability would underflow.
        top = best[new].max()
        if top > 0:
            mass[new] /= mass[new].sum()
            best[new] /= top
    return extended


@njit(cache=True)
def trace_back(came: np.ndarray, parents: np.ndarray, prefix: int, end: int) -> list[int]:
    """The best path of a finished prefix, given `came` and the parent (or -1) of every prefix."""
    path, i, q = [], end, 0
    while i > 0 or parents[prefix] >= 0:
        q, action = divmod(came[prefix, i, q], ACTIONS)
        path.append(action)
        if action < _COPY:
            i -= 1
        if action != _DELETE:
            prefix = parents[prefix]
    return path[::-1]
