"""Give each column of a table a role, judged from its heading and its cells.

One column is the source, and any number hold tags. A *long* table has a column of targets. A
*paradigm sheet* has many, and the heading of each gives its tags.
"""

from hardattn.data import cells
from hardattn.data.cmudict import CMUDICT
from hardattn.data.headings import ADDED, heading_key, role_of
from hardattn.data.options import ROLES
from hardattn.data.table import Grid, Table, cell_at, columns_of, filled
from hardattn.errors import DataError
from hardattn.text.notation import split_tags

Roles = dict[int, str]  # The role of each column that is read, by its position from 0.


class ColumnJudge:
    """The columns of a table. `given` and `judged` return their roles, and whether it is wide."""

    def __init__(self, table: Table, headings: list[str], body: Grid) -> None:
        self.table, self.body = table, body
        self.options, self.training = table.options, table.training
        self.cells = columns_of(body)
        self.used = sorted({*filled(headings), *self.cells})
        self.names = {at: cell_at(headings, at).strip() for at in range(table.width)}
        self.top = next(iter(table.rows))

    def advice(self, roles: Roles) -> str:
        """Say how to ask for these roles."""
        return self.options.advice(columns=[roles.get(at) for at in range(self.table.width)])

    def given(self) -> tuple[Roles, bool]:
        """Return the roles that the option `columns` gives."""
        options, position = self.options, {heading_key(n): at for at, n in self.names.items()}
        keys = {heading_key(name): role for name, role in options.headings.items()}
        roles = {position[key]: role for key, role in keys.items() if key in position}
        if options.layout == "wide" and keys and "target" not in keys.values():
            return self.judged(roles)
        if options.layout == "wide" and options.positions:
            roles = {at: role for at, role in enumerate(options.positions) if role}
        order = options.positions or []
        added = [None for name in self.names.values() if name.startswith(ADDED)]
        roles = roles or self._by_position(order) or self._by_position([*order, *added])
        if "source" not in roles.values():
            raise DataError(
                f"{self.table.name} has {len(self.used)} column(s), which do not fit "
                f"{options.columns}. Give each column a role, or leave it out: "
                f"{self.advice(dict(zip(self.used, ROLES, strict=False)))}, for example."
            )
        return roles, options.layout == "wide" or list(roles.values()).count("target") > 1

    def judged(self, given: Roles | None = None) -> tuple[Roles, bool]:
        """Return the roles that the headings and the cells show, besides any `given` ones."""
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
        if forms:
            roles = {at: role for at, role in roles.items() if role != "target"}
            roles |= dict.fromkeys(forms, "target")
        elif usual := self._as_in_training(named, tags, source):
            return usual, False
        else:
            roles |= dict.fromkeys(tags, "features")
            roles |= self._target(roles, words or [at for at in free if at > source], named)
        rest = [at for at in free if at not in roles and self.cells[at]]
        roles |= {at: "features" for at in rest if self._tells_rows_apart(at, roles, source)}
        # pandas and R number the rows in a first column that has no heading.
        is_numbered = any(self.names.values()) and not self.names[0] and 0 not in words
        if unread := [at for at in rest if at not in roles and (at or not is_numbered)]:
            self.table.doubt(
                f"the column(s) {[self.names[at] or at + 1 for at in unread]} were left out. To "
                f"confirm that, {self.advice(roles)}. To read one, put its role in its place there."
            )
        if named and not forms:
            self._doubt_direction(roles)
        return roles, bool(forms)

    def _as_in_training(self, named: Roles, tags: list[int], source: int) -> Roles:
        """Return the roles in the order of the training file, unless the cells contradict that."""
        if not (like := self.training.notation) or {"source", "target"} & set(named.values()):
            return {}
        has_same_width = len(like.positions) == self.table.width
        roles = self._by_position(list(like.positions if has_same_width else like.columns))
        numbering = [at for at in range(source) if cells.holds_numbers(self.cells[at])]
        misplaced = any(roles.get(at) in ("source", "target") for at in tags + numbering)
        return {} if misplaced and "features" in like.columns else roles

    def _holds_tags(self, at: int) -> bool:
        if self.table.format == CMUDICT:
            return at == 1 < self.table.width - 1
        are_persons = "person" in self.names[at].lower() and set(self.cells[at]) <= set("1234")
        are_tags = cells.holds_tags(self.cells[at], self.training.tags)
        return are_tags or (are_persons and bool(self.cells[at]))

    def _by_heading(self) -> Roles:
        """Return the role of each column whose heading is known."""
        keys, taught = {at: heading_key(self.names[at]) for at in self.used}, self.training.headings
        named = {at: role for at in keys if (role := role_of(self.names[at], taught))}
        for at, role in named.items():
            if role == "category":  # A column "number" may also number the rows.
                counts = cells.holds_numbers(self.cells[at]) and len(set(self.cells[at])) > 4
                named[at] = "aside" if counts or not self.cells[at] else "features"
            elif role == "class":
                # A single class says nothing, and a model without the column cannot use it.
                values, known = set(self.cells[at]), self.training.tags
                is_useful = values & set(known) if self.training.notation else len(values) > 1
                named[at] = "features" if is_useful else "aside"
            elif list(named.values()).count(role) > 1:
                # Beside a lemma, a "source" says where a form came from. Beside the targets, a
                # "prediction" is a model's.
                is_cited = keys[at] == "source" and not taught and "target" not in keys.values()
                named[at] = "aside" if is_cited or keys[at] == "prediction" else role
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
            is_tags = self._holds_tags(at) and cells.is_surely_tags(self.cells[at][0])
            counts = [text.rstrip(".") for text in self.cells[at][:3]] == ["1", "2", "3"]
            others = len(later) if counts else sum(not self._holds_tags(p) for p in later[:3])
            is_numbering = others > 1 and cells.holds_numbers(self.cells[at])
            if not (is_numbering or (is_tags and later and not is_akin)):
                return at
        names, first = [self.names[at] for at in self.used], roles | {self.used[0]: "source"}
        hint = f"If it is the first, {self.advice(first)}."
        self.table.refuse(self.top, f"none of {names} is the source. {hint}")

    def _forms(self, roles: Roles, words: list[int], akin: list[int], source: int) -> list[int]:
        """Return the columns of forms if this is a paradigm sheet, and otherwise no columns."""
        names, layout, known = self.names, self.options.layout, self.training.tags
        words = [at for at in words if at > source or names[at]]
        tagged = [at for at in words if cells.is_tags(names[at], known)]
        sure = [at for at in tagged if cells.is_surely_tags(names[at], known)]
        alike = [at for at in words if at in akin and names[at]]
        is_plain = len(tagged) > 1 or len(alike) > 1 or any(";" in names[at] for at in tagged)
        looks_wide = len(sure) > 1 or (is_plain and "target" not in roles.values())
        if layout != "wide" and (layout or not looks_wide):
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
        if not self.names[at]:
            return False
        values = set(self.cells[at])
        if self.training.notation:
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

    def _doubt_direction(self, roles: Roles) -> None:
        """Warn if a model that remembers no headings may have learnt the other direction."""
        like, at = self.training.notation, {role: position for position, role in roles.items()}
        if not like or like.headings or not self.cells[at.get("target", -1)]:
            return
        order = [role for role in like.columns if role != "features"]
        if order != sorted(("source", "target"), key=at.__getitem__):
            swapped = roles | {at["source"]: "target", at["target"]: "source"}
            self.table.doubt(
                f"{self.names[at['source']]!r} was read as the source, but the training file had "
                f"another order. For the reverse, {self.advice(swapped)}."
            )
