"""One object that answers every question about the paths from a source to a target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hardattn.dataset import checked_sequence
from hardattn.errors import DataError
from hardattn.lattice import kernel, paths
from hardattn.lattice.actions import (
    ADVANCING,
    COPYING,
    STAYING,
    WRITING,
    Action,
    Alignment,
    build_alignment,
    copyable,
    next_state,
)


class Step(NamedTuple):
    """An action and the state in which it is taken."""

    i: int
    j: int
    q: int
    action: Action


class LatticePath(NamedTuple):
    steps: list[Step]
    log_prob: float  # log P(path, target | source)
    share: float  # P(path | source, target)
    alignment: Alignment


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """All action sequences that rewrite `source` (m symbols) as `target` (n symbols).

    Get one from `Transducer.lattice` or `Lattice.from_policy`. Axis i runs down the source
    (0 is SOS, m+1 is EOS), j counts the target symbols written, and q is the slot.
    """

    source: tuple[str, ...]
    target: tuple[str, ...]
    _log_policy: np.ndarray  # (m+2, n+1, slots, 5)
    _arcs: np.ndarray  # the same, with -inf on arcs that miss the target or are banned

    @classmethod
    def from_policy(
        cls,
        source: Sequence[str],
        target: Sequence[str],
        policy: Mapping[Action, float] | ArrayLike,
    ) -> Self:
        """A lattice from hand-set probabilities, which are used as they are.

        `policy` maps actions to probabilities, or is an array of shape (5,), (m+2, n+1, 5) or
        (m+2, n+1, slots, 5), in which an axis of length 1 serves for all i or all j.
        Substitution and Insertion stand for writing the next target symbol, so a state's five
        numbers may sum to less than 1. With several slots, the last has no Copy or Insertion.
        """
        source, target = checked_sequence(source, "source"), checked_sequence(target, "target")
        probabilities = _policy_array(policy, len(source) + 2, len(target) + 1)
        probabilities[0][..., COPYING] = probabilities[-1][..., COPYING] = 0
        probabilities[:, -1][..., [Action.SUBSTITUTION, Action.INSERTION]] = 0
        if probabilities.shape[2] > 1:
            probabilities[:, :, -1, STAYING] = 0
        with np.errstate(divide="ignore"):
            return cls._from_log_policy(source, target, np.log(probabilities))

    @classmethod
    def _from_log_policy(
        cls, source: Sequence[str], target: Sequence[str], log_policy: np.ndarray
    ) -> Self:
        arcs = log_policy.copy()
        for action in COPYING:
            arcs[~copyable(source, target), :, action] = -np.inf
        return cls(tuple(source), tuple(target), log_policy, arcs)

    def __repr__(self) -> str:
        return f"<Lattice {list(self.source)} -> {list(self.target)}, log P {self.log_prob:.4g}>"

    @property
    def log_prob(self) -> float:
        """log P(target | source); -inf when no path reaches the target."""
        return float(self.log_backward[paths.START])

    @cached_property
    def policy(self) -> np.ndarray:
        """(m+2, n+1, slots, 5): P(action | state).

        Substitution and Insertion are those of the next target symbol; what is missing to 1
        goes to writing other symbols.
        """
        return _read_only(np.exp(self._log_policy))

    @cached_property
    def log_forward(self) -> np.ndarray:
        """(m+3, n+1, slots): log P(arriving at the state). Row m+2 lies beyond EOS."""
        return _read_only(kernel.forward(self._arcs))

    @cached_property
    def log_backward(self) -> np.ndarray:
        """(m+3, n+1, slots): log P(writing the rest of the target and ending | state)."""
        return _read_only(kernel.backward(self._arcs, False))

    @cached_property
    def posterior(self) -> np.ndarray:
        """(m+2, n+1, 5): P(the action is taken in cell (i, j) | source, target)."""
        return _read_only(self._slot_posterior.sum(axis=2))

    @cached_property
    def _slot_posterior(self) -> np.ndarray:
        # A writable copy, or Numba would compile a second kernel for read-only arrays.
        return kernel.posterior(self._arcs, self.log_backward.copy())

    @cached_property
    def entropy(self) -> float:
        """The entropy, in nats, of the posterior over paths; 0 with one path or none."""
        used = self._slot_posterior > 0
        return max(0.0, self.log_prob - float(self._slot_posterior[used] @ self._arcs[used]))

    @cached_property
    def path_count(self) -> int:
        """The exact number of paths with a probability above 0."""
        return paths.count_paths(self._arcs)

    def best_path(self) -> LatticePath | None:
        """The most probable path, or None when the target is unreachable."""
        actions = kernel.best_path(self._arcs)
        return self._path(map(Action, actions)) if len(actions) else None

    def top_paths(self, k: int = 5) -> list[LatticePath]:
        """The k most probable paths, best first; fewer if there are no more."""
        if k < 0:
            raise DataError(f"k is {k}, but a number of paths cannot be negative.")
        return [self._path(actions) for actions in islice(paths.ranked_paths(self._arcs), k)]

    def sample_paths(self, k: int = 1, *, seed: int | None = None) -> list[LatticePath]:
        """k independent draws from the posterior over paths."""
        if self.log_prob == -np.inf:
            raise DataError("No path reaches the target, so there is nothing to sample.")
        rng = np.random.default_rng(seed)
        return [self._path(paths.sample_path(self._arcs, self.log_backward, rng)) for _ in range(k)]

    def ban(self, i: int, j: int, action: Action) -> Self:
        """A lattice without the paths that take `action` in cell (i, j), in any slot."""
        action = self._checked_arc(i, j, action)
        arcs = self._arcs.copy()
        arcs[i, j, :, action] = -np.inf
        return replace(self, _arcs=arcs)

    def pin(self, i: int, j: int, action: Action) -> Self:
        """A lattice with only the paths that take `action` in cell (i, j), in any slot."""
        action = self._checked_arc(i, j, action)
        arcs = self._arcs.copy()
        # Every path leaves row i once and column j once, so banning the rivals forces this arc.
        if action.advances:
            arcs[i][..., ADVANCING] = -np.inf
        else:
            arcs[:, j][..., WRITING] = -np.inf
            if j == len(self.target):  # no path writes past the end of the target
                arcs[:] = -np.inf
        arcs[i, j, :, action] = self._arcs[i, j, :, action]
        return replace(self, _arcs=arcs)

    def _checked_arc(self, i: int, j: int, action: Action) -> Action:
        rows, columns = self._arcs.shape[:2]
        if not (0 <= i < rows and 0 <= j < columns):
            raise DataError(
                f"There is no cell ({i}, {j}): i runs from 0 to {rows - 1} "
                f"and j from 0 to {columns - 1}."
            )
        return _checked_action(action)

    def _path(self, actions: Iterable[Action]) -> LatticePath:
        steps, state = [], paths.START
        for action in actions:
            steps.append(Step(*state, action))
            state = next_state(state, action, self._arcs.shape[2])
        log_prob = float(sum(self._arcs[step] for step in steps))
        alignment = build_alignment(self.source, self.target, (step.action for step in steps))
        return LatticePath(steps, log_prob, float(np.exp(log_prob - self.log_prob)), alignment)


def _checked_action(action: Action) -> Action:
    try:
        return Action(action)
    except ValueError:
        names = ", ".join(f"Action.{known.name}" for known in Action)
        raise DataError(f"{action!r} is not an action: use one of {names}.") from None


def _policy_array(
    policy: Mapping[Action, float] | ArrayLike, rows: int, columns: int
) -> np.ndarray:
    """Hand-set probabilities, checked and spread to (rows, columns, slots, 5)."""
    if isinstance(policy, Mapping):
        by_action = {_checked_action(action): value for action, value in policy.items()}
        policy = [by_action.get(action, 0.0) for action in Action]
    given = np.asarray(policy, dtype=np.float64)
    array = given[None, None] if given.ndim == 1 else given
    array = array[:, :, None] if array.ndim == 3 else array
    if (
        array.ndim != 4
        or array.shape[0] not in (1, rows)
        or array.shape[1] not in (1, columns)
        or array.shape[2] == 0
        or array.shape[3] != len(Action)
    ):
        raise DataError(
            f"The policy has shape {given.shape}, but this pair needs (5,), "
            f"({rows}, {columns}, 5) or ({rows}, {columns}, slots, 5)."
        )
    if not ((array >= 0).all() and (array.sum(axis=-1) <= 1 + 1e-6).all()):
        raise DataError("A state's probabilities must be at least 0 and sum to at most 1.")
    return np.broadcast_to(array, (rows, columns, *array.shape[2:])).copy()
