"""Read questions for a model block by block, so that a pipe of any length needs little memory."""

import codecs
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import BufferedIOBase, IncrementalNewlineDecoder
from itertools import chain
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

from hardattn.data.delimited import split_line, text_table
from hardattn.data.encoding import decode, detect
from hardattn.data.entries import Entry, entry_at, tidy
from hardattn.data.formats import is_binary, read_bytes, table_of
from hardattn.data.headings import names_roles
from hardattn.data.options import ReadOptions
from hardattn.data.reader import check_row, read_table
from hardattn.data.reading import Reading
from hardattn.data.schema import find_schema
from hardattn.data.table import CELL_TOO_LONG, columns_of, filled
from hardattn.data.training_file import TrainingFile
from hardattn.data.treebank import is_treebank
from hardattn.data.word_lists import WordList
from hardattn.errors import DataError
from hardattn.settings.limits import MAX_CELL_CHARACTERS

_BLOCK_BYTES = 2**16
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
    chunks: Iterator[bytes] = iter(lambda: file.read1(_BLOCK_BYTES), b"")
    start = b""
    for chunk in chunks:
        start += chunk
        lines = [line for line in start.split(b"\n")[:-1] if line.strip()]
        is_data = [
            not (x[:1] == b"#" or names_roles(re.split("[\t,;]", repr(x)[2:-1]))) for x in lines
        ]
        if any(is_data) or len(start) >= _BLOCK_BYTES:
            break
    encoding = options.encoding or detect(start)
    text = start.decode(encoding, "replace").lstrip("\ufeff")

    def read_whole(content: bytes) -> Reading:
        return read_table(table_of(content, Path(name), options, training), options, training)

    if is_binary(start) or name.endswith(".jsonl") or is_treebank(text, name, options):
        return read_whole(start + read_bytes(file)), None
    if _is_word_list(text, name, options, training):
        return read_whole(start + read_bytes(file)), None
    reading = _read_start(text, name, options, training)
    if reading.schema.wide:
        return read_whole(start + read_bytes(file)), None
    if _may_be_a_sheet(reading):
        start += read_bytes(file)
        # A faulty line does not stop the others from being answered one by one.
        with suppress(DataError), warnings.catch_warnings(action="ignore"):
            whole = read_whole(start)
            if whole.is_sheet or whole.schema.notes or whole.schema.continued:
                return whole, None
    doubts = decode(start, name, options)[2] if encoding == "Windows-1252" else []
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    blocks = _blocks_of_text(chain([start], chunks), encoding)
    return reading, ([_line(reading, *line) for line in block] for block in blocks)


def _is_word_list(text: str, name: str, options: ReadOptions, training: TrainingFile) -> bool:
    """Return whether the first lines are those of a comparative word list."""
    if options.languages or (name.endswith(".json") and "cldf.clld.org" in text):
        return True
    with suppress(DataError):
        table = text_table(text.rpartition("\n")[0], name, options, training)
        return bool(table.rows) and WordList(table, options, training).is_meant
    return False


def _may_be_a_sheet(start: Reading) -> bool:
    """Return whether the first lines are those of a spreadsheet with known forms or with notes."""
    schema = start.schema
    has_forms = any(columns_of(start.body)[at] for at in schema.targets)
    has_columns = schema.header or start.table.spreadsheet
    return bool(has_columns and (has_forms or schema.notes or schema.continued))


def _read_start(text: str, name: str, options: ReadOptions, training: TrainingFile) -> Reading:
    """Return the reading of the first lines, judged without any that are faulty."""
    lines = re.split(r"\r\n|\r|\n", text)
    lines = lines[:-1] if len(text) > _BLOCK_BYTES / 4 else lines  # The last may be cut short.
    width = mode([line.count("\t") for line in lines if line.strip()] or [0])
    kept = (
        line if (line.count("\t") <= width or names_roles(line.split("\t"))) else ""
        for line in lines
    )
    table = text_table("\n".join(line[:1000] for line in kept), name, options, training)
    assert training.layout is not None
    if not table.rows:
        table = replace(table, numbered_rows=[(0, ["word", *["N"] * bool(training.tags)])])
    schema, body = find_schema(table, options, training)
    for guess in () if schema.wide else table.guesses:
        warnings.warn(guess, stacklevel=3)
    given: dict[str, Any] = {
        k: v for k, v in options.chosen.items() if k in ("source_sep", "target_sep", "normalize")
    }
    layout = training.layout._replace(**given)._replace(columns=schema.columns)
    return Reading(table, options, training, schema, body, layout, [])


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
    table, schema, options = reading.table, reading.schema, reading.options
    text = text.lstrip("\ufeff")
    if number < next(iter(reading.body)) and number in table.rows:
        return Line(number)
    try:
        if len(text) > MAX_CELL_CHARACTERS:
            table.refuse(number, CELL_TOO_LONG)
        if _UNDECODED.search(text):
            advice = options.advice(encoding="cp1252")
            table.refuse(number, f"its bytes are not text. For Western European letters, {advice}.")
        row = split_line(table, number, text, reading.training.tags)
        if not tidy("".join(row), "NFC"):
            return Line(number)
        if filled(row)[-1] >= table.width:
            table.refuse(number, f"{len(row)} columns, but the other lines have {table.width}.")
        check_row(table, schema, number, row, options, needs_target=False)
    except DataError as error:
        return Line(number, problem=str(error))
    return Line(number, entry_at(schema, number, row, next(iter(schema.targets), None)))
