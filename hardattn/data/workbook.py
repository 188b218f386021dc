"""Choose the sheet of an xlsx workbook that holds the data, and make a table of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum

from openpyxl.worksheet.cell_range import CellRange

from hardattn.data.headings import DECISION, heading_key, names_roles, top_rows
from hardattn.data.table import Table, cell_at, filled
from hardattn.data.xlsx import XlsxFile
from hardattn.errors import DataError, suggestion

LEGEND_TITLE = "How hardattn marks this workbook"


class OurSheet(StrEnum):
    """The titles of the sheets that hardattn adds to a workbook."""

    ANSWERS, SUSPECTS, CHECK, LEGEND = "predictions", "suspects", "to check", "legend"


def sheet_table(file: Table) -> Table:
    """Return the sheet that the options or the training file name, or else the one with a table."""
    name, sheet, advice = file.name, file.options.sheet, file.options.advice
    book = XlsxFile(file.content, name)
    if sheet is None and (like := file.training.notation) and like.sheet in book.sheets:
        sheet = like.sheet
    titles = [title for title in book.sheets if title not in book.hidden] or list(book.sheets)
    titles = titles if sheet is None else [_title(list(book.sheets), name, sheet)]
    tables = {title: table for title in titles if (table := _read_sheet(file, book, title)).rows}
    if not tables:
        raise DataError(f"{name} is empty." if sheet is None else f"{name}: {sheet!r} is empty.")

    chosen = [title for title, table in tables.items() if _is_table(table)] or list(tables)
    # Our own sheets are read even if the options name another, since they record the guesses.
    named = (title for title in book.sheets if title.startswith(tuple(OurSheet)))
    found = {title: tables.get(title) or _read_sheet(file, book, title) for title in named}
    ours = {title: table for title, table in found.items() if _is_ours(table)}
    derived = {title for title in tables if title in ours or _is_pivot(book, tables[title])}
    chosen = [title for title in chosen if title not in derived] or chosen
    if len(chosen) > 1:
        hint = f"To read the first, {advice(sheet=chosen[0])}."
        raise DataError(f"{name} has data on the sheets {chosen}. {hint}")
    table = tables.pop(chosen[0])
    table.added_sheets = [title for title in ours if title != table.sheet]
    lists = [own.rows for title, own in ours.items() if title.startswith(OurSheet.CHECK)]
    table.check_list = lists[-1] if lists and table.sheet not in ours else {}
    if others := [title for title in tables if title not in derived]:
        hint = f"To confirm that, {advice(sheet=chosen[0])}."
        table.doubts.append(f"{name}: {chosen[0]!r} was read, and {others} left out. {hint}")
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


def _is_pivot(book: XlsxFile, table: Table) -> bool:
    """Return whether most cells of a sheet belong to pivot tables, which only sum up data."""
    covered = sum(1 for _ in merged_cells(table, book.pivot_tables(str(table.sheet))))
    return covered > 0 and 2 * covered > sum(len(filled(row)) for row in table.rows.values())


def _read_sheet(file: Table, book: XlsxFile, title: str) -> Table:
    sheet = replace(file, name=f"{file.name}, sheet {title!r}", sheet=title, unit="row")
    table = sheet.with_rows("xlsx", book.rows(title), spreadsheet=True)
    used = {position for row in table.rows.values() for position in filled(row)}
    first = min(used, default=0)
    lone = {number for number, row in table.rows.items() if len(filled(row)) == 1}
    for span, number, position in merged_cells(table, book.merged[title]):
        # A lemma or a form stands for every cell that it spans. A title or a heading does not.
        is_heading = span.min_col - 1 <= first or (span.min_row == span.max_row and number in lone)
        if position in used and (not is_heading or position == span.min_col - 1):
            row, top = table.rows[number], table.rows.get(span.min_row, [])
            row += [""] * (position + 1 - len(row))
            row[position] = cell_at(top, span.min_col - 1) or row[position]
    return table
