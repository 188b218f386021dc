"""Write predictions and suspected errors as xlsx workbooks, in which every word is a text cell."""

from collections import defaultdict
from collections.abc import Sequence

from hardattn.data.answers import Answer, answer_rows, answers_by_cell, records_by_row
from hardattn.data.check_list import check_rows, in_checking_order, outlook
from hardattn.data.guesses import Cell
from hardattn.data.headings import DECISION, GUESSES, PROBABILITY_OF, REMARKS, SUGGESTION_FOR
from hardattn.data.reading import Reading
from hardattn.data.table import Table
from hardattn.data.workbook import LEGEND_TITLE, OurSheet, merged_cells
from hardattn.data.xlsx import address, reporting_damage
from hardattn.data.xlsx_editor import BOLD, Look, Rows, SheetEditor, WorkbookEditor

_YELLOW, _ORANGE, _GREEN = "FFF2CC", "F8CBAD", "C6E7CE"
_ITALIC = "i"  # Unlike a colour, italics survive printing in black and white.
_GUESSED, _CHECKED = Look(_ITALIC, _YELLOW), Look("", _GREEN)
_LEGEND = [
    [LEGEND_TITLE],
    ["Your own forms look as they did."],
    ["A form that you have checked is green."],
    ["A guess is in yellow italics."],
    [],
    ["Confidence is the chance that a guess is right."],
    ["Probability is the model's own figure, and is often too high."],
    [],
    [f"The sheet '{OurSheet.CHECK}' lists the guesses, the least sure first."],
    [f"Under {DECISION!r}, write ok, the right form, or a dash for no such form."],
    ["You can also correct a yellow cell. Then upload this workbook again."],
    ["A guess that you have left alone is never learnt from."],
    [],
]


def list_workbook(rows: Rows, suffix: str) -> bytes:
    """Return a workbook with a table of answers or a check list."""
    title = OurSheet.CHECK if DECISION in rows[0] else OurSheet.ANSWERS
    return WorkbookEditor.new(title, rows, headed=True).saved(suffix)


def filled_workbook(reading: Reading, answers: list[Answer], suffix: str) -> bytes:
    """Return a copy of a sheet with its gaps filled, lists of the answers, and a legend."""
    gaps = answers_by_cell(reading, answers)
    with reporting_damage(reading.table.name):
        copy, notes = _SheetCopy(reading), {}
        hidden, left = _gaps_in_ranges(reading.table, copy.sheet, gaps)
        for cell, reason in left.items():
            remark = f"{gaps[cell].prediction()!r} was not put in, as {reason}"
            gaps[cell] = gaps[cell]._replace(remarks=[*gaps[cell].remarks, remark])
        filled = {cell for cell in gaps if gaps[cell].prediction() and cell not in left}
        for number, position in sorted(filled - hidden):
            answer, cell = gaps[number, position], (number + copy.shift, position)
            formula = ["This replaced a formula."] * copy.sheet.has_formula(*cell)
            notes[address(*cell)] = "\n".join([*_note(answer), *answer.remarks, *formula])
            copy.sheet.put(*cell, answer.prediction(), _CHECKED if answer.checked else _GUESSED)
        for number, position in reading.guessed_cells.keys() - filled:  # An old guess must go.
            copy.sheet.put(number + copy.shift, position, None)
        copy.sheet.add_notes(notes)
        if reading.schema.header:  # Without headings, new columns would be read back as data.
            _write_beside(copy, gaps, filled)
        answers = [gaps[a.entry.number, a.entry.position or 0] for a in answers]
        copy.book.add_sheet(OurSheet.ANSWERS, answer_rows(answers))
        copy.book.add_sheet(OurSheet.CHECK, check_rows(answers))
        explained = [*_LEGEND, [outlook(in_checking_order(answers))]]
        legend = SheetEditor(copy.book, copy.book.add_sheet(OurSheet.LEGEND, explained))
        legend.mark(3, 0, _CHECKED)
        legend.mark(4, 0, _GUESSED)
        return copy.book.saved(suffix)


def marked_suspects(
    reading: Reading | None, suspects: Sequence[tuple[int, int, str]], listed: Rows, suffix: str
) -> bytes:
    """Return a copy of a table with its suspect cells marked, and with a sheet that lists them.

    Each suspect is a row's number, a column's position and a suggestion. Without a table, the
    workbook has only the list.
    """
    if reading is None:
        return WorkbookEditor.new(OurSheet.SUSPECTS, listed, headed=True).saved(suffix)
    with reporting_damage(reading.table.name):
        copy, notes = _SheetCopy(reading), {}
        for number, position, suggestion in sorted(suspects, key=lambda suspect: suspect[1]):
            row, column = number + copy.shift, copy.column(SUGGESTION_FOR + copy.heading(position))
            copy.sheet.mark(row, position, Look(_ITALIC, _ORANGE))
            copy.sheet.put(row, column, suggestion, Look(colour=_ORANGE))
            notes[address(row, position)] = f"The model suggests: {suggestion}"
        copy.sheet.add_notes(notes)
        copy.book.add_sheet(OurSheet.SUSPECTS, listed)
        return copy.book.saved(suffix)


class _SheetCopy:
    """A copy of a user's table. New columns go to its right, so that none of its cells moves."""

    def __init__(self, reading: Reading) -> None:
        table, self.reading, self.schema = reading.table, reading, reading.schema
        # A sheet counts its rows from 1, but the header of a DataFrame or JSON Lines comes before.
        self.shift = max(0, 1 - next(iter(table.rows)))
        title = table.sheet or ("paradigms" if self.schema.wide else "data")
        if table.sheet:
            self.book = WorkbookEditor(table.content, table.added_sheets)
        else:
            rows = [table.rows.get(n, []) for n in range(1 - self.shift, max(table.rows) + 1)]
            self.book = WorkbookEditor.new(title, rows, headed=False)
        self.sheet = SheetEditor(self.book, title)
        # Formatting that reaches far to the right must not push the new columns out of sight.
        self.width = max([table.width, *(edge for edge in self.sheet.right_edges() if edge < 1000)])
        # A copy that was made before may have the new columns already.
        self.columns = {heading: at for at, heading in self.schema.asides.items()}

    def heading(self, position: int) -> str:
        return self.schema.heading(position) or "the target"

    def column(self, title: str) -> int:
        """Return the position of the column with this title, and add it if there is none."""
        if title not in self.columns:
            self.columns[title], self.width = self.width, self.width + 1
            self.sheet.add_column(self.width - 1, len(title))
            for number in self.schema.header[:1]:
                self.sheet.put(number + self.shift, self.width - 1, title, BOLD)
        return self.columns[title]


def _note(answer: Answer) -> list[str]:
    """Return the lines of the note on a filled cell."""
    if answer.checked:
        had = answer.entry.target.strip()
        return ["Checked by you.", *[f"Your sheet had: {had}"] * bool(had)]
    ranks = range(len(answer.ranked))
    ranked = [f"{answer.prediction(rank)}  {answer.probability(rank) or 1:.3f}" for rank in ranks]
    sure = [] if answer.confidence is None else [f"Confidence: {answer.confidence:.0%}"]
    return ["Predicted:", *ranked, *sure]


def _gaps_in_ranges(
    table: Table, sheet: SheetEditor, gaps: dict[Cell, Answer]
) -> tuple[set[Cell], dict[Cell, str]]:
    """Return the gaps that a merged range hides, and why some answers cannot be put in.

    A merged range shows only its first cell, so it is filled if all its cells get one answer.
    """
    forms = {cell: gap.prediction() for cell, gap in gaps.items() if gap.prediction()}
    covered = defaultdict(list)
    for span, number, position in merged_cells(table, sheet.merged):
        covered[span.min_row, span.min_col - 1].append((number, position))
    hidden = {cell for first, cells in covered.items() for cell in cells if cell != first}
    left: dict[Cell, str] = {}
    for first, cells in covered.items():
        if len({forms.get(cell) for cell in (first, *cells)}) > 1:
            left |= dict.fromkeys(cells, "the cell is merged with another")
    for _, number, position in merged_cells(table, sheet.arrays):
        left[number, position] = "the cell belongs to an array formula"
    return hidden, {cell: reason for cell, reason in left.items() if cell in forms}


def _write_beside(copy: _SheetCopy, gaps: dict[Cell, Answer], filled: set[Cell]) -> None:
    """Write the probability of each guess, and the remarks and the guesses of each row."""
    beside = {at: copy.column(PROBABILITY_OF + copy.heading(at)) for at in copy.schema.targets}
    remarks: dict[int, dict[str, list[str]]] = {number: defaultdict(list) for number, _ in gaps}
    for (number, position), answer in gaps.items():
        if (number, position) in filled and not answer.checked:
            probability, look = answer.probability(), Look(colour=_YELLOW)
            copy.sheet.put(number + copy.shift, beside[position], probability, look)
        else:  # An earlier copy may have a probability here.
            copy.sheet.put(number + copy.shift, beside[position], None)
        for remark in answer.remarks:
            remarks[number][remark].append(copy.heading(position))
    if REMARKS in copy.columns or any(remarks.values()):
        for number, own in remarks.items():
            named = (f"{remark} ({', '.join(headings)})" for remark, headings in own.items())
            text = "; ".join(named if copy.schema.wide else own)
            copy.sheet.put(number + copy.shift, copy.column(REMARKS), text)
    for number, text in records_by_row(copy.reading, gaps).items():
        copy.sheet.put(number + copy.shift, copy.column(GUESSES), text)
