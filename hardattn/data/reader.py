"""Read a user's file or DataFrame as a dataset."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hardattn.data.cells import holds_phones, spaced_share
from hardattn.data.checks import doubts
from hardattn.data.cmudict import CMUDICT
from hardattn.data.entries import Entry, alternatives, entry_at, tidy
from hardattn.data.formats import DATAFRAME, Readable, open_table
from hardattn.data.guesses import Guesses
from hardattn.data.options import ROLES, Columns, ReadOptions
from hardattn.data.reading import Reading
from hardattn.data.schema import Schema, find_schema
from hardattn.data.table import Grid, Table, Unreadable, cell_at, filled
from hardattn.data.training_file import TrainingFile, training_on
from hardattn.data.treebank import CONLLU, habits_of_treebank
from hardattn.data.word_lists import WordList
from hardattn.dataset import RawDataset
from hardattn.errors import DataError
from hardattn.text.ipa import are_related_words_in_ipa
from hardattn.text.layout import Layout, split_symbols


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
    languages: Sequence[str] | None = None,
) -> RawDataset:
    """Read TSV, CSV, xlsx, JSON Lines, CoNLL-U, CLDF, a dictionary, a word list or a DataFrame.

    Whatever is left as None is detected, and a guess that could be wrong gives a warning.

    Args:
        path: The path of a file or of a CLDF data set, or a DataFrame.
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
        languages: The source and the target language, to read the pairs of cognates in a LingPy
            word list, a CLDF data set, or a table with a column for each language.

    Returns:
        The rows, or the given forms of a paradigm sheet. `.description` says how they were read.

    Raises:
        DataError: An option is invalid, or the input is malformed, ambiguous or over a limit.
        FileNotFoundError: There is no such file.
    """
    options = ReadOptions(
        *(columns, source_sep, target_sep, encoding, delimiter, layout, sheet, normalize),
        *(header_rows, languages),
    )
    return read_table(open_table(path, options), options).dataset()


def read_table(table: Table, options: ReadOptions, training: TrainingFile | None = None) -> Reading:
    """Decide what the columns of a table hold, check its cells, and warn about every guess.

    Args:
        training: The training file, which decides whatever `options` leaves open.
    """
    training = training or TrainingFile()
    like = training.layout
    if table.format == CONLLU and options.columns is None:
        options = replace(options, columns=ROLES)
    if options.layout == "aligned" and not like:  # Its targets may look like tags.
        training = training._replace(layout=Layout(ROLES[: max(2, table.width)], "", ""))
    if (word_list := WordList(table, options, training)).is_meant:
        schema, body, pairs = word_list.read()
        ours = Guesses(table, schema)
        stored = [ours.settled(entry, body[entry.number]) for entry in pairs]
    else:
        schema, body = find_schema(table, options, training)
        ours = Guesses(table, schema)
        stored = list(_entries(schema, body, options, ours))
    table.guesses += ours.warnings()

    def separator(role: str) -> str:
        if (given := getattr(options, f"{role}_sep")) is not None:
            return given
        if options.layout == "aligned":
            return " " * any(" " in e.source.strip() + e.target.strip() for e in stored)
        if like or table.format == CONLLU:
            return getattr(like, f"{role}_sep", "")
        texts = [tidy(getattr(e, role), options.normalize) for e in stored if e.exists]
        texts = list(filter(None, texts))
        if schema.languages:
            return word_list.separator(texts)
        is_second = schema.columns[1:] == (role,)
        if holds_phones(texts) or (table.format == CMUDICT and role == schema.columns[-1]):
            return " "
        if holds_phones(texts, 0.5) or (is_second and spaced_share(texts) >= 0.8):
            spaced, whole = (options.advice(**{f"{role}_sep": mark}) for mark in (" ", ""))
            table.guesses.append(
                f"{table.name}: the {role}s were read as characters, but many look like spaced "
                f"symbols. If they are, {spaced}. If not, {whole}."
            )
        return ""

    layout = Layout(schema.columns, separator("source"), separator("target"), options.normalize)
    layout = layout._replace(
        **schema.to_remember, sheet=None if options.sheet is None else table.sheet
    )
    sounds = like.sounds if like else _has_unspaced_sounds(stored, schema, layout, options)
    layout = layout._replace(sounds=sounds, languages=schema.languages)
    if table.format == CONLLU:
        layout = layout._replace(habits=(like and like.habits) or habits_of_treebank(stored))
    reading = Reading(table, options, training, schema, body, layout, stored, ours.forms)
    for number, row in () if schema.languages else body.items():
        check_row(table, schema, number, row, options, needs_target=not training.to_predict)
    # Where a header or a spreadsheet fixes the columns, a missing target is a gap and not a slip.
    has_gaps = training.to_predict or table.spreadsheet or (schema.header and table.path)
    if reading.given and not (has_gaps or schema.wide or schema.languages):
        for gap in (
            gap for gap in reading.gaps if not cell_at(body[gap.number], gap.position).strip()
        ):
            problem = "the target is empty. Fill it in, or drop the row."
            table.refuse(gap.number, problem + _why_empty(table))
    for message in (*table.guesses, *doubts(reading)):
        warnings.warn(message, stacklevel=3)
    return reading


def _has_unspaced_sounds(
    entries: list[Entry], schema: Schema, layout: Layout, options: ReadOptions
) -> bool:
    """Return whether the pairs are related words, and a side has nothing between its sounds."""
    is_told = "" in (options.source_sep, options.target_sep) or options.layout == "aligned"
    if is_told or (layout.source_sep and layout.target_sep) or "features" in layout.columns:
        return False
    given = [entry for entry in entries if entry.exists and entry.target.strip()]
    sources = [split_symbols(entry.source, layout.source_sep) for entry in given]
    targets = [split_symbols(entry.target, layout.target_sep) for entry in given]
    return bool(schema.languages) or are_related_words_in_ipa(sources, targets)


def reading_of(data: RawDataset, training: TrainingFile) -> Reading:
    """Return the reading of rows that are already symbols, so that they can be answered."""
    assert data.layout is not None
    assert data.origin is not None
    source_sep, target_sep = data.layout.source_sep, data.layout.target_sep
    rows = zip(data.sources, data.targets or [], data.features or [[]] * len(data), strict=True)
    entries = [
        Entry(number, source_sep.join(source), target_sep.join(target), ";".join(tags))
        for number, (source, target, tags) in enumerate(rows, 1)
    ]
    table = Table(f"a sample of {data.origin.name}", "as loaded", [], unit="row")
    schema = Schema([], [], dict(enumerate(data.layout.columns)), wide=False, verbatim=True)
    body: Grid = {entry.number: [] for entry in entries}
    return Reading(table, ReadOptions(), training, schema, body, data.layout, entries)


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


def _entries(schema: Schema, body: Grid, options: ReadOptions, ours: Guesses) -> Iterator[Entry]:
    """Yield the entries that a `Reading` stores."""
    first, forms = schema.targets[:1], set(schema.targets)
    for number, row in body.items():
        # The check list may give a form for a cell that is empty.
        wanted = forms if ours.listed else forms.intersection(first + filled(row))
        positions = sorted(wanted) if schema.wide else first
        for position in positions or (None,):
            entry = ours.settled(entry_at(schema, number, row, position), row)
            # A user who names the separator has said what is in a cell.
            is_whole = schema.verbatim or options.target_sep is not None
            yield from [entry] if is_whole else alternatives(entry)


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
    for at, cell in ((at, row[at]) for at in filled(row) if at in schema.roles):
        if isinstance(cell, Unreadable):
            table.refuse(number, cell.problem)
        if "\n" in cell.strip() or "\r" in cell.strip():
            if at in schema.targets and alternatives(entry_at(schema, number, row, at))[1:]:
                continue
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
