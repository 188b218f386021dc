"""The sources, targets and tags that were found in a table, still as the text of their cells."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


class Entry(NamedTuple):
    """One row of a long table, or one cell of a paradigm sheet."""

    number: int  # The number of its row in the file.
    source: str
    target: str  # This is blank if it is still to be predicted.
    tags: str
    position: int | None = None  # The column of the target in a paradigm sheet, counted from 0.


@dataclass(frozen=True)
class Arrangement:
    """The entries of a table, and where in the table they were found.

    Attributes:
        stored: The entries of a long table. A paradigm sheet can have millions of gaps, so it
            stores its given forms, and only enough gaps to hold each lemma and heading once.
        columns: The roles of the columns, in the order of the file.
        header: The number of the header's row, if there is one.
        form_tags: The heading of each column of forms, by position, if it is a paradigm sheet.
    """

    stored: list[Entry]
    columns: tuple[str, ...]
    header: int | None
    form_tags: dict[int, str] = field(default_factory=dict)

    @property
    def wide(self) -> bool:
        """Whether the table is a paradigm sheet."""
        return bool(self.form_tags)

    @cached_property
    def sources(self) -> dict[int, str]:
        """The source of each row, by the row's number."""
        return {entry.number: entry.source for entry in self.stored}

    @cached_property
    def entries(self) -> list[Entry]:
        """All entries in the order of the file, with every gap of a paradigm sheet."""
        if not self.wide:
            return self.stored
        forms = {(entry.number, entry.position): entry.target for entry in self.stored}
        return [
            Entry(number, source, forms.get((number, position), ""), tags, position)
            for number, source in self.sources.items()
            for position, tags in self.form_tags.items()
        ]
