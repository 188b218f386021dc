"""Recognise hardattn's own guesses in a file that comes back, so that no model learns from them.

A filled copy records them twice: in a column beside the forms, which stays with its row in any
format, and in a workbook's check list, where the user may also write a decision about each.
"""

from itertools import dropwhile

from hardattn.data.entries import Entry, with_target
from hardattn.data.headings import DECISION, GUESSES, heading_key
from hardattn.data.schema import Schema
from hardattn.data.table import Grid, Table, Unreadable, cell_at
from hardattn.errors import DataError

Cell = tuple[int, int]  # The number of a table's row, and a position from 0.
BETWEEN = " | "
_ACCEPTING = {"ok", "okay", "y", "yes", "right", "correct", "true", "1", "✓", "✔"}
_UNDECIDED = {"", "?", "x", "n", "no", "wrong", "false", "0", "✗", "✘"}  # These give no form.


def record(schema: Schema, position: int, form: str, confidence: float) -> str:
    """Return how the column beside the forms records a guess, as in "41% N;PL: Wälde"."""
    return f"{confidence:.0%} {schema.heading(position)}: {form}"


class Guesses:
    """The guesses that a table records. A table that hardattn did not write has none."""

    def __init__(self, table: Table, schema: Schema) -> None:
        self.table, self.schema, self.column = table, schema, schema.aside(GUESSES)
        lines = _check_lines(table.check_list if schema.aside(DECISION) is None else table.rows)
        self.listed = {(r.get("source", "").strip(), r.get("tags", "").strip()): r for r in lines}
        self.unchecked = 0
        self.forms: dict[Cell, str] = {}  # The user's form for each guess, or "" if there is none.

    def settled(self, entry: Entry, row: list[str]) -> Entry:
        """Return a guess as a gap, unless the user has changed it or has decided about it."""
        if not self.listed and self.column is None:
            return entry
        text, heading = entry.target.strip(), self.schema.heading(entry.position)
        beside = cell_at(row, self.column) + BETWEEN
        line = self.listed.get((entry.source.strip(), entry.tags.strip()))
        if line is None and f"% {heading}: " not in beside:
            return entry
        is_listed = line is not None and text == line.get("prediction", "").strip()
        if not text or is_listed or f"% {heading}: {text}{BETWEEN}" in beside:
            entry = with_target(self.schema, entry, self._decided(line or {}))
            self.unchecked += bool(text and not entry.target)
        self.forms[entry.number, entry.position or 0] = entry.target.strip()
        return entry

    def report(self) -> None:
        """Note what a user must know about the guesses that `settled` has met."""
        targets = list(map(self.schema.heading, self.schema.targets))
        if self.unchecked:
            how = f"write ok under {DECISION!r}" if self.listed else f"take it out of {GUESSES!r}"
            self.table.doubt(
                f"{self.unchecked:,} form(s) are hardattn's unchecked guesses, so they count as "
                f"gaps. To make one yours, correct it, or {how}."
            )
        elif targets == ["prediction"] and "confidence" in self.schema.headings and not self.listed:
            self.table.doubt("the targets are a model's predictions, and some may be wrong.")

    def _decided(self, line: dict[str, str]) -> str:
        """Return the form that a line of the check list has settled on, or "" if there is none."""
        decision = line.get(DECISION, "")
        if isinstance(decision, Unreadable):
            raise DataError(f"{self.table.name}, in the check list: {decision.problem}")
        if (word := decision.strip().lower()) in _ACCEPTING:
            return line.get("prediction", "")
        return "" if word in _UNDECIDED else line.get(f"prediction {word}", decision)


def _check_lines(grid: Grid) -> list[dict[str, str]]:
    """Return the rows below a check list's header, each by its headings."""
    from_header = dropwhile(lambda row: DECISION not in map(heading_key, row), grid.values())
    header = list(map(heading_key, next(from_header, [])))
    return [dict(zip(header, row, strict=False)) for row in from_header]
