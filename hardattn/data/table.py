"""A grid of text cells: what every file format is read into."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, Self

from hardattn.errors import DataError

Grid = dict[int, list[str]]  # the rows that are not blank, by their number in the file


class Unreadable(str):
    """A cell whose text is lost, such as a word that became a date. An error only if it is used."""

    problem: str

    def __new__(cls, shown: str, problem: str) -> Self:
        cell = super().__new__(cls, shown)
        cell.problem = problem
        return cell


@dataclass
class Table:
    name: str
    format: str  # in words, for the user
    rows: Grid
    unit: str = "line"
    headed: bool = False  # the first row is a header, whatever it says
    spreadsheet: bool = False  # a lone first cell such as "word" is a heading, not a word
    path: Path | None = None
    workbook: bytes | None = None  # as it was read, for a copy with the gaps filled
    sheet: str | None = None
    sha256: str | None = None
    guesses: list[str] = field(default_factory=list)  # each becomes a warning

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def refuse(self, number: int, problem: str) -> NoReturn:
        raise DataError(f"{self.place(number)}: {problem}")


def is_blank(row: list[str]) -> bool:
    return not any(cell.strip() for cell in row)


def filled(row: list[str]) -> list[int]:
    """The positions of the cells that hold something."""
    return [position for position, cell in enumerate(row) if cell.strip()]


def cell_at(row: list[str], position: int | None) -> str:
    return row[position] if position is not None and position < len(row) else ""


def column_at(rows: Grid, position: int) -> list[str]:
    return [cell_at(row, position).strip() for row in rows.values()]


def rows_after(rows: Grid, header: int | None) -> Grid:
    return {number: row for number, row in rows.items() if header is None or number > header}
