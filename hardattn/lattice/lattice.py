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
    checked_action,
    copyable,
    next_state,
)


class PathStep(NamedTuple):
    """An action and the state in which it is taken.

    Attributes:
        i: The source position. SOS is 0.
        j: The number of target symbols written.
        q: The slot, counted from 0.
        action: The action.
    """

    i: int
    j: int
    q: int
    action: Action


class LatticePath(NamedTuple):
    """One sequence of actions that rewrites the source as the target.

    Attributes:
        steps: Each action with the state in which it is taken, as a `PathStep`.
        log_prob: log P(path, target | source).
        share: P(path | source, target).
        alignment: The same actions, grouped into an `AlignedSymbol` for each source position.
    """

    steps: list[PathStep]
    log_prob: float
    share: float
    alignment: Alignment


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """All action sequences that rewrite `source` (m symbols) as `target` (n symbols).

    Get one from `Transducer.lattice` or `Lattice.from_policy`. Axis i runs down the source
    (0 is SOS, m+1 is EOS), j counts the target symbols written, and q is the slot. An
    autoregressive model's lattice has one slot. Any other has as many as the pair can use, which
    is at most n+1.

    Attributes:
        source: The source symbols.
        target: The target symbols.
    """

    source: tuple[str, ...]
    target: tuple[str, ...]
    log_policy: np.ndarray  # (m+2, n+1, slots, 5): log P(action | state).
    arcs: np.ndarray  # The same, but -inf on arcs that miss the target or are banned.

    @classmethod
    def from_policy(
        cls,
        source: Sequence[str],
        target: Sequence[str],
        policy: Mapping[Action, float] | ArrayLike,
    ) -> "Lattice":
        """Build a lattice from hand-set probabilities, which are not renormalised.

        Args:
            source, target: Lists of symbols.
            policy: A dict from actions to probabilities, or an array of shape (5,),
                (m+2, n+1, 5) or (m+2, n+1, slots, 5), in which an axis of length 1 serves for all
                i or all j. Substitution and Insertion stand for writing the next target symbol,
                so the five numbers of a state may sum to less than 1.

        Returns:
            The lattice. If it has several slots, the last allows no Copy or Insertion.

        Raises:
            DataError: The policy has another shape, or its numbers are not probabilities.
        """
        source, target = checked_sequence(source, "source"), checked_sequence(target, "target")
        probabilities = _policy_array(policy, len(source) + 2, len(target) + 1)
        probabilities[0][..., COPYING] = probabilities[-1][..., COPYING] = 0
        probabilities[:, -1][..., [Action.SUBSTITUTION, Action.INSERTION]] = 0
        if probabilities.shape[2] > 1:
            probabilities[:, :, -1, STAYING] = 0
        with np.errstate(divide="ignore"):
            return lattice_of_policy(source, target, np.log(probabilities))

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
        return _read_only(np.exp(self.log_policy))

    @cached_property
    def log_forward(self) -> np.ndarray:
        """(m+3, n+1, slots): log P(arriving at the state). Row m+2 lies beyond EOS."""
        return _read_only(kernel.forward(self.arcs))

    @cached_property
    def log_backward(self) -> np.ndarray:
        """(m+3, n+1, slots): log P(writing the rest of the target and ending | state)."""
        return _read_only(kernel.backward(self.arcs, False))

    @cached_property
    def posterior(self) -> np.ndarray:
        """(m+2, n+1, 5): P(the action is taken in cell (i, j) | source, target)."""
        return _read_only(self._slot_posterior.sum(axis=2))

    @cached_property
    def _slot_posterior(self) -> np.ndarray:
        # Pass a writable copy, or Numba would compile a second kernel for read-only arrays.
        return kernel.posterior(self.arcs, self.log_backward.copy())

    @cached_property
    def entropy(self) -> float:
        """The entropy, in nats, of the posterior over paths; 0 with one path or none."""
        used = self._slot_posterior > 0
        return max(0.0, self.log_prob - float(self._slot_posterior[used] @ self.arcs[used]))

    @cached_property
    def path_count(self) -> int:
        """The exact number of paths with a probability above 0."""
        return paths.count_paths(self.arcs)

    def best_path(self) -> LatticePath | None:
        """Find the most probable path with the Viterbi algorithm.

        Returns:
            The path, or None if the target is unreachable.
        """
        actions = kernel.best_path(self.arcs)
        return self._path(map(Action, actions)) if len(actions) else None

    def top_paths(self, k: int = 5) -> list[LatticePath]:
        """Find the most probable paths.

        Args:
            k: How many paths to return at most.

        Returns:
            The paths, best first.

        Raises:
            DataError: `k` is negative.
        """
        if k < 0:
            raise DataError(f"k is {k}, but a number of paths cannot be negative.")
        return [self._path(actions) for actions in islice(paths.ranked_paths(self.arcs), k)]

    def sample_paths(self, k: int = 1, *, seed: int | None = None) -> list[LatticePath]:
        """Draw paths independently from the posterior over paths.

        Args:
            k: How many paths to draw.
            seed: The same seed draws the same paths.

        Returns:
            The paths, of which some may be equal.

        Raises:
            DataError: The target is unreachable.
        """
        if self.log_prob == -np.inf:
            raise DataError("No path reaches the target, so there is nothing to sample.")
        rng = np.random.default_rng(seed)
        return [self._path(paths.sample_path(self.arcs, self.log_backward, rng)) for _ in range(k)]

    def ban(self, i: int, j: int, action: Action) -> Self:
        """Remove the paths that take an action in a cell, in any slot.

        Args:
            i, j: The cell's source position, and the number of target symbols written.
            action: The action to ban.

        Returns:
            A new lattice. The probabilities of the remaining paths are not renormalised.

        Raises:
            DataError: There is no such cell or action.
        """
        refuse_missing_cell(self, i, j)
        action = checked_action(action)
        arcs = self.arcs.copy()
        arcs[i, j, :, action] = -np.inf
        return replace(self, arcs=arcs)

    def pin(self, i: int, j: int, action: Action) -> Self:
        """Keep only the paths that take an action in a cell, in any slot.

        Args:
            i, j: The cell's source position, and the number of target symbols written.
            action: The action that every path must take there.

        Returns:
            A new lattice. The probabilities of the remaining paths are not renormalised.

        Raises:
            DataError: There is no such cell or action.
        """
        refuse_missing_cell(self, i, j)
        action = checked_action(action)
        arcs = self.arcs.copy()
        # Every path leaves row i once and column j once, so banning the rivals forces this arc.
        if action.advances:
            arcs[i][..., ADVANCING] = -np.inf
        else:
            arcs[:, j][..., WRITING] = -np.inf
            if j == len(self.target):  # No path writes past the end of the target.
                arcs[:] = -np.inf
        arcs[i, j, :, action] = self.arcs[i, j, :, action]
        return replace(self, arcs=arcs)

    def _path(self, actions: Iterable[Action]) -> LatticePath:
        steps, state = [], paths.START
        for action in actions:
            steps.append(PathStep(*state, action))
            state = next_state(state, action, self.arcs.shape[2])
        log_prob = float(sum(self.arcs[step] for step in steps))
        alignment = build_alignment(self.source, self.target, (step.action for step in steps))
        return LatticePath(steps, log_prob, float(np.exp(log_prob - self.log_prob)), alignment)


def lattice_of_policy(
    source: Sequence[str], target: Sequence[str], log_policy: np.ndarray
) -> Lattice:
    """Build the lattice of an (m+2, n+1, slots, 5) log-policy by removing its wrong copies."""
    arcs = log_policy.copy()
    for action in COPYING:
        arcs[~copyable(source, target), :, action] = -np.inf
    return Lattice(tuple(source), tuple(target), log_policy, arcs)


def refuse_missing_cell(lattice: Lattice, i: int, j: int) -> None:
    """Raise `DataError` if the lattice has no cell (i, j)."""
    rows, columns = lattice.arcs.shape[:2]
    if not (0 <= i < rows and 0 <= j < columns):
        raise DataError(
            f"There is no cell ({i}, {j}): i runs from 0 to {rows - 1} "
            f"and j from 0 to {columns - 1}."
        )


def _policy_array(
    policy: Mapping[Action, float] | ArrayLike, rows: int, columns: int
) -> np.ndarray:
    """Check hand-set probabilities, and broadcast them to (rows, columns, slots, 5)."""
    if isinstance(policy, Mapping):
        by_action = {checked_action(action): value for action, value in policy.items()}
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
