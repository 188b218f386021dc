"""The errors that a user can cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class DataError(ValueError):
    """Sequences or files that cannot be used as they are."""


class SettingsError(ValueError):
    """A setting or parameter that is unknown, missing or out of range."""


class ModelError(ValueError):
    """A model that is untrained, failed to train or cannot be read."""


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence that names the nearest known spelling, or nothing."""
    nearest = get_close_matches(str(name), list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
