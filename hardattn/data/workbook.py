"""Choose a sheet of an xlsx workbook, and read it as the text that its cells show."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from hardattn.data.headings import DECISION, heading_key, names_roles, top_rows
from hardattn.data.options import ReadOptions
from hardattn.data.table import Table, Unreadable, cell_at, filled, row_of
from hardattn.data.xlsx import StoredCell, XlsxFile
from hardattn.errors import DataError, suggestion

ANSWERS_SHEET, SUSPECTS_SHEET = "predictions", "suspects"
CHECK_SHEET, LEGEND_SHEET, LEGEND_TITLE = "to check", "legend", "How hardattn marks this workbook"
_ADDED_SHEETS = (ANSWERS_SHEET, SUSPECTS_SHEET, CHECK_SHEET, LEGEND_SHEET)
# Excel stores a control character, such as a carriage return, as _x000D_.
_ESCAPED = re.compile(r"_x((?!D[89A-F])[0-9A-F]{4})_")  # D800 to DFFF are no characters.


def sheet_table(content: bytes, name: str, options: ReadOptions) -> Table:
    """Return the sheet that the options name, or else the only one with a table."""
    file, sheet = XlsxFile(content, name), options.sheet
    titles = list(file.members)
    titles = (file.visible or titles) if sheet is None else [_title(titles, name, sheet)]
    tables = {title: table for title in titles if (table := _read_sheet(file, title)).rows}
    if not tables:
        raise DataError(f"{name} is empty." if sheet is None else f"{name}: {sheet!r} is empty.")

    chosen = [title for title, table in tables.items() if _is_table(table)] or list(tables)
    # Our own sheets are read even if the options name another, since they record the guesses.
    named = (title for title in file.members if title.startswith(_ADDED_SHEETS))
    found = {title: tables.get(title) or _read_sheet(file, title) for title in named}
    ours = {title: table for title, table in found.items() if _is_ours(table)}
    derived = {title for title in tables if title in ours or _is_pivot(file, tables[title])}
    chosen = [title for title in chosen if title not in derived] or chosen
    if len(chosen) > 1:
        raise DataError(
            f"{name} has data on the sheets {chosen}. To read the first, "
            f"{options.advice(sheet=chosen[0])}."
        )
    table = tables.pop(chosen[0])
    table.added_sheets = [title for title in ours if title != table.sheet]
    lists = [own.rows for title, own in ours.items() if title.startswith(CHECK_SHEET)]
    table.check_list = lists[-1] if lists and table.sheet not in ours else {}
    if others := [title for title in tables if title not in derived]:
        table.guesses.append(
            f"{name}: the sheet {chosen[0]!r} was read, and {others} left out. "
            f"To confirm that, {options.advice(sheet=chosen[0])}."
        )
    return table


def merged_cells(table: Table, ranges: Iterable[CellRange]) -> Iterator[tuple[CellRange, int, int]]:
    """Yield each merged range with each row number and position of the table that it covers."""
    numbers = sorted(table.rows)
    for span in ranges:
        top, bottom = bisect_left(numbers, span.min_row), bisect_right(numbers, span.max_row)
        for number in numbers[top:bottom]:
            for position in range(span.min_col - 1, min(span.max_col, table.width)):
                yield span, number, position


def _title(titles: list[str], name: str, sheet: str | int) -> str:
    if str(sheet) in titles:
        return str(sheet)
    if str(sheet).isdecimal() and int(sheet) < len(titles):
        return titles[int(sheet)]
    raise DataError(f"{name} has no sheet {sheet!r}, only {titles}.{suggestion(sheet, titles)}")


def _is_table(table: Table) -> bool:
    """Return whether a sheet holds a table rather than notes."""
    wide_rows = sum(len(filled(row)) > 1 for row in table.rows.values())
    return wide_rows > 1 or any(map(names_roles, top_rows(table.rows).values()))


def _is_ours(table: Table) -> bool:
    """Return whether a sheet that is named like one of hardattn's also begins like one."""
    top = {heading_key(cell) for row in top_rows(table.rows).values() for cell in row}
    first = set(table.rows.get(1, []))
    return DECISION in top or bool({"probability", "log_odds", LEGEND_TITLE} & first)


def _is_pivot(file: XlsxFile, table: Table) -> bool:
    """Return whether most cells of a sheet belong to pivot tables, which only sum up data."""
    covered = sum(1 for _ in merged_cells(table, file.pivot_tables(str(table.sheet))))
    return covered > 0 and 2 * covered > sum(len(filled(row)) for row in table.rows.values())


def _read_sheet(file: XlsxFile, title: str) -> Table:
    rows = (
        (number, row_of({at: _text(cell, number, at) for at, cell in cells.items()}))
        for number, cells in file.rows(title)
    )
    table = Table(f"{file.name}, sheet {title!r}", "xlsx", rows, unit="row", spreadsheet=True)
    table.sheet = title
    first = min((filled(row)[0] for row in table.rows.values()), default=0)
    lone = {number for number, row in table.rows.items() if len(filled(row)) == 1}
    for span, number, position in merged_cells(table, file.merged[title]):
        # A lemma or a form stands for every cell that it spans. A title or a heading does not.
        is_heading = span.min_col - 1 <= first or (span.min_row == span.max_row and number in lone)
        if not is_heading or position == span.min_col - 1:
            row, top = table.rows[number], table.rows.get(span.min_row, [])
            row += [""] * (position + 1 - len(row))
            row[position] = cell_at(top, span.min_col - 1) or row[position]
    return table


def _text(cell: StoredCell, number: int, position: int) -> str:
    """Return the text that a cell shows, as `Unreadable` if the word that was typed is lost."""
    kind, value, formula, number_format = cell
    if kind == "str" or (not value and formula is None):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
    if formula is not None and (kind == "e" or not value):
        value, problem = f"={formula}", f"is the formula ={formula}, which has no value"
    elif kind == "e":
        problem = f"holds the error {value}"
    elif kind == "b":
        problem = f"was turned into the truth value {(value := str(value == '1'))}"
    elif kind != "n" or is_date_format(number_format):
        problem = "was turned into the date or time that it shows"
    elif not float(value).is_integer():
        return str(float(value))
    else:
        digits = len(number_format) if re.fullmatch("0+", number_format) else 0
        return (value if value.isdigit() else str(int(float(value)))).zfill(digits)
    where = f"cell {get_column_letter(position + 1)}{number}"
    return Unreadable(value, f"{where} {problem}. Format the column as Text and retype the word.")
