"""Read questions for a model block by block, so that a pipe of any length needs little memory."""

import codecs
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase, IncrementalNewlineDecoder
from itertools import chain
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from hardattn.data.checks import check_row
from hardattn.data.delimited import split_line, text_table
from hardattn.data.encoding import encoding_of
from hardattn.data.entries import Entry, entry_at, tidy
from hardattn.data.formats import BINARY_STARTS, read_bytes, table_of
from hardattn.data.headings import names_roles
from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_table
from hardattn.data.reading import Reading
from hardattn.data.schema import find_schema
from hardattn.data.table import CELL_TOO_LONG, Table, columns_of, filled, split_lines
from hardattn.data.training_file import TrainingFile
from hardattn.data.treebank import is_treebank
from hardattn.data.word_lists import WordList
from hardattn.errors import DataError, warn
from hardattn.settings.limits import MAX_CELL_CHARACTERS

_BLOCK_BYTES = 2**16
_CUTTING = "source_sep", "target_sep", "normalize"  # These options override a model's notation.
_UNDECODED = re.compile("[\0\ufffd]")


class Line(NamedTuple):
    """One line of the input. It has a question, or a problem, or neither if it holds no data."""

    number: int
    entry: Entry | None = None
    problem: str = ""


def open_questions(
    file: BufferedIOBase, name: str, options: ReadOptions, training: TrainingFile
) -> tuple[Reading, Iterator[list[Line]] | None]:
    """Decide from the start of a file how to read it, and return that with its blocks of lines.

    A workbook, a sheet with gaps, a treebank, a comparative word list and JSON Lines are read
    whole, and have no blocks.
    """
    # `read1` returns what has arrived, so a program can send a word and wait for its answer.
    chunks, start = iter(lambda: file.read1(_BLOCK_BYTES), b""), b""
    for chunk in chunks:
        start += chunk
        if len(start) >= _BLOCK_BYTES or _has_data(start):
            break
    top = Table(name, options, training, content=start)
    encoding = encoding_of(top)
    text = start.decode(encoding, "replace").lstrip("\ufeff")

    def read_whole(content: bytes) -> Reading:
        return read_table(table_of(content, Path(name), options, training))

    if _has_no_blocks(top, text) or (reading := _read_start(top, text)).schema.wide:
        return read_whole(start + read_bytes(file)), None
    if _may_be_a_sheet(reading):
        start += read_bytes(file)
        # A faulty line does not stop the others from being answered one by one.
        with suppress(DataError), warnings.catch_warnings(action="ignore"):
            whole = read_whole(start)
            if whole.is_sheet or whole.schema.notes or whole.schema.continued:
                return whole, None
    blocks = _blocks_of_text(chain([start], chunks), encoding)
    return reading, ([_line(reading, *line) for line in block] for block in blocks)


def _has_data(start: bytes) -> bool:
    """Return whether a whole line has arrived that is neither a comment nor a header."""
    lines = filter(str.strip, start.decode("utf-8", "replace").split("\n")[:-1])
    return any(line[0] != "#" and not names_roles(re.split("[\t,;]", line)) for line in lines)


def _has_no_blocks(top: Table, text: str) -> bool:
    """Return whether the start of a file shows a format that cannot be read line by line."""
    is_json = top.name.endswith(".jsonl") or (top.name.endswith(".json") and "cldf.clld" in text)
    if is_json or top.content.startswith(BINARY_STARTS) or is_treebank(top, text):
        return True
    with suppress(DataError):
        table = text_table(top, text.rpartition("\n")[0])
        if table.rows and WordList(table).is_meant:
            return True
    return bool(top.options.languages)


def _may_be_a_sheet(start: Reading) -> bool:
    """Return whether the first lines are those of a spreadsheet with known forms or with notes."""
    schema = start.schema
    has_forms = any(columns_of(schema.body)[at] for at in schema.targets)
    has_columns = schema.header or start.table.spreadsheet
    return bool(has_columns and (has_forms or schema.notes or schema.continued))


def _read_start(top: Table, text: str) -> Reading:
    """Return the reading of the first lines, judged without any that are faulty."""
    lines = split_lines(text)
    lines = lines[:-1] if len(text) > _BLOCK_BYTES / 4 else lines  # The last may be cut short.
    width = mode([line.count("\t") for line in lines if line.strip()] or [0])
    kept = (x if x.count("\t") <= width or names_roles(x.split("\t")) else "" for x in lines)
    table = text_table(top, "\n".join(line[:1000] for line in kept))
    if not table.rows:
        table = table.with_rows(table.format, [(0, ["word", *["N"] * bool(top.training.tags)])])
    schema = find_schema(table)
    for doubt in () if schema.wide else table.doubts:
        warn(doubt)
    assert top.training.notation is not None
    given = {name: value for name, value in top.options.chosen.items() if name in _CUTTING}
    notation = top.training.notation._replace(columns=schema.columns, **given)
    return Reading(table, schema, notation, [])


def _blocks_of_text(chunks: Iterator[bytes], encoding: str) -> Iterator[list[tuple[int, str]]]:
    """Yield the complete lines that each chunk brings, with their numbers."""
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), True)
    rest, count = "", 0
    for chunk in chain(chunks, [b""]):
        *lines, rest = (rest + decoder.decode(chunk, final=not chunk)).split("\n")
        lines += [rest] if rest and not chunk else []
        rest = rest[: MAX_CELL_CHARACTERS + 1]
        yield list(enumerate(lines, count + 1))
        count += len(lines)


def _line(reading: Reading, number: int, text: str) -> Line:
    table, schema = reading.table, reading.schema
    text = text.lstrip("\ufeff")
    if number < next(iter(schema.body)) and number in table.rows:
        return Line(number)
    try:
        if len(text) > MAX_CELL_CHARACTERS:
            table.refuse(number, CELL_TOO_LONG)
        if _UNDECODED.search(text):
            advice = table.options.advice(encoding="cp1252")
            table.refuse(number, f"its bytes are not text. For Western European letters, {advice}.")
        row = split_line(table, number, text)
        if not tidy("".join(row), "NFC"):
            return Line(number)
        if filled(row)[-1] >= table.width:
            table.refuse(number, f"{len(row)} columns, but the other lines have {table.width}.")
        check_row(table, schema, number, row)
    except DataError as error:
        return Line(number, problem=str(error))
    return Line(number, entry_at(schema, number, row, next(iter(schema.targets), None)))
