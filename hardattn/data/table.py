"""The grid of text cells into which every format is read, and the limits on its size."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import compress, count
from pathlib import Path
from typing import Any, NoReturn, Self

from hardattn.data.options import ReadOptions
from hardattn.data.training_file import UNTRAINED, TrainingFile
from hardattn.errors import DataError
from hardattn.settings.limits import MAX_CELL_CHARACTERS, MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES

Grid = dict[int, list[str]]  # The rows that are not blank, by their number in the file.

_ROWS_NAMED = 8
CELL_TOO_LONG = (
    f"a cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters. Shorten or remove "
    "it. If it holds many words, check the line ends, and that every quote is closed."
)


class Unreadable(str):
    """A cell whose text is lost, such as a word that a spreadsheet turned into a date.

    Its `problem` is raised only if the cell is used, so a column of dates can be left out.
    """

    problem: str

    def __new__(cls, shown: str, problem: str) -> Self:
        cell = super().__new__(cls, shown)
        cell.problem = problem
        return cell


@dataclass
class Table:
    """Rows of text from a file, a DataFrame or a pasted list, and what says how to read them.

    A table starts without rows, and the reader of its format calls `with_rows`. A row may be
    shorter than the others, so read its cells with `cell_at`.
    """

    name: str
    options: ReadOptions
    training: TrainingFile = UNTRAINED  # This decides whatever the options leave open.
    path: Path | None = None
    content: bytes = b""  # The whole file, which is kept for making a copy with the gaps filled.
    encoding: str = ""
    format: str = ""  # This is shown to the user, as in "comma-separated text".
    rows: Grid = field(default_factory=dict)
    width: int = 0  # The number of columns up to the last that holds something.
    unit: str = "line"
    headed: bool = False  # The first row is a header, whatever it says.
    spreadsheet: bool = False  # A lone first cell such as "word" is a heading, not a word.
    delimiter: str = "\t"
    quoted: bool = False  # A program has put quotes around tab-separated cells.
    sheet: str | None = None
    # These are the sheets that hardattn added to the workbook, and the rows of its check list.
    added_sheets: list[str] = field(default_factory=list)
    check_list: Grid = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # Each of these becomes a warning.

    def with_rows(self, format: str, rows: Iterable[tuple[int, list[str]]], **traits: Any) -> Self:
        """Return a copy with these numbered rows, except blank ones, and with other `traits`.

        Each row is checked against the limits as it arrives, so a reader that yields its rows one
        by one stops at the first that is too large.
        """
        table = replace(self, format=format, rows={}, width=0, doubts=[*self.doubts], **traits)
        for number, row in rows:
            if (text := "".join(row)).strip() or (table.headed and not table.rows):
                if len(row) > table.width:
                    table.width = max(table.width, 1 + max(filled(row), default=-1))
                check_size(table.place(number), len(table.rows) + 1, table.width)
                if len(text) > MAX_CELL_CHARACTERS and max(map(len, row)) > MAX_CELL_CHARACTERS:
                    table.refuse(number, CELL_TOO_LONG)
                table.rows[number] = row if len(row) <= MAX_COLUMNS else row[:MAX_COLUMNS]
        return table

    def place(self, number: int) -> str:
        """Return where the user finds this row, such as "nouns.csv, line 3"."""
        return f"{self.name}, {self.unit} {max(number, 0)}"  # A DataFrame's header is row -1.

    def places(self, numbers: Iterable[int]) -> str:
        """Name some rows, as in "lines 3, 8 and 2 more"."""
        first, *others = sorted(set(numbers))
        listed = ", ".join(map(str, [first, *others[: _ROWS_NAMED - 1]]))
        rest = len(others) + 1 - _ROWS_NAMED
        return f"{self.unit}{'s' * bool(others)} {listed}{f' and {rest:,} more' * (rest > 0)}"

    def doubt(self, message: str, numbers: Iterable[int] | None = None) -> None:
        """Note a warning about the table, or about these rows if there are any."""
        if numbers is None:
            self.doubts.append(f"{self.name}: {message}")
        elif numbers := set(numbers):
            self.doubts.append(f"{self.name}, {self.places(numbers)}: {message}")

    def refuse(self, number: int, problem: str) -> NoReturn:
        """Raise a `DataError` about this row."""
        raise DataError(f"{self.place(number)}: {problem}") from None


def check_size(place: str, rows: int, columns: int) -> None:
    """Raise `DataError` if a table of this shape has too many columns or cells."""
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{place}: there are {columns:,} columns, but the limit is {MAX_COLUMNS:,} columns. "
            "Remove the columns that are not needed, and any stray cell far to the right."
        )
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{place}: {rows:,} rows of {columns:,} column(s) are more than the limit of "
            f"{MAX_CELLS:,} cells, counting empty ones. Split the data, or remove columns."
        )


def check_bytes(name: str, size: int) -> None:
    """Raise `DataError` if a file of this size is too large."""
    if size > MAX_FILE_BYTES:
        raise DataError(f"{name} is larger than the limit of {MAX_FILE_BYTES:,} bytes. Split it.")


def split_lines(text: str) -> list[str]:
    """Split text at its line ends. `str.splitlines` also splits at characters within a word."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def numbered_lines(text: str) -> dict[int, str]:
    """Return the lines that are not blank, by their number from 1."""
    return {number: line for number, line in enumerate(split_lines(text), 1) if line.strip()}


def row_of(cells: dict[int, str]) -> list[str]:
    """Return a row with these cells at their positions, and empty cells between them."""
    return [cells.get(position, "") for position in range(max(cells, default=-1) + 1)]


def filled(row: list[str]) -> list[int]:
    """Return the positions of the cells that are not blank."""
    # `compress` skips the empty cells of a wide row much faster than a Python loop does.
    return [position for position in compress(count(), row) if row[position].strip()]


def cell_at(row: list[str], position: int | None) -> str:
    """Return the cell at this position, or "" if the row has none there."""
    return row[position] if position is not None and position < len(row) else ""


def columns_of(rows: Grid) -> dict[int, list[str]]:
    """Return the stripped cells of each column without the blank ones. An empty column gives []."""
    columns = defaultdict(list)
    for row in rows.values():
        for position in filled(row):
            columns[position].append(row[position].strip())
    return columns
