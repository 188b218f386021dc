"""Finding a table's header, below a title if there is one."""

import re
import unicodedata
from collections.abc import Callable, Collection
from itertools import islice

from hardattn.data.layout import guess_separator, holds_tags, is_tags
from hardattn.data.options import ReadOptions
from hardattn.data.table import Grid, Table, cell_at, column_at, filled, rows_after
from hardattn.errors import suggestion

_HEADINGS = {
    "source": "source, lemma, word, input, headword, lexeme, spelling, orthography, graphemes",
    "target": "target, form, pronunciation, phones, output, prediction, inflected form, "
    "word form, inflection, ipa, phonemes, transcription",
    "features": "features, tags, msd, tag, feats",
}
_ROLE_OF = {name: role for role, names in _HEADINGS.items() for name in names.split(", ")}
_MOST_TITLE_ROWS = 10
BY_POSITION = "columns=['source', 'target', 'features'] in the order of the file"


def spelling(heading: str) -> str:
    """A heading without what people vary: case, spacing, a leading # and a closing colon."""
    text = unicodedata.normalize("NFC", heading).casefold()
    return re.sub(r"[\s_\u200b\ufeff]+", " ", text).strip(" #:*")


def role_of(heading: str) -> str | None:
    return _ROLE_OF.get(spelling(heading))


def find_header(rows: Grid, is_header: Callable[[list[str]], bool]) -> int | None:
    """The number of the first such row, if only narrower rows, a title, come before it."""
    widest = 0
    for number, row in islice(rows.items(), _MOST_TITLE_ROWS + 1):
        if len(filled(row)) > widest and is_header(row):
            return number
        widest = max(widest, len(filled(row)))
    return None


def _first_row_that(rows: Grid, is_header: Callable[[list[str]], bool]) -> int | None:
    """As `find_header`, whatever comes before it: a title with commas has several cells."""
    top = islice(rows.items(), _MOST_TITLE_ROWS + 1)
    return next((number for number, row in top if is_header(row)), None)


def names_roles(row: list[str]) -> bool:
    """Two known headings make a header. One may be a word, and a row with tags is data."""
    roles = set(map(role_of, row)) - {None}
    return len(roles) > 1 and not any(";" in cell and is_tags(cell) for cell in row)


def has_headings(wanted: Collection[str]) -> Callable[[list[str]], bool]:
    return lambda row: set(map(spelling, wanted)) <= set(map(spelling, row))


def _foreign_header(rows: Grid) -> int | None:
    """A header in unknown words shows by a plain word on top of a column of tags or phones."""
    number = find_header(rows, lambda row: len(filled(row)) > 1)
    body = rows_after(rows, number)
    if number is None or len(body) < 2 or any(";" in cell for cell in rows[number]):
        return None
    for position in filled(rows[number])[1:]:
        top, below = cell_at(rows[number], position).strip(), column_at(body, position)
        if not re.fullmatch(r"[^\W\d]{3,}( [^\W\d]+)*", top):
            continue
        if holds_tags(below) and all(is_tags(cell) for cell in below if cell):
            if not is_tags(top) or (all(";" in cell for cell in below) and len(top) > 5):
                return number
        elif guess_separator(below) == " " and len(top.split()[0]) > 5 and top.isascii():
            return number
    return None


def choose_header(table: Table, options: ReadOptions) -> int | None:
    """The number of a long table's header row, if it has one."""
    first, top = next(iter(table.rows.items()))
    if options.headings:
        header = _first_row_that(table.rows, has_headings(options.headings.values()))
        if header is None:
            widest = find_header(table.rows, lambda row: len(filled(row)) > 1)
            found = [cell.strip() for cell in table.rows.get(widest or first, top) if cell]
            lost = next(h for h in options.headings.values() if not has_headings([h])(found))
            table.refuse(
                max(widest or first, 0),
                f"columns= names the heading {lost!r}, but there are only {found}."
                + suggestion(lost, found),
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
    elif (header := _foreign_header(table.rows)) is not None and not options.positions:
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
    """Such as "lemma, plural", but not "word, words" or "word, W ER1 D"."""
    return (
        len(words) > 1
        and any(map(role_of, words))
        and all(word.isalpha() for word in words)
        and spelling(words[0])[:2] != spelling(words[1])[:2]
    )


def without_repeated_header(table: Table, header: int, body: Grid) -> Grid:
    """Files that were joined end to end repeat their header."""
    top = [cell.strip() for cell in table.rows[header]]
    if table.headed or not names_roles(top):
        return body
    repeats = [n for n, row in body.items() if [cell.strip() for cell in row] == top]
    if repeats:
        table.guesses.append(f"{table.place(repeats[0])} repeats the header and was left out.")
    return {number: row for number, row in body.items() if number not in repeats}
