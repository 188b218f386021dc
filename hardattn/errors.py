"""The errors that a user can cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class DataError(ValueError):
    """A sequence or a file cannot be used as it is."""


class SettingsError(ValueError):
    """A setting or a parameter is unknown or out of range."""


class ModelError(ValueError):
    """A model is untrained, failed to train or cannot be read."""


def suggestion(name: object, known: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the nearest known spelling, or "" if none is near."""
    nearest = get_close_matches(str(name), list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
