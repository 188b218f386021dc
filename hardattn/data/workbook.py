"""Reading a sheet of an xlsx workbook as the text that its cells show."""

import io
import re
import warnings
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import openpyxl
from openpyxl import Workbook
from openpyxl.worksheet.worksheet import Worksheet

from hardattn.data.headings import find_header, names_roles
from hardattn.data.table import Grid, Table, Unreadable, filled, is_blank
from hardattn.errors import DataError, suggestion

_RETYPE = "Format the column as Text and type the word again."


def open_workbook(content: bytes, name: str | Path, **how: bool) -> Workbook:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, not about cells
            return openpyxl.load_workbook(io.BytesIO(content), **how)
    except (BadZipFile, KeyError, OSError, ParseError, TypeError, ValueError) as error:
        raise DataError(
            f"{name} is damaged, or is no xlsx workbook ({error}). Save it as .xlsx or as CSV."
        ) from error


def sheet_table(content: bytes, name: str, sheet: str | int | None) -> Table:
    book = open_workbook(content, name)
    sheets = book.worksheets if sheet is None else [_named_sheet(book, name, sheet)]
    has_formulas = any(cell.data_type == "f" for s in sheets for cell in _cells(s))
    values = open_workbook(content, name, data_only=True) if has_formulas else book
    visible = [s for s in sheets if s.sheet_state == "visible"] or sheets
    grids = {s.title: rows for s in visible if (rows := _rows(s, values[s.title]))}
    if not grids:
        raise DataError(f"{name} is empty." if sheet is None else f"{name}: {sheet!r} is empty.")

    tables = [title for title, rows in grids.items() if _is_table(rows)] or list(grids)
    if len(tables) > 1:
        raise DataError(
            f"{name} has data on the sheets {tables}. Choose one, such as sheet={tables[0]!r}."
        )
    [title] = tables
    table = Table(f"{name}, sheet {title!r}", "xlsx", grids.pop(title), unit="row")
    table.workbook, table.sheet, table.spreadsheet = content, title, True
    if grids:
        table.guesses.append(
            f"{name}: the sheet {title!r} was read, and {list(grids)} left out. sheet= chooses."
        )
    return table


def _named_sheet(book: Workbook, name: str, sheet: str | int) -> Worksheet:
    titles = [s.title for s in book.worksheets]
    if str(sheet) in titles:
        return book.worksheets[titles.index(str(sheet))]
    if isinstance(sheet, int) and 0 <= sheet < len(titles):
        return book.worksheets[sheet]
    raise DataError(f"{name} has no sheet {sheet!r}, only {titles}.{suggestion(sheet, titles)}")


def _is_table(rows: Grid) -> bool:
    """As opposed to a sheet of notes."""
    wide_rows = sum(len(filled(row)) > 1 for row in rows.values())
    return wide_rows > 1 or find_header(rows, names_roles) is not None


def _cells(sheet: Worksheet) -> list[Any]:
    # iter_rows would make every cell up to the last formatted one, which can be millions.
    return [cell for _, cell in sorted(sheet._cells.items()) if cell.value is not None]


def _rows(sheet: Worksheet, values: Worksheet) -> Grid:
    texts = {(c.row, c.column): _text(c, values.cell(c.row, c.column)) for c in _cells(sheet)}
    first = min((column for _, column in texts), default=1)
    for merged in sheet.merged_cells.ranges:
        # A lemma or a form stands for every cell that it spans; a title across the top does not.
        spanning = texts.get((merged.min_row, merged.min_col), "")
        for row, column in merged.cells:
            if merged.min_col > first or column == first:
                texts[row, column] = spanning
    width = max((column for _, column in texts), default=0)
    rows = {
        row: [texts.get((row, column), "") for column in range(1, width + 1)]
        for row in sorted({row for row, _ in texts})
    }
    return {number: row for number, row in rows.items() if not is_blank(row)}


def _text(cell: Any, computed: Any) -> str:
    value, where = computed.value, f"cell {cell.coordinate}"
    if cell.data_type == "f" and (value is None or computed.data_type == "e"):
        if computed.data_type == "str":  # a formula that gives empty text
            return ""
        problem = f"{where} is the formula {cell.value}, which has no value. {_RETYPE}"
        return Unreadable(str(cell.value), problem)
    if computed.data_type == "e":
        return Unreadable(value, f"{where} holds the error {value}. {_RETYPE}")
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, int | float):
        kind = "truth value" if isinstance(value, bool) else "date or time"
        return Unreadable(str(value), f"{where} was turned into the {kind} {value}. {_RETYPE}")
    if value != int(value):
        return str(value)
    digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
    return str(int(value)).zfill(digits)
