"""Describe paths as edits: actions with the symbols that they read and write, like a→ä or +n."""

from collections import Counter
from itertools import groupby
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
    before: str = ""  # For a symbol that `whole_edits` finds kept, this is the source's next one.

    def __str__(self) -> str:
        return str(self.edit)


def edit_steps(lattice: Lattice) -> list[EditStep]:
    """Return the steps of the best path, if any, without the Delete that merely leaves SOS."""
    path = lattice.best_path()
    arcs = [(i, j, action) for i, j, _, action in path.steps if i or action.writes] if path else []
    return [EditStep(*arc, edit_at(lattice, *arc)) for arc in arcs]


def whole_edits(path: list[EditStep]) -> list[EditStep]:
    """Give each step the edit of all the adjacent changes that it is one of, such as um→en."""

    def joined(symbols: list[str]) -> str:
        return (" " if max(map(len, symbols)) > 1 else "").join(filter(None, symbols))

    steps = []
    for keeps, group in groupby(path, lambda step: any(step.edit) and not step.edit.changes):
        run = list(group)
        if keeps:
            for step in run:
                later = (other.edit.reads for other in path if other.i == step.i + 1)
                steps.append(step._replace(before="".join(later)))
        else:
            reads, writes = ([step.edit[side] for step in run] for side in (0, 1))
            steps += [step._replace(edit=Edit(joined(reads), joined(writes))) for step in run]
    return steps


def first_divergence(
    gold: list[EditStep], predicted: list[EditStep]
) -> tuple[EditStep, EditStep] | None:
    """Return the steps by which two paths leave their last common cell before the strings differ.

    That cell is where the model chose between the strings. Each step has its whole edit. The
    result is None if the strings are equal or one of them has no path.
    """
    strings = [[s.edit.writes for s in path if s.action.writes] for path in (gold, predicted)]
    if not gold or not predicted or strings[0] == strings[1]:
        return None
    column = Prefix.similarity(*strings)  # This is the length of their common prefix.

    def by_cell(path: list[EditStep]) -> dict[tuple[int, int], EditStep]:
        steps = whole_edits(path)
        # The Delete that leaves SOS is no step of `path`, and stands for the edit that follows it.
        leaving = steps[0]._replace(i=0, j=0, action=Action.DELETE)
        return {(step.i, step.j): step for step in [leaving, *steps] if step.j <= column}

    wanted, made = by_cell(gold), by_cell(predicted)
    cell = max(wanted.keys() & made.keys())
    return wanted[cell], made[cell]


def expected_edits(lattice: Lattice) -> Counter[Edit]:
    """Return the expected count of each edit under the posterior over paths."""
    counts: Counter[Edit] = Counter()
    for i, j, action in np.argwhere(lattice.posterior > _MIN_POSTERIOR).tolist():
        if any(edit := edit_at(lattice, i, j, Action(action))):
            counts[edit] += lattice.posterior[i, j, action]
    return counts
