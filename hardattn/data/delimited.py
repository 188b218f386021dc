"""Cutting text into cells: TSV, CSV, CMUdict and word lists."""

import csv
import io
import re
from itertools import islice
from statistics import mode

from hardattn.data.cmudict import cmudict_rows, looks_like_cmudict
from hardattn.data.headings import find_header, has_headings, names_roles, role_of
from hardattn.data.layout import holds_tags
from hardattn.data.options import ReadOptions
from hardattn.data.table import Grid, Table, column_at, filled, is_blank
from hardattn.errors import DataError

TAB_SEPARATED = "tab-separated text"
CMUDICT = "CMUdict"
_NAMES = {",": "comma", ";": "semicolon", "|": "bar", " ": "space"}
_SAMPLE_LINES = 1000
_QUOTED = re.compile(r' *"((?:[^"]|"")*)" *')


def numbered_lines(text: str) -> dict[int, str]:
    # Not str.splitlines, which also breaks at characters that can be part of a word.
    lines = enumerate(re.split(r"\r\n|\r|\n", text), start=1)
    return {number: line for number, line in lines if line.strip()}


def text_table(text: str, name: str, options: ReadOptions) -> Table:
    lines, delimiter = numbered_lines(text), options.delimiter
    named_csv = name.lower().endswith(".csv")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's hint
        delimiter, text = delimiter or declared[1], text[declared.end() :]
        del lines[1]
    tabbed = sum("\t" in line.strip() for line in lines.values())
    as_it_is = options.positions and (tabbed or len(options.positions) == 1)
    if options.layout == "cmudict" or (
        not (options.layout or delimiter or as_it_is) and looks_like_cmudict(lines)
    ):
        return Table(name, CMUDICT, cmudict_rows(lines))
    if options.layout == "words":
        return Table(name, "a word list", {number: [line] for number, line in lines.items()})

    if delimiter is None and tabbed <= named_csv * len(lines) / 2:
        single = options.positions == ["source"] and not named_csv
        delimiter = None if single else _guess_delimiter(lines, name, options, named_csv)
    if delimiter in (None, "\t"):
        return _tab_table(lines, name, options, named_csv)
    assert delimiter is not None
    kind = f"{_NAMES.get(delimiter, repr(delimiter))}-separated text"
    return Table(name, kind, _csv_rows(text, delimiter, name), spreadsheet=True)


def _tab_table(lines: dict[int, str], name: str, options: ReadOptions, named_csv: bool) -> Table:
    """Cells are text as typed, unless a program has evidently quoted them."""
    rows = {number: line.split("\t") for number, line in lines.items()}
    kind = TAB_SEPARATED if any(len(filled(row)) > 1 for row in rows.values()) else "a word list"
    table = Table(name, kind, rows, spreadsheet=named_csv)
    cells = [cell for row in rows.values() for cell in row if cell.strip()]
    quoted = [_QUOTED.fullmatch(cell) for cell in cells if '"' in cell]
    if options.positions or options.delimiter or not quoted or not all(quoted):
        return table
    # R quotes every cell; a spreadsheet quotes those with a comma, a semicolon or a quote.
    if len(quoted) == len(cells) or all(match and set(match[1]) & set(',;"') for match in quoted):
        unquoted = {number: list(map(_unquoted, row)) for number, row in rows.items()}
        table.rows = {number: row for number, row in unquoted.items() if not is_blank(row)}
        table.guesses.append(
            f"{name}: the quotes around {len(quoted):,} cell(s) were removed. "
            "If they are part of the text, pass delimiter='\\t'."
        )
    return table


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _csv_rows(text: str, delimiter: str, name: str) -> Grid:
    # The csv module allows stray spaces before a quoted cell, but not after it.
    mark = re.escape(delimiter)
    if delimiter != " ":
        text = re.sub(rf'(?<![^{mark}\r\n]) *("(?:[^"]|"")*") *(?![^{mark}\r\n])', r"\1", text)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows, number = {}, 1
    try:
        for row in reader:
            if not is_blank(row):
                rows[number] = row
            number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{name}, line {number}: a quote is not closed where its cell ends ({error}). "
            'In CSV the text "a is written """a"; tab-separated text needs no quoting.'
        ) from None
    return rows


def _guess_delimiter(
    lines: dict[int, str], name: str, options: ReadOptions, named_csv: bool
) -> str | None:
    """None for a single column. Semicolons also join tags, so counting marks is not enough."""
    # Spread over the file, which may be sorted; and line by line, as a quote may be left open.
    step = 1 + len(lines) // _SAMPLE_LINES
    sample = {
        n: line[:1000] for i, (n, line) in enumerate(lines.items()) if i < 20 or i % step == 0
    }
    grids = {
        mark: {
            number: row
            for number, line in sample.items()
            if not is_blank(row := next(csv.reader([line], delimiter=mark, skipinitialspace=True)))
        }
        for mark in ",;|"
        if mark != options.source_sep and any(mark in line for line in sample.values())
    }
    is_header = has_headings(options.headings.values()) if options.headings else names_roles
    for mark, rows in grids.items():
        if (header := find_header(rows, is_header)) is not None and len(rows[header]) > 1:
            return mark

    least = 0.5 if named_csv else 0.6
    unquoted = [_QUOTED.sub("", line) for line in sample.values()]
    cutting = [
        mark
        for mark, rows in grids.items()
        if rows and sum(mark in line for line in unquoted) >= least * len(unquoted)
        if not _cuts_tags_from_words(rows, mark)
    ]
    if len(cutting) > 1:
        # A delimiter inside quotes or brackets leaves halves of them in the cells.
        cutting = [mark for mark in cutting if _cells_are_whole(grids[mark])] or cutting
    if len(cutting) > 1:
        cutting = [mark for mark in cutting if _has_a_column_of_tags(grids[mark])] or cutting
    if len(cutting) > 1:
        cutting = [mark for mark in cutting if role_of(grids[mark][min(grids[mark])][0])] or cutting
    if len(cutting) > 1 and options.positions:
        width = len(options.positions)
        cutting = [m for m in cutting if mode(map(len, grids[m].values())) == width] or cutting
    if len(cutting) > 1:
        raise DataError(
            f"{name}, line {next(iter(grids[cutting[0]]))}: cannot tell whether {cutting[0]!r} or "
            f"{cutting[1]!r} separates the columns. Pass delimiter={cutting[0]!r} or "
            f"delimiter={cutting[1]!r}, or layout='words' if each line is one word."
        )
    if not cutting and ";" in grids and _cuts_tags_from_words(grids[";"], ";"):
        raise DataError(
            f"{name}, line {next(iter(grids[';']))}: there are tags, but no tab or comma before "
            "them. Pass delimiter=' ' if spaces separate the columns, or save the file with tabs."
        )
    return cutting[0] if cutting else None


def _cuts_tags_from_words(rows: Grid, mark: str) -> bool:
    """Whether `mark` is the semicolon of `Haus,Häuser,N;PL`, which leaves N stuck to a word."""

    def cut(row: list[str]) -> bool:
        stuck = re.search(r'[,| ]"?[A-Z][A-Z0-9.]*(\(.*\))?\s*$', row[0])
        return len(row) > 1 and bool(stuck) and bool(re.match(r"[A-Z0-9]+(?![a-z])", row[1]))

    return mark == ";" and 2 * sum(map(cut, rows.values())) >= len(rows) > 0


def _cells_are_whole(rows: Grid) -> bool:
    cells = [cell for row in rows.values() for cell in row]
    halves = sum(cell.count("(") != cell.count(")") or cell.count('"') % 2 for cell in cells)
    return 2 * halves < len(rows)


def _has_a_column_of_tags(rows: Grid) -> bool:
    """Whether semicolons join tags within a column, or within the headings of a paradigm."""
    columns = [column_at(rows, position) for position in range(1, max(map(len, rows.values())))]
    groups = [*columns, *(row[1:] for row in islice(rows.values(), 3))]
    return any(holds_tags(cells) and ";" in "".join(cells) for cells in groups)
