"""Read a user's file or DataFrame as a dataset."""

import hashlib
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from hardattn.data.aligned import links_between, looks_aligned, without_gaps
from hardattn.data.cells import GAP_MARKS, holds_numbers, holds_phones, spaced_share
from hardattn.data.delimited import CMUDICT
from hardattn.data.formats import DATAFRAME, Readable, open_table
from hardattn.data.headings import heading_key
from hardattn.data.options import ROLES, Columns, ReadOptions
from hardattn.data.roles import Schema, Training, find_schema, training_on
from hardattn.data.table import Grid, Table, Unreadable, cell_at, filled
from hardattn.data.treebank import CONLLU
from hardattn.dataset import Origin, RawDataset
from hardattn.errors import DataError
from hardattn.text import Layout, split_symbols, split_tags

# Word processors and web pages leave these spaces and direction marks at the edge of a cell.
_STRAY = " \t\r\n\u00a0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff\u061c\u202a\u202b\u202c"
# A spreadsheet turns "-ung" into #NAME? and "mar1" into 01-Mar, and saves that in CSV.
_SPOILT = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|N/A)|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")
_TRANSCRIPTION = r"/([^/]+)/|\[([^\]]+)\]"  # Dictionaries write "/ɹid/, /ɹɛd/" or "[ɹid]".
_TRANSCRIPTIONS = re.compile(rf"\s*(?:(?:{_TRANSCRIPTION})[\s,;~]*)*")
_VARIANT = re.compile(r"(?<=\S)\(\d+\)\s*$")  # They also number their entries: "read(2)".


class Entry(NamedTuple):
    """One row of a long table, or one cell of a paradigm sheet, still as text."""

    number: int  # The number of its row in the file.
    source: str
    target: str  # This is blank if it is still to be predicted.
    tags: str
    position: int | None = None  # The column of the target, counted from 0.


def read_dataset(
    path: Readable,
    *,
    columns: Columns | None = None,
    source_sep: str | None = None,
    target_sep: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    layout: str | None = None,
    sheet: str | int | None = None,
    normalize: str | None = "NFC",
    header_rows: Sequence[int] | None = None,
) -> RawDataset:
    """Read TSV, CSV, xlsx, JSON Lines, CoNLL-U, a dictionary, a word list or a DataFrame.

    Whatever is left as None is detected, and a guess that could be wrong gives a warning.

    Args:
        path: The path of a file, or a DataFrame.
        columns: The role of each column in order: "source", "target", "features", or None to
            leave it out. Or a dict from those roles to the headings of their columns. Several
            columns of tags are joined, and several of targets make a paradigm sheet.
        source_sep, target_sep: What separates symbols: "" for characters, " " for spaced phones.
        encoding: The encoding of a text file, such as "cp1250".
        delimiter: The character between the columns of a text file.
        layout: "long" (a row for each pair), "wide" (a paradigm sheet), "cmudict", "words",
            "conllu", or "aligned" (spaced symbols with "-" for a gap, which fill `.links`).
        sheet: The name of a workbook's sheet, or its position from 0.
        normalize: The Unicode normal form to convert text to. None keeps text as it is.
        header_rows: The numbers of the header's rows, from 1, or [] if there is no header.

    Returns:
        The rows, or the given forms of a paradigm sheet. `.description` says how they were read.

    Raises:
        DataError: An option is invalid, or the input is malformed, ambiguous or over a limit.
        FileNotFoundError: There is no such file.
    """
    options = ReadOptions(
        columns, source_sep, target_sep, encoding, delimiter, layout, sheet, normalize, header_rows
    )
    return read_table(open_table(path, options), options).dataset()


def tidy(cell: str, normalize: str | None) -> str:
    """Return the text of a cell as the model gets it: trimmed, and in the given normal form."""
    if normalize is None:
        return cell.strip(" ")
    return unicodedata.normalize(normalize, cell.strip(_STRAY))  # type: ignore[arg-type]


def entry_at(schema: Schema, number: int, row: list[str], position: int | None) -> Entry:
    """Return the entry of a row whose target is in the column at `position`."""
    source, target = cell_at(row, schema.source), cell_at(row, position)
    parts = [cell_at(row, at) for at in schema.features]
    if schema.wide:
        target = "" if target.strip() in GAP_MARKS else target
        parts.append(cell_at(schema.headings, position))
    if len(parts) > 1:
        parts = [tag for part in parts for tag in split_tags(part) if tag not in GAP_MARKS]
    return Entry(number, source, target, parts[0] if len(parts) == 1 else ";".join(parts), position)


@dataclass(frozen=True)
class Reading:
    """A table with the roles of its columns and the way that its text is split into symbols."""

    table: Table
    options: ReadOptions
    training: Training
    schema: Schema
    body: Grid
    layout: Layout
    # A paradigm sheet can have millions of gaps, so this has only the first cell of each row
    # besides its forms. `entries` lists them all.
    stored: list[Entry]

    @cached_property
    def given(self) -> list[Entry]:
        """The entries that have a target."""
        return list(filter(self.has_target, self.stored))

    @cached_property
    def entries(self) -> list[Entry]:
        """All entries in the order of the file, with every gap of a paradigm sheet."""
        if not self.schema.wide:
            return self.stored
        cells = ((n, row, at) for n, row in self.body.items() for at in self.schema.targets)
        return [entry_at(self.schema, *cell) for cell in cells]

    @cached_property
    def gaps(self) -> list[Entry]:
        """The entries whose target is still to be predicted."""
        return [entry for entry in self.entries if not self.has_target(entry)]

    @property
    def gap_count(self) -> int:
        """The number of `gaps`, found without listing them."""
        cells = len(self.body) * len(self.schema.targets) if self.schema.wide else len(self.stored)
        return cells - len(self.given)

    @property
    def is_sheet(self) -> bool:
        """Whether this is a paradigm sheet, or a long table of known forms that has gaps."""
        has_columns = self.table.spreadsheet or self.schema.header
        has_gaps = self.table.format != CONLLU and self.given and self.gap_count
        return self.schema.wide or bool(has_columns and has_gaps)

    def has_target(self, entry: Entry) -> bool:
        """Return whether the entry's target is given."""
        return bool(tidy(entry.target, self.layout.normalize))

    def dataset(self, entries: list[Entry] | None = None) -> RawDataset:
        """Return these entries as symbols, with targets only if all of them have one.

        The default is the entries that have a target, or all entries if none has. A treebank's
        repeated words then count once.
        """
        table, schema = self.table, self.schema
        if entries is None:
            entries = self.given or self.gaps
            if table.format == CONLLU:
                entries = sorted({entry[1:]: entry for entry in reversed(entries)}.values())
        columns, source_sep, target_sep, normalize = self.layout
        sources = [split_symbols(tidy(e.source, normalize), source_sep) for e in entries]
        targets = [split_symbols(tidy(e.target, normalize), target_sep) for e in entries]
        texts, known = {entry.tags for entry in entries}, self.training.tags
        tags = {text: split_tags(tidy(text, normalize), known) for text in texts}
        numbers = [entry.number for entry in entries]
        labelled, links = all(map(self.has_target, entries)), None
        if self.options.layout == "aligned":
            if labelled:
                links = list(map(links_between, sources, targets, map(table.place, numbers)))
            sources, targets = (list(map(without_gaps, side)) for side in (sources, targets))
        named = [] if schema.wide or not schema.header else [schema.source, *schema.targets]
        origin = Origin(
            *(table.name, table.unit, numbers, self.description, table.path),
            hashlib.sha256(table.content).hexdigest() if table.path else None,
            positions=[entry.position for entry in entries],
            headings={heading_key(cell_at(schema.headings, at)): schema.roles[at] for at in named},
            sheet=table.sheet,
            options=self.options.chosen,
            wide=schema.wide,
            gaps=self.gap_count if self.given else 0,
        )
        return RawDataset(
            sources,
            targets if labelled else None,
            [tags[entry.tags] for entry in entries] if "features" in columns else None,
            links=links,
            layout=self.layout,
            origin=origin,
        )

    @property
    def description(self) -> str:
        """One line that tells the user how the table was read."""
        table, schema, given = self.table, self.schema, len(self.given)
        parts = [f"{table.format} in {table.encoding}" if table.encoding else table.format]
        if schema.header and not table.headed:
            title = ", below a title" if schema.header[0] > next(iter(table.rows)) else ""
            parts.append(f"header in {table.unit} {' and '.join(map(str, schema.header))}{title}")
        if schema.wide:
            gaps = _counted(self.gap_count, "gap")
            parts.append(f"a paradigm sheet with {_counted(given, 'form')} and {gaps}")
        else:
            noun = "aligned row" if self.options.layout == "aligned" else "row"
            named = [f"{r} (empty)" if r == "target" and not given else r for r in schema.columns]
            parts.append(f"{_counted(len(self.stored), noun)} of {', '.join(named)}")
        if schema.asides:
            parts.append(f"not read: {', '.join(schema.asides.values())}")
        parts.append(f"sources {_cut_by(self.layout.source_sep)}")
        if given:
            parts.append(f"targets {_cut_by(self.layout.target_sep)}")
        normalize = self.layout.normalize
        parts.append(f"normalised to {normalize}" if normalize else "not normalised")
        return f"{table.name}: {'; '.join(parts)}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _cut_by(separator: str) -> str:
    usual = {"": "as characters", " ": "as space-separated symbols"}
    return usual.get(separator, f"as symbols separated by {separator!r}")


def read_table(table: Table, options: ReadOptions, training: Training | None = None) -> Reading:
    """Decide what the columns of a table hold, check its cells, and warn about every guess.

    Args:
        training: The training file, which decides whatever `options` leaves open.
    """
    training, like = training or Training(), training and training.layout
    if table.format == CONLLU and options.columns is None:
        options = replace(options, columns=ROLES)
    if options.layout == "aligned" and not like:  # Its targets may look like tags.
        training = training._replace(layout=Layout(ROLES[: max(2, table.width)], "", ""))
    schema, body = find_schema(table, options, training)
    stored = list(_entries(table, schema, body, options))

    def separator(role: str) -> str:
        if (given := getattr(options, f"{role}_sep")) is not None:
            return given
        if options.layout == "aligned":
            return " " * any(" " in e.source.strip() + e.target.strip() for e in stored)
        if like or table.format == CONLLU:
            return getattr(like, f"{role}_sep", "")
        texts = [text for e in stored if (text := tidy(getattr(e, role), options.normalize))]
        is_second = schema.columns[1:] == (role,)
        if holds_phones(texts) or (table.format == CMUDICT and is_second):
            return " "
        if holds_phones(texts, 0.5) or (is_second and spaced_share(texts) >= 0.8):
            spaced, whole = (options.advice(**{f"{role}_sep": mark}) for mark in (" ", ""))
            table.guesses.append(
                f"{table.name}: the {role}s were read as characters, but many look like spaced "
                f"symbols. If they are, {spaced}. If not, {whole}."
            )
        return ""

    layout = Layout(schema.columns, separator("source"), separator("target"), options.normalize)
    reading = Reading(table, options, training, schema, body, layout, stored)
    for number, row in body.items():
        check_row(table, schema, number, row, options, needs_target=not training.to_predict)
    # Where a header or a spreadsheet fixes the columns, a missing target is a gap and not a slip.
    has_gaps = training.to_predict or table.spreadsheet or (schema.header and table.path)
    if reading.given and not (has_gaps or schema.wide):
        for gap in reading.gaps:
            problem = "the target is empty. Fill it in, or drop the row."
            table.refuse(gap.number, problem + _why_empty(table))
    for message in (*table.guesses, *_remarks(reading)):
        warnings.warn(message, stacklevel=3)
    return reading


def read_pairs(table: Table, options: ReadOptions, like: RawDataset | None = None) -> RawDataset:
    """Read a table that must have targets, in the same way as the training data `like`."""
    reading = read_table(table, options, training_on(like) if like else None)
    if not reading.given:
        roles = ["source", "target", *["features"] * (table.width - 2)]
        advice = f" If the second is the target, {options.advice(columns=roles)}."
        raise DataError(
            f"{table.name} has no targets to learn from: its columns were read as "
            f"{list(reading.layout.columns)}.{advice * (table.width > 1)}"
        )
    if like and like.features is not None and "features" not in reading.layout.columns:
        raise DataError(f"{table.name} has no tags, but the training file has.")
    return reading.dataset()


def read_corpus_file(file: Readable, layout: Layout) -> RawDataset:
    """Read a tab-separated file whose layout is known, so that nothing is guessed."""
    options = ReadOptions(delimiter="\t", header_rows=[], **layout._asdict())
    return read_table(open_table(file, options), options).dataset()


def _entries(table: Table, schema: Schema, body: Grid, options: ReadOptions) -> Iterator[Entry]:
    """Yield the entries that a `Reading` stores, without a dictionary's marks."""
    first = next(iter(schema.targets), None)
    if schema.wide:
        for number, row in body.items():
            for position in sorted({first or 0, *filled(row)}.intersection(schema.targets)):
                yield entry_at(schema, number, row, position)
        return
    entries = [entry_at(schema, number, row, first) for number, row in body.items()]
    marked = options.target_sep is None and all(
        _TRANSCRIPTIONS.fullmatch(e.target) for e in entries
    )
    words = {entry.source.strip() for entry in entries} if not schema.features else set()
    for entry in entries:
        word = _VARIANT.sub("", entry.source) if entry.target else entry.source
        if word != entry.source and (word.strip() in words or table.format == CMUDICT):
            entry = entry._replace(source=word)
        found = re.findall(_TRANSCRIPTION, entry.target) if marked else []
        yield from [entry._replace(target=a or b) for a, b in found] or [entry]


def check_row(
    table: Table,
    schema: Schema,
    number: int,
    row: list[str],
    options: ReadOptions,
    *,
    needs_target: bool,
) -> None:
    """Raise `DataError` if a row has too few or too many cells, or one that cannot be read."""
    if not (table.sheet or table.headed or schema.wide):  # Cells can slip into another column.
        needed = 1 + max([schema.source, *schema.features, *schema.targets * needs_target])
        if len(row) < min(needed, table.width):
            table.refuse(
                number,
                f"{len(row)} column(s), but {needed} are needed: {', '.join(schema.columns)}. Mend "
                f"the row, or if each line is one word, {options.advice(layout='words')}.",
            )
        if schema.header and filled(row)[-1] >= len(schema.headings):
            table.refuse(
                number,
                f"{filled(row)[-1] + 1} columns, but the header has {len(schema.headings)}. "
                "In CSV, put quotes around a cell that holds the delimiter.",
            )
    for cell in (row[at] for at in filled(row) if at in schema.roles):
        if isinstance(cell, Unreadable):
            table.refuse(number, cell.problem)
        if "\n" in cell.strip() or "\r" in cell.strip():
            table.refuse(
                number,
                f"the cell {cell[:40]!r} runs over several lines. "
                "Give each form a row of its own, and in CSV close every quote.",
            )
    if not tidy(cell_at(row, schema.source), options.normalize):
        table.refuse(
            number, f"the source is empty. Fill it in, or drop the row.{_why_empty(table)}"
        )


def _why_empty(table: Table) -> str:
    reason = " pandas reads 'null' and 'NA' as missing unless given keep_default_na=False."
    return reason if table.format == DATAFRAME else ""


def _remarks(reading: Reading) -> list[str]:
    """Return warnings about text that was read, but may not be what the user meant."""
    table, entries, advice = reading.table, reading.stored, reading.options.advice
    columns, source_sep, target_sep, form = reading.layout
    remarks = []

    def remark(found: Iterable[Entry], what: str, hint: str) -> None:
        if rows := sorted({entry.number for entry in found}):
            first = f"first {table.unit} {rows[0]}"
            remarks.append(f"{table.name}: {len(rows):,} row(s) {what}, {first}. {hint}")

    if reading.given and not (reading.schema.wide or reading.training.to_predict):
        remark(reading.gaps, "have no target", "They are left out as gaps.")
    if changed := [e for e in entries if form and tidy(e.target, form) != e.target.strip(_STRAY)]:
        remarks.append(
            f"{table.name}: normalising to {form} changed {len(changed):,} of "
            f"{len(reading.given):,} targets, first in {table.unit} {changed[0].number}. "
            f"To keep text as it is, {advice(normalize=None)}."
        )
    cells = [(e, e.source, source_sep) for e in entries] + [
        (e, e.target, target_sep) for e in entries
    ]
    remark(
        (e for e, text, sep in cells if form and not sep and "\u00a0" in tidy(text, form)),
        "hold a no-break space",
        f"It looks like a space but is another symbol. To make it one, {advice(normalize='NFKC')}.",
    )
    remark(
        (e for e, text, _ in cells if _SPOILT.fullmatch(text)),
        "hold what looks like a spreadsheet's error or date",
        "If it was a word, format the column as Text and retype the word.",
    )
    if "features" in columns:
        remark(
            (e for e in entries if not e.tags.strip()), "have no tags", "Add any that are missing."
        )
    spaced = source_sep == target_sep == " " and reading.options.layout != "aligned"
    if spaced and looks_aligned([e.source for e in entries], [e.target for e in entries]):
        remark(entries, "look aligned", f"If '-' marks a gap, {advice(layout='aligned')}.")
    if columns == ROLES[:2] and not reading.options.columns:
        numbered = holds_numbers([entry.source for entry in entries]) and len(entries) > 2
        hint = f"If they only number the rows, {advice(columns=[None, 'source'])}."
        remark(entries if numbered else [], "have a number for a source", hint)
    return remarks
