"""Check a student's answer. A wrong answer gets a message and never stops the notebook."""

import sys
from collections.abc import Callable
from inspect import isgeneratorfunction
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch

from hardattn.course import exercises, own_model
from hardattn.errors import SettingsError, suggestion
from hardattn.models.devices import using_threads

Answer = TypeVar("Answer", bound=Callable[..., Any])

_DEFINED = vars(exercises) | vars(own_model)
# For each exercise, this holds a function that gives its cases.
EXERCISES: dict[str, Any] = {name: f for name, f in _DEFINED.items() if isgeneratorfunction(f)}
EXERCISES |= {name: examples.items for name, examples in exercises.WORKED_EXAMPLES.items()}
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
    """Run a function or a class on the test cases of the exercise that has its name.

    Args:
        answer: The student's function or class, under the name that the exercise gave it.

    Returns:
        A verdict, which shows the first case that failed and where the answers first differ. It is
        true only if all cases pass.

    Raises:
        SettingsError: No exercise has the name of this function.
    """
    name = getattr(answer, "__name__", repr(answer))
    if name not in EXERCISES:
        hint = suggestion(name, EXERCISES) or " Pass the function itself, and keep its name."
        raise SettingsError(f"There is no exercise {name!r}.{hint}")
    with torch.random.fork_rng([]):  # A check must not change how the student's model trains.
        torch.manual_seed(0)
        cases = list(EXERCISES[name]())
        for arguments, expected in cases:
            call = f"{name}({', '.join(map(_describe, arguments))})"
            try:
                given = answer(*arguments)
                fault = ... if given is ... else _fault(given, expected)
            except Exception as error:  # A student's bug must not stop Run All.
                fault = f"raised {type(error).__name__}: {error}"
            if fault is ...:
                return Verdict("unsolved", "Not solved yet: put your answer in place of the dots.")
            if fault:
                return Verdict("wrong", f"✗ {call} {fault}")
    return Verdict("right", f"✓ Right on all {len(cases)} cases." if cases[1:] else "✓ Right.")


def solution(ours: Answer) -> Answer:
    """Decorate a solution, so that it replaces the student's answer only if that is not right.

    Args:
        ours: A function or class with the name of an exercise.

    Returns:
        The student's own definition of that name if it passes `check`, and otherwise `ours`.

    Raises:
        SettingsError: No exercise has this name.
    """
    name = ours.__name__
    theirs: Any = getattr(sys.modules[ours.__module__], name, ours)
    if not getattr(theirs, "is_solution", theirs is ours) and check(theirs):
        print(f"The notebook goes on with your own {name}.")
        return theirs
    print(f"The notebook goes on with our {name}. {check(ours)!r}")
    setattr(ours, "is_solution", True)  # noqa: B010
    return ours


def _fault(given: Any, expected: Any, *, tolerance: float = 1e-9) -> Any:
    """Say how `given` differs from `expected`, or return "" if they agree."""
    if callable(expected):
        return expected(given)
    if isinstance(expected, own_model.Differentiable):
        return _tensor_fault(given, expected)
    plainly = f"gave {_describe(given)}, but should give {_describe(expected)}."
    if isinstance(expected, str | dict):
        return "" if isinstance(given, type(expected)) and given == expected else plainly
    if isinstance(expected, list | tuple) and any(isinstance(item, str) for item in expected):
        return "" if isinstance(given, list | tuple) and [*given] == [*expected] else plainly
    try:
        numbers, wanted = (np.asarray(_detached(x), dtype=float) for x in (given, expected))
    except (RuntimeError, TypeError, ValueError):
        return plainly
    if numbers.shape != wanted.shape:
        return plainly
    differences = np.argwhere(~np.isclose(numbers, wanted, rtol=1e-5, atol=tolerance))
    if not len(differences):
        return ""
    if wanted.ndim == 0 or isinstance(expected, list):
        return plainly
    place = tuple(differences[0].tolist())
    return (
        f"has the right shape, but {len(differences):,} of its {wanted.size:,} numbers are wrong. "
        f"The first is at {list(place)}: it is {numbers[place]:.6g}, "
        f"but should be {wanted[place]:.6g}."
    )


def _tensor_fault(given: Any, expected: own_model.Differentiable) -> str:
    """Say how the value or the gradient of a tensor is wrong, or return ""."""
    if not isinstance(given, torch.Tensor) or not given.requires_grad:
        return "should give a tensor that torch's own functions made, so that it has a gradient."
    given = given if expected.value.ndim else given.squeeze()
    # Summing in another order changes the last digits of a float32.
    if fault := _fault(given, expected.value, tolerance=1e-5):
        return str(fault)
    finite = expected.value.isfinite()
    weights = torch.rand(finite.shape)[finite]
    found, wanted = (
        torch.autograd.grad((value[finite] * weights).sum(), expected.leaf, retain_graph=True)[0]
        for value in (given, expected.value)
    )
    if found.isnan().any():
        return f"has the right value, but its gradient has NaN. {expected.usual_cause}"
    if not torch.allclose(found, wanted, atol=1e-3):
        return "has the right value, but a wrong gradient. Does `item` or `detach` cut a part off?"
    return ""


def _detached(value: Any) -> Any:
    return value.detach().numpy() if isinstance(value, torch.Tensor) else value


def _describe(value: Any) -> str:
    if isinstance(value := _detached(value), np.ndarray | np.generic):
        if value.ndim > 1:
            return f"<an array of shape {value.shape}>"
        value = value.tolist()
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, tuple | list) and any(isinstance(x, torch.Tensor | tuple) for x in value):
        inside = ", ".join(map(_describe, value))[:_MAX_CHARACTERS_SHOWN]
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    if callable(value) or isinstance(value, torch.optim.Optimizer):
        return f"<{getattr(value, '__name__', type(value).__name__).strip('_')}>"
    return repr(value)[:_MAX_CHARACTERS_SHOWN]
