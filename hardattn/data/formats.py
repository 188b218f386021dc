"""Open a file of any supported format, or a DataFrame, as a table."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hardattn.data.delimited import check_text_size, numbered_lines, text_table
from hardattn.data.encoding import decode
from hardattn.data.options import ReadOptions
from hardattn.data.table import Table, Unreadable, check_bytes, check_size, row_of
from hardattn.errors import DataError

if TYPE_CHECKING:
    from pandas import DataFrame

Readable: TypeAlias = "str | os.PathLike[str] | DataFrame"
DATAFRAME = "a DataFrame"
_ZIP, _OLD_OFFICE, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"


def is_dataframe(value: object) -> bool:
    """Return whether `value` is a DataFrame, without the delay of importing pandas."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def open_table(file: Readable, options: ReadOptions) -> Table:
    """Return the cells of a file or a DataFrame. Raise `DataError` if it has none."""
    if isinstance(file, str | os.PathLike):
        table = _file_table(Path(file).expanduser(), options)
    elif is_dataframe(file):
        table = _frame_table(file)
    else:
        raise DataError(f"Expected the path of a file or a DataFrame, not {type(file).__name__}.")
    if not table.width:
        raise DataError(f"{table.name} is empty.")
    return table


def _file_table(path: Path, options: ReadOptions) -> Table:
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path} (looked for {path.resolve()}).")
    content, name = b"".join(_blocks(path)), str(path)
    if content.startswith(_OLD_OFFICE):
        raise DataError(f"{path} is an old .xls file, or has a password. Save it as plain .xlsx.")
    if content.startswith(_GZIP):
        raise DataError(f"{path} is compressed. Unpack it first.")
    if content.startswith(_ZIP):
        from hardattn.data.workbook import sheet_table

        table = sheet_table(content, name, options.sheet)
    else:
        text, encoding, guesses = decode(content, name, options.encoding)
        check_text_size(text, name, options.delimiter)
        is_json = path.suffix.lower() == ".jsonl"
        table = _json_table(text, name) if is_json else text_table(text, name, options)
        table.format += f" in {encoding}"
        table.guesses += guesses
    table.path, table.sha256 = path, hashlib.sha256(content).hexdigest()
    return table


def _blocks(path: Path) -> Iterator[bytes]:
    """Yield the content of a file, and stop with an error at the limit on its size."""
    size = 0  # A pipe does not know its size, so the bytes are counted as they come.
    with path.open("rb") as file:
        while block := file.read(2**20):
            check_bytes(str(path), size := size + len(block))
            yield block


def _json_table(text: str, name: str) -> Table:
    positions: dict[str, int] = {}
    records = {}
    for number, line in numbered_lines(text).items():
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise DataError(f"{name}, line {number}: this is not JSON ({error}).") from None
        if not isinstance(record, dict):
            raise DataError(f'{name}, line {number}: expected an object like {{"source": "cat"}}.')
        records[number] = {
            positions.setdefault(key, len(positions)): _as_text(record[key]) for key in record
        }
        check_size(f"{name}, line {number}", len(records), len(positions))
    rows = ((number, row_of(cells)) for number, cells in records.items())
    return Table(name, "JSON Lines", chain([(0, list(positions))], rows), headed=True)


def _frame_table(frame: "DataFrame") -> Table:
    """Return the cells of a DataFrame, with its rows numbered from 0 as `iloc` does."""
    check_size("the DataFrame", *frame.shape)
    if any(frame.index.names) or frame.index.inferred_type == "string":
        frame = frame.reset_index(allow_duplicates=True)  # The index often holds the lemmas.
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    headed = not all(isinstance(label, int) for label in frame.columns)
    labels = [(-1, list(map(str, frame.columns)))] if headed else []
    rows = chain(labels, enumerate(list(map(_as_text, values)) for values in cells))
    table = Table("the DataFrame", DATAFRAME, rows, unit="row", headed=headed)
    if lost := [n for n in range(len(frame)) if n not in table.rows and None in cells[n]]:
        table.guesses.append(
            f"{len(lost):,} row(s) of the DataFrame hold only missing values and were left out, "
            f"first row {lost[0]}. pandas reads words such as 'null' and 'NA' as missing unless "
            "it is given keep_default_na=False."
        )
    return table


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    shown = str(value)[:100]
    return Unreadable(shown, f"{shown} is a {type(value).__name__}, but a cell must be text.")
