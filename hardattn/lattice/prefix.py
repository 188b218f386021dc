"""The forward recurrence one column at a time, for a target that is still being chosen.

All paths that write the same prefix share one column of the lattice, so a search over prefixes
sums over their alignments. A policy here is (policies, source, slots, actions). Its actions are
Delete, CopyShift, Copy, a Substitution per target symbol and an Insertion per target symbol. A
pointer adds an Insertion per source position, for the symbols that have no Insertion of their own.

Columns hold log-probabilities, because the probability of a long string underflows.
"""

import math
from typing import NamedTuple

import numpy as np

from hardattn.lattice.actions import Action
from hardattn.lattice.kernel import ACTIONS, LOST_IN_ROUNDING, compiled

DELETE_COLUMN, COPY_SHIFT_COLUMN, COPY_COLUMN, FIRST_SUBSTITUTION = range(4)
_DELETE, _COPY_SHIFT, _SUBSTITUTION, _COPY, _INSERTION = map(int, Action)


class ForwardColumns(NamedTuple):
    """The lattice columns of some prefixes. Each array is (prefixes, source + 1, slots)."""

    total: np.ndarray  # The log-probability of all paths into the state.
    best: np.ndarray  # The log-probability of the best path into the state.
    backpointers: np.ndarray  # The last step of that path, as slot * ACTIONS + action.


class Words(NamedTuple):
    """The sources that are being decoded. A candidate is a symbol that may be written next."""

    ends: np.ndarray  # (words,): m+2.
    copied: np.ndarray  # (words, source): the candidate that a copy of position i writes, or -1.
    named: np.ndarray  # (candidates,): its index among the policy's target symbols, or -1.


class Policies(NamedTuple):
    """The policies that some prefixes read."""

    log_probs: np.ndarray  # (policies, source, slots, actions)
    probs: np.ndarray  # The same as probabilities, for sums over the whole alphabet.
    of_prefix: np.ndarray  # (prefixes,): the policy that each prefix reads.


@compiled
def empty_columns(prefixes: int, rows: int, slots: int) -> ForwardColumns:
    """Return columns that no path has reached yet."""
    shape = prefixes, rows, slots
    return ForwardColumns(
        np.full(shape, -np.inf), np.full(shape, -np.inf), np.zeros(shape, dtype=np.int32)
    )


@compiled
def _log_add(a: float, b: float) -> float:
    """Compute `np.logaddexp(a, b)`, skipping the arithmetic when one term is negligible."""
    gap = -abs(a - b)
    return max(a, b) + math.log(1 + math.exp(gap)) if gap > LOST_IN_ROUNDING else max(a, b)


@compiled
def score_extensions(
    columns: ForwardColumns, policies: Policies, word: np.ndarray, words: Words
) -> np.ndarray:
    """Complete the columns in place by following the Deletes, and score every next symbol.

    `word` is (prefixes,) and holds the word of each prefix. The result is (prefixes, candidates):
    the log-probability that the target begins with the prefix followed by the candidate.
    """
    total, best, backpointers = columns
    symbols = (words.named >= 0).sum()
    extensions = np.zeros((len(word), len(words.named)))
    for p in range(len(word)):
        policy, scale = policies.of_prefix[p], total[p].max()
        by_name = np.zeros(symbols)
        for i in range(words.ends[word[p]]):
            for q in range(total.shape[2]):
                if total[p, i, q] == -np.inf:
                    continue
                deleting = policies.log_probs[policy, i, q, DELETE_COLUMN]
                total[p, i + 1, 0] = _log_add(total[p, i + 1, 0], total[p, i, q] + deleting)
                if best[p, i, q] + deleting > best[p, i + 1, 0]:
                    best[p, i + 1, 0] = best[p, i, q] + deleting
                    backpointers[p, i + 1, 0] = q * ACTIONS + _DELETE
                here, probs = math.exp(total[p, i, q] - scale), policies.probs[policy, i, q]
                copying = probs[COPY_SHIFT_COLUMN] + probs[COPY_COLUMN]
                extensions[p, words.copied[word[p], i]] += here * copying
                substituting = probs[FIRST_SUBSTITUTION:]
                inserting = substituting[symbols:]
                for symbol in range(symbols):
                    by_name[symbol] += here * (substituting[symbol] + inserting[symbol])
                for k, pointing in enumerate(inserting[symbols:]):
                    extensions[p, words.copied[word[p], k]] += here * pointing
        for candidate, symbol in enumerate(words.named):
            mass = extensions[p, candidate] + (by_name[symbol] if symbol >= 0 else 0.0)
            extensions[p, candidate] = scale + math.log(mass) if mass > 0 else -np.inf
    return extensions


@compiled
def extend_columns(
    columns: ForwardColumns,
    policies: Policies,
    word: np.ndarray,
    words: Words,
    parents: np.ndarray,
    candidates: np.ndarray,
) -> ForwardColumns:
    """Return the columns just after each of the prefixes `parents` has written its candidate."""
    _, rows, slots = columns.total.shape
    symbols = (words.named >= 0).sum()
    first_pointer = FIRST_SUBSTITUTION + 2 * symbols
    extended = empty_columns(len(parents), rows, slots)
    total, best, backpointers = extended
    for new, p in enumerate(parents):
        symbol = words.named[candidates[new]]
        substitution = FIRST_SUBSTITUTION + symbol
        insertion = substitution + symbols if symbol >= 0 else -1
        if symbol < 0 and first_pointer < policies.probs.shape[3]:
            for k in np.flatnonzero(words.copied[word[p]] == candidates[new])[:1]:
                insertion = first_pointer + k
        column_of = 0, COPY_SHIFT_COLUMN, substitution, COPY_COLUMN, insertion
        for i in range(words.ends[word[p]]):
            copies = words.copied[word[p], i] == candidates[new]
            writes_candidate = False, copies, symbol >= 0, copies, insertion >= 0
            for q in range(slots):
                if columns.total[p, i, q] == -np.inf:
                    continue
                for action in range(_COPY_SHIFT, ACTIONS):
                    if not writes_candidate[action]:
                        continue
                    arc = policies.log_probs[policies.of_prefix[p], i, q, column_of[action]]
                    after = (new, i + 1, 0) if action < _COPY else (new, i, min(q + 1, slots - 1))
                    total[after] = _log_add(total[after], columns.total[p, i, q] + arc)
                    if columns.best[p, i, q] + arc > best[after]:
                        best[after] = columns.best[p, i, q] + arc
                        backpointers[after] = q * ACTIONS + action
    return extended


@compiled
def trace_back(backpointers: np.ndarray, parents: np.ndarray, prefix: int, end: int) -> list[int]:
    """Return the best path of a finished prefix, given the parent (or -1) of every prefix."""
    path, i, q = [], end, 0
    while i > 0 or parents[prefix] >= 0:
        q, action = divmod(backpointers[prefix, i, q], ACTIONS)
        path.append(action)
        if action < _COPY:
            i -= 1
        if action != _DELETE:
            prefix = parents[prefix]
    return path[::-1]
