"""Edits: actions together with the symbols that they read and write, such as a→ä or +n."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hardattn.lattice.actions import Action, Alignment
from hardattn.lattice.lattice import Lattice

_FAINTEST_COUNT = 1e-4


class Edit(NamedTuple):
    """Actions with the same effect are the same edit."""

    reads: str  # the source symbol that is used up; "" for none
    writes: str  # "" for none

    @property
    def changes(self) -> bool:
        return self.reads != self.writes

    def __str__(self) -> str:
        if not self.changes:
            return f"keep {self.reads}" if self.reads else "stop"
        if self.reads and self.writes:
            return f"{self.reads}→{self.writes}"
        return f"+{self.writes}" if self.writes else f"−{self.reads}"


def edit_of(action: Action, read: str | None, written: str | None) -> Edit:
    """`read` is None at SOS and EOS, which are no symbols to use up."""
    return Edit((read or "") if action.advances else "", written or "")


class EditStep(NamedTuple):
    i: int
    j: int
    action: Action
    edit: Edit
    stops_short: bool = False  # writes the last symbol, where the other string goes on

    def __str__(self) -> str:
        return f"{self.edit}, stop" if self.stops_short else str(self.edit)


def edit_steps(alignment: Alignment) -> list[EditStep]:
    """The steps of a path, but for the Delete that only leaves SOS."""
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
    """How many symbols the two strings begin with alike."""
    differing = (j for j, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def first_divergence(
    gold: list[EditStep], predicted: list[EditStep]
) -> tuple[EditStep, EditStep] | None:
    """Each path's step where the two strings part; None if they do not, or one has no path.

    Paths may differ earlier while writing the same symbols, but that is no error.
    """
    strings = [
        [step.edit.writes for step in path if step.action.writes] for path in (gold, predicted)
    ]
    if not gold or not predicted or strings[0] == strings[1]:
        return None
    column = shared_length(*strings)

    def parting(path: list[EditStep], other: list[EditStep]) -> EditStep:
        own = (step for step in path if step.j >= column and step not in other)
        # A string that ends by substituting at EOS has no step left in that column.
        return next(own, path[-1]._replace(stops_short=True))

    return parting(gold, predicted), parting(predicted, gold)


def expected_edits(lattice: Lattice) -> Counter[Edit]:
    """How often each edit is made, averaged over all paths by their posterior."""
    reads, writes = [None, *lattice.source, None], [*lattice.target, None]
    counts: Counter[Edit] = Counter()
    for i, j, index in np.argwhere(lattice.posterior > _FAINTEST_COUNT).tolist():
        action = Action(index)
        edit = edit_of(action, reads[i], writes[j] if action.writes else None)
        if any(edit):
            counts[edit] += lattice.posterior[i, j, action]
    return counts
