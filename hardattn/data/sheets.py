"""Write predictions as xlsx workbooks, in which every word is a text cell."""

import io
import re
from copy import copy
from typing import Any

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from hardattn.data.answers import PredictedRow, answer_rows
from hardattn.data.reading import Reading
from hardattn.data.table import Table, filled
from hardattn.data.wide import PROBABILITY_OF
from hardattn.data.workbook import ANSWERS_SHEET, merged_cells
from hardattn.data.xlsx import WorkbookCopy, XlsxFile

_FILLED = PatternFill("solid", fgColor="FFFFF2CC")
_BOLD = Font(bold=True)
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def answers_workbook(reading: Reading, answers: list[PredictedRow]) -> bytes:
    """Return a workbook with a row for each answer."""
    book = Workbook()
    _write_answers(book.worksheets[0], reading.table, answers)
    return _saved(book)


def filled_paradigms(reading: Reading, answers: list[PredictedRow]) -> bytes:
    """Return a copy of a paradigm sheet with its gaps filled, and with a sheet of the answers."""
    table = reading.table
    original = WorkbookCopy(XlsxFile(table.workbook, table.name)) if table.workbook else None
    book = original.book if original else Workbook()
    if table.sheet is None:
        _write_table(book.worksheets[0], table)
    _fill_gaps(book[table.sheet or "paradigms"], reading, answers)
    _write_answers(book.create_sheet(), table, answers)
    return original.restore_values(_saved(book)) if original else _saved(book)


def _fill_gaps(sheet: Worksheet, reading: Reading, answers: list[PredictedRow]) -> None:
    table, shift = reading.table, _row_shift(reading.table)
    beside = _probability_columns(sheet, reading)
    gaps = {(answer.entry.number, answer.entry.position) for answer in answers}
    # A blank merged cell is a gap in each cell that it spans, so it is split.
    covered = merged_cells(table, sheet.merged_cells.ranges)
    sheet.merged_cells.ranges -= {span for span, number, at in covered if (number, at) in gaps}

    for answer in answers:
        number, position = answer.entry.number, answer.entry.position
        assert position is not None
        cell = sheet.cell(number + shift, position + 1)
        notes = ["Predicted:", *(f"{c.prediction}  {c.probability:.3f}" for c in answer.candidates)]
        if cell.data_type == "f":  # A formula that gives empty text is a gap.
            notes.append(f"This replaced the formula {getattr(cell.value, 'text', cell.value)}")
        _put(cell, answer.best.prediction, table, number).fill = _FILLED
        font: Any = copy(cell.font)
        font.italic = True  # Unlike the colour, italics survive printing in black and white.
        cell.font = font
        if cell.comment is None:
            text = _NOT_XML.sub("", "\n".join(notes))
            cell.comment = Comment(text, "hardattn", height=130, width=260)
        probability = sheet.cell(number + shift, beside[position])
        _put(probability, answer.best.probability, table, number).fill = _FILLED


def _probability_columns(sheet: Worksheet, reading: Reading) -> dict[int, int]:
    """Add a column for the probabilities of each column of forms, and return their numbers.

    They go to the right of the table, so that none of the user's cells moves.
    """
    table, header = reading.table, reading.arrangement.header
    assert header is not None
    edges = [sheet.max_column, *(span.max_col for span in sheet.merged_cells.ranges)]
    # Formatting that reaches far to the right must not push the new columns out of sight.
    last = max([table.width, *(edge for edge in edges if edge < 1000)])
    known = {heading: position + 1 for position, heading in enumerate(table.rows[header])}
    columns = {}
    for position, tags in reading.arrangement.form_tags.items():
        title = PROBABILITY_OF + tags.strip()
        if title not in known:  # A sheet that was filled before has the column already.
            last += 1
            _put(sheet.cell(header + _row_shift(table), last), title, table, header).font = _BOLD
            sheet.column_dimensions[get_column_letter(last)].width = len(title) + 3
        columns[position] = known.pop(title, last)
    return columns


def _row_shift(table: Table) -> int:
    """Return what to add to a row's number to get its row in the sheet, which counts from 1."""
    return max(0, 1 - next(iter(table.rows)))


def _write_table(sheet: Worksheet, table: Table) -> None:
    sheet.title, shift = "paradigms", _row_shift(table)
    for number, row in table.rows.items():
        for position in filled(row):
            _put(sheet.cell(number + shift, position + 1), str(row[position]), table, number)
    for column in range(1, table.width + 1):
        sheet.column_dimensions[get_column_letter(column)].width = 18


def _write_answers(sheet: Worksheet, table: Table, answers: list[PredictedRow]) -> None:
    sheet.title = ANSWERS_SHEET  # openpyxl adds a number if that name is taken.
    rows = answer_rows(answers)
    numbers = [0, *(answer.entry.number for answer in answers)]
    for line, (number, row) in enumerate(zip(numbers, rows, strict=True), start=1):
        for column, value in enumerate(row, start=1):
            _put(sheet.cell(line, column), value, table, number)
    for column, values in enumerate(zip(*rows, strict=True), start=1):
        longest = max(len(value) for value in values if isinstance(value, str))
        sheet.column_dimensions[get_column_letter(column)].width = min(longest + 3, 50)
        sheet.cell(1, column).font = _BOLD
    sheet.freeze_panes = "A2"


def _put(cell: Any, value: str | float | None, table: Table, number: int) -> Any:
    """Write a probability or a text into `cell`, and return the cell. Errors name row `number`."""
    if isinstance(value, float):
        cell.value, cell.number_format = value, "0.000"
        cell.alignment = Alignment(horizontal="left")  # This keeps it clear of the next word.
    elif value:
        if control := _NOT_XML.search(value):
            code = f"U+{ord(control[0]):04X}"
            table.refuse(number, f"xlsx cannot hold the control character {code}. Write .jsonl.")
        # The type keeps "=x" from being a formula, and the format does so after an edit.
        cell.value, cell.data_type, cell.number_format = value, "s", "@"
    return cell


def _saved(book: Workbook) -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
