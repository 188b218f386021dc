"""Judge from the cells of a column whether they are tags, spaced symbols or words."""

import re
import unicodedata
from collections.abc import Sequence

_TAGS = re.compile(r"(?=.*[A-Z])[A-Z0-9.;,()/+{}_:-]+")
# Diacritics and modifier letters are not counted, since they make a phone look longer than it is.
_MARKS = {"Mn", "Lm", "Sk"}


def is_tags(cell: str) -> bool:
    """Return whether a cell has only capitals, digits and punctuation, like "V;PST;3"."""
    return bool(_TAGS.fullmatch(";".join(tag.strip() for tag in cell.split(";"))))


def holds_tags(cells: Sequence[str]) -> bool:
    """Return whether at least 90% of the cells that are not empty look like tags."""
    filled = [cell for cell in cells if cell]
    return bool(filled) and sum(map(is_tags, filled)) >= 0.9 * len(filled)


def guess_separator(cells: Sequence[str], least_share: float = 0.8) -> str:
    """Return " " if the cells are spaced symbols, or "" if they are words.

    At least `least_share` of the cells must contain a space. Forms such as "habe gesagt" do
    too, but their parts are longer than phones.
    """
    if sum(len(cell.split()) > 1 for cell in cells) < least_share * len(cells):
        return ""
    tokens = [token for cell in cells for token in cell.split()]
    # Decomposing counts a Korean syllable as the two or three letters that it is made of.
    # What follows an underscore marks a tone or a position, as in "ong_T1".
    characters = unicodedata.normalize("NFD", "".join(t.partition("_")[0] or t for t in tokens))
    letters = sum(unicodedata.category(c) not in _MARKS for c in characters)
    return " " if tokens and letters <= 2.3 * len(tokens) else ""
