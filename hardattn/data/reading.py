"""A `Reading`: a table with every decision about it, which gives its forms and its gaps."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from hardattn.data.aligned import links_between, without_gaps
from hardattn.data.entries import Entry, entry_at, tidy
from hardattn.data.schema import Schema
from hardattn.data.table import Grid, Table, cell_at
from hardattn.data.treebank import CONLLU, without_sentence_capitals
from hardattn.dataset import Origin, RawDataset
from hardattn.text.notation import Notation, as_known, split_tags


@dataclass(frozen=True)
class Reading:
    """A table with the roles of its columns and the way that its text is split into symbols."""

    table: Table
    schema: Schema
    notation: Notation
    # A paradigm sheet can have millions of gaps, so this has only the first cell of each row
    # besides its forms. `entries` lists them all.
    stored: list[Entry]
    # If the table is a filled copy, this has the user's form for each cell that hardattn guessed,
    # by row and position. It is "" for a guess that is still unchecked.
    guessed_cells: dict[tuple[int, int], str] = field(default_factory=dict)

    @cached_property
    def given(self) -> list[Entry]:
        """The entries that have a target."""
        return list(filter(self.has_target, self.stored))

    @cached_property
    def gaps(self) -> list[Entry]:
        """The entries whose target is still to be predicted."""
        schema = self.schema
        if not schema.wide:
            return [entry for entry in self.stored if entry.exists and not self.has_target(entry)]
        return [
            entry_at(schema, number, row, at)._replace(target="")
            for number, row in self._paradigms.items()
            for at in schema.targets
            if (number, at) not in self._settled
        ]

    @cached_property
    def gap_count(self) -> int:
        """The number of `gaps`, found without listing those of a paradigm sheet."""
        if not self.schema.wide:
            return len(self.gaps)
        return len(self._paradigms) * len(self.schema.targets) - len(self._settled)

    @cached_property
    def _settled(self) -> set[tuple[int, int | None]]:
        """The row and column of each cell of `_paradigms` that has a form or says there is none."""
        settled = (entry for entry in self.stored if self.has_target(entry) or not entry.exists)
        return {(e.number, e.position) for e in settled if e.number in self._paradigms}

    @cached_property
    def entries(self) -> list[Entry]:
        """The forms and the gaps, in the order of the file."""
        return sorted(self.given + self.gaps, key=lambda entry: (entry.number, entry.position))

    @cached_property
    def _paradigms(self) -> Grid:
        """The rows of a paradigm sheet, except those that only add second forms to a lemma."""
        seconds = () if self.schema.features else self.schema.continued
        return {number: row for number, row in self.schema.body.items() if number not in seconds}

    @cached_property
    def _usual_tags(self) -> set[str]:
        """The table's tags, of which those like NOM and nom are spelt in their commoner way."""
        texts = Counter(tidy(entry.tags, self.notation.normalize) for entry in self.stored)
        counts = Counter[str]()
        for text, count in texts.items():
            counts.update(dict.fromkeys(split_tags(text), count))
        # M and m may well be two tags.
        keys = {tag: tag.lower() if tag[1:] and not self.schema.verbatim else tag for tag in counts}
        return set({keys[tag]: tag for tag, _ in reversed(counts.most_common())}.values())

    @cached_property
    def is_sheet(self) -> bool:
        """Whether this is a paradigm sheet, or a long table whose column of forms has gaps."""
        schema, table = self.schema, self.table
        has_columns = schema.targets and (schema.header or (table.spreadsheet and self.given))
        return schema.wide or bool(has_columns and table.format != CONLLU and self.gap_count)

    @cached_property
    def output_columns(self) -> tuple[str, ...]:
        """The columns of the answers. A missing target goes where the training file had it."""
        own = self.notation.columns
        trained = (self.table.training.notation or self.notation).columns
        if "target" in own and not self.schema.wide:
            return own
        order = dict.fromkeys((*trained, "target", *own))
        return tuple(role for role in order if role in own or role == "target")

    def has_target(self, entry: Entry) -> bool:
        """Return whether the entry's target is given."""
        return entry.exists and bool(tidy(entry.target, self.notation.normalize))

    def asides_of(self, entry: Entry) -> dict[str, str]:
        """Return the cells of an entry's row that were not read, by their headings."""
        cells = self.schema.body.get(entry.number, [])
        return {name: cell_at(cells, at).strip() for at, name in self.schema.asides.items()}

    def dataset(self, entries: list[Entry] | None = None) -> RawDataset:
        """Return these entries as symbols, with targets only if all of them have one.

        The default is the entries that have a target, or all entries if none has. A treebank's
        repeated words then count once.
        """
        table, notation = self.table, self.notation
        if entries is None:
            entries = self.given or self.gaps
            if table.format == CONLLU:
                entries = without_sentence_capitals(entries, notation)
                entries = sorted({entry[1:]: entry for entry in reversed(entries)}.values())
        columns, source_sep, target_sep, normalize = notation[:4]
        sources = [notation.split(tidy(e.source, normalize), source_sep) for e in entries]
        targets = [notation.split(tidy(e.target, normalize), target_sep) for e in entries]
        tags = {text: self._tags(text) for text in {entry.tags for entry in entries}}
        has_tags = "features" in columns or any(tags.values())
        numbers = [entry.number for entry in entries]
        labelled, links = all(map(self.has_target, entries)), None
        if table.options.layout == "aligned":
            if labelled:
                links = list(map(links_between, sources, targets, map(table.place, numbers)))
            sources, targets = (list(map(without_gaps, side)) for side in (sources, targets))
        origin = Origin(
            *(table.name, table.unit, numbers, self.description, table.path),
            hashlib.sha256(table.content).hexdigest() if table.path else None,
            positions=[entry.position for entry in entries],
            sheet=table.sheet,
            options=table.options.chosen,
            wide=self.schema.wide,
            gaps=self.gap_count if self.given else 0,
        )
        features = [tags[entry.tags] for entry in entries] if has_tags else None
        rows = sources, targets if labelled else None, features
        return RawDataset(*rows, links=links, notation=notation, origin=origin)

    def _tags(self, text: str) -> list[str]:
        """Split a cell of tags, and spell them as the training file or else this table does."""
        known, like = self.table.training.tags, self.table.training.notation or self.notation
        tags = split_tags(tidy(text, self.notation.normalize), known or self._usual_tags)
        return as_known(tags, known, like.tag_names) if known else tags

    @property
    def description(self) -> str:
        """One line that tells the user how the table was read."""
        table, schema, given = self.table, self.schema, len(self.given)
        parts = [f"{table.format} in {table.encoding}" if table.encoding else table.format]
        if schema.header and not table.headed:
            title = ", below a title" if schema.header[0] > next(iter(table.rows)) else ""
            parts.append(f"header in {table.unit} {' and '.join(map(str, schema.header))}{title}")
        if schema.languages:
            parts.append(f"{_counted(given, 'pair')} of {' and '.join(schema.languages)}")
        elif schema.wide:
            gaps = _counted(self.gap_count, "gap")
            parts.append(f"a paradigm sheet with {_counted(given, 'form')} and {gaps}")
        else:
            noun = "aligned row" if table.options.layout == "aligned" else "row"
            named = [f"{r} (empty)" if r == "target" and not given else r for r in schema.columns]
            parts.append(f"{_counted(len(schema.body), noun)} of {', '.join(named)}")
        if given and self.gap_count and not schema.wide:
            forms = f"{_counted(given, 'form')} and " * (not schema.languages)
            parts[-1] += f", with {forms}{_counted(self.gap_count, 'gap')}"
        if absent := sum(not entry.exists for entry in self.stored):
            parts.append(f"{_counted(absent, 'form')} marked as not existing")
        notes = [f"the notes in {table.places(schema.notes)}"] if schema.notes else []
        if schema.asides or notes:
            parts.append(f"not read: {', '.join([*schema.asides.values(), *notes])}")
        parts.append(f"sources {_cut_by(self.notation.source_sep, self.notation)}")
        if given:
            parts.append(f"targets {_cut_by(self.notation.target_sep, self.notation)}")
        normalize = self.notation.normalize
        parts.append(f"normalised to {normalize}" if normalize else "not normalised")
        return f"{table.name}: {'; '.join(parts)}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _cut_by(separator: str, notation: Notation) -> str:
    usual = {"": "sounds" if notation.sounds else "characters", " ": "space-separated symbols"}
    return "as " + usual.get(separator, f"symbols separated by {separator!r}")
