"""The grid of text cells into which every format is read, and the limits on its size."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import InitVar, dataclass, field
from itertools import compress, count
from pathlib import Path
from typing import NoReturn, Self

from hardattn.errors import DataError
from hardattn.settings.limits import MAX_CELL_CHARACTERS, MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES

Grid = dict[int, list[str]]  # The rows that are not blank, by their number in the file.
ColumnCells = dict[int, list[str]]  # The cells that are not blank, by their column's position.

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
    """Rows of text from a file, a DataFrame or a pasted list.

    Each of `numbered_rows` is checked against the limits as it arrives, so a reader that yields
    its rows one by one stops at the first that is too large. Blank rows are dropped. A row may
    be shorter than the others, so read its cells with `cell_at`.
    """

    name: str
    format: str  # This is shown to the user, as in "comma-separated text".
    numbered_rows: InitVar[Iterable[tuple[int, list[str]]]]
    unit: str = "line"
    headed: bool = False  # The first row is a header, whatever it says.
    spreadsheet: bool = False  # A lone first cell such as "word" is a heading, not a word.
    verbatim: bool = False  # Each cell is one word as it stands, be it a dash or a slash.
    path: Path | None = None
    content: bytes = b""  # The whole file, which is kept for making a copy with the gaps filled.
    encoding: str = ""
    delimiter: str = "\t"
    sheet: str | None = None
    # These are the sheets that hardattn added to the workbook, and the rows of its check list.
    added_sheets: list[str] = field(default_factory=list)
    check_list: Grid = field(default_factory=dict)
    guesses: list[str] = field(default_factory=list)  # Each of these becomes a warning.

    def __post_init__(self, numbered_rows: Iterable[tuple[int, list[str]]]) -> None:
        self.rows: Grid = {}
        self.width = 0  # The number of columns up to the last that holds something.
        for number, row in numbered_rows:
            if (text := "".join(row)).strip() or (self.headed and not self.rows):
                if len(row) > self.width:
                    last = next((at for at in reversed(range(len(row))) if row[at].strip()), -1)
                    self.width = max(self.width, last + 1)
                check_size(self.place(max(number, 0)), len(self.rows) + 1, self.width)
                if len(text) > MAX_CELL_CHARACTERS and max(map(len, row)) > MAX_CELL_CHARACTERS:
                    self.refuse(max(number, 0), CELL_TOO_LONG)
                self.rows[number] = row if len(row) <= MAX_COLUMNS else row[:MAX_COLUMNS]

    def place(self, number: int) -> str:
        """Return where the user finds this row, such as "nouns.csv, line 3"."""
        return f"{self.name}, {self.unit} {number}"

    def places(self, numbers: Iterable[int]) -> str:
        """Name some rows, as in "lines 3, 8 and 2 more"."""
        first, *others = sorted(set(numbers))
        listed = ", ".join(map(str, [first, *others[: _ROWS_NAMED - 1]]))
        rest = len(others) + 1 - _ROWS_NAMED
        return f"{self.unit}{'s' * bool(others)} {listed}{f' and {rest:,} more' * (rest > 0)}"

    def refuse(self, number: int, problem: str) -> NoReturn:
        """Raise a `DataError` about this row."""
        raise DataError(f"{self.place(number)}: {problem}")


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


def numbered_lines(text: str) -> dict[int, str]:
    """Return the lines that are not blank, by their number from 1."""
    # str.splitlines would also break at characters that can be part of a word.
    lines = enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1)
    return {number: line for number, line in lines if line.strip()}


def row_of(cells: dict[int, str]) -> list[str]:
    """Return a row with these cells at their positions, and empty cells between them."""
    row = [""] * (max(cells, default=-1) + 1)
    for position, cell in cells.items():
        row[position] = cell
    return row


def filled(row: list[str]) -> list[int]:
    """Return the positions of the cells that are not blank."""
    # `compress` skips the empty cells of a wide row much faster than a Python loop does.
    return [position for position in compress(count(), row) if row[position].strip()]


def cell_at(row: list[str], position: int | None) -> str:
    """Return the cell at this position, or "" if the row has none there."""
    return row[position] if position is not None and position < len(row) else ""


def columns_of(rows: Grid) -> ColumnCells:
    """Return the stripped cells of each column without the blank ones. An empty column gives []."""
    columns = defaultdict(list)
    for row in rows.values():
        for position in filled(row):
            columns[position].append(row[position].strip())
    return columns
