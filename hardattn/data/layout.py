"""Telling from a column's cells whether they are tags, spaced symbols or words."""

import re
import unicodedata
from collections.abc import Sequence

_TAGS = re.compile(r"(?=.*[A-Z])[A-Z0-9.;,()/+{}_:-]+")
# Diacritics and modifier letters, which make a phone look longer than it is.
_MARKS = {"Mn", "Lm", "Sk"}


def is_tags(cell: str) -> bool:
    return bool(_TAGS.fullmatch(";".join(tag.strip() for tag in cell.split(";"))))


def holds_tags(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and sum(map(is_tags, filled)) >= 0.9 * len(filled)


def guess_separator(cells: Sequence[str], least_share: float = 0.8) -> str:
    """A space for spaced symbols. Forms contain spaces too, but their parts are longer."""
    if sum(len(cell.split()) > 1 for cell in cells) < least_share * len(cells):
        return ""
    tokens = [token for cell in cells for token in cell.split()]
    letters = sum(unicodedata.category(c) not in _MARKS for token in tokens for c in token)
    return " " if tokens and letters <= 2.3 * len(tokens) else ""
