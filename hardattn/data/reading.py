"""Read a user's file or DataFrame as a dataset."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from hardattn.data.aligned import links_between, looks_aligned, without_gaps
from hardattn.data.delimited import CMUDICT
from hardattn.data.entries import Arrangement, Entry
from hardattn.data.formats import DATAFRAME, Readable, open_table
from hardattn.data.layout import guess_separator
from hardattn.data.long import long_entries
from hardattn.data.options import ROLES, Columns, ReadOptions
from hardattn.data.table import Table, Unreadable
from hardattn.data.wide import looks_wide, wide_entries
from hardattn.dataset import Origin, RawDataset
from hardattn.text import Layout, split_symbols, split_tags

# Word processors and web pages leave these spaces and direction marks at the edge of a cell.
_STRAY = " \t\r\n\u00a0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
# A spreadsheet turns "-ung" into #NAME? and "mar1" into 01-Mar, and saves that in CSV.
_SPOILT = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|N/A)|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")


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
) -> RawDataset:
    """Read TSV, CSV, xlsx, JSON Lines, a pronouncing dictionary, a word list or a DataFrame.

    Whatever is left as None is detected, and a guess that could be wrong gives a warning.

    Args:
        path: The path of a file, or a DataFrame.
        columns: The role of each column in order: "source", "target", "features", or None to
            leave it out. Or a dict from those roles to the headings of their columns.
        source_sep, target_sep: What separates symbols: "" for characters, " " for spaced phones.
        encoding: The encoding of a text file, such as "cp1250".
        delimiter: The character between the columns of a text file.
        layout: "long" (a row for each pair), "wide" (a paradigm sheet), "cmudict", "words",
            or "aligned" (spaced symbols with "-" for a gap, which fill `.links`).
        sheet: The name of a workbook's sheet, or its position from 0.
        normalize: The Unicode normal form to convert text to. None keeps text as it is.

    Returns:
        The rows, or the given forms of a paradigm sheet. `.description` says how they were read.

    Raises:
        DataError: An option is invalid, or the input is malformed, ambiguous or over a limit.
        FileNotFoundError: There is no such file.
    """
    options = ReadOptions(
        columns, source_sep, target_sep, encoding, delimiter, layout, sheet, normalize
    )
    return read_table(open_table(path, options), options).dataset()


def tidy(cell: str, normalize: str | None) -> str:
    """Return the text of a cell as the model gets it: trimmed, and in the given normal form."""
    if normalize is None:
        return cell.strip(" ")
    return unicodedata.normalize(normalize, cell.strip(_STRAY))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Reading:
    """A table with the roles of its columns and the way that its text is split into symbols."""

    table: Table
    arrangement: Arrangement
    layout: Layout
    aligned: bool = False  # Whether the sources and targets have gaps that align them.

    @cached_property
    def given(self) -> list[Entry]:
        """The entries that have a target."""
        return list(filter(self.has_target, self.arrangement.stored))

    @cached_property
    def gaps(self) -> list[Entry]:
        """The entries whose target is still to be predicted."""
        return [entry for entry in self.arrangement.entries if not self.has_target(entry)]

    def has_target(self, entry: Entry) -> bool:
        """Return whether the entry's target is given."""
        return bool(tidy(entry.target, self.layout.normalize))

    def dataset(self, entries: list[Entry] | None = None) -> RawDataset:
        """Return these entries as symbols, with targets only if all of them have one.

        The default is the entries that have a target, or all entries if none has.
        """
        if entries is None:
            entries = self.given or self.arrangement.entries
        columns, source_sep, target_sep, normalize = self.layout
        sources = [split_symbols(tidy(e.source, normalize), source_sep) for e in entries]
        targets = [split_symbols(tidy(e.target, normalize), target_sep) for e in entries]
        tags = [split_tags(tidy(e.tags, normalize)) for e in entries]
        table, numbers = self.table, [entry.number for entry in entries]
        origin = Origin(table.name, table.unit, numbers, self.description, table.path, table.sha256)
        labelled, links = all(map(self.has_target, entries)), None
        if self.aligned:
            if labelled:
                links = list(map(links_between, sources, targets, map(table.place, numbers)))
            sources, targets = (list(map(without_gaps, side)) for side in (sources, targets))
        return RawDataset(
            sources,
            targets if labelled else None,
            tags if "features" in columns else None,
            links=links,
            layout=self.layout,
            origin=origin,
        )

    @property
    def description(self) -> str:
        """One line that tells the user how the table was read."""
        table, found, given = self.table, self.arrangement, len(self.given)
        header = found.header
        parts = [table.format]
        if header is not None and not table.headed:
            title = ", below a title" if header > next(iter(table.rows)) else ""
            parts.append(f"header in {table.unit} {header}{title}")
        if found.wide:
            gaps = _counted(len(found.sources) * len(found.form_tags) - given, "gap")
            parts.append(f"a paradigm sheet with {_counted(given, 'form')} and {gaps}")
        else:
            noun = "aligned row" if self.aligned else "row"
            named = [f"{r} (empty)" if r == "target" and not given else r for r in found.columns]
            parts.append(f"{_counted(len(found.stored), noun)} of {', '.join(named)}")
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


def read_table(
    table: Table, options: ReadOptions, like: Layout | None = None, *, to_predict: bool = False
) -> Reading:
    """Decide what the columns of a table hold, check its cells, and warn about every guess.

    Args:
        like: The layout of the training file, which decides whatever `options` leaves open.
        to_predict: Whether the targets are still to be predicted, so that they may be missing.
    """
    aligned = options.layout == "aligned"
    if options.layout == "wide" or (
        options.layout is None and options.columns is None and looks_wide(table)
    ):
        arrangement = wide_entries(table, options)
    else:
        # Aligned rows always have targets, even if those look like tags.
        expected = like.columns if like else ROLES[: max(2, table.width)] if aligned else None
        arrangement = long_entries(table, options, expected, to_predict)

    def separator(given: str | None, role: str) -> str:
        if given is not None:
            return given
        if aligned:
            return " " * any(
                " " in (e.source.strip() + e.target.strip()) for e in arrangement.stored
            )
        if like:
            return getattr(like, f"{role}_sep")
        if table.format.startswith(CMUDICT) and arrangement.columns[1:] == (role,):
            return " "
        targets = (entry.target for entry in arrangement.stored)
        texts = arrangement.sources.values() if role == "source" else targets
        cells = [cell for text in texts if (cell := tidy(text, options.normalize))]
        guess = guess_separator(cells)
        if not guess and guess_separator(cells, least_share=0.5):
            table.guesses.append(
                f"{table.name}: the {role}s were read as characters, but many look like spaced "
                f"symbols. Pass {role}_sep=' ' if they are, or {role}_sep='' if not."
            )
        return guess

    layout = Layout(
        arrangement.columns,
        separator(options.source_sep, "source"),
        separator(options.target_sep, "target"),
        options.normalize,
    )
    reading = Reading(table, arrangement, layout, aligned)
    _check_cells(reading, may_have_gaps=to_predict or arrangement.wide)
    for message in (*table.guesses, *_remarks(reading)):
        warnings.warn(message, stacklevel=3)
    return reading


def read_corpus_file(file: Readable, layout: Layout) -> RawDataset:
    """Read a tab-separated file whose layout is known, so that nothing is guessed."""
    options = ReadOptions(delimiter="\t", **layout._asdict())
    return read_table(open_table(file, options), options).dataset()


def _check_cells(reading: Reading, *, may_have_gaps: bool) -> None:
    table, entries = reading.table, reading.arrangement.stored
    needs_targets = not may_have_gaps and bool(reading.given)
    advice = "Fill it in or drop the row; if the columns were mistaken, set columns=."
    if table.format == DATAFRAME:
        advice += " pandas reads 'null' and 'NA' as missing unless given keep_default_na=False."
    for entry in entries:
        for cell in (entry.source, entry.target, entry.tags):
            if isinstance(cell, Unreadable):
                table.refuse(entry.number, cell.problem)
            if "\n" in cell.strip() or "\r" in cell.strip():
                table.refuse(
                    entry.number,
                    f"the cell {cell[:40]!r} runs over several lines. "
                    "Give each form a row of its own, and in CSV close every quote.",
                )
        if not tidy(entry.source, reading.layout.normalize):
            table.refuse(entry.number, f"the source is empty. {advice}")
        if needs_targets and not reading.has_target(entry):
            table.refuse(entry.number, f"the target is empty. {advice}")


def _remarks(reading: Reading) -> list[str]:
    """Return warnings about text that was read, but may not be what the user meant."""
    table, entries, form = reading.table, reading.arrangement.stored, reading.layout.normalize
    remarks = []
    if changed := [e for e in entries if form and tidy(e.target, form) != e.target.strip(_STRAY)]:
        remarks.append(
            f"{table.name}: normalising to {form} changed {len(changed):,} of "
            f"{len(reading.given):,} targets, first in {table.unit} "
            f"{changed[0].number}. normalize=None keeps text as it is."
        )
    _, source_sep, target_sep, _ = reading.layout

    def remark(numbers: Iterable[int], what: str, advice: str) -> None:
        if rows := sorted(set(numbers)):
            first = f"first {table.unit} {rows[0]}"
            remarks.append(f"{table.name}: {len(rows):,} row(s) {what}, {first}. {advice}")

    cells = [(e.number, e.source, source_sep) for e in entries]
    cells += [(e.number, e.target, target_sep) for e in entries]
    remark(
        (n for n, text, sep in cells if form and not sep and "\u00a0" in tidy(text, form)),
        "hold a no-break space",
        "It looks like a space but is another symbol. normalize='NFKC' makes it a space.",
    )
    remark(
        (n for n, text, _ in cells if table.spreadsheet and _SPOILT.fullmatch(text)),
        "hold what looks like a spreadsheet's error or date",
        "If it was a word, format the column as Text and retype the word.",
    )
    if "features" in reading.layout.columns:
        untagged = (entry.number for entry in entries if not entry.tags.strip())
        remark(untagged, "have no tags", "Add the tags if they are missing.")
    spaced = source_sep == target_sep == " " and not reading.aligned
    if spaced and looks_aligned([e.source for e in entries], [e.target for e in entries]):
        remarks.append(
            f"{table.name}: the rows look aligned, but '-' was read as a symbol. If it marks a "
            "gap, pass layout='aligned'."
        )
    sources = reading.arrangement.sources
    if len(sources) > 2 and all(text == str(n) for n, text in enumerate(sources.values(), 1)):
        roles = [None, "source", *reading.layout.columns[2:]]
        advice = f"If they only number the rows, pass columns={roles}."
        remark(sources, "have the sources 1, 2, 3 and so on", advice)
    return remarks
