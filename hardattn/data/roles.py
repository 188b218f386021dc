"""Give each column of a table a role, judged from its heading and its cells.

One column is the source, and any number hold tags. A *long* table has a column of targets. A
*paradigm sheet* has many, and the heading of each gives its tags.
"""

from collections.abc import Collection, Mapping
from statistics import mode
from typing import NamedTuple

from hardattn.data import cells
from hardattn.data.headings import header_rows, heading_key, joined_headings, role_of, top_rows
from hardattn.data.options import ROLES, ReadOptions
from hardattn.data.table import Grid, Table, cell_at, columns_of, filled
from hardattn.dataset import RawDataset
from hardattn.errors import DataError
from hardattn.text import Layout

Roles = dict[int, str]  # The role of each column that is read, by its position from 0.


class Training(NamedTuple):
    """What is known of the training file that another file goes with."""

    layout: Layout | None = None
    tags: Collection[str] = ()
    headings: Mapping[str, str] = {}  # The role of each of its headings.
    to_predict: bool = False  # Whether the other file's targets may be missing.


def training_on(data: RawDataset) -> Training:
    """Return what a model will remember of this training data."""
    tags = {tag for row in data.features or [] for tag in row}
    return Training(data.layout, tags, data.origin.headings if data.origin else {})


class Schema:
    """Where the sources, targets and tags of a table are. Columns are counted from 0."""

    def __init__(self, header: list[int], headings: list[str], roles: Roles, wide: bool) -> None:
        self.header = header  # The numbers of the header's rows.
        self.headings, self.roles, self.wide = headings, roles, wide
        [self.source], self.targets, self.features = (
            sorted(at for at in roles if roles[at] == role) for role in ROLES
        )
        # These are the roles in the order of the file, and the headings of the other columns.
        self.columns = (
            ROLES if wide else tuple(dict.fromkeys(map(roles.__getitem__, sorted(roles))))
        )
        self.asides = {at: headings[at].strip() for at in filled(headings) if at not in roles}


def find_schema(table: Table, options: ReadOptions, training: Training) -> tuple[Schema, Grid]:
    """Return the schema of a table, and the rows that hold its data."""
    header = header_rows(table, options, training.headings, training.tags)
    headings = joined_headings([table.rows[number] for number in header])
    body = _body(table, header, options, training)
    columns = _Columns(table, options, training, headings, body)
    roles, wide = columns.given() if options.columns is not None else columns.judged()
    for at in (at for at, role in roles.items() if wide and role == "target"):
        if not cell_at(headings, at).strip():
            table.refuse(
                next((n for n, row in body.items() if cell_at(row, at).strip()), next(iter(body))),
                f"column {at + 1} has no tags above it. Give it a heading, or to leave it out, "
                f"{columns.advice({p: role for p, role in roles.items() if p != at})}.",
            )
    return Schema(header, headings, roles, wide), body


def _body(table: Table, header: list[int], options: ReadOptions, training: Training) -> Grid:
    """Return the rows below the header, or below a title that stands alone above the data."""
    body = {n: row for n, row in table.rows.items() if not header or n > header[-1]}
    first, top = next(iter(table.rows)), top_rows(body)
    if header and not table.headed:  # Joining several files leaves copies of their header.
        own = [cell.strip() for cell in table.rows[header[0]]]
        dropped = [n for n, row in body.items() if [cell.strip() for cell in row] == own]
        what = "repeats the header"
    else:
        start = next((n for n, row in top.items() if len(filled(row)) > 1), first)
        needs_more = not training.to_predict or bool(training.tags)
        needs_more &= options.header_rows is None and options.layout != "aligned"
        is_title = needs_more and mode(
            [len(filled(row)) > 1 for row in reversed(top.values())] or [0]
        )
        dropped, what = [n for n in top if n < start and is_title], "has one cell, like a title,"
    if dropped:
        table.guesses.append(f"{table.place(dropped[0])} {what} and was left out.")
    for number in dropped:
        del body[number]
    if not body:
        raise DataError(f"{table.name} has a header but no rows.")
    return body


class _Columns:
    """The columns of a table. `given` and `judged` return their roles, and whether it is wide."""

    def __init__(
        self,
        table: Table,
        options: ReadOptions,
        training: Training,
        headings: list[str],
        body: Grid,
    ) -> None:
        self.table, self.options, self.training, self.body = table, options, training, body
        self.cells = columns_of(body)
        self.used = sorted({*filled(headings), *self.cells})
        self.names = {at: cell_at(headings, at).strip() for at in range(table.width)}
        self.top = max(0, next(iter(table.rows)))

    def advice(self, roles: Roles) -> str:
        """Say how to ask for these roles."""
        return self.options.advice(columns=[roles.get(at) for at in range(self.table.width)])

    def given(self) -> tuple[Roles, bool]:
        options, position = self.options, {heading_key(n): at for at, n in self.names.items()}
        roles = {
            position[key]: role
            for role, names in options.headings.items()
            for key in map(heading_key, names)
            if key in position
        }
        if options.layout == "wide" and options.headings and "target" not in options.headings:
            return self.judged(roles)
        if options.layout == "wide" and options.positions:
            roles = {at: role for at, role in enumerate(options.positions) if role}
        roles = roles or self._by_position(options.positions or [])
        if "source" not in roles.values():
            raise DataError(
                f"{self.table.name} has {len(self.used)} column(s), which do not fit "
                f"{options.columns}. Give columns a role for each, with None for one to leave out."
            )
        return roles, options.layout == "wide" or list(roles.values()).count("target") > 1

    def judged(self, given: Roles | None = None) -> tuple[Roles, bool]:
        named = self._by_heading() | (given or {})
        roles = {at: role for at, role in named.items() if role != "aside"}
        free = [at for at in self.used if at not in named]
        source = next((at for at in given or () if roles[at] == "source"), None)
        source = self._source(roles, free) if source is None else source
        roles = {at: role for at, role in roles.items() if role != "source"} | {source: "source"}
        free = [at for at in free if at != source]
        akin = [at for at in free if cells.resembles(self.body, at, source)]
        tags = [at for at in free if at not in akin and self._holds_tags(at)]
        words = [at for at in free if at not in tags and not cells.holds_numbers(self.cells[at])]
        forms = self._forms(roles, words, akin, source)
        like = self.training.layout
        if forms:
            roles = {at: role for at, role in roles.items() if role != "target"}
            roles |= dict.fromkeys(forms, "target")
        elif like and not {"source", "target"} & set(named.values()):
            # The order of the training file holds unless the cells contradict it.
            expected = self._by_position(list(like.columns))
            others = {at for at, role in expected.items() if role != "features"}
            numbering = [at for at in free if at < source and cells.holds_numbers(self.cells[at])]
            fits = "features" not in like.columns or not others & {*tags, *numbering}
            if expected and fits:
                return expected, False
        if not forms:
            roles |= dict.fromkeys(tags, "features")
            roles |= self._target(roles, words or [at for at in free if at > source], named)
        if unread := [at for at in free if at not in roles and self.cells[at]]:
            self.table.guesses.append(
                f"{self.table.name}: the column(s) {[self.names[at] or at + 1 for at in unread]} "
                f"were left out. To confirm that, {self.advice(roles)}. To read a column, put "
                "its role in its place there."
            )
        return self._in_training_order(roles, bool(named) and not forms), bool(forms)

    def _holds_tags(self, at: int) -> bool:
        return cells.holds_tags(self.cells[at], self.training.tags)

    def _by_heading(self) -> Roles:
        """Return the role of each column whose heading is known."""
        named = {
            at: r for at in self.used if (r := role_of(self.names[at], self.training.headings))
        }
        for at, role in named.items():
            if role == "category":  # A column "number" may also number the rows.
                counts = cells.holds_numbers(self.cells[at]) and len(set(self.cells[at])) > 4
                named[at] = "aside" if counts or not self.cells[at] else "features"
            elif heading_key(self.names[at]) == "prediction":  # These may stand beside the targets.
                named[at] = "aside" if list(named.values()).count("target") > 1 else role
        for role, other in ("source", "target"), ("target", "source"):
            rivals = [at for at in named if named[at] == role]
            if len(rivals) > 1 and self.options.layout != "wide":
                kept = {at: r for at, r in named.items() if r != "aside" and at not in rivals}
                kept |= {} if other in kept.values() else dict.fromkeys(rivals[:2], other)
                a, b = (self.names[at] for at in rivals[:2])
                self.table.refuse(
                    self.top,
                    f"both {a!r} and {b!r} could be the {role}. For {a!r}, "
                    f"{self.advice(kept | {rivals[0]: role})}. For {b!r}, "
                    f"{self.advice(kept | {rivals[1]: role})}.",
                )
        return named

    def _source(self, roles: Roles, free: list[int]) -> int:
        """Return the column that a heading names as the source, or else the first with words."""
        position = {role: at for at, role in reversed(roles.items())}
        # A lemmatiser's input has forms, and its column of lemmas is missing or empty.
        has_source = self.cells[position.get("source", -1)]
        if self.training.to_predict and "target" in position and not has_source:
            roles |= {position["source"]: "target"} if "source" in position else {}
            return position["target"]
        if "source" in position:
            return position["source"]
        for at in (filled_ones := [at for at in free if self.cells[at]]):
            later = [other for other in filled_ones if other > at]
            is_akin = any(cells.resembles(self.body, other, at) for other in later[:3])
            is_tags = (
                self._holds_tags(at) and not is_akin and cells.is_surely_tags(self.cells[at][0])
            )
            counts = [text.rstrip(".") for text in self.cells[at][:3]] == ["1", "2", "3"]
            others = len(later) if counts else sum(not self._holds_tags(p) for p in later[:3])
            if not (is_tags and later) and not (others > 1 and cells.holds_numbers(self.cells[at])):
                return at
        self.table.refuse(
            self.top,
            f"none of {[self.names[at] for at in self.used]} is the source. If it is the first, "
            f"{self.advice(roles | {self.used[0]: 'source'})}.",
        )

    def _forms(self, roles: Roles, words: list[int], akin: list[int], source: int) -> list[int]:
        """Return the columns of forms if this is a paradigm sheet, and otherwise no columns."""
        names, layout, known = self.names, self.options.layout, self.training.tags
        words = [at for at in words if at > source or names[at]]
        tagged = [at for at in words if cells.is_tags(names[at], known)]
        sure = [at for at in tagged if cells.is_surely_tags(names[at], known)]
        alike = [at for at in words if at in akin and names[at]]
        is_plain = "target" not in roles.values() and (
            len(tagged) > 1 or len(alike) > 1 or any(";" in names[at] for at in tagged)
        )
        if layout != "wide" and (layout or not (len(sure) > 1 or is_plain)):
            return []
        # Where most headings are codes such as N;PL, one that is a word heads something else.
        are_codes = 2 * sum(names[at].isupper() or ";" in names[at] for at in tagged) > len(words)
        forms = [
            at
            for at in words
            if at in tagged
            or not names[at]
            or (not are_codes and (at in akin or not (akin or tagged) or not self.cells[at]))
        ]
        if not forms:
            self.table.refuse(self.top, "no column has tags for a heading, as a paradigm needs.")
        return forms

    def _target(self, roles: Roles, candidates: list[int], named: Roles) -> Roles:
        """Return the column of targets of a long table, if no heading has named it."""
        is_named = "source" in named.values()
        found = [at for at in candidates if at not in roles and (self.names[at] or not is_named)]
        if "target" in roles.values() or (is_named and self.training.to_predict):
            return {}
        if len(found) > 1:
            problem = f"cannot tell which of the columns {[at + 1 for at in found]} is the target."
            first = roles | {found[0]: "target"}
            self.table.refuse(
                max(self.body, key=lambda number: len(filled(self.body[number]))),
                f"{problem} If it is the first of them, {self.advice(first)}. If the next holds "
                f"tags, {self.advice(first | {found[1]: 'features'})}. For a paradigm sheet, "
                f"{self.options.advice(layout='wide')}.",
            )
        # A file of questions has an empty column where the answers belong.
        blank = [at for at in range(min(roles), max(roles)) if at not in self.used]
        return dict.fromkeys(found or blank[:1], "target")

    def _by_position(self, order: list[str | None]) -> Roles:
        """Give the columns the roles in `order`, or return {} if their number does not fit.

        Empty columns may be counted or not, and the column of targets may be missing.
        """
        used, without_target = self.used, [role for role in order if role != "target"]
        for names in (order, without_target):
            for positions in (range(used[-1] + 1), range(used[0], used[-1] + 1), used):
                if len(names) == len(positions):
                    roles = {at: role for role, at in zip(names, positions, strict=True) if role}
                    # Where targets are expected, the missing column may be that of the tags.
                    tags = (self._holds_tags(at) for at in roles if roles[at] == "features")
                    sure = names == order or self.training.to_predict or all(tags)
                    if sure and positions[names.index("source")] in used:
                        return roles
        return {}

    def _in_training_order(self, roles: Roles, by_headings: bool) -> Roles:
        """Warn if a model that remembers no headings may have learnt the other direction."""
        like, at = self.training.layout, {role: position for position, role in roles.items()}
        if by_headings and like and not self.training.headings and self.cells[at.get("target", -1)]:
            order = [role for role in like.columns if role != "features"]
            if order != sorted(("source", "target"), key=at.__getitem__):
                swapped = roles | {at["source"]: "target", at["target"]: "source"}
                self.table.guesses.append(
                    f"{self.table.name}: {self.names[at['source']]!r} was read as the source, but "
                    f"the training file had another order. For the reverse, {self.advice(swapped)}."
                )
        return roles
