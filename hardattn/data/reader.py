"""Read a user's file or DataFrame as a dataset."""

from collections.abc import Iterator, Sequence

from hardattn.data.cells import holds_phones, spaced_share
from hardattn.data.checks import check_result
from hardattn.data.cmudict import CMUDICT
from hardattn.data.entries import Entry, alternatives, entry_at, tidy
from hardattn.data.formats import Readable, open_table
from hardattn.data.guesses import Guesses
from hardattn.data.headings import heading_key
from hardattn.data.options import ROLES, Columns, ReadOptions
from hardattn.data.reading import Reading
from hardattn.data.schema import Schema, find_schema
from hardattn.data.table import Table, filled
from hardattn.data.training_file import UNTRAINED, TrainingFile
from hardattn.data.treebank import CONLLU, habits_of_treebank
from hardattn.data.word_lists import WordList
from hardattn.dataset import RawDataset
from hardattn.errors import DataError, warn
from hardattn.text.ipa import are_related_words_in_ipa
from hardattn.text.notation import Notation, split_symbols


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
    # Every other argument is a field of `ReadOptions`.
    given = {name: value for name, value in locals().items() if name != "path"}
    return read_file(path, ReadOptions(**given)).dataset()


def read_file(file: Readable, options: ReadOptions, training: TrainingFile = UNTRAINED) -> Reading:
    """Open a file or a DataFrame, and read it. `training` decides what `options` leave open."""
    return read_table(open_table(file, options, training))


def read_table(table: Table) -> Reading:
    """Decide what the columns of a table hold, check its cells, and warn about every guess."""
    # The targets of aligned rows may look like tags, so their columns are taken in order.
    if table.options.layout == "aligned" and not table.training.notation:
        in_order = Notation(ROLES[: max(2, table.width)], "", "")
        table.training = table.training._replace(notation=in_order)
    if (word_list := WordList(table)).is_meant:
        schema, pairs = word_list.read()
        ours = Guesses(table, schema)
        stored = [ours.settled(entry, schema.body[entry.number]) for entry in pairs]
    else:
        ours = Guesses(table, schema := find_schema(table))
        stored = list(_entries(table, schema, ours))
    ours.report()
    reading = Reading(table, schema, _notation(table, schema, stored), stored, ours.forms)
    check_result(reading)
    for message in table.doubts:
        warn(message)
    return reading


def _notation(table: Table, schema: Schema, entries: list[Entry]) -> Notation:
    """Return how the text is cut into symbols, and what gives a later file the same roles."""
    options, like = table.options, table.training.notation
    source_sep, target_sep = (_separator(table, schema, entries, role) for role in ROLES[:2])
    notation = Notation(schema.columns, source_sep, target_sep, languages=schema.languages)
    named = (at for at in filled(schema.headings) if not (schema.wide and at in schema.targets))
    last = -1 if schema.wide else max([*schema.roles, *schema.asides])
    if table.format == CONLLU:
        notation = notation._replace(habits=(like and like.habits) or habits_of_treebank(entries))
    return notation._replace(
        normalize=options.normalize,
        headings={heading_key(schema.headings[at]): schema.roles.get(at, "aside") for at in named},
        positions=tuple(map(schema.roles.get, range(last + 1))),
        tag_names=tuple(schema.tag_names),
        sheet=None if options.sheet is None else table.sheet,
        sounds=like.sounds if like else _has_unspaced_sounds(entries, notation, options),
    )


def _separator(table: Table, schema: Schema, entries: list[Entry], role: str) -> str:
    """Return what stands between the symbols of the sources or of the targets."""
    options, name = table.options, f"{role}_sep"
    if (given := getattr(options, name)) is not None:
        return given
    if options.layout == "aligned":
        return " " * any(" " in e.source.strip() + e.target.strip() for e in entries)
    if table.training.notation or table.format == CONLLU:
        return getattr(table.training.notation, name, "")
    texts = [t for e in entries if e.exists and (t := tidy(getattr(e, role), options.normalize))]
    if schema.languages:
        return " " * (schema.segmented or holds_phones(texts, 0.5))
    if holds_phones(texts) or (table.format == CMUDICT and role == schema.columns[-1]):
        return " "
    if holds_phones(texts, 0.5) or (schema.columns[1:] == (role,) and spaced_share(texts) >= 0.8):
        spaced, whole = (options.advice(**{name: mark}) for mark in (" ", ""))
        problem = f"the {role}s were read as characters, but many look like spaced symbols."
        table.doubt(f"{problem} If they are, {spaced}. If not, {whole}.")
    return ""


def _has_unspaced_sounds(entries: list[Entry], notation: Notation, options: ReadOptions) -> bool:
    """Return whether the pairs are related words, and a side has nothing between its sounds."""
    is_told = "" in (options.source_sep, options.target_sep)
    if is_told or (notation.source_sep and notation.target_sep) or "features" in notation.columns:
        return False
    given = [entry for entry in entries if entry.exists and entry.target.strip()]
    sources = [split_symbols(entry.source, notation.source_sep) for entry in given]
    targets = [split_symbols(entry.target, notation.target_sep) for entry in given]
    return bool(notation.languages) or are_related_words_in_ipa(sources, targets)


def reading_of(data: RawDataset, training: TrainingFile) -> Reading:
    """Return the reading of rows that are already symbols, so that they can be answered."""
    assert data.notation is not None
    assert data.origin is not None
    source_sep, target_sep = data.notation.source_sep, data.notation.target_sep
    rows = zip(data.sources, data.targets or [], data.features or [[]] * len(data), strict=True)
    entries = [
        Entry(number, source_sep.join(source), target_sep.join(target), ";".join(tags))
        for number, (source, target, tags) in enumerate(rows, 1)
    ]
    name = f"a sample of {data.origin.name}"
    table = Table(name, ReadOptions(), training, format="as loaded", unit="row")
    roles = dict(enumerate(data.notation.columns))
    schema = Schema([], [], roles, {entry.number: [] for entry in entries}, verbatim=True)
    return Reading(table, schema, data.notation, entries)


def read_pairs(table: Table) -> RawDataset:
    """Read a table that must have targets, and tags if its training file has them."""
    reading = read_table(table)
    if not reading.given:
        roles = ["source", "target", *["features"] * (table.width - 2)]
        advice = f" If the second is the target, {table.options.advice(columns=roles)}."
        raise DataError(
            f"{table.name} has no targets to learn from: its columns were read as "
            f"{list(reading.notation.columns)}.{advice * (table.width > 1)}"
        )
    if table.training.tags and "features" not in reading.notation.columns:
        raise DataError(f"{table.name} has no tags, but the training file has.")
    return reading.dataset()


def _entries(table: Table, schema: Schema, ours: Guesses) -> Iterator[Entry]:
    """Yield the entries that a `Reading` stores."""
    first, forms = schema.targets[:1], set(schema.targets)
    # A user who names the separator has said what is in a cell.
    is_whole = schema.verbatim or table.options.target_sep is not None
    for number, row in schema.body.items():
        # The check list may give a form for a cell that is empty.
        wanted = forms if ours.listed else forms.intersection(first + filled(row))
        positions = sorted(wanted) if schema.wide else first
        for position in positions or (None,):
            entry = ours.settled(entry_at(schema, number, row, position), row)
            yield from [entry] if is_whole else alternatives(entry)
