"""Find the schema of a table: its header, the roles of its columns, and its rows of data."""

import re
from dataclasses import dataclass, field
from itertools import combinations
from statistics import mode

from hardattn.data.cells import holds_numbers, is_tags, tags_in
from hardattn.data.headings import header_rows, heading_key, joined_headings, top_rows
from hardattn.data.notes import DOUBTFUL, Sorter, looks_like_data
from hardattn.data.options import ROLES
from hardattn.data.roles import ColumnJudge, Roles
from hardattn.data.table import Grid, Table, cell_at, filled
from hardattn.errors import DataError

_NOT_IN_A_NAME = re.compile(r"[\s;|,=()]+")  # Tags are split at these marks.


@dataclass
class Schema:
    """Where the sources, targets and tags of a table are. Columns are counted from 0."""

    header: list[int]  # The numbers of the header's rows.
    headings: list[str]
    roles: Roles
    body: Grid  # The rows of data. One that had no lemma of its own has the one above it.
    wide: bool = False
    verbatim: bool = False  # Whether a dash or a slash is part of a word like any other symbol.
    notes: list[int] = field(default_factory=list)  # The rows of headings and footnotes.
    continued: set[int] = field(default_factory=set)  # The rows that have the lemma above them.
    languages: tuple[str, ...] = ()  # These are the two that were paired in a word list.
    segmented: bool = False  # Whether that list has a space between each two sounds.

    def __post_init__(self) -> None:
        roles, headings = self.roles, self.headings
        columns = [sorted(at for at in roles if roles[at] == role) for role in ROLES]
        [self.source], self.targets, self.features = columns
        self.tag_names = [""] * len(self.features)  # As in `Notation`.
        # These are the roles in the order of the file, and the headings of the other columns.
        in_order = tuple(dict.fromkeys(roles[at] for at in sorted(roles)))
        self.columns = ROLES if self.wide else in_order
        self.asides = {at: headings[at].strip() for at in filled(headings) if at not in roles}

    def aside(self, key: str) -> int | None:
        """Return the position of the column with this heading among those that are not read."""
        return {heading_key(name): at for at, name in self.asides.items()}.get(key)

    def heading(self, position: int | None) -> str:
        return cell_at(self.headings, position).strip()


def find_schema(table: Table) -> Schema:
    """Return the schema of a table."""
    options, header = table.options, header_rows(table)
    body = _body(table, header)
    headings = _with_row_names(joined_headings([table.rows[n] for n in header]), body, table)
    # A heading or a footnote would make its column look like something else.
    full = {number: row for number, row in body.items() if looks_like_data(row)}
    judge = ColumnJudge(table, headings, full or body)
    roles, wide = judge.given() if options.columns is not None else judge.judged()
    verbatim = options.verbatim or options.layout == "aligned"
    schema = Schema(header, headings, roles, body, wide, verbatim)
    for at in (at for at in schema.targets if wide and not schema.heading(at)):
        table.refuse(
            next((n for n, row in body.items() if cell_at(row, at).strip()), next(iter(body))),
            f"column {at + 1} has no tags above it. Give it a heading, or to leave it out, "
            f"{judge.advice({p: role for p, role in roles.items() if p != at})}.",
        )
    headed = bool(header or table.spreadsheet)
    # Every line of a plain list of questions gets an answer, whatever it looks like.
    if len(roles) > 1 and not verbatim and (headed or not table.training.to_predict):
        notes, continued = Sorter(body, roles, wide=wide, headed=headed).sort()
        schema.body = {n: row for n, row in (body | continued).items() if n not in notes} or body
        schema.notes, schema.continued = list(notes), set(continued)
        hint = "If such a row is data, give it its lemma and tags, and a form or a ? for a gap."
        doubtful = (number for number, kind in notes.items() if kind == DOUBTFUL)
        table.doubt(f"left out as a heading or a note. {hint}", doubtful)
    schema.tag_names = _tag_names(table, schema)
    return schema


def _with_row_names(headings: list[str], body: Grid, table: Table) -> list[str]:
    """Return the headings, moved right if the first column has none, as R writes its row names."""
    if table.sheet or not headings or any(len(row) != len(headings) + 1 for row in body.values()):
        return headings
    is_named = holds_numbers([row[0] for row in body.values()]) or is_tags(headings[0])
    return ["", *headings] if is_named and all(row[-1] for row in body.values()) else headings


def _tag_names(table: Table, schema: Schema) -> list[str]:
    """Name the columns of tags whose values could be mistaken for those of another column."""
    keys = [_NOT_IN_A_NAME.sub("_", heading_key(schema.heading(at))) for at in schema.features]
    if table.training.notation:
        usual = table.training.notation.tag_names
        by_position = len(usual) == len(keys) and not set(usual) & set(filter(None, keys))
        return list(usual) if by_position else [key * (key in usual) for key in keys]
    rows = {tuple(cell_at(row, at) for at in schema.features) for row in schema.body.values()}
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


def _body(table: Table, header: list[int]) -> Grid:
    """Return the rows below the header, or below a title that stands alone above the data."""
    body = {n: row for n, row in table.rows.items() if not header or n > header[-1]}
    options, training, dropped = table.options, table.training, set()
    if header and not table.headed:  # Joining several files leaves copies of their header.
        own = [[cell.strip() for cell in table.rows[number]] for number in header]
        dropped = {n for n, row in body.items() if [cell.strip() for cell in row] in own}
        table.doubt("left out as a copy of the header.", dropped)
    elif options.header_rows is None and options.layout != "aligned":
        top = top_rows(body)
        full = [number for number, row in top.items() if len(filled(row)) > 1]
        is_table = mode([number in full for number in reversed(top)] or [False])
        if is_table and (training.tags or not training.to_predict):
            table.doubt("left out as a title.", dropped := {n for n in top if n < full[0]})
    if len(dropped) == len(body):
        raise DataError(f"{table.name} has a header but no rows.")
    return {number: row for number, row in body.items() if number not in dropped}
