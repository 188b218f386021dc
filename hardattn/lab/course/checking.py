"""Check a student's answer. A wrong answer gets a message and never stops the notebook."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch

from hardattn.errors import SettingsError, suggestion
from hardattn.lab.course.exercises import EXERCISES
from hardattn.threads import using_threads

_MAX_CHARACTERS_SHOWN = 200


class Verdict(NamedTuple):
    """The result of `check`. It counts as true only if the answer is right."""

    outcome: str  # This is "right", "wrong" or "unsolved".
    message: str

    def __bool__(self) -> bool:
        return self.outcome == "right"

    def __repr__(self) -> str:
        return self.message


@using_threads(None)
def check(answer: Callable[..., Any]) -> Verdict:
    """Run a function on the test cases of the exercise that has its name.

    Args:
        answer: The student's function, under the name that the exercise gave it.

    Returns:
        A verdict, which shows the first case that failed. It is true only if all cases pass.

    Raises:
        SettingsError: No exercise has the name of this function.
    """
    name = getattr(answer, "__name__", repr(answer))
    if name not in EXERCISES:
        hint = suggestion(name, EXERCISES) or " Pass the function itself, and keep its name."
        raise SettingsError(f"There is no exercise {name!r}.{hint}")
    cases = list(EXERCISES[name]())
    for arguments, expected in cases:
        call = f"{name}({', '.join(map(_describe, arguments))})"
        try:
            given = answer(*arguments)
        except Exception as error:  # A student's bug must not stop Run All.
            return Verdict("wrong", f"✗ {call} raised {type(error).__name__}: {error}")
        if given is ...:
            return Verdict("unsolved", "Not solved yet: put your answer in place of the dots.")
        if not _agrees(given, expected):
            message = f"✗ {call} gave {_describe(given)}, but should give {_describe(expected)}."
            return Verdict("wrong", message)
    return Verdict("right", f"✓ Right on all {len(cases)} cases.")


def _agrees(given: Any, expected: Any) -> bool:
    if isinstance(expected, str):
        return isinstance(given, str) and given == expected
    try:
        numbers, wanted = (np.asarray(x, dtype=float) for x in (given, expected))
    except (RuntimeError, TypeError, ValueError):
        return False
    return numbers.shape == wanted.shape and np.allclose(numbers, wanted, rtol=1e-5, atol=1e-9)


def _describe(value: Any) -> str:
    if isinstance(value, torch.Tensor | np.ndarray) and value.ndim > 1:
        return f"<an array of shape {tuple(value.shape)} that starts {value.flatten()[0]:.3g}>"
    if isinstance(value, float):
        return f"{value:.6g}"
    return repr(value)[:_MAX_CHARACTERS_SHOWN]
