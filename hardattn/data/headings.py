"""Find the header of a table, which may stand below a title."""

import re
import unicodedata
from collections.abc import Callable, Collection
from itertools import islice

from hardattn.data.layout import guess_separator, is_tags
from hardattn.data.options import ReadOptions
from hardattn.data.table import Grid, Table, columns_of, filled
from hardattn.errors import suggestion

_HEADINGS = {
    "source": "source, lemma, word, input, headword, lexeme, spelling, orthography, graphemes",
    "target": "target, form, pronunciation, phones, output, prediction, inflected form, "
    "word form, inflection, ipa, phonemes, transcription",
    "features": "features, tags, msd, tag, feats",
}
_ROLE_OF = {name: role for role, names in _HEADINGS.items() for name in names.split(", ")}
_FORM_NAMES = {"singular", "plural", "infinitive", "present", "past", "participle"}
_MOST_TITLE_ROWS = 10
BY_POSITION = "columns=['source', 'target', 'features'] in the order of the file"


def heading_key(heading: str) -> str:
    """Return a heading as it is compared: in lower case, and without extra spaces, # or :."""
    text = unicodedata.normalize("NFC", heading).casefold()
    return re.sub(r"[\s_\u200b\ufeff]+", " ", text).strip(" #:*")


def role_of(heading: str) -> str | None:
    """Return "source", "target" or "features" for a known heading, and None for any other."""
    return _ROLE_OF.get(heading_key(heading))


def find_header(rows: Grid, is_header: Callable[[list[str]], bool]) -> int | None:
    """Return the number of the first row that passes `is_header` and has only a title above it.

    The rows of a title have fewer cells than the header.
    """
    widest = 0
    for number, row in islice(rows.items(), _MOST_TITLE_ROWS + 1):
        if len(filled(row)) > widest and is_header(row):
            return number
        widest = max(widest, len(filled(row)))
    return None


def _first_row_that(rows: Grid, is_header: Callable[[list[str]], bool]) -> int | None:
    """Return the same as `find_header`, but allow a title that commas have split into cells."""
    top = islice(rows.items(), _MOST_TITLE_ROWS + 1)
    return next((number for number, row in top if is_header(row)), None)


def names_roles(row: list[str]) -> bool:
    """Return whether a row has two known headings and no tags. One alone may be just a word."""
    roles = set(map(role_of, row)) - {None}
    return len(roles) > 1 and not any(";" in cell and is_tags(cell) for cell in row)


def has_headings(wanted: Collection[str]) -> Callable[[list[str]], bool]:
    """Return a test of whether a row has all of these headings."""
    return lambda row: set(map(heading_key, wanted)) <= set(map(heading_key, row))


def _unknown_header(rows: Grid) -> int | None:
    """Return the number of a row that has a plain word above a column of tags or phones."""
    number = find_header(rows, lambda row: len(filled(row)) > 1)
    body = {n: row for n, row in rows.items() if number is not None and n > number}
    if number is None or len(body) < 2 or any(";" in cell for cell in rows[number]):
        return None
    columns = columns_of(body)
    for position in filled(rows[number])[1:]:
        top, below = rows[number][position].strip(), columns[position]
        if not re.fullmatch(r"[^\W\d]{3,}( [^\W\d]+)*", top):
            continue
        if below and all(map(is_tags, below)):
            if not is_tags(top) or (all(";" in cell for cell in below) and len(top) > 5):
                return number
        elif guess_separator(below) == " " and len(top.split()[0]) > 5 and top.isascii():
            return number
    return None


def choose_header(table: Table, options: ReadOptions) -> int | None:
    """Return the number of the header row of a long table, or None if it has no header."""
    first, top = next(iter(table.rows.items()))
    if options.headings:
        header = _first_row_that(table.rows, has_headings(options.headings.values()))
        if header is None:
            widest = find_header(table.rows, lambda row: len(filled(row)) > 1)
            found = [cell.strip() for cell in table.rows.get(widest or first, top) if cell]
            missing = next(h for h in options.headings.values() if not has_headings([h])(found))
            table.refuse(
                max(widest or first, 0),
                f"columns= names the heading {missing!r}, but there are only {found}."
                + suggestion(missing, found),
            )
        return header
    if table.headed:
        return first
    if (header := find_header(table.rows, names_roles)) is not None:
        return header
    if table.spreadsheet and (header := _first_row_that(table.rows, names_roles)) is not None:
        table.guesses.append(f"{table.place(header)} is a header; what is above it was left out.")
        return header

    words = [top[position].strip() for position in filled(top)]
    by_name = "columns={'source': HEADING, 'target': HEADING, ...}"
    if all(len(filled(row)) == 1 for row in table.rows.values()):
        heads_words = role_of(words[0]) in ("source", "target")
        if table.spreadsheet and heads_words and options.layout != "words":
            table.guesses.append(
                f"{table.place(first)}: {words[0]!r} was taken for a heading. "
                "If it is a word, pass layout='words'."
            )
            return first
    elif (header := _unknown_header(table.rows)) is not None and not options.positions:
        table.guesses.append(
            f"{table.place(header)} was taken for a header: {table.rows[header]}. To confirm "
            f"that, pass {by_name}; if it is data, {BY_POSITION}."
        )
        return header
    elif (header := header or _first_row_that(table.rows, names_roles)) or _might_be_header(words):
        table.guesses.append(
            f"{table.place(header or first)} was read as data, but may be a header. "
            f"If it is one, pass {by_name}."
        )
    return None


def _might_be_header(words: list[str]) -> bool:
    """Return True for "lemma, plural", but False for "word, words" or "word, W ER1 D"."""
    return (
        len(words) > 1
        and any(role_of(word) or heading_key(word) in _FORM_NAMES for word in words)
        and all(word.isalpha() for word in words)
        and heading_key(words[0])[:2] != heading_key(words[1])[:2]
    )


def without_repeated_header(table: Table, header: int, body: Grid) -> Grid:
    """Return `body` without the copies of the header that joining several files leaves in it."""
    top = [cell.strip() for cell in table.rows[header]]
    if table.headed or not names_roles(top):
        return body
    repeats = {n for n, row in body.items() if [cell.strip() for cell in row] == top}
    if repeats:
        table.guesses.append(f"{table.place(min(repeats))} repeats the header and was left out.")
    return {number: row for number, row in body.items() if number not in repeats}
