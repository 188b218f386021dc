"""Describe paths as edits: actions with the symbols that they read and write, like a→ä or +n."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hardattn.lattice.actions import Action, Alignment
from hardattn.lattice.lattice import Lattice

_MIN_POSTERIOR = 1e-4  # Arcs below this posterior are not counted.


class Edit(NamedTuple):
    """The effect of an action. A copy equals a substitution that writes the same symbol."""

    reads: str  # The source symbol that the action consumes, or "" for none.
    writes: str  # The target symbol that it writes, or "" for none.

    @property
    def changes(self) -> bool:
        """Whether the edit writes something other than what it reads."""
        return self.reads != self.writes

    def __str__(self) -> str:
        if not self.changes:
            return f"keep {self.reads}" if self.reads else "stop"
        if self.reads and self.writes:
            return f"{self.reads}→{self.writes}"
        return f"+{self.writes}" if self.writes else f"−{self.reads}"


def edit_of(action: Action, read: str | None, written: str | None) -> Edit:
    """Return the edit that an action makes. `read` is None at SOS and EOS."""
    return Edit((read or "") if action.advances else "", written or "")


class EditStep(NamedTuple):
    """One step of a path: its cell, its action and its edit."""

    i: int
    j: int
    action: Action
    edit: Edit
    ends_early: bool = False  # True if this string ends here while the compared one continues.

    def __str__(self) -> str:
        return f"{self.edit}, stop" if self.ends_early else str(self.edit)


def edit_steps(alignment: Alignment) -> list[EditStep]:
    """Return the steps of a path, without the Delete that merely leaves SOS."""
    steps, j = [], 0
    for i, position in enumerate(alignment):
        written = iter(position.predictions)
        for action in position.actions:
            edit = edit_of(action, position.symbol, next(written) if action.writes else None)
            if i or action.writes:
                steps.append(EditStep(i, j, action, edit))
            j += action.writes
    return steps


def shared_length(one: Sequence[str], other: Sequence[str]) -> int:
    """Return the length of the longest common prefix of two strings."""
    differing = (j for j, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def first_divergence(
    gold: list[EditStep], predicted: list[EditStep]
) -> tuple[EditStep, EditStep] | None:
    """Return the step of each path at which their strings first differ.

    The result is None if the strings are equal or one of them has no path. The paths may already
    differ at an earlier step, but that is not an error as long as they write the same symbols.
    """
    strings = [
        [step.edit.writes for step in path if step.action.writes] for path in (gold, predicted)
    ]
    if not gold or not predicted or strings[0] == strings[1]:
        return None
    column = shared_length(*strings)

    def diverging_step(path: list[EditStep], other: list[EditStep]) -> EditStep:
        own = (step for step in path if step.j >= column and step not in other)
        # A string that ends by substituting at EOS has no step left in that column.
        return next(own, path[-1]._replace(ends_early=True))

    return diverging_step(gold, predicted), diverging_step(predicted, gold)


def expected_edits(lattice: Lattice) -> Counter[Edit]:
    """Return the expected count of each edit under the posterior over paths."""
    reads, writes = [None, *lattice.source, None], [*lattice.target, None]
    counts: Counter[Edit] = Counter()
    for i, j, index in np.argwhere(lattice.posterior > _MIN_POSTERIOR).tolist():
        action = Action(index)
        edit = edit_of(action, reads[i], writes[j] if action.writes else None)
        if any(edit):
            counts[edit] += lattice.posterior[i, j, action]
    return counts
