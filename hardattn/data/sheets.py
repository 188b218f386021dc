"""Write predictions and suspected errors as xlsx workbooks, in which every word is a text cell."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import Any

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from hardattn.data.answers import PredictedRow, answer_rows
from hardattn.data.headings import PROBABILITY_OF, REMARKS, SUGGESTION_FOR
from hardattn.data.reading import Reading
from hardattn.data.table import Table, cell_at, filled
from hardattn.data.workbook import ANSWERS_SHEET, SUSPECTS_SHEET, merged_cells
from hardattn.data.xlsx import WorkbookCopy, XlsxFile

Rows = Sequence[Sequence[str | float | None]]  # The first row is a header.
_FILLED = PatternFill("solid", fgColor="FFFFF2CC")
_SUSPECT = PatternFill("solid", fgColor="FFF8CBAD")
_BOLD = Font(bold=True)
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def answers_workbook(reading: Reading, answers: list[PredictedRow]) -> bytes:
    """Return a workbook with a row for each answer."""
    book = Workbook()
    _write_answers(book.worksheets[0], reading.table, answers)
    return _saved(book)


def filled_paradigms(reading: Reading, answers: list[PredictedRow]) -> bytes:
    """Return a copy of a paradigm sheet with its gaps filled, and with a sheet of the answers."""
    table, sheet = reading.table, _SheetCopy(reading)
    headings = {at: reading.schema.headings[at].strip() for at in reading.schema.targets}
    beside = {at: sheet.column(PROBABILITY_OF + heading) for at, heading in headings.items()}
    gaps = {(answer.entry.number, answer.entry.position) for answer in answers}
    # A blank merged cell is a gap in each cell that it spans, so it is split.
    merged = sheet.sheet.merged_cells
    merged.ranges -= {s for s, *cell in merged_cells(table, merged.ranges) if tuple(cell) in gaps}

    remarks: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        number, position = answer.entry.number, answer.entry.position
        assert position is not None
        cell = sheet.cell(number, position)
        ranked = (f"{c.prediction}  {c.probability or 1:.3f}" for c in answer.candidates)
        notes = ["Predicted:", *ranked, *answer.remarks]
        if cell.data_type == "f":  # A formula that gives empty text is a gap.
            notes.append(f"This replaced the formula {getattr(cell.value, 'text', cell.value)}")
        _mark(_put(cell, answer.best.prediction, table, number), _FILLED, notes)
        sheet.put(number, beside[position], answer.best.probability).fill = _FILLED
        for remark in answer.remarks:
            remarks[number][remark].append(headings[position])
    column = sheet.column(REMARKS) if remarks else 0
    for number, own in remarks.items():
        sheet.put(number, column, "; ".join(f"{k} ({', '.join(v)})" for k, v in own.items()))
    _write_answers(sheet.book.create_sheet(), table, answers)
    return sheet.saved()


def marked_suspects(
    reading: Reading | None, suspects: Sequence[tuple[int, int, str]], listed: Rows
) -> bytes:
    """Return a copy of a table with its suspect cells marked, and with a sheet that lists them.

    Each suspect is a row's number, a column's position and a suggestion. Without a table, the
    workbook has only the list.
    """
    if reading is None:
        book = Workbook()
        _write_rows(book.worksheets[0], SUSPECTS_SHEET, listed, Table("The data", "", ()))
        return _saved(book)
    sheet = _SheetCopy(reading)
    for number, position, suggestion in sorted(suspects, key=lambda suspect: suspect[1]):
        heading = cell_at(reading.schema.headings, position).strip() or "the target"
        _mark(sheet.cell(number, position), _SUSPECT, [f"The model suggests: {suggestion}"])
        sheet.put(number, sheet.column(SUGGESTION_FOR + heading), suggestion).fill = _SUSPECT
    _write_rows(sheet.book.create_sheet(), SUSPECTS_SHEET, listed, reading.table)
    return sheet.saved()


class _SheetCopy:
    """A copy of a user's table. New columns go to its right, so that none of its cells moves."""

    def __init__(self, reading: Reading) -> None:
        self.table = table = reading.table
        self.original = WorkbookCopy(XlsxFile(table.content, table.name)) if table.sheet else None
        self.book = self.original.book if self.original else Workbook()
        self.sheet = self.book[table.sheet] if table.sheet else self.book.worksheets[0]
        if not table.sheet:
            _write_table(self.sheet, "paradigms" if reading.schema.wide else "data", table)
        self.header = reading.schema.header[:1]
        edges = [self.sheet.max_column, *(s.max_col for s in self.sheet.merged_cells.ranges)]
        # Formatting that reaches far to the right must not push the new columns out of sight.
        self.width = max([table.width, *(edge for edge in edges if edge < 1000)])
        # A copy that was made before may have the new columns already.
        self.columns = {heading: at for at, heading in reading.schema.asides.items()}

    def cell(self, number: int, position: int) -> Any:
        return self.sheet.cell(number + _row_shift(self.table), position + 1)

    def put(self, number: int, position: int, value: str | float | None) -> Any:
        return _put(self.cell(number, position), value, self.table, number)

    def column(self, title: str) -> int:
        """Return the position of the column with this title, and add it if there is none."""
        if title not in self.columns:
            self.columns[title], self.width = self.width, self.width + 1
            self.sheet.column_dimensions[get_column_letter(self.width)].width = len(title) + 3
            for number in self.header:
                self.put(number, self.width - 1, title).font = _BOLD
        return self.columns[title]

    def saved(self) -> bytes:
        content = _saved(self.book)
        return self.original.restore_values(content) if self.original else content


def _mark(cell: Any, fill: PatternFill, notes: list[str]) -> None:
    font: Any = copy(cell.font)
    font.italic = True  # Unlike the colour, italics survive printing in black and white.
    cell.font, cell.fill = font, fill
    if cell.comment is None:
        cell.comment = Comment(
            _NOT_XML.sub("", "\n".join(notes)), "hardattn", height=130, width=260
        )


def _row_shift(table: Table) -> int:
    """Return what to add to a row's number to get its row in the sheet, which counts from 1."""
    return max(0, 1 - next(iter(table.rows)))


def _write_table(sheet: Worksheet, title: str, table: Table) -> None:
    sheet.title, shift = title, _row_shift(table)
    for number, row in table.rows.items():
        for position in filled(row):
            _put(sheet.cell(number + shift, position + 1), str(row[position]), table, number)
    for column in range(1, table.width + 1):
        sheet.column_dimensions[get_column_letter(column)].width = 18


def _write_answers(sheet: Worksheet, table: Table, answers: list[PredictedRow]) -> None:
    numbers = [0, *(answer.entry.number for answer in answers)]
    _write_rows(sheet, ANSWERS_SHEET, answer_rows(answers), table, numbers)


def _write_rows(
    sheet: Worksheet, title: str, rows: Rows, table: Table, numbers: Sequence[int] = ()
) -> None:
    """Fill an empty sheet. Errors name each row by its number in `numbers`, if that is given."""
    sheet.title = title  # openpyxl adds a number if that name is taken.
    for line, row in enumerate(rows):
        for column, value in enumerate(row, start=1):
            _put(sheet.cell(line + 1, column), value, table, numbers[line] if numbers else line)
    for column, values in enumerate(zip(*rows, strict=True), start=1):
        longest = max(len(value) for value in values if isinstance(value, str))
        sheet.column_dimensions[get_column_letter(column)].width = min(longest + 3, 50)
        sheet.cell(1, column).font = _BOLD
    sheet.freeze_panes = "A2"


def _put(cell: Any, value: str | float | None, table: Table, number: int) -> Any:
    """Write a number or a text into `cell`, and return the cell. Errors name row `number`."""
    if isinstance(value, int | float):
        cell.value, cell.number_format = value, "0.000" if isinstance(value, float) else "0"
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
