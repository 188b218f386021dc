"""Read paradigm sheets, which have a row for each lemma and a column for each set of tags."""

from hardattn.data.entries import Arrangement, Entry
from hardattn.data.headings import find_header, has_headings, heading_key, names_roles, role_of
from hardattn.data.layout import holds_tags, is_tags
from hardattn.data.options import ReadOptions
from hardattn.data.table import Grid, Table, cell_at, columns_of, filled, row_of, split_at_header
from hardattn.errors import DataError
from hardattn.text import split_tags

PROBABILITY_OF = "probability of "  # The headings that a filled copy adds start with this.


_GAP_MARKS = {"-", "--", "–", "—", "?", "??"}  # People type these for a form that they do not know.
_NOT_FORMS = {"id", "no", "nr", "gloss", "meaning", "translation", "note", "notes", "comment"}


def _is_tag_heading(cell: str) -> bool:
    return (is_tags(cell) or (is_tags(cell.upper()) and ";" in cell)) and not role_of(cell)


def _header(table: Table) -> int | None:
    """Return the number of the first row with tags, or else of the first that is not a title."""
    if table.headed:
        return next(iter(table.rows))
    return (
        find_header(table.rows, lambda row: any(";" in c and _is_tag_heading(c) for c in row[1:]))
        or find_header(table.rows, lambda row: any(map(_is_tag_heading, row[1:])))
        or find_header(table.rows, lambda row: any(row[1:]))
    )


def is_headed_by(table: Table, tags: set[str]) -> bool:
    """Return whether several columns are headed by these tags, which may be any words."""
    header = _header(table)
    cells = [] if header is None else map(split_tags, table.rows[header][1:])
    return sum(bool(cell) and set(cell) <= tags for cell in cells) > 1


def looks_wide(table: Table) -> bool:
    """Return whether tags run along the top of the table, and not down a column."""
    header = _header(table)
    if header is None or find_header(table.rows, names_roles) is not None:
        return False
    row, body = split_at_header(table, header)
    tagged = [at for at in filled(row) if (at or ";" in row[at]) and _is_tag_heading(row[at])]
    cells = columns_of(body) if tagged else {}
    below = [cell for position in tagged for cell in cells[position]]
    if not tagged or any(holds_tags(cells[position]) for position in tagged):
        return False
    if 2 * sum(";" in cell for cell in below) > len(below) / len(tagged):
        return False  # The cells below are tags in lower case.
    joined = sum(";" in row[position] for position in tagged)
    lemmas = [cell for cell in row if role_of(cell) == "source"]
    if joined:
        # One cell of tags is not enough, since "word, words, N;PL" is an ordinary pair.
        return joined > 1 or (bool(lemmas and below) and len(filled(row)) == 2)
    return len(tagged) > 1 and any(not cell.isupper() for cell in lemmas or row[:1])


def wide_entries(table: Table, options: ReadOptions) -> Arrangement:
    """Return the entries of a paradigm sheet. A blank cell is a gap to be filled."""
    named = options.headings.get("source")
    header = find_header(table.rows, has_headings([named])) if named else _header(table)
    if header is None:
        raise DataError(
            f"{table.name} has no header with {repr(named) if named else 'tags'}. With "
            "layout='wide', the first row names the lemma column and gives the tags of the others."
        )
    headings, body = split_at_header(table, header)
    headings, body = _with_second_header_row(headings, body)
    if not body:
        raise DataError(f"{table.name} has a header but no rows.")
    used = sorted({*filled(headings), *columns_of(body)})

    if options.positions:
        lemma = options.positions.index("source")
        forms = [at for at, role in enumerate(options.positions) if role == "target"]
    else:
        is_lemma = [
            heading_key(heading) == heading_key(named) if named else role_of(heading) == "source"
            for heading in headings
        ]
        lemma = is_lemma.index(True) if any(is_lemma) else used[0]
        if not any(is_lemma) and ";" in cell_at(headings, lemma):
            table.refuse(
                max(header, 0),
                f"the first column is headed by the tags {headings[lemma]!r}, so there is no "
                "column of lemmas. Add one, or choose one with columns={'source': HEADING}.",
            )
        # An unnamed column before the lemmas numbers the rows.
        others = [at for at in used if at > lemma or (at < lemma and cell_at(headings, at).strip())]
        forms = _form_columns(table, headings, others)
    for position in forms:
        if not cell_at(headings, position).strip():
            table.refuse(
                next((n for n, row in body.items() if cell_at(row, position).strip()), header),
                f"column {position + 1} has no tags above it. Give it a heading, or pass "
                "columns=['source', 'target', 'target', ...] with None for a column to leave out.",
            )
    if not forms:
        table.refuse(header, "no column has tags for a heading, as layout='wide' needs.")
    tags = {position: headings[position] for position in forms}
    stored: list[Entry] = []
    for number, row in body.items():
        # The whole first row and the first cell of the others hold every heading and lemma.
        positions = sorted({forms[0], *tags.keys() & filled(row)}) if stored else forms
        source = cell_at(row, lemma)
        stored += [Entry(number, source, _form(row, at), tags[at], at) for at in positions]
    return Arrangement(stored, ("source", "target", "features"), header, tags)


def _with_second_header_row(headings: list[str], body: Grid) -> tuple[list[str], Grid]:
    """If the first row of `body` has tags and no lemma, join it to the headings: PL;NOM, PL;DAT."""
    number, second = next(iter(body.items()), (0, [""]))
    lower = [at for at in filled(second) if at or second[0] != headings[0]]
    if len(lower) < 2 or 0 in lower or not all(is_tags(second[at]) for at in lower):
        return headings, body
    joined, upper = dict(enumerate(headings)), ""
    for position in lower:  # In CSV, a heading that spanned several columns is only in the first.
        upper = cell_at(headings, position).strip() or upper
        joined[position] = f"{upper};{second[position]}"
    return row_of(joined), {n: row for n, row in body.items() if n != number}


def _form(row: list[str], position: int) -> str:
    return "" if (cell := cell_at(row, position)).strip() in _GAP_MARKS else cell


def _form_columns(table: Table, headings: list[str], others: list[int]) -> list[int]:
    """Return those of `others` that hold forms, and warn about the rest, such as "notes"."""
    names = {at: cell_at(headings, at).strip() for at in others}
    names = {at: name for at, name in names.items() if not name.startswith(PROBABILITY_OF)}
    plain = {at: name for at, name in names.items() if name and not _is_tag_heading(name)}
    if 2 * len(plain) > len(names):  # The sheet's tags are plain words, such as "plural".
        plain = {}
    plain |= {at: name for at, name in names.items() if heading_key(name) in _NOT_FORMS}
    if plain:
        table.guesses.append(
            f"{table.name}: the column(s) {list(plain.values())} were left out, as their headings "
            "are not tags. To read them, pass layout='wide' and columns=['source', 'target', "
            "'target', ...] in the order of the file."
        )
    return [position for position in names if position not in plain]
