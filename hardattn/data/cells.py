"""Judge from their text whether cells are tags, numbers, spaced symbols or forms of a word."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import islice

from rapidfuzz.distance import LCSseq

from hardattn.data.table import Grid, cell_at
from hardattn.text.notation import split_tags

_UNKNOWN_FORM = re.compile(r"[?？]+|\(\?\)|…|\.\.\.|_")
NO_SUCH_FORM = re.compile(
    r"[-‐‑‒–—―−]+|[∅Ø×*]|(?i:n/a|n\.a\.?|#def#|none|no (form|singular|plural))"
)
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


def is_mark(cell: str) -> bool:
    """Return whether a cell only says that its content is unknown, or does not exist."""
    return bool(_UNKNOWN_FORM.fullmatch(cell) or NO_SUCH_FORM.fullmatch(cell))


def tags_in(cell: str) -> list[str]:
    """Return the tags of one of several columns, in which a dash means that none applies."""
    return [tag for tag in split_tags(cell) if not is_mark(tag)]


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
    cells = [cell for cell in _spread(cells) if not (is_mark(cell) or cell == "NA")]
    tags, joined = sum(is_tags(c, known) for c in cells), sum(map(_are_joined_tags, cells))
    return bool(cells) and (tags >= 0.9 * len(cells) or 2 * joined > len(cells))


def holds_numbers(cells: Sequence[str]) -> bool:
    """Return whether a column has only numbers, such as counts or the numbers of the rows."""
    return bool(cells) and all(map(_NUMBER.fullmatch, _spread(cells)))


def spelt_alike(form: str, lemma: str) -> bool:
    """Return whether a form begins like a lemma, or has a word with most of the lemma's letters."""
    form, lemma = form[:100], lemma[:100]
    if "가" <= lemma[:1] <= "힣":  # A Korean syllable is two or three letters.
        form, lemma = (unicodedata.normalize("NFD", text) for text in (form, lemma))
    if form[:2] == lemma[:2] or LCSseq.normalized_similarity(form, lemma) >= 0.6:
        return True
    return any(LCSseq.similarity(word, lemma) >= max(3, 0.75 * len(lemma)) for word in form.split())


def resemblance(rows: Grid, position: int, source: int) -> float:
    """Return the share of a column's cells that are spelt much like the source in their row."""
    top = islice(rows.values(), _ROWS_COMPARED)
    pairs = ((cell_at(row, position).strip(), cell_at(row, source).strip()) for row in top)
    alike = [
        spelt_alike(a, b) and not _are_joined_tags(a)
        for a, b in pairs
        if a and b and not is_mark(a)
    ]
    return sum(alike) / max(1, len(alike))


def resembles(rows: Grid, position: int, source: int) -> bool:
    """Return whether most cells of a column are spelt much like the source in their row."""
    return resemblance(rows, position, source) > 0.5


def _are_joined_tags(cell: str) -> bool:
    """Return whether a cell is like "N;PL" or "pos=V", and not two forms like "saros; saroi"."""
    first, joined, second = cell.partition(";")
    return bool(_JOINED.match(cell[:100])) and not (joined and spelt_alike(second.strip(), first))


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
