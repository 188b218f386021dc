"""Find the schema of a table: its header, the roles of its columns, and its rows of data."""

import re
from dataclasses import dataclass, field
from itertools import combinations
from statistics import mode
from typing import Any

from hardattn.data import cells
from hardattn.data.cells import tags_in
from hardattn.data.headings import header_rows, heading_key, joined_headings, top_rows
from hardattn.data.notes import Sorter, looks_like_data
from hardattn.data.options import ROLES, ReadOptions
from hardattn.data.roles import ColumnJudge, Roles
from hardattn.data.table import Grid, Table, cell_at, filled
from hardattn.data.training_file import TrainingFile
from hardattn.errors import DataError

_NOT_IN_A_NAME = re.compile(r"[\s;|,=()]+")  # Tags are split at these marks.


@dataclass
class Schema:
    """Where the sources, targets and tags of a table are. Columns are counted from 0."""

    header: list[int]  # The numbers of the header's rows.
    headings: list[str]
    roles: Roles
    wide: bool
    verbatim: bool = False  # Whether a dash or a slash is part of a word like any other symbol.
    notes: list[int] = field(default_factory=list)  # The rows of headings and footnotes.
    continued: set[int] = field(default_factory=set)  # The rows that have the lemma above them.
    languages: tuple[str, ...] = ()  # These are the two that were paired in a word list.

    def __post_init__(self) -> None:
        roles, headings = self.roles, self.headings
        [self.source], self.targets, self.features = (
            sorted(at for at in roles if roles[at] == role) for role in ROLES
        )
        self.tag_names = [""] * len(self.features)  # As in `Layout`.
        # These are the roles in the order of the file, and the headings of the other columns.
        in_order = tuple(dict.fromkeys(roles[at] for at in sorted(roles)))
        self.columns = ROLES if self.wide else in_order
        self.asides = {at: headings[at].strip() for at in filled(headings) if at not in roles}

    @property
    def to_remember(self) -> dict[str, Any]:
        """The fields of a `Layout` by which a later file gets the same roles."""
        named = (at for at in filled(self.headings) if not (self.wide and at in self.targets))
        last = -1 if self.wide else max([*self.roles, *self.asides])
        headings = {heading_key(self.headings[at]): self.roles.get(at, "aside") for at in named}
        positions = tuple(map(self.roles.get, range(last + 1)))
        return {"headings": headings, "positions": positions, "tag_names": tuple(self.tag_names)}


def find_schema(table: Table, options: ReadOptions, training: TrainingFile) -> tuple[Schema, Grid]:
    """Return the schema of a table, and the rows that hold its data."""
    header = header_rows(table, options, training.headings, training.tags)
    headings = joined_headings([table.rows[number] for number in header])
    body = _body(table, header, options, training)
    headings = _with_row_names(headings, body, table)
    # A heading or a footnote would make its column look like something else.
    full = {number: row for number, row in body.items() if looks_like_data(row)}
    columns = ColumnJudge(table, options, training, headings, full or body)
    roles, wide = columns.given() if options.columns is not None else columns.judged()
    verbatim = options.verbatim or options.layout == "aligned" or table.verbatim
    schema = Schema(header, headings, roles, wide, verbatim)
    for at in (at for at in schema.targets if wide and not cell_at(headings, at).strip()):
        table.refuse(
            next((n for n, row in body.items() if cell_at(row, at).strip()), next(iter(body))),
            f"column {at + 1} has no tags above it. Give it a heading, or to leave it out, "
            f"{columns.advice({p: role for p, role in roles.items() if p != at})}.",
        )
    headed = bool(header or table.spreadsheet)
    # Every line of a plain list of questions gets an answer, whatever it looks like.
    if len(roles) > 1 and not schema.verbatim and (headed or not training.to_predict):
        rows = Sorter(
            body, schema.source, schema.targets, schema.features, wide=wide, headed=headed
        ).rows()
        if rows.doubtful:
            table.guesses.append(
                f"{table.name}, {table.places(rows.doubtful)}: left out as a heading or a note. "
                "If such a row is data, give it its lemma and tags, and a form or a ? for a gap."
            )
        body, schema.notes, schema.continued = rows.data or body, rows.notes, rows.continued
    schema.tag_names = _tag_names(schema, body, training)
    return schema, body


def _with_row_names(headings: list[str], body: Grid, table: Table) -> list[str]:
    """Return the headings, moved right if the first column has none, as R writes its row names."""
    if table.sheet or not headings or any(len(row) != len(headings) + 1 for row in body.values()):
        return headings
    is_named = cells.holds_numbers([row[0] for row in body.values()]) or cells.is_tags(headings[0])
    return ["", *headings] if is_named and all(row[-1] for row in body.values()) else headings


def _tag_names(schema: Schema, body: Grid, training: TrainingFile) -> list[str]:
    """Name the columns of tags whose values could be mistaken for those of another column."""
    headings = (heading_key(cell_at(schema.headings, at)) for at in schema.features)
    keys = [_NOT_IN_A_NAME.sub("_", heading) for heading in headings]
    if training.layout:
        usual = training.layout.tag_names
        by_position = len(usual) == len(keys) and not set(usual) & set(filter(None, keys))
        return list(usual) if by_position else [key * (key in usual) for key in keys]
    rows = {tuple(cell_at(row, at) for at in schema.features) for row in body.values()}
    tags = [[set(tags_in(cell)) for cell in row] for row in rows]
    values = [set().union(*column) for column in zip(*tags, strict=True)]
    above = {tag for at in schema.targets if schema.wide for tag in tags_in(schema.headings[at])}
    confused = {at for at, own in enumerate(values) if own & above}
    for a, b in combinations(range(len(values)), 2):
        if values[a] & values[b] and (schema.header or _order_matters(tags, a, b)):
            confused |= {a, b}
    names = (key if key and keys.count(key) == 1 else f"tags{n}" for n, key in enumerate(keys, 1))
    return [name if at in confused else "" for at, name in enumerate(names)]


def _order_matters(rows: list[list[set[str]]], a: int, b: int) -> bool:
    """Return whether two columns have the same two tags in both orders.

    Tags that were only cut at tabs, as in N NOM PL above V PL, have their meaning in any column.
    """
    pairs = {(first, second) for row in rows for first in row[a] for second in row[b]}
    return any((second, first) in pairs for first, second in pairs)


def _body(table: Table, header: list[int], options: ReadOptions, training: TrainingFile) -> Grid:
    """Return the rows below the header, or below a title that stands alone above the data."""
    body = {n: row for n, row in table.rows.items() if not header or n > header[-1]}
    first, top = next(iter(table.rows)), top_rows(body)
    if header and not table.headed:  # Joining several files leaves copies of their header.
        own = [[cell.strip() for cell in table.rows[number]] for number in header]
        dropped = [n for n, row in body.items() if [cell.strip() for cell in row] in own]
        what = "a copy of the header"
    else:
        start = next((n for n, row in top.items() if len(filled(row)) > 1), first)
        needs_more = not training.to_predict or bool(training.tags)
        needs_more &= options.header_rows is None and options.layout != "aligned"
        is_title = needs_more and mode(
            [len(filled(row)) > 1 for row in reversed(top.values())] or [0]
        )
        dropped, what = [n for n in top if n < start and is_title], "a title"
    if dropped:
        table.guesses.append(f"{table.name}, {table.places(dropped)}: left out as {what}.")
    for number in dropped:
        del body[number]
    if not body:
        raise DataError(f"{table.name} has a header but no rows.")
    return body
