"""Predictions as xlsx workbooks, in which every word is a text cell."""

import io
import re
from copy import copy
from typing import Any

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from hardattn.data.answers import Answer, answer_rows
from hardattn.data.reading import Reading
from hardattn.data.table import Table, cell_at, filled
from hardattn.data.wide import PROBABILITY_OF
from hardattn.data.workbook import open_workbook

_FILLED = PatternFill("solid", fgColor="FFFFF2CC")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def answers_workbook(reading: Reading, answers: list[Answer]) -> bytes:
    book = Workbook()
    _write_answers(book.worksheets[0], "predictions", reading.table, answers)
    return _saved(book)


def filled_paradigms(reading: Reading, answers: list[Answer]) -> bytes:
    """A copy of the sheet with its gaps filled and marked.

    The probabilities go to the right of the table, so that no given cell moves.
    """
    table, (entries, _, header, _) = reading.table, reading.arrangement
    assert header is not None
    shift = max(0, 1 - header)  # a DataFrame's rows are not numbered from 1
    book, sheet = _copy_of(table, shift)
    headings = table.rows[header]
    after = max(sheet.max_column if sheet.max_column < 1000 else 0, _width(table))
    known = {heading: position + 1 for position, heading in enumerate(headings)}
    beside = {}
    for position in dict.fromkeys(entry.position for entry in entries):
        title = PROBABILITY_OF + cell_at(headings, position).strip()
        if title not in known:  # it is there if this sheet has been filled before
            after += 1
            _put(sheet.cell(header + shift, after), title, table, header).font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(after)].width = len(title) + 3
        beside[position] = known.pop(title, after)

    for answer in answers:
        number, position = answer.entry.number, answer.entry.position
        assert position is not None
        cell = sheet.cell(number + shift, position + 1)
        if cell.coordinate in sheet.merged_cells:  # blank, and a gap in each cell that it spans
            spanned = next(r for r in sheet.merged_cells.ranges if cell.coordinate in r)
            sheet.unmerge_cells(spanned.coord)
            cell = sheet.cell(number + shift, position + 1)
        _put(cell, answer.best.prediction, table, number).fill = _FILLED
        font: Any = copy(cell.font)
        font.italic = True  # the mark must survive printing in black and white
        cell.font = font
        if cell.comment is None:
            ranking = (f"{c.prediction}  {c.probability:.3f}" for c in answer.candidates)
            text = _NOT_XML.sub("", "\n".join(["Predicted:", *ranking]))
            cell.comment = Comment(text, "hardattn", height=130, width=260)
        probability = sheet.cell(number + shift, beside[position])
        _put(probability, answer.best.probability, table, number).fill = _FILLED
    _write_answers(book.create_sheet(), "predictions", table, answers)
    return _saved(book)


def _width(table: Table) -> int:
    return 1 + max(max(filled(row), default=0) for row in table.rows.values())


def _copy_of(table: Table, shift: int) -> tuple[Workbook, Worksheet]:
    if table.workbook is not None and table.sheet is not None:
        book = open_workbook(table.workbook, table.name, rich_text=True)
        return book, book[table.sheet]
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "paradigms"
    for number, row in table.rows.items():
        for position in filled(row):
            _put(sheet.cell(number + shift, position + 1), str(row[position]), table, number)
    for column in range(1, _width(table) + 1):
        sheet.column_dimensions[get_column_letter(column)].width = 18
    return book, sheet


def _write_answers(sheet: Worksheet, title: str, table: Table, answers: list[Answer]) -> None:
    sheet.title = title  # openpyxl numbers it if the workbook has one of that name
    rows = answer_rows(answers)
    numbers = [0, *(answer.entry.number for answer in answers)]
    for line, (number, row) in enumerate(zip(numbers, rows, strict=True), start=1):
        for column, value in enumerate(row, start=1):
            _put(sheet.cell(line, column), value, table, number)
    for column, values in enumerate(zip(*rows, strict=True), start=1):
        longest = max(len(value) for value in values if isinstance(value, str))
        sheet.column_dimensions[get_column_letter(column)].width = min(longest + 3, 50)
        sheet.cell(1, column).font = Font(bold=True)
    sheet.freeze_panes = "A2"


def _put(cell: Any, value: str | float | None, table: Table, number: int) -> Any:
    if isinstance(value, float):
        cell.value, cell.number_format = value, "0.000"
        cell.alignment = Alignment(horizontal="left")  # under its heading, clear of the next word
    elif value:
        if control := _NOT_XML.search(value):
            code = f"U+{ord(control[0]):04X}"
            table.refuse(number, f"xlsx cannot hold the control character {code}. Write .jsonl.")
        # The type keeps =x from being a formula now, and the format when the cell is edited.
        cell.value, cell.data_type, cell.number_format = value, "s", "@"
    return cell


def _saved(book: Workbook) -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
