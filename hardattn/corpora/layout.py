"""Guessing what the columns of a table hold, and how their cells split into symbols."""

import re
import unicodedata
from collections.abc import Sequence

from hardattn.errors import DataError

ROLES = ("source", "target", "features")
_TAGS = re.compile(r"(?=.*[A-Z])[A-Z0-9.;,()/+{}_:-]+")
# Diacritics and modifier letters, which make a phone look longer than it is.
_MARKS = {"Mn", "Lm", "Sk"}


def holds_tags(cells: Sequence[str]) -> bool:
    filled = [re.sub(r"\s*;\s*", ";", cell) for cell in cells if cell]
    return bool(filled) and sum(bool(_TAGS.fullmatch(c)) for c in filled) >= 0.9 * len(filled)


def guess_separator(cells: Sequence[str]) -> str:
    """A space for spaced symbols. Forms contain spaces too, but their parts are longer."""
    if sum(len(cell.split()) > 1 for cell in cells) < 0.8 * len(cells):
        return ""
    tokens = [token for cell in cells for token in cell.split()]
    letters = sum(unicodedata.category(c) not in _MARKS for token in tokens for c in token)
    return " " if tokens and letters <= 2.3 * len(tokens) else ""


def guess_columns(columns: Sequence[Sequence[str]], where: str) -> tuple[str, ...]:
    """The first column is the source; a later one holds tags if it looks like them."""
    roles = ("source", *("features" if holds_tags(cells) else "target" for cells in columns[1:]))
    if len(roles) > len(ROLES):
        raise DataError(
            f"{where} has {len(roles)} columns, but only a source, a target and tags can be "
            "read: remove the others."
        )
    if len(set(roles)) < len(roles):
        raise DataError(
            f"{where}: cannot tell which column holds the target and which the tags. "
            "Pass columns=['source', 'target', 'features'] in the order of the file, "
            "or give the file a header with those names."
        )
    return roles
