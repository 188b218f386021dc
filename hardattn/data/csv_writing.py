"""Write a sheet with its gaps filled, or a table of answers, as CSV that Excel opens rightly."""

import re
from collections import defaultdict
from functools import partial

from hardattn.data.answers import Answer, answers_by_cell, records_by_row
from hardattn.data.headings import GUESSES
from hardattn.data.reading import Reading
from hardattn.data.table import Table, row_of
from hardattn.errors import warn

_ENCODING = "utf-8-sig"  # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
_FORMULA = re.compile(r"[=+@-](?![\d.-]*$)")  # A dash or a negative number is harmless.


def answers_csv(table: Table, rows: list[list[str | float | None]], numbers: list[int]) -> bytes:
    """Return a header and rows of answers. Errors name the table's rows of these numbers."""
    # An alignment such as "+ge s a g +t" would be taken for a formula.
    kept = [at for at, heading in enumerate(rows[0]) if heading != "alignment"]
    texts = (["" if row[at] is None else str(row[at]) for at in kept] for row in rows)
    return "".join(map(partial(_line, table), [0, *numbers], texts)).encode(_ENCODING)


def filled_csv(reading: Reading, answers: list[Answer]) -> bytes:
    """Return a sheet with its gaps filled, and with a last column that names the guesses.

    If it is CSV, all other text stays as it was.
    """
    table, schema, cells = reading.table, reading.schema, answers_by_cell(reading, answers)
    forms: dict[int, dict[int, str]] = defaultdict(dict)
    for (number, position), answer in cells.items():
        if answer.prediction() or (number, position) in reading.guessed_cells:
            forms[number][position] = answer.prediction()
    last = table.width if (earlier := schema.aside(GUESSES)) is None else earlier
    records = records_by_row(reading, cells)
    if schema.header and (any(records.values()) or last < table.width):
        for number in [*schema.header[:1], *schema.body]:
            forms[number][last] = GUESSES if number in schema.header else records.get(number, "")
    elif any(records.values()):
        problem = f"{table.name} has no header, so nothing in CSV can mark the guesses."
        warn(f"{problem} To tell them from your own forms, write .xlsx.")
    if table.spreadsheet and not table.sheet and table.delimiter != " ":
        return _filled_text(table, forms)
    numbers = range(min(1, min(table.rows)), max(table.rows) + 1)
    rows = (_filled(table.rows.get(n, []), forms[n], table.width) for n in numbers)
    return "".join(map(partial(_line, table), numbers, rows)).encode(_ENCODING)


def _filled_text(table: Table, forms: dict[int, dict[int, str]]) -> bytes:
    """Return the table's own file with these forms, which are given by line and position."""
    text, mark = table.content.decode(table.encoding).lstrip("\ufeff"), re.escape(table.delimiter)
    # A cell in quotes may hold the delimiter and line breaks, except between tabs.
    quoted = "" if table.delimiter == "\t" else r' *"(?:[^"]|"")*+" *|'
    cell = rf"(?:{quoted}[^{mark}\r\n]*)"
    number, lines = 1, []
    for line, end in re.findall(rf"({cell}(?:{mark}{cell})*)(\r\n|\r|\n|\Z)", text):
        own = {at: _quoted(table, number, f, table.delimiter) for at, f in forms[number].items()}
        cells = _filled(re.findall(rf"(?:^|{mark})({cell})", line), own, 0)
        lines.append(table.delimiter.join(cells) + end)
        number += 1 + len(re.findall(r"\r\n|\r|\n", line))
    # Excel splits at tabs, and reads a line such as "sep=;" without losing letters, only in UTF-16.
    needs_utf16 = table.encoding.upper().startswith("UTF-16") or text.startswith(("sep=", '"sep='))
    return "".join(lines).encode("utf-16" if needs_utf16 else _ENCODING)


def _filled(row: list[str], forms: dict[int, str], width: int) -> list[str]:
    """Return a row of at least this width, with the forms at their positions."""
    return row_of(dict.fromkeys(range(width), "") | dict(enumerate(row)) | forms)


def _line(table: Table, number: int, cells: list[str]) -> str:
    return ",".join(_quoted(table, number, cell, ",") for cell in cells) + "\r\n"


def _quoted(table: Table, number: int, cell: str, delimiter: str) -> str:
    """Return a cell as CSV has it. Errors name row `number`."""
    if _FORMULA.match(cell):
        problem = f"a spreadsheet would take {cell!r} in CSV for a formula. Write .xlsx."
        table.refuse(number, problem)
    return '"{}"'.format(cell.replace('"', '""')) if set(cell) & {*'"\r\n', delimiter} else cell
