"""What a table asks and answers, still as the text of its cells."""

from typing import NamedTuple


class Entry(NamedTuple):
    number: int  # of its row in the file
    source: str
    target: str  # blank if it is still to be predicted
    tags: str
    position: int | None = None  # of the target's column in a paradigm sheet


class Arrangement(NamedTuple):
    entries: list[Entry]
    columns: tuple[str, ...]  # the roles, in the order of the file
    header: int | None  # the number of its row
    wide: bool = False
