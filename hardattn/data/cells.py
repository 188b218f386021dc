"""Judge from their text whether cells are tags, numbers, spaced symbols or forms of a word."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import islice

from rapidfuzz.distance import LCSseq

from hardattn.data.table import Grid, cell_at
from hardattn.text import split_tags

GAP_MARKS = {"-", "--", "–", "—", "?", "??", "???", "n/a", "N/A"}  # These stand for "not known".
_CAPITALS = re.compile(r"(?=.*[A-Z])[A-Z0-9.;,|()/+{}_:-]+")
_JOINED = re.compile(r"[^\s;]+(\s*;\s*[^\s;]+)+;?|[\w\[\]]+=\S+")
_NUMBER = re.compile(r"\d+([.,]\d+)*(e-?\d+)?\.?")
_TERMS = re.compile(
    "n|v|adj|adv|sg|pl|du|sing|plur|singular|plural|dual|m|f|masc|fem|neut|st|nd|rd|person|nom|acc|"
    "gen|dat|abl|loc|ins|voc|erg|abs|def|indf|prs|pres|pst|past|present|fut|future|inf|ind|imp|"
    "sbjv|ptcp|participle|(nomin|accus|d|abl|loc|voc|erg|indic|imper)ative|(gen|infin)itive"
)
# Diacritics and modifier letters are not counted, since they make a phone look longer than it is.
_MARKS = {"Mn", "Lm", "Sk", "Nd"}
_ROWS_COMPARED = 200


def is_surely_tags(cell: str, known: Collection[str] = ()) -> bool:
    """Return whether a cell is like "n;pl", "Case=Nom" or "Nom Sg", or has only known tags."""
    words = re.findall(r"[^\W\d_]+", cell.casefold())
    by_name = words and all(map(_TERMS.fullmatch, words)) and max(map(len, words)) > 1
    is_known = known and (tags := split_tags(cell, known)) and all(t in known for t in tags)
    return bool(_JOINED.fullmatch(cell.strip()) or by_name or is_known)


def is_tags(cell: str, known: Collection[str] = ()) -> bool:
    """Return whether a cell is surely tags, or has only capitals, digits and punctuation."""
    return bool(_CAPITALS.fullmatch(cell.strip())) or is_surely_tags(cell, known)


def holds_tags(cells: Sequence[str], known: Collection[str] = ()) -> bool:
    """Return whether 90% of a column's cells look like tags, or half of them are joined tags."""
    cells = [cell for cell in _spread(cells) if cell not in GAP_MARKS and cell != "_"]
    tags, joined = sum(is_tags(c, known) for c in cells), sum(map(bool, map(_JOINED.match, cells)))
    return bool(cells) and (tags >= 0.9 * len(cells) or 2 * joined > len(cells))


def holds_numbers(cells: Sequence[str]) -> bool:
    """Return whether a column has only numbers, such as counts or the numbers of the rows."""
    return bool(cells) and all(map(_NUMBER.fullmatch, _spread(cells)))


def resembles(rows: Grid, position: int, source: int) -> bool:
    """Return whether most cells of a column are spelt much like the source in their row."""
    top = islice(rows.values(), _ROWS_COMPARED)
    pairs = ((cell_at(row, position).strip()[:100], cell_at(row, source).strip()) for row in top)
    alike = [
        ";" not in a and (a[:2] == b[:2] or LCSseq.normalized_similarity(a, b[:100]) >= 0.6)
        for a, b in pairs
        if a and b and a not in GAP_MARKS
    ]
    return 2 * sum(alike) > len(alike)


def spaced_share(cells: Sequence[str]) -> float:
    """Return the share of the cells that have a space in them."""
    return sum(len(cell.split()) > 1 for cell in cells) / max(1, len(cells))


def are_phones(tokens: Sequence[str]) -> bool:
    """Return whether these tokens are as short as phones, unlike the words of "habe gesagt"."""
    # Decomposing counts a Korean syllable as the two or three letters that it is made of.
    # What follows an underscore marks a tone or a position, as in "ong_T1".
    characters = unicodedata.normalize("NFD", "".join(t.partition("_")[0] or t for t in tokens))
    return 0 < sum(unicodedata.category(c) not in _MARKS for c in characters) <= 2.3 * len(tokens)


def holds_phones(cells: Sequence[str], least_share: float = 0.8) -> bool:
    """Return whether at least `least_share` of the cells are short symbols between spaces."""
    return spaced_share(cells) >= least_share and are_phones(" ".join(cells).split())


def _spread(cells: Sequence[str]) -> Sequence[str]:
    """Return at most about 2,000 cells from all parts of a column, which may be sorted."""
    return cells[:: 1 + len(cells) // 2000]
