"""Decide which column holds what in a long table, which has one row for each pair."""

import re
from statistics import mode

from hardattn.data.entries import Arrangement, Entry
from hardattn.data.headings import (
    BY_POSITION,
    choose_header,
    heading_key,
    role_of,
    without_repeated_header,
)
from hardattn.data.layout import holds_tags
from hardattn.data.options import ROLES, ReadOptions
from hardattn.data.table import (
    ColumnCells,
    Grid,
    Table,
    cell_at,
    columns_of,
    filled,
    split_at_header,
)
from hardattn.errors import DataError

Roles = dict[str, int]  # The position of the column that has each role.
_SLASHED = re.compile(r"/[^/]+/(?:\s*,\s*/[^/]+/)*")  # Alternatives are written "/ɹid/, /ɹɛd/".
_BY_NAME = "columns={'source': HEADING, 'target': HEADING, ...}"


def long_entries(
    table: Table, options: ReadOptions, expected: tuple[str, ...] | None, to_predict: bool
) -> Arrangement:
    """Return an entry for each row.

    Args:
        expected: The columns of the training file, if this table goes with one.
        to_predict: Whether the targets are still to be predicted, so that they may be missing.
    """
    header = choose_header(table, options)
    headings, body = split_at_header(table, header)
    if header is not None:
        body = without_repeated_header(table, header, body)
    if not body:
        raise DataError(f"{table.name} has a header but no rows.")
    cells = columns_of(body)
    used = sorted({*filled(headings), *cells})

    if options.headings:
        keys = list(map(heading_key, headings))
        roles = {role: keys.index(heading_key(name)) for role, name in options.headings.items()}
    elif options.positions:
        if not (roles := _by_position(options.positions, cells, used, to_predict)):
            number = max(body, key=lambda number: len(filled(body[number])))
            raise DataError(
                f"{table.name} has {len(used)} column(s), as in {table.unit} {number}, but "
                f"{options.positions} are expected. Give columns= an entry for each, with None "
                "for those to leave out."
            )
    elif header is not None and (any(map(role_of, headings)) or not expected or len(used) > 3):
        roles = _by_heading(table, header, cells, used, to_predict)
        roles = roles or _by_content(table, body, cells, [at for at in used if cells[at]] or used)
        if expected and to_predict:
            _match_training_file(table, header, cells, roles, expected)
    else:
        roles = _by_training_file(cells, used, expected, to_predict)
        roles = roles or _by_content(table, body, cells, used)

    _check_widths(table, header, body, cells, roles, to_predict)
    source, target, tags = map(roles.get, ROLES)
    forms = cells[target] if target is not None and options.target_sep is None else []
    slashed = all(map(_SLASHED.fullmatch, forms or [""]))
    entries = [
        Entry(number, cell_at(row, source), form, cell_at(row, tags))
        for number, row in body.items()
        for cell in [cell_at(row, target)]
        for form in (slashed and re.findall("/([^/]+)/", cell)) or [cell]
    ]
    return Arrangement(entries, tuple(sorted(roles, key=roles.__getitem__)), header)


def _by_position(
    order: list[str | None], cells: ColumnCells, used: list[int], to_predict: bool
) -> Roles:
    """Give the columns the roles in `order`, or return {} if their number does not fit.

    Empty columns may be counted or not, and the column of targets may be missing.
    """
    without_target = [role for role in order if role != "target"]
    for names in (order, without_target):
        for positions in (range(used[-1] + 1), range(used[0], used[-1] + 1), used):
            if len(names) == len(positions):
                roles = {role: at for role, at in zip(names, positions, strict=True) if role}
                # Where targets are expected, the column that is missing may be that of the tags.
                sure = names == order or to_predict or "features" not in roles
                if roles["source"] in used and (sure or holds_tags(cells[roles["features"]])):
                    return roles
    return {}


def _by_heading(
    table: Table, header: int, cells: ColumnCells, used: list[int], to_predict: bool
) -> Roles:
    """Return the roles that the headings name, or {} if none of the headings is known."""
    names = {position: cell_at(table.rows[header], position).strip() for position in used}
    known = {position: role_of(name) for position, name in names.items()}
    if list(known.values()).count("target") > 1:  # Earlier predictions stand beside the targets.
        known = {at: role for at, role in known.items() if heading_key(names[at]) != "prediction"}
    roles: Roles = {}
    for position, role in known.items():
        if role in roles:
            raise DataError(
                f"{_header_place(table, header)}: both {names[roles[role]]!r} and "
                f"{names[position]!r} could be the {role}. Pass {_BY_NAME}, or a list of roles "
                "with None for a column to leave out."
            )
        if role:
            roles[role] = position
    if not roles:
        return {}

    others = [at for at in used if at not in roles.values() and cells[at]]
    tags = [at for at in others if names[at] and holds_tags(cells[at])]
    words = [at for at in others if names[at] and at not in tags]
    remarks = []
    for role, candidates in (("features", tags), ("source", words), ("target", words)):
        if role not in roles and len(candidates) == 1 and not (to_predict and role == "target"):
            roles[role] = candidates.pop()
            others.remove(roles[role])
            remarks.append(f"{names[roles[role]]!r} was read as the {role}")
    if "source" not in roles and not (to_predict and "target" in roles):
        raise DataError(
            f"{_header_place(table, header)}: none of {list(names.values())} is the source. "
            "Name it with columns={'source': HEADING, ...}."
        )
    if others:
        remarks.append(f"the column(s) {[names[at] or at + 1 for at in others]} were left out")
    if remarks:
        chosen = {role: names[at] for role, at in roles.items()}
        table.guesses.append(
            f"{table.name}: {', and '.join(remarks)}. To confirm that, pass columns={chosen}. "
            "To read other columns, put their headings there."
        )
    return roles


def _header_place(table: Table, header: int) -> str:
    return table.name if table.headed else table.place(header)


def _match_training_file(
    table: Table, header: int, cells: ColumnCells, roles: Roles, expected: tuple[str, ...]
) -> None:
    """Swap source and target in `roles` for a lemmatiser, which reads "form" and writes "lemma"."""
    if "target" not in roles:
        return
    if "source" not in roles or not cells[roles["source"]]:
        blank = roles.pop("source", None)
        roles["source"] = roles.pop("target")
        roles.update({} if blank is None else {"target": blank})
    elif "target" in expected and cells[roles["target"]]:
        source_first = expected.index("source") < expected.index("target")
        if source_first != (roles["source"] < roles["target"]):
            raise DataError(
                f"{_header_place(table, header)}: the header has source and target in another "
                f"order than the model's training file, {list(expected)}. "
                f"Say which is which with {_BY_NAME}."
            )


def _by_training_file(
    cells: ColumnCells, used: list[int], expected: tuple[str, ...] | None, to_predict: bool
) -> Roles:
    """Return the training file's roles, with target and tags swapped if the cells call for it."""
    roles = _by_position(list(expected), cells, used, to_predict) if expected else {}
    if {"target", "features"} <= roles.keys():
        target, tags = roles["target"], roles["features"]
        if holds_tags(cells[target]) and not holds_tags(cells[tags]):
            roles.update(target=tags, features=target)
    return roles


def _by_content(table: Table, body: Grid, cells: ColumnCells, used: list[int]) -> Roles:
    """Take the first column for the source, and a later one for tags if it looks like tags."""
    ends = {number: (filled(row) or [0])[-1] for number, row in body.items()}
    widest = max(ends, key=ends.__getitem__)
    if len(used) > len(ROLES):
        table.refuse(
            widest,
            f"there are {len(used)} columns, but only a source, a target and tags can be read. "
            + ("Remove the extra cell, or pass " if mode(ends.values()) < used[-1] else "Pass ")
            + f"{BY_POSITION}, with None for the others; or layout='wide' for a paradigm sheet.",
        )
    kinds = [_kind(cells[at], cells[used[0]]) for at in used[1:]]
    if kinds == ["target", "target"] and all(map(str.isdigit, cells[used[2]])):
        table.guesses.append(
            f"{table.name}: the numbers in the last column were left out. To confirm that, pass "
            "columns=['source', 'target', None]. If they are tags, put 'features' for None."
        )
        used, kinds = used[:2], kinds[:1]
    if len(set(kinds)) < len(kinds):
        table.refuse(
            widest,
            "cannot tell which column holds the target and which the tags. "
            f"Pass {BY_POSITION}, with None for a column to leave out, or give the file a header "
            "with those names. For a paradigm sheet, pass layout='wide'.",
        )
    roles = dict(zip(["source", *kinds], used, strict=True))
    if kinds == ["features"] and used[1] > used[0] + 1:  # The targets' column was left empty.
        roles["target"] = used[0] + 1
    return roles


def _kind(column: list[str], sources: list[str]) -> str:
    """Return "features" or "target". Tags can be in lower case, and forms in capitals."""
    pairs = zip(column, sources, strict=False)
    if 2 * sum(cell[:2] == source[:2] and ";" not in cell for cell, source in pairs) > len(column):
        return "target"
    tags = [cell.upper() if ";" in cell and " " not in cell else cell for cell in column]
    return "features" if holds_tags(tags) else "target"


def _check_widths(
    table: Table, header: int | None, body: Grid, cells: ColumnCells, roles: Roles, to_predict: bool
) -> None:
    """Refuse a title that has no header below it, and lines with too few or too many cells."""
    first = next(iter(body))
    lone_cell = header is None and not to_predict and len(filled(body[first])) == 1
    if lone_cell and mode(len(filled(row)) for row in body.values()) > 1:
        table.refuse(
            first,
            "1 column, but most rows have more. Fill it in; or, if it is a title, remove it or "
            "put a header such as source, target, features below it.",
        )
    if table.sheet or table.headed:  # Their cells cannot slip into another column.
        return
    needed = 1 + max(
        at for role, at in roles.items() if role != "target" or (not to_predict and cells[at])
    )
    for number, row in body.items():
        if len(row) < needed:
            full = next((n for n, other in table.rows.items() if len(other) >= needed), number)
            table.refuse(
                number,
                f"{len(row)} column(s), but {table.unit} {full} has {needed}. Every row needs "
                "the same columns: mend the row, or set delimiter= or layout= if the file is not "
                f"{table.format}.",
            )
        if header is not None and filled(row)[-1] >= len(table.rows[header]):
            table.refuse(
                number,
                f"{filled(row)[-1] + 1} columns, but the header has {len(table.rows[header])}. "
                "In CSV, put quotes around a cell that holds the delimiter, or set delimiter=.",
            )
