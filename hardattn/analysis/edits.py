"""Describe paths as edits: actions with the symbols that they read and write, like a→ä or +n."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from hardattn.lattice.actions import Action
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


def edit_at(lattice: Lattice, i: int, j: int, action: Action) -> Edit:
    """Return the edit that an action makes in the cell (i, j). SOS and EOS do not count as read."""
    reads = ["", *lattice.source, ""][i] if action.advances else ""
    return Edit(reads, lattice.target[j] if action.writes else "")


class EditStep(NamedTuple):
    """One step of a path: its cell, its action and its edit."""

    i: int
    j: int
    action: Action
    edit: Edit
    ends_early: bool = False  # True if this string ends here while the compared one continues.

    def __str__(self) -> str:
        return f"{self.edit}, stop" if self.ends_early else str(self.edit)


def edit_steps(lattice: Lattice) -> list[EditStep]:
    """Return the steps of the best path, if any, without the Delete that merely leaves SOS."""
    path = lattice.best_path()
    arcs = [(i, j, action) for i, j, _, action in path.steps if i or action.writes] if path else []
    return [EditStep(*arc, edit_at(lattice, *arc)) for arc in arcs]


def first_divergence(
    gold: list[EditStep], predicted: list[EditStep]
) -> tuple[EditStep, EditStep] | None:
    """Return the step of each path at which their strings first differ.

    The result is None if the strings are equal or one of them has no path. The paths may already
    differ at an earlier step, but that is not an error as long as they write the same symbols.
    """
    strings = [[s.edit.writes for s in path if s.action.writes] for path in (gold, predicted)]
    if not gold or not predicted or strings[0] == strings[1]:
        return None
    column = Prefix.similarity(*strings)  # This is the length of their common prefix.

    def diverging_step(path: list[EditStep], other: list[EditStep]) -> EditStep:
        own = (step for step in path if step.j >= column and step not in other)
        # A string that ends by substituting at EOS has no step left in that column.
        return next(own, path[-1]._replace(ends_early=True))

    return diverging_step(gold, predicted), diverging_step(predicted, gold)


def expected_edits(lattice: Lattice) -> Counter[Edit]:
    """Return the expected count of each edit under the posterior over paths."""
    counts: Counter[Edit] = Counter()
    for i, j, action in np.argwhere(lattice.posterior > _MIN_POSTERIOR).tolist():
        if any(edit := edit_at(lattice, i, j, Action(action))):
            counts[edit] += lattice.posterior[i, j, action]
    return counts
