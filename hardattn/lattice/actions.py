"""The five edit actions, and the paths and alignments that they form."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardattn.errors import DataError

State = tuple[int, int, int]


class Action(IntEnum):
    """An edit action. Its value is its index on the last axis of a lattice's arrays.

    DELETE moves to the next source symbol and writes nothing. COPY_SHIFT writes the current source
    symbol and moves on, and SUBSTITUTION writes any symbol and moves on. COPY and INSERTION write
    in the same two ways, but stay at the current source symbol.
    """

    DELETE = 0
    COPY_SHIFT = 1
    SUBSTITUTION = 2
    COPY = 3
    INSERTION = 4

    @property
    def advances(self) -> bool:
        """Whether attention moves on to the next source symbol."""
        return self <= Action.SUBSTITUTION

    @property
    def writes(self) -> bool:
        """Whether the action writes a target symbol."""
        return self is not Action.DELETE

    @property
    def copies(self) -> bool:
        """Whether the symbol that it writes is the current source symbol."""
        return self in (Action.COPY_SHIFT, Action.COPY)

    @property
    def label(self) -> str:
        """The name as the views show it, such as "CopyShift"."""
        return self.name.title().replace("_", "")


COPYING = [action for action in Action if action.copies]
ADVANCING = [action for action in Action if action.advances]
STAYING = [action for action in Action if not action.advances]
WRITING = [action for action in Action if action.writes]
_BY_VALUE = list(Action)
# Looking in a list is faster than calling a property, and these are read for every symbol.
_WRITES = [action.writes for action in Action]
_ADVANCES = [action.advances for action in Action]


def as_actions(values: Iterable[int]) -> list[Action]:
    """Convert integers to actions."""
    return [_BY_VALUE[value] for value in values]


def checked_action(action: Action) -> Action:
    """Return a user's argument as an `Action`, or raise `DataError`."""
    try:
        return Action(action)
    except ValueError:
        names = ", ".join(f"Action.{known.name}" for known in Action)
        raise DataError(f"{action!r} is not an action: use one of {names}.") from None


def next_state(state: State, action: Action, slots: int) -> State:
    """Return the state to which `action` leads.

    The last slot leads back to itself. That is how the autoregressive decoder's single slot
    writes any number of symbols; a model with a true last slot forbids those arcs.
    """
    i, j, q = state
    if action.advances:
        return i + 1, j + action.writes, 0
    return i, j + 1, min(q + 1, slots - 1)


def states_along(actions: Sequence[Action], slots: int) -> list[State]:
    """Return the state in which each action of a path is taken."""
    states: list[State] = [(0, 0, 0)]
    for action in actions[:-1]:
        states.append(next_state(states[-1], action, slots))
    return states


def copyable(source: Sequence[str], target: Sequence[str]) -> NDArray[np.bool_]:
    """Return an (m+2, n+1) array that is True where source symbol i is the next target symbol."""
    matches = np.zeros((len(source) + 2, len(target) + 1), dtype=bool)
    if target:
        matches[1:-1, :-1] = np.array(source, object)[:, None] == np.array(target, object)
    return matches


class AlignedSymbol(NamedTuple):
    """The actions that a path takes at one source position, and what they write.

    Attributes:
        symbol: The source symbol, or None at SOS and EOS.
        actions: The actions, of which the last moves on.
        predictions: The symbols that they write.
    """

    symbol: str | None
    actions: list[Action]
    predictions: list[str]


Alignment = list[AlignedSymbol]


def build_alignment(
    source: Sequence[str], target: Sequence[str], actions: Iterable[Action]
) -> Alignment:
    """Group a complete path's actions by the source position at which they are taken."""
    alignment = [AlignedSymbol(symbol, [], []) for symbol in (None, *source, None)]
    positions, symbols = iter(alignment), iter(target)
    advanced = True
    for action in actions:
        if advanced:
            _, taken, written = next(positions)
        taken.append(action)
        if _WRITES[action]:
            written.append(next(symbols))
        advanced = _ADVANCES[action]
    return alignment
