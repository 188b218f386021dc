"""Check the result of reading, whatever the format was: refuse faulty rows, and note doubts."""

import re
from collections import defaultdict
from collections.abc import Iterable

from hardattn.data.aligned import looks_aligned
from hardattn.data.cells import holds_numbers, spelt_alike
from hardattn.data.entries import STRAY, Entry, alternatives, entry_at, has_remark, tidy
from hardattn.data.formats import DATAFRAME, PANDAS_HINT
from hardattn.data.options import ROLES
from hardattn.data.reading import Reading
from hardattn.data.schema import Schema
from hardattn.data.table import Table, Unreadable, cell_at, filled
from hardattn.dataset import column_letters

# A spreadsheet turns "-ung" into #NAME? and "mar1" into 01-Mar, and saves that in CSV.
_SPOILT = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|N/A)|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")
_MARKS = {
    re.compile(r"[()\[\]{}<>]"): "brackets, as around a remark or an optional letter",
    re.compile(r"[/|~,;]"): "a slash or a comma, as between two forms",
    re.compile(r"(?m)[#$%=+*†]|^\S*\?"): "a mark such as # or ?, as of a comment or a doubt",
    re.compile(r"[\d¹²³⁴⁵]"): "digits, as of a count or a footnote",
}
_FEW = 1 / 3  # Marks in a larger share of the cells belong to the spelling.
_FEWEST_LEMMAS, _ENTRIES_COMPARED = 3, 5000


def check_result(reading: Reading) -> None:
    """Refuse a faulty row, and note a doubt about whatever may not be what the user meant."""
    if not reading.schema.languages:
        _check_rows(reading)
    _changed_text(reading)
    _odd_rows(reading)
    if reading.given and not reading.schema.verbatim:
        _stray_marks(reading)
        _unrelated_forms(reading)


def _check_rows(reading: Reading) -> None:
    """Raise `DataError` at the first row that is faulty, or that should have a target."""
    table, schema = reading.table, reading.schema
    for number, row in schema.body.items():
        check_row(table, schema, number, row)
    # Where a header or a spreadsheet fixes the columns, a missing target is a gap and not a slip.
    has_gaps = table.training.to_predict or table.spreadsheet or (schema.header and table.path)
    for gap in reading.gaps if reading.given and not (has_gaps or schema.wide) else ():
        if not cell_at(schema.body[gap.number], gap.position).strip():
            _refuse_empty(table, gap.number, "target")


def check_row(table: Table, schema: Schema, number: int, row: list[str]) -> None:
    """Raise `DataError` if a row has too few or too many cells, or one that cannot be read."""
    if not (table.sheet or table.headed or schema.wide):  # Cells can slip into another column.
        targets = [] if table.training.to_predict else schema.targets
        needed = 1 + max([schema.source, *schema.features, *targets])
        if len(row) < min(needed, table.width):
            problem = f"{len(row)} column(s), but {needed} are needed: {', '.join(schema.columns)}."
            hint = f"if each line is one word, {table.options.advice(layout='words')}."
            table.refuse(number, f"{problem} Mend the row, or {hint}")
        if schema.header and (width := filled(row)[-1] + 1) > len(schema.headings):
            hint = "In CSV, put quotes around a cell that holds the delimiter."
            problem = f"{width} columns, but the header has {len(schema.headings)}."
            table.refuse(number, f"{problem} {hint}")
    for at, cell in ((at, row[at]) for at in filled(row) if at in schema.roles):
        if isinstance(cell, Unreadable):
            table.refuse(number, cell.problem)
        if "\n" in cell.strip() or "\r" in cell.strip():
            if at in schema.targets and alternatives(entry_at(schema, number, row, at))[1:]:
                continue
            hint = "Give each form a row of its own, and in CSV close every quote."
            table.refuse(number, f"the cell {cell[:40]!r} runs over several lines. {hint}")
    if not tidy(cell_at(row, schema.source), table.options.normalize):
        _refuse_empty(table, number, "source")


def _refuse_empty(table: Table, number: int, role: str) -> None:
    hint = PANDAS_HINT if table.format == DATAFRAME else ""
    table.refuse(number, f"the {role} is empty. Fill it in, or drop the row.{hint}")


def _doubt(reading: Reading, entries: Iterable[Entry], message: str) -> None:
    reading.table.doubt(message, (entry.number for entry in entries))


def _stray_marks(reading: Reading) -> None:
    """Find the few cells with marks that the other cells, and the rest of their own pair, lack."""
    entries = [e for e in reading.stored if e.exists and not _SPOILT.fullmatch(e.target)]
    for side, other in ("target", "source"), ("source", "target"):
        # A dictionary has words such as #SIGN, so a source may begin with anything.
        start, texts = int(side == "source"), [getattr(entry, side) for entry in entries]
        whole = "\n".join(texts)
        for mark, meaning in (item for item in _MARKS.items() if item[0].search(whole)):
            marked = [e for e, text in zip(entries, texts, strict=True) if mark.search(text, start)]
            found = [entry for entry in marked if not mark.search(getattr(entry, other))]
            if found and len(marked) <= _FEW * sum(map(bool, texts)):
                example = f"the {side} {getattr(found[0], side).strip()[:40]!r} has {meaning}"
                hint = "If that is no part of the word, take it out of the cell."
                _doubt(reading, found, f"{example}, which the other {side}s lack. {hint}")


def _unrelated_forms(reading: Reading) -> None:
    """Find a column that holds something other than forms, or a word that stands for no form."""
    table, schema, given = reading.table, reading.schema, reading.given
    by_column, by_form, related = defaultdict(list), defaultdict(list), set()
    for entry in given[:: 1 + len(given) // _ENTRIES_COMPARED]:
        by_column[entry.position].append(entry)
        by_form[entry.target.strip()].append(entry)
        if spelt_alike(entry.target.strip().lower(), entry.source.strip().lower()):
            related.add(entry)
    inflects = "features" in schema.columns and not reading.notation.target_sep
    is_guessed = table.options.columns is None and not table.training.notation
    for position, entries in by_column.items():
        few, many = sorted([len({e.source for e in entries}), len({e.target for e in entries})])
        is_unrelated = 10 * len(related.intersection(entries)) < len(entries)
        if is_unrelated and many >= _FEWEST_LEMMAS * (1 if inflects else few):
            roles = [schema.roles.get(at) for at in range(table.width)]
            table.doubt(
                f"the targets in column {column_letters(position)}, such as "
                f"{entries[0].target.strip()[:40]!r}, share nothing with their sources in column "
                f"{column_letters(schema.source)}. One of the two may hold glosses, classes or "
                f"citations. To confirm the roles, {table.options.advice(columns=roles)}. To "
                "change one, put the right role in its place there.",
                [entry.number for entry in entries if is_guessed],
            )
            return
    for form, entries in by_form.items() if inflects else ():
        if len({e.source for e in entries}) >= _FEWEST_LEMMAS and related.isdisjoint(entries):
            problem = f"{form[:40]!r} was read as a form of several unrelated words."
            hint = "If there is no such form, write a dash. If the form is unknown, write a ?."
            return _doubt(reading, entries, f"{problem} {hint}")


def _changed_text(reading: Reading) -> None:
    """Find text that the reader or a spreadsheet changed, or that has an invisible difference."""
    entries, given, advice = reading.stored, reading.given, reading.table.options.advice
    _, source_sep, target_sep, form = reading.notation[:4]
    found = [e for e in entries if form and tidy(e.target, form) != e.target.strip(STRAY)]
    problem = f"normalising to {form} changed {len(found):,} of {len(given):,} targets."
    _doubt(reading, found, f"{problem} To keep text as it is, {advice(normalize=None)}.")

    cells = [(e, e.source, source_sep) for e in entries]
    cells += [(e, e.target, target_sep) for e in entries]
    found = [e for e, text, sep in cells if form and not sep and "\u00a0" in tidy(text, form)]
    problem = "a word holds a no-break space. It looks like a space but is another symbol."
    _doubt(reading, found, f"{problem} To make it one, {advice(normalize='NFKC')}.")

    found = [entry for entry, text, _ in cells if _SPOILT.fullmatch(text)]
    problem = "a cell holds what looks like a spreadsheet's error or date."
    _doubt(reading, found, f"{problem} If it was a word, format the column as Text and retype it.")

    originals = ((e, cell_at(reading.schema.body[e.number], e.position)) for e in given)
    found = [e for e, cell in originals if cell != e.target and e.tags and has_remark(cell)]
    problem = "the words in brackets after a form were left out as a remark."
    _doubt(reading, found, f"{problem} If they belong to it, {advice(target_sep=target_sep)}.")


def _odd_rows(reading: Reading) -> None:
    """Find rows that lack something, or that suggest another layout."""
    entries, options, notation = reading.stored, reading.table.options, reading.notation
    if reading.given and not (reading.is_sheet or reading.table.training.to_predict):
        _doubt(reading, reading.gaps, "there is no target. Such rows are left out as gaps.")
    if "features" in notation.columns:
        untagged = (entry for entry in entries if not entry.tags.strip())
        _doubt(reading, untagged, "there are no tags. Add any that are missing.")
    spaced = notation.source_sep == notation.target_sep == " " and options.layout != "aligned"
    if spaced and looks_aligned([e.source for e in entries], [e.target for e in entries]):
        hint = f"If '-' marks a gap, {options.advice(layout='aligned')}."
        _doubt(reading, entries, f"the rows look aligned. {hint}")
    is_guessed = notation.columns == ROLES[:2] and not options.columns
    if is_guessed and len(entries) > 2 and holds_numbers([entry.source for entry in entries]):
        hint = f"If they only number the rows, {options.advice(columns=[None, 'source'])}."
        _doubt(reading, entries, f"the sources are numbers. {hint}")
