"""Opening any supported file, or a DataFrame, as a table."""

import hashlib
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hardattn.data.delimited import numbered_lines, text_table
from hardattn.data.encoding import decode
from hardattn.data.options import ReadOptions
from hardattn.data.table import Table, Unreadable, is_blank
from hardattn.errors import DataError

if TYPE_CHECKING:
    from pandas import DataFrame

Readable: TypeAlias = "str | os.PathLike[str] | DataFrame"
DATAFRAME = "a DataFrame"
_ZIP, _OLD_OFFICE, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"


def is_dataframe(value: object) -> bool:
    # Whoever has a DataFrame has imported pandas; nobody else should wait for it.
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def open_table(file: Readable, options: ReadOptions) -> Table:
    if isinstance(file, str | os.PathLike):
        table = _file_table(Path(file).expanduser(), options)
    elif is_dataframe(file):
        table = _frame_table(file)
    else:
        raise DataError(f"Expected the path of a file or a DataFrame, not {type(file).__name__}.")
    if not table.rows:
        raise DataError(f"{table.name} is empty.")
    return table


def _file_table(path: Path, options: ReadOptions) -> Table:
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path} (looked for {path.resolve()}).")
    content, name = path.read_bytes(), str(path)
    if content.startswith(_OLD_OFFICE):
        raise DataError(f"{path} is an old .xls file, or has a password. Save it as plain .xlsx.")
    if content.startswith(_GZIP):
        raise DataError(f"{path} is compressed: unpack it first.")
    if content.startswith(_ZIP):
        from hardattn.data.workbook import sheet_table

        table = sheet_table(content, name, options.sheet)
    else:
        text, encoding, guess = decode(content, name, options.encoding)
        is_json = path.suffix.lower() == ".jsonl"
        table = _json_table(text, name) if is_json else text_table(text, name, options)
        table.format += f" in {encoding}"
        table.guesses += [guess] if guess else []
    table.path, table.sha256 = path, hashlib.sha256(content).hexdigest()
    return table


def _json_table(text: str, name: str) -> Table:
    records = {}
    for number, line in numbered_lines(text).items():
        try:
            records[number] = json.loads(line)
        except ValueError as error:
            raise DataError(f"{name}, line {number}: this is not JSON ({error}).") from None
        if not isinstance(records[number], dict):
            raise DataError(f'{name}, line {number}: expected an object like {{"source": "cat"}}.')
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    rows = {n: [_as_text(record.get(key)) for key in keys] for n, record in records.items()}
    return Table(name, "JSON Lines", {0: keys, **rows} if keys else {}, headed=True)


def _frame_table(frame: "DataFrame") -> Table:
    """Rows are numbered by position, as by `iloc`."""
    if any(frame.index.names) or frame.index.inferred_type == "string":
        frame = frame.reset_index(allow_duplicates=True)  # a paradigm's lemmas are often the index
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = {
        n: row for n, values in enumerate(cells) if not is_blank(row := [*map(_as_text, values)])
    }
    table = Table("the DataFrame", DATAFRAME, rows, unit="row")
    if lost := [n for n in range(len(frame)) if n not in rows and None in cells[n]]:
        table.guesses.append(
            f"{len(lost):,} row(s) of the DataFrame hold only missing values and were left out, "
            f"first row {lost[0]}. pandas reads words such as 'null' and 'NA' as missing unless "
            "it is given keep_default_na=False."
        )
    if not all(isinstance(label, int) for label in frame.columns):
        table.rows, table.headed = {-1: list(map(str, frame.columns)), **rows}, True
    return table


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    return Unreadable(
        str(value), f"{value!r} is a {type(value).__name__}, but a cell must be text."
    )
