"""Open a file of any supported format, or a DataFrame, as a table."""

import json
import os
import re
import sys
import unicodedata
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hardattn.data.cldf import ZIP, cldf_table, file_at
from hardattn.data.delimited import text_table
from hardattn.data.encoding import decode
from hardattn.data.options import ReadOptions
from hardattn.data.table import Table, Unreadable, check_bytes, check_size, numbered_lines, row_of
from hardattn.data.training_file import UNTRAINED, TrainingFile
from hardattn.errors import DataError, without_traceback
from hardattn.settings.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from pandas import DataFrame

Readable: TypeAlias = "str | os.PathLike[str] | DataFrame"
DATAFRAME = "a DataFrame"
PANDAS_HINT = " pandas reads 'null' and 'NA' as missing unless given keep_default_na=False."
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "is an old .xls file, or has a password. Save it as plain .xlsx.",
    b"\x1f\x8b": "is compressed. Unpack it first.",
}
BINARY_STARTS = (ZIP, *_UNREADABLE)


def is_dataframe(value: object) -> bool:
    """Return whether `value` is a DataFrame, without the delay of importing pandas."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def open_table(file: Readable, options: ReadOptions, training: TrainingFile = UNTRAINED) -> Table:
    """Return the cells of a file or a DataFrame, which may go with a training file."""
    if isinstance(file, str | os.PathLike):
        path = file_at(Path(file).expanduser())
        return table_of(file_content(path), path, options, training)
    if not is_dataframe(file):
        raise DataError(f"Expected the path of a file or a DataFrame, not {type(file).__name__}.")
    return _not_empty(_frame_table(Table("the DataFrame", options, training, unit="row"), file))


def table_of(
    content: bytes, path: Path, options: ReadOptions, training: TrainingFile = UNTRAINED
) -> Table:
    """Return the cells of the file that has this content."""
    file = Table(str(path), options, training, path, content)
    return cldf_table(file, _cells_of) or _cells_of(file)


def _cells_of(file: Table) -> Table:
    check_bytes(file.name, len(file.content))
    for start, problem in _UNREADABLE.items():
        if file.content.startswith(start):
            raise DataError(f"{file.name} {problem}")
    if file.content.startswith(ZIP):
        from hardattn.data.workbook import sheet_table  # openpyxl is slow to import.

        return sheet_table(file)
    read = _json_table if file.name.lower().endswith(".jsonl") else text_table
    return _not_empty(read(file, decode(file)))


def file_stem(file: Readable) -> str:
    """Return a file's name without its suffix, or "dataframe" for a DataFrame."""
    return Path(file).stem if isinstance(file, str | os.PathLike) else "dataframe"


def safe_name(name: str) -> str:
    """Return `name` in NFC, with a hyphen for each run of characters that a file name should avoid.

    Combining marks stay, since many scripts write their vowels with them.
    """
    name = unicodedata.normalize("NFC", name)
    marks = "".join({mark for mark in name if unicodedata.category(mark).startswith("M")})
    return re.sub(rf"[^\w.{marks}-]+", "-", name)


def sheet_names(path: Path) -> list[str]:
    """Return the names of a workbook's sheets. Any other file has none."""
    from hardattn.data.xlsx import XlsxFile

    content = file_content(file_at(path))
    is_workbook = content.startswith(ZIP) and path.suffix.lower() != ".zip"
    return list(XlsxFile(content, str(path)).sheets) if is_workbook else []


def file_content(path: Path) -> bytes:
    """Read a file that the user has named, or say where it was looked for."""
    if not path.exists() or path.is_dir():
        missing = FileNotFoundError(f"There is no file {path} (looked for {path.resolve()}).")
        raise without_traceback(missing)
    with path.open("rb") as file:
        return read_bytes(file)


def read_bytes(file: BufferedIOBase) -> bytes:
    """Read a file or a pipe, but stop just past the limit on its size."""
    return b"".join(islice(iter(lambda: file.read(2**20), b""), MAX_FILE_BYTES // 2**20 + 1))


def _not_empty(table: Table) -> Table:
    if not table.width:
        raise DataError(f"{table.name} is empty.")
    return table


def _json_table(file: Table, text: str) -> Table:
    positions: dict[str, int] = {}
    rows: dict[int, list[str]] = {}
    for number, line in numbered_lines(text).items():
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            file.refuse(number, f"this is not JSON ({error}).")
        if not isinstance(record, dict):
            file.refuse(number, 'expected an object like {"source": "cat"}.')
        cells = {positions.setdefault(key, len(positions)): _as_text(record[key]) for key in record}
        check_size(file.place(number), len(rows) + 1, len(positions))
        rows[number] = row_of(cells)
    return file.with_rows("JSON Lines", [(0, list(positions)), *rows.items()], headed=True)


def _frame_table(file: Table, frame: "DataFrame") -> Table:
    """Return the cells of a DataFrame, with its rows numbered from 0 as `iloc` does."""
    check_size(file.name, *frame.shape)
    if any(frame.index.names) or frame.index.inferred_type == "string":
        frame = frame.reset_index(allow_duplicates=True)  # The index often holds the lemmas.
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    headed = not all(isinstance(label, int) for label in frame.columns)
    labels = [(-1, list(map(str, frame.columns)))] if headed else []
    rows = chain(labels, enumerate(list(map(_as_text, values)) for values in cells))
    table = file.with_rows(DATAFRAME, rows, headed=headed)
    lost = (n for n in range(len(frame)) if n not in table.rows and None in cells[n])
    table.doubt(f"left out, as there are only missing values.{PANDAS_HINT}", lost)
    return table


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    shown = str(value)[:100]
    return Unreadable(shown, f"{shown} is a {type(value).__name__}, but a cell must be text.")
