"""The errors that a user can cause, and the way to warn a user."""

import inspect
import traceback
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from functools import partial
from itertools import takewhile
from typing import TypeVar

Error = TypeVar("Error", bound=Exception)
# The decorators of the last three stand between some of hardattn's functions and their callers.
_OUR_SIDE = {"hardattn", "torch", "contextlib", "functools"}


class _UserError(ValueError):
    def _render_traceback_(self) -> list[str]:
        """Return what IPython shows: the message, without the code that noticed the mistake."""
        return _message(self)


class DataError(_UserError):
    """A sequence or a file cannot be used as it is."""


class SettingsError(_UserError):
    """A setting or a parameter is unknown or out of range."""


class ModelError(_UserError):
    """A model is untrained, failed to train or cannot be read."""


def without_traceback(error: Error) -> Error:
    """Make IPython show this error, such as a `FileNotFoundError`, without a traceback too."""
    vars(error)["_render_traceback_"] = partial(list, _message(error))
    return error


def _message(error: Exception) -> list[str]:
    return [f"{type(error).__name__}: {error}"]


def warn(message: str) -> None:
    """Give a `UserWarning` that names the user's own line, however deep in hardattn it arises."""
    frames = traceback.walk_stack(inspect.currentframe())
    packages = (frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames)
    ours = list(takewhile(_OUR_SIDE.__contains__, packages))
    warnings.warn(message, stacklevel=len(ours) + 1)


def suggestion(name: object, known: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the nearest known spelling, or "" if none is near."""
    nearest = get_close_matches(str(name), list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
