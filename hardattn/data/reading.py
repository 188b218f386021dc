"""From a user's file to a dataset."""

import unicodedata
import warnings
from dataclasses import dataclass
from functools import cached_property

from hardattn.data.delimited import CMUDICT
from hardattn.data.entries import Arrangement, Entry
from hardattn.data.formats import DATAFRAME, Readable, open_table
from hardattn.data.layout import guess_separator
from hardattn.data.long import long_entries
from hardattn.data.options import Columns, ReadOptions
from hardattn.data.table import Table, Unreadable
from hardattn.data.wide import looks_wide, wide_entries
from hardattn.dataset import Origin, RawDataset, with_layout, with_origin
from hardattn.text import Layout, split_symbols, split_tags

# What word processors and web pages leave at the edge of a cell.
_STRAY = " \t\r\n\u00a0\u2009\u200b\u202f\u3000\ufeff"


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
    """Read TSV, CSV, xlsx, JSON Lines, CMUdict, a word list or a DataFrame.

    What is left as None is detected, and the result's `.description` says how it was read.
    `columns` gives each column's role in order ("source", "target", "features" or None), or each
    role's heading as a dict. A separator is "" for characters and " " for spaced symbols.
    `layout` is "long" (a row per pair), "wide" (a paradigm sheet), "cmudict" or "words".
    `normalize=None` keeps text as it is.
    """
    options = ReadOptions(
        columns, source_sep, target_sep, encoding, delimiter, layout, sheet, normalize
    )
    return read_table(open_table(path, options), options).dataset()


def tidy(cell: str, normalize: str | None) -> str:
    """A cell's text as the model gets it."""
    if normalize is None:
        return cell.strip(" ")
    return unicodedata.normalize(normalize, cell.strip(_STRAY))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Reading:
    """A table, and all that was decided about it."""

    table: Table
    arrangement: Arrangement
    layout: Layout

    @cached_property
    def gaps(self) -> list[Entry]:
        return [entry for entry in self.arrangement.entries if not self.has_target(entry)]

    def has_target(self, entry: Entry) -> bool:
        return bool(tidy(entry.target, self.layout.normalize))

    def dataset(self, entries: list[Entry] | None = None) -> RawDataset:
        """By default every row, or a paradigm's given cells. Targets only if all have one."""
        if entries is None:
            entries = self.arrangement.entries
            entries = list(filter(self.has_target, entries)) or entries
        columns, source_sep, target_sep, normalize = self.layout
        sources = [split_symbols(tidy(e.source, normalize), source_sep) for e in entries]
        targets = [split_symbols(tidy(e.target, normalize), target_sep) for e in entries]
        tags = [split_tags(tidy(e.tags, normalize)) for e in entries]
        data = RawDataset(
            sources,
            targets if all(map(self.has_target, entries)) else None,
            tags if "features" in columns else None,
        )
        table, numbers = self.table, [entry.number for entry in entries]
        origin = Origin(table.name, table.unit, numbers, self.description, table.path, table.sha256)
        return with_origin(with_layout(data, self.layout), origin)

    @property
    def description(self) -> str:
        table, (entries, columns, header, wide) = self.table, self.arrangement
        gaps = len(self.gaps)
        parts = [table.format]
        if header is not None and not table.headed:
            title = ", below a title" if header > next(iter(table.rows)) else ""
            parts.append(f"header in {table.unit} {header}{title}")
        if wide:
            forms = _counted(len(entries) - gaps, "form")
            parts.append(f"a paradigm sheet with {forms} and {_counted(gaps, 'gap')}")
        else:
            blank = " (empty)" if gaps == len(entries) else ""
            named = [role + blank if role == "target" else role for role in columns]
            parts.append(f"{_counted(len(entries), 'row')} of {', '.join(named)}")
        parts.append(f"sources {_cut_by(self.layout.source_sep)}")
        if gaps < len(entries):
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
    """`like` is the training file's layout, which decides whatever `options` leaves open."""
    if options.layout == "wide" or (
        options.layout is None and options.columns is None and looks_wide(table)
    ):
        arrangement = wide_entries(table, options)
    else:
        arrangement = long_entries(table, options, like and like.columns, to_predict)

    def separator(given: str | None, role: str) -> str:
        if given is not None:
            return given
        if like:
            return getattr(like, f"{role}_sep")
        if table.format.startswith(CMUDICT) and arrangement.columns[1:] == (role,):
            return " "
        cells = [tidy(getattr(entry, role), options.normalize) for entry in arrangement.entries]
        cells = [cell for cell in cells if cell]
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
    reading = Reading(table, arrangement, layout)
    _check_cells(reading, may_have_gaps=to_predict or arrangement.wide)
    for message in (*table.guesses, *_remarks(reading)):
        warnings.warn(message, stacklevel=3)
    return reading


def read_corpus_file(file: Readable, layout: Layout) -> RawDataset:
    """A tab-separated file whose layout is known, so that nothing is guessed."""
    options = ReadOptions(delimiter="\t", **layout._asdict())
    return read_table(open_table(file, options), options).dataset()


def _check_cells(reading: Reading, *, may_have_gaps: bool) -> None:
    table, entries = reading.table, reading.arrangement.entries
    needs_targets = not may_have_gaps and len(reading.gaps) < len(entries)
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
    table, entries, form = reading.table, reading.arrangement.entries, reading.layout.normalize
    remarks = []
    if changed := [e for e in entries if form and tidy(e.target, form) != e.target.strip(_STRAY)]:
        remarks.append(
            f"{table.name}: normalising to {form} changed {len(changed):,} of "
            f"{len(entries) - len(reading.gaps):,} targets, first in {table.unit} "
            f"{changed[0].number}. normalize=None keeps text as it is."
        )
    _, source_sep, target_sep, _ = reading.layout
    if form and (
        glued := [
            entry
            for entry in entries
            if (not source_sep and "\u00a0" in tidy(entry.source, form))
            or (not target_sep and "\u00a0" in tidy(entry.target, form))
        ]
    ):
        remarks.append(
            f"{table.name}: {len(glued):,} row(s) hold a no-break space, first {table.unit} "
            f"{glued[0].number}. It looks like a space but is another symbol; "
            "normalize='NFKC' makes it a space."
        )
    untagged = [entry for entry in entries if not entry.tags.strip()]
    if untagged and "features" in reading.layout.columns:
        remarks.append(
            f"{table.name}: {len(untagged):,} of {len(entries):,} rows have no tags, "
            f"first {table.unit} {untagged[0].number}."
        )
    return remarks
