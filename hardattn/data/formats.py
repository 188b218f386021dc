"""Open a file of any supported format, or a DataFrame, as a table."""

import json
import os
import re
import sys
import unicodedata
from dataclasses import replace
from functools import partial
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hardattn.data.cldf import cldf_table, file_at
from hardattn.data.delimited import check_text_size, text_table
from hardattn.data.encoding import decode
from hardattn.data.options import ReadOptions
from hardattn.data.table import Table, Unreadable, check_bytes, check_size, numbered_lines, row_of
from hardattn.data.training_file import TrainingFile
from hardattn.errors import DataError, without_traceback
from hardattn.settings.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from pandas import DataFrame

Readable: TypeAlias = "str | os.PathLike[str] | DataFrame"
DATAFRAME = "a DataFrame"
_ZIP, _OLD_OFFICE, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"


def is_dataframe(value: object) -> bool:
    """Return whether `value` is a DataFrame, without the delay of importing pandas."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def open_table(file: Readable, options: ReadOptions, training: TrainingFile | None = None) -> Table:
    """Return the cells of a file or a DataFrame, which may go with a training file."""
    if isinstance(file, str | os.PathLike):
        path = file_at(Path(file).expanduser())
        return table_of(file_content(path), path, options, training)
    if not is_dataframe(file):
        raise DataError(f"Expected the path of a file or a DataFrame, not {type(file).__name__}.")
    return _not_empty(_frame_table(file))


def table_of(
    content: bytes, path: Path, options: ReadOptions, training: TrainingFile | None = None
) -> Table:
    """Return the cells of the file that has this content."""
    as_text = ReadOptions(encoding=options.encoding, delimiter=options.delimiter)
    if forms := cldf_table(content, path, partial(_table_of, options=as_text)):
        forms.format, forms.path, forms.content = "a CLDF data set", path, content
        return forms
    return _table_of(content, path, options, training)


def _table_of(
    content: bytes, path: Path, options: ReadOptions, training: TrainingFile | None = None
) -> Table:
    check_bytes(name := str(path), len(content))
    training = training or TrainingFile()
    if content.startswith(_OLD_OFFICE):
        raise DataError(f"{path} is an old .xls file, or has a password. Save it as plain .xlsx.")
    if content.startswith(_GZIP):
        raise DataError(f"{path} is compressed. Unpack it first.")
    if content.startswith(_ZIP):
        from hardattn.data.workbook import sheet_table
        from hardattn.data.xlsx import XlsxFile

        usual = training.layout and training.layout.sheet
        if options.sheet is None and usual and usual in XlsxFile(content, name).members:
            options = replace(options, sheet=usual)
        table = sheet_table(content, name, options)
    else:
        text, encoding, guesses = decode(content, name, options)
        check_text_size(text, name, options.delimiter)
        is_json = path.suffix.lower() == ".jsonl"
        table = _json_table(text, name) if is_json else text_table(text, name, options, training)
        table.encoding, table.guesses = encoding, guesses + table.guesses
    table.path, table.content = path, content
    return _not_empty(table)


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


def is_binary(start: bytes) -> bool:
    """Return whether a file that starts with these bytes is a workbook or an archive."""
    return start.startswith((_ZIP, _OLD_OFFICE, _GZIP))


def sheet_names(path: Path) -> list[str]:
    """Return the names of a workbook's sheets. Any other file has none."""
    from hardattn.data.xlsx import XlsxFile

    content = file_content(file_at(path))
    is_workbook = content.startswith(_ZIP) and path.suffix.lower() != ".zip"
    return list(XlsxFile(content, str(path)).members) if is_workbook else []


def file_content(path: Path) -> bytes:
    """Read a file that the user has named, or say where it was looked for."""
    if not path.exists() or path.is_dir():
        raise without_traceback(
            FileNotFoundError(f"There is no file {path} (looked for {path.resolve()}).")
        )
    with path.open("rb") as file:
        return read_bytes(file)


def read_bytes(file: BufferedIOBase) -> bytes:
    """Read a file or a pipe, but stop just past the limit on its size."""
    return b"".join(islice(iter(lambda: file.read(2**20), b""), MAX_FILE_BYTES // 2**20 + 1))


def _not_empty(table: Table) -> Table:
    if not table.width:
        raise DataError(f"{table.name} is empty.")
    return table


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
