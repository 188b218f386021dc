"""Find the header of a table, which may stand below a title and span several rows."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from itertools import dropwhile, islice

from hardattn.data import cells
from hardattn.data.table import Grid, Table, cell_at, columns_of, filled, row_of
from hardattn.errors import suggestion
from hardattn.text.notation import split_tags

# A "category" holds one of a form's tags and a "class" one of a lemma's. An "aside" is not read.
_HEADINGS = {
    "source": "source, lemma, word, input, headword, lexeme, spelling, orthography, graphemes",
    "target": "target, form, pronunciation, phones, output, prediction, inflected form, "
    "word form, inflection, ipa, phonemes, transcription",
    "features": "features, tags, msd, tag, feats",
    "category": "case, number, person, tense, mood, aspect, voice, gender, definiteness, polarity",
    "class": "pos, upos, part of speech, word class, class",
    "aside": "id, no, nr, gloss, meaning, translation, note, notes, comment, comments, remark, "
    "remarks, count, freq, frequency, probability, confidence, alignment, date, speaker, "
    "nbest, log prob, certified, truncated, guessed, checked",
}
_ROLE_OF = {name: role for role, names in _HEADINGS.items() for name in names.split(", ")}
# hardattn adds columns with these headings to its copies of a sheet.
PROBABILITY_OF, SUGGESTION_FOR = "probability of ", "suggestion for "
REMARKS, GUESSES = "remarks on the predictions", "unchecked guesses"
DECISION = "your decision"  # This column makes a table a check list.
ADDED = (PROBABILITY_OF, SUGGESTION_FOR, REMARKS, GUESSES, DECISION)
_MOST_TITLE_ROWS, _ROWS_BELOW = 10, 200


def heading_key(heading: str) -> str:
    """Return a heading as it is compared: in lower case, and without extra spaces, # or :."""
    text = unicodedata.normalize("NFC", heading).casefold()
    return re.sub(r"[\s_\u200b\ufeff]+", " ", text).strip(" #:*.")


def role_of(heading: str, taught: Mapping[str, str] | None = None) -> str | None:
    """Return the role that a heading names, if any. `taught` has a training file's own headings."""
    key = heading_key(heading)
    added = key.startswith(ADDED) or re.fullmatch(r"(prediction|probability) \d+", key)
    return (taught or {}).get(key) or _ROLE_OF.get(key, "aside" if added else None)


def names_roles(row: list[str]) -> bool:
    """Return whether a row has two of the main headings and no tags. One may be just a word."""
    roles = set(map(role_of, row)) - {None, "aside", "category", "class"}
    return len(roles) > 1 and not any(";" in cell for cell in row)


def has_headings(row: list[str], wanted: Collection[str]) -> bool:
    """Return whether a row has all of these headings."""
    return set(map(heading_key, wanted)) <= set(map(heading_key, row))


def top_rows(rows: Grid) -> Grid:
    """Return the rows among which a header is looked for."""
    return dict(islice(rows.items(), _MOST_TITLE_ROWS + 1))


def header_rows(table: Table) -> list[int]:
    """Return the numbers of the header's rows."""
    if (given := table.options.header_rows) is not None:
        for number in set(given) - table.rows.keys():
            table.refuse(number, "header_rows names this one, but it is empty.")
        return sorted(given)
    if (first := _first_header_row(table)) is None:
        return []
    numbers, later = [first], (number for number in table.rows if number > first)
    for number in islice(later, 2):
        if not _continues_header(table.rows[numbers[-1]], table.rows[number]):
            break
        numbers.append(number)
    return numbers


def joined_headings(rows: list[list[str]]) -> list[str]:
    """Return one heading for each column, such as PL;NOM where PL stands above NOM."""
    headings, *others = rows or [[]]
    for lower in others:
        joined, upper = dict(enumerate(headings)), ""
        spans = [at for at in filled(lower) if lower[at] != cell_at(headings, at)]
        # Where 1SG stands above 3SG and 3SG above 1SG, the row must tell them apart.
        above = {cell.strip() for at, cell in enumerate(headings) if at in spans}
        name = "upper=" * any(lower[at].strip() in above for at in spans)
        for at in filled(lower):  # A heading that spans several columns is only in the first.
            upper = cell_at(headings, at).strip() or upper
            tags = [*(name + tag for tag in split_tags(upper)), *split_tags(lower[at])]
            is_whole = role_of(lower[at]) or not upper
            joined[at] = lower[at] if is_whole else ";".join(dict.fromkeys(tags))
        headings = row_of(joined)
    return headings


def _first_header_row(table: Table) -> int | None:
    top, options = top_rows(table.rows), table.options
    widths = {number: len({row[at] for at in filled(row)}) for number, row in top.items()}
    first = next(iter(top))
    full = next((number for number in top if len(filled(top[number])) > 1), first)
    if wanted := options.headings:
        for number in filter(lambda number: has_headings(top[number], wanted), top):
            return number
        found = [cell.strip() for cell in top[max(top, key=widths.__getitem__)] if cell]
        missing = next(name for name in wanted if not has_headings(found, [name]))
        problem = f"there is no heading {missing!r}, only {found}.{suggestion(missing, found)}"
        table.refuse(full, problem)
    if table.headed:
        return first

    def verdict(number: int) -> str | None:
        later = (item for item in table.rows.items() if item[0] > number)
        below = dropwhile(lambda item: _continues_header(top[number], item[1]), later)
        return _judge_row(table, top[number], dict(islice(below, _ROWS_BELOW)))

    # The rows of a title have fewer cells than the header, unless commas have split them.
    below_title = [n for n in top if all(widths[n] > widths[m] for m in top if m < n)]
    # The upper row of a header may have as few cells as a title.
    upper = [n - 1 for n in below_title if n - 1 in top and _continues_header(top[n - 1], top[n])]
    for number in filter(lambda number: verdict(number) == "sure", sorted({*upper, *below_title})):
        return number
    if options.layout == "wide" or list(options.positions or ()).count("target") > 1:
        return next((number for number, row in top.items() if any(row[1:])), None)
    number, judged = full, verdict(full)
    if split := next((number for number, row in top.items() if names_roles(row)), None):
        number, judged = split, "likely" if table.spreadsheet else "possible"
    elif table.width == 1 and table.spreadsheet and options.layout != "words":
        role = role_of(top[first][0], table.training.headings)
        judged = "likely" if role in ("source", "target") else None
    header, data = (options.advice(header_rows=rows) for rows in ([number], []))
    if judged == "likely" and (split or table.width == 1 or not options.positions):
        hint = f"To confirm that, {header}. If it is data, {data}."
        table.doubts.append(f"{table.place(number)} was taken for a header. {hint}")
        return number
    if judged and not options.positions:
        hint = f"If it is one, {header}. If not, {data}."
        table.doubts.append(f"{table.place(number)} was read as data, but may be a header. {hint}")
    return None


def _judge_row(table: Table, row: list[str], below: Grid) -> str | None:
    """Say whether a row is a "sure", "likely" or "possible" header, by how it differs from those
    below it. A header has known headings, tags above words, or words above anything but words.
    """
    columns, own = columns_of(below), {at: row[at].strip() for at in filled(row)}
    first, taught, tags = min(own, default=0), table.training.headings, table.training.tags
    known = {at for at, cell in own.items() if role_of(cell, taught)}
    akin = {at for at in own if at != first and cells.resembles(below, at, first)}
    over_tags = {at for at in own.keys() - akin if cells.holds_tags(columns[at], tags)}
    tagged = {at for at in own.keys() - known if cells.is_surely_tags(own[at], tags)}
    if len(own) < 2 or tagged & over_tags:
        return None
    capitals = {at for at in own.keys() - over_tags if cells.is_tags(own[at])}
    if len(capitals) > 1 and first not in capitals:
        tagged |= capitals
    if len({heading_key(own[at]) for at in known | (tagged if below else set())}) > 1:
        return "sure"

    words = {at for at, cell in own.items() if re.fullmatch(r"[^\W\d]{2,}( [^\W\d]+)*", cell)}
    unlike = {at for at in words - {first} if not cells.resembles({0: row}, at, first)}
    marked = {
        at
        for at in words
        if (at in over_tags - {first} and (len(own[at]) > 5 or not own[at].isupper()))
        or cells.holds_numbers(columns[at])
        or (cells.holds_phones(columns[at]) and len(own[at].split()[0]) > 5 and own[at].isascii())
    }
    differs = (len(below) > 1 and marked) or (below and unlike & (known | tagged))
    if differs or len(unlike & akin) > 1:
        return "likely"
    is_titled = all(own[at].istitle() for at in own)
    return "possible" if unlike and (known or (is_titled and unlike & akin)) else None


def _continues_header(upper: list[str], lower: list[str]) -> bool:
    """Return whether a row has tags for several columns, and no lemma."""
    new = [at for at in filled(lower) if lower[at] != cell_at(upper, at) and not role_of(lower[at])]
    start = filled(upper)[0] if filled(upper) else 0
    has_lemma = start in new and not cells.is_tags(upper[start])
    new = [at for at in new if at >= start]
    are_tags = all(cells.is_tags(lower[at]) or lower[at].strip() in "123" for at in new)
    return len(new) > 1 and are_tags and not has_lemma and not names_roles(upper)
