"""Give each column of a table a role, judged from its heading and its cells.

One column is the source, and any number hold tags. A *long* table has a column of targets. A
*paradigm sheet* has many, and the heading of each gives its tags.
"""

import re
from dataclasses import dataclass, field
from itertools import combinations
from statistics import mode
from typing import Any

from hardattn.data import cells
from hardattn.data.cmudict import CMUDICT
from hardattn.data.headings import header_rows, heading_key, joined_headings, role_of, top_rows
from hardattn.data.notes import Sorter, looks_like_data
from hardattn.data.options import ROLES, ReadOptions
from hardattn.data.table import Grid, Table, cell_at, columns_of, filled
from hardattn.data.training import Training
from hardattn.errors import DataError
from hardattn.text.layout import split_tags

Roles = dict[int, str]  # The role of each column that is read, by its position from 0.
_LANGUAGE_HEADINGS = {"doculect", "language id", "language", "taxon", "taxa"}
_CONCEPT_HEADINGS = {"concept", "parameter id", "cogid", "cognacy", "cognateset id"}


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
        return {
            "headings": {
                heading_key(self.headings[at]): self.roles.get(at, "aside") for at in named
            },
            "positions": tuple(map(self.roles.get, range(last + 1))),
            "tag_names": tuple(self.tag_names),
        }


def find_schema(table: Table, options: ReadOptions, training: Training) -> tuple[Schema, Grid]:
    """Return the schema of a table, and the rows that hold its data."""
    header = header_rows(table, options, training.headings, training.tags)
    headings = joined_headings([table.rows[number] for number in header])
    body = _body(table, header, options, training)
    headings = _with_row_names(headings, body, table)
    # A heading or a footnote would make its column look like something else.
    full = {number: row for number, row in body.items() if looks_like_data(row)}
    columns = _Columns(table, options, training, headings, full or body)
    roles, wide = columns.given() if options.columns is not None else columns.judged()
    schema = Schema(header, headings, roles, wide, table.verbatim or options.layout == "aligned")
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


def _tag_names(schema: Schema, body: Grid, training: Training) -> list[str]:
    """Name the columns of tags whose values could be mistaken for those of another column."""
    keys = [
        re.sub(r"[\s;|,=()]+", "_", heading_key(cell_at(schema.headings, at)))
        for at in schema.features
    ]
    if training.layout:
        usual = training.layout.tag_names
        by_position = len(usual) == len(keys) and not set(usual) & set(filter(None, keys))
        return list(usual) if by_position else [key * (key in usual) for key in keys]
    if len(keys) + schema.wide < 2:
        return [""] * len(keys)
    rows = {tuple(cell_at(row, at) for at in schema.features) for row in body.values()}
    tags = [
        [set(split_tags(cell)) if not cells.is_mark(cell.strip()) else set() for cell in row]
        for row in rows
    ]
    values = [set().union(*column) for column in zip(*tags, strict=True)]
    in_headings = {
        tag for at in schema.targets * schema.wide for tag in split_tags(schema.headings[at])
    }
    confused = {at for at, own in enumerate(values) if own & in_headings}
    for a, b in combinations(range(len(values)), 2):
        if values[a] & values[b] and (schema.header or _order_matters(tags, a, b)):
            confused |= {a, b}
    names = [
        key if key and keys.count(key) == 1 else f"tags{at + 1}" for at, key in enumerate(keys)
    ]
    return [name * (at in confused) for at, name in enumerate(names)]


def _order_matters(rows: list[list[set[str]]], a: int, b: int) -> bool:
    """Return whether two columns have the same two tags in both orders.

    Tags that were only cut at tabs, as in N NOM PL above V PL, have their meaning in any column.
    """
    pairs = {(first, second) for row in rows for first in row[a] for second in row[b]}
    return any((second, first) in pairs for first, second in pairs)


def _body(table: Table, header: list[int], options: ReadOptions, training: Training) -> Grid:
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
        self._refuse_word_list()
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
            if len(like.positions) == self.table.width and like.positions != like.columns:
                expected = self._by_position(list(like.positions))
            others = {at for at, role in expected.items() if role != "features"}
            numbering = [at for at in free if at < source and cells.holds_numbers(self.cells[at])]
            fits = "features" not in like.columns or not others & {*tags, *numbering}
            if expected and fits:
                return expected, False
        if not forms:
            roles |= dict.fromkeys(tags, "features")
            roles |= self._target(roles, words or [at for at in free if at > source], named)
        rest = [at for at in free if at not in roles and self.names[at]]
        roles |= {at: "features" for at in rest if self._tells_rows_apart(at, roles, source)}
        unread = [at for at in free if at not in roles and self.cells[at]]
        # pandas and R number the rows in a first column that has no heading.
        if unread := [
            at
            for at in unread
            if at or self.names[at] or not any(self.names.values()) or at in words
        ]:
            self.table.guesses.append(
                f"{self.table.name}: the column(s) {[self.names[at] or at + 1 for at in unread]} "
                f"were left out. To confirm that, {self.advice(roles)}. To read a column, put "
                "its role in its place there."
            )
        return self._in_training_order(roles, bool(named) and not forms), bool(forms)

    def _refuse_word_list(self) -> None:
        """Refuse a comparative word list, whose pairs stand in different rows."""
        position = {heading_key(name): at for at, name in self.names.items()}
        if (named := _LANGUAGE_HEADINGS & position.keys()) and _CONCEPT_HEADINGS & position.keys():
            languages = list(dict.fromkeys(self.cells[position[min(named)]]))
            raise DataError(
                f"{self.table.name} is a comparative word list, with a row for each word of "
                f"{', '.join(languages[:30])}. To align two of those languages, make a table with "
                "a column for each, and with a row for each pair of cognates."
            )

    def _holds_tags(self, at: int) -> bool:
        if self.table.format == CMUDICT:
            return at == 1 < self.table.width - 1
        are_persons = "person" in self.names[at].lower() and set(self.cells[at]) <= set("1234")
        are_tags = cells.holds_tags(self.cells[at], self.training.tags)
        return are_tags or (are_persons and bool(self.cells[at]))

    def _by_heading(self) -> Roles:
        """Return the role of each column whose heading is known."""
        named = {
            at: r for at in self.used if (r := role_of(self.names[at], self.training.headings))
        }
        for at, role in named.items():
            if role == "category":  # A column "number" may also number the rows.
                counts = cells.holds_numbers(self.cells[at]) and len(set(self.cells[at])) > 4
                named[at] = "aside" if counts or not self.cells[at] else "features"
            elif role == "class":
                # A single class says nothing, and a model without the column cannot use it.
                values, known = set(self.cells[at]), self.training.tags
                is_useful = values & set(known) if self.training.layout else len(values) > 1
                named[at] = "features" if is_useful else "aside"
            elif heading_key(self.names[at]) == "source" and not self.training.headings:
                # Beside a lemma and its form, this says who or what the form came from.
                is_cited = list(named.values()).count("source") > 1
                named[at] = (
                    "aside"
                    if is_cited and "target" not in map(heading_key, self.names.values())
                    else role
                )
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
            if (at in tagged and (at in sure or not akin or self._has_forms(at, source)))
            or not names[at]
            or (not are_codes and (at in akin or not (akin or tagged) or not self.cells[at]))
        ]
        if not forms:
            self.table.refuse(self.top, "no column has tags for a heading, as a paradigm needs.")
        return forms

    def _tells_rows_apart(self, at: int, roles: Roles, source: int) -> bool:
        """Return whether rows repeat their lemma and tags, and this column says which is which."""
        values = set(self.cells[at])
        if self.training.layout:
            return any(tag in self.training.tags for text in values for tag in split_tags(text))
        features, lemma, keys = [p for p in roles if roles[p] == "features"], "", set()
        for row in self.body.values():
            lemma = cell_at(row, source) or lemma
            keys.add((cell_at(row, at), lemma, *(cell_at(row, p) for p in features)))
        return len(keys) >= 1.5 * max(len(values), len({key[1:] for key in keys}))

    def _has_forms(self, at: int, source: int) -> bool:
        """Return whether a column is still empty, or has anything that is spelt like its lemma."""
        is_empty = all(map(cells.is_mark, self.cells[at]))
        return is_empty or cells.resemblance(self.body, at, source) > 0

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
