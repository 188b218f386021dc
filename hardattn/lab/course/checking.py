"""Telling a right answer from a wrong one, without ever stopping a notebook."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch

from hardattn.errors import SettingsError, suggestion
from hardattn.lab.course.exercises import EXERCISES, Case

_LONGEST_SHOWN = 200


class Verdict(NamedTuple):
    """True only for a right answer."""

    outcome: str  # "right", "wrong" or "unsolved"
    message: str

    def __bool__(self) -> bool:
        return self.outcome == "right"

    def __repr__(self) -> str:
        return self.message


def check(answer: Callable[..., Any]) -> Verdict:
    """Try a function on the cases of the exercise that has its name."""
    name = getattr(answer, "__name__", repr(answer))
    if name not in EXERCISES:
        hint = suggestion(name, EXERCISES) or " Pass the function itself, and keep its name."
        raise SettingsError(f"There is no exercise {name!r}.{hint}")
    cases = list(EXERCISES[name]())
    for arguments, expected in cases:
        call = f"{name}({', '.join(map(_shown, arguments))})"
        try:
            given = answer(*arguments)
        except Exception as error:  # a student's bug is a wrong answer, not the end of Run All
            return Verdict("wrong", f"✗ {call} raised {type(error).__name__}: {error}")
        if given is ...:
            return Verdict("unsolved", "Not solved yet: put your answer in place of the dots.")
        if not _agrees(given, Case(arguments, expected)):
            return Verdict(
                "wrong", f"✗ {call} gave {_shown(given)}, but should give {_shown(expected)}."
            )
    return Verdict("right", f"✓ Right on all {len(cases)} cases.")


def _agrees(given: Any, case: Case) -> bool:
    if isinstance(case.expected, str):
        return isinstance(given, str) and given == case.expected
    try:
        numbers, wanted = (np.asarray(x, dtype=float) for x in (given, case.expected))
    except (RuntimeError, TypeError, ValueError):
        return False
    return numbers.shape == wanted.shape and np.allclose(numbers, wanted, rtol=1e-5, atol=1e-9)


def _shown(value: Any) -> str:
    if isinstance(value, torch.Tensor | np.ndarray) and value.ndim > 1:
        return f"<an array of shape {tuple(value.shape)} that starts {value.flatten()[0]:.3g}>"
    if isinstance(value, float):
        return f"{value:.6g}"
    return repr(value)[:_LONGEST_SHOWN]
