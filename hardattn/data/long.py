"""Tables with one row per pair: which column holds what."""

from statistics import mode

from hardattn.data.entries import Arrangement, Entry
from hardattn.data.headings import (
    BY_POSITION,
    choose_header,
    role_of,
    spelling,
    without_repeated_header,
)
from hardattn.data.layout import holds_tags
from hardattn.data.options import ROLES, ReadOptions
from hardattn.data.table import Grid, Table, cell_at, column_at, filled, rows_after
from hardattn.errors import DataError

Roles = dict[str, int]  # the position of each role's column


def long_entries(
    table: Table, options: ReadOptions, expected: tuple[str, ...] | None, to_predict: bool
) -> Arrangement:
    """`expected` holds the columns of the training file, if this file goes with one."""
    header = choose_header(table, options)
    body = rows_after(table.rows, header)
    if header is not None:
        body = without_repeated_header(table, header, body)
    if not body:
        raise DataError(f"{table.name} has a header but no rows.")
    headings = [] if header is None else table.rows[header]
    used = sorted({position for row in (headings, *body.values()) for position in filled(row)})

    if options.headings:
        roles = {
            r: [*map(spelling, headings)].index(spelling(h)) for r, h in options.headings.items()
        }
    elif options.positions:
        roles = _by_position(options.positions, body, used, to_predict) or _refuse_width(
            table, body, options.positions, used
        )
    elif header is not None and (any(map(role_of, headings)) or not expected or len(used) > 3):
        roles = _by_heading(table, header, body, used, to_predict)
        if expected and to_predict:
            _follow_the_model(table, header, body, roles, expected)
    else:
        roles = _by_expectation(body, used, expected, to_predict) or _by_content(table, body, used)

    _check_widths(table, header, body, roles, to_predict)
    source, target, tags = map(roles.get, ROLES)
    entries = [
        Entry(number, cell_at(row, source), cell_at(row, target), cell_at(row, tags))
        for number, row in body.items()
    ]
    return Arrangement(entries, tuple(sorted(roles, key=roles.__getitem__)), header)


def _by_position(
    order: list[str | None], body: Grid, used: list[int], to_predict: bool
) -> Roles | None:
    """Empty columns may be counted or not, and a covered file may lack its target column."""
    covered = [role for role in order if role != "target"]
    spanned = list(range(used[0], used[-1] + 1))
    for names in (order, covered):
        for positions in (list(range(used[-1] + 1)), spanned, used):
            if len(names) == len(positions):
                roles = {role: at for role, at in zip(names, positions, strict=True) if role}
                # Where targets are expected, the column that is missing may be that of the tags.
                sure = names == order or to_predict or "features" not in roles
                if roles["source"] in used and (
                    sure or holds_tags(column_at(body, roles["features"]))
                ):
                    return roles
    return None


def _refuse_width(table: Table, body: Grid, order: list[str | None], used: list[int]) -> Roles:
    number = max(body, key=lambda number: len(filled(body[number])))
    raise DataError(
        f"{table.name} has {len(used)} column(s), as in {table.unit} {number}, but {order} are "
        "expected. Give columns= an entry for each, with None for those to leave out."
    )


def _by_heading(table: Table, header: int, body: Grid, used: list[int], to_predict: bool) -> Roles:
    names = {position: cell_at(table.rows[header], position).strip() for position in used}
    known = {position: role_of(name) for position, name in names.items()}
    if list(known.values()).count("target") > 1:  # an earlier run's output, beside the gold forms
        known = {at: role for at, role in known.items() if spelling(names[at]) != "prediction"}
    roles: Roles = {}
    for position, role in known.items():
        if role in roles:
            raise DataError(
                f"{_header_place(table, header)}: both {names[roles[role]]!r} and "
                f"{names[position]!r} could be the {role}. Pass columns={{'source': HEADING, "
                "'target': HEADING, ...}, or a list of roles with None for a column to leave out."
            )
        if role:
            roles[role] = position

    others = [at for at in used if at not in roles.values() and any(column_at(body, at))]
    if not roles:
        return _by_content(table, body, others or used)
    named = [position for position in others if names[position]]
    tags = [position for position in named if holds_tags(column_at(body, position))]
    words = [position for position in named if position not in tags]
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
        table.guesses.append(f"{table.name}: {', and '.join(remarks)}. columns= chooses.")
    return roles


def _header_place(table: Table, header: int) -> str:
    return table.name if table.headed else table.place(header)


def _follow_the_model(
    table: Table, header: int, body: Grid, roles: Roles, expected: tuple[str, ...]
) -> None:
    """A lemmatiser reads the column "form" and writes the column "lemma"."""
    if "target" not in roles:
        return
    if "source" not in roles or not any(column_at(body, roles["source"])):
        blank = roles.pop("source", None)
        roles["source"] = roles.pop("target")
        roles.update({} if blank is None else {"target": blank})
    elif "target" in expected and any(column_at(body, roles["target"])):
        source_first = expected.index("source") < expected.index("target")
        if source_first != (roles["source"] < roles["target"]):
            raise DataError(
                f"{_header_place(table, header)}: the header has source and target in another "
                f"order than the model's training file, {list(expected)}. "
                "Say which is the source with columns={'source': HEADING, ...}."
            )


def _by_expectation(
    body: Grid, used: list[int], expected: tuple[str, ...] | None, to_predict: bool
) -> Roles | None:
    """The training file's columns, unless the tags are plainly somewhere else."""
    roles = _by_position(list(expected), body, used, to_predict) if expected else None
    if roles and {"target", "features"} <= roles.keys():
        target, tags = (column_at(body, roles[role]) for role in ("target", "features"))
        if holds_tags(target) and not holds_tags(tags):
            roles["target"], roles["features"] = roles["features"], roles["target"]
    return roles


def _by_content(table: Table, body: Grid, used: list[int]) -> Roles:
    """The first column is the source; a later one holds tags if it looks like them."""
    usual = mode(filled(row)[-1] for row in body.values())
    if len(used) > len(ROLES):
        number = next(n for n, row in body.items() if filled(row)[-1] == used[-1])
        table.refuse(
            number,
            f"there are {len(used)} columns, but only a source, a target and tags can be read. "
            + ("Remove the extra cell, or pass " if usual < used[-1] else "Pass ")
            + f"{BY_POSITION}, with None for the others; or layout='wide' for a paradigm sheet.",
        )
    kinds = ["features" if holds_tags(column_at(body, at)) else "target" for at in used[1:]]
    if len(set(kinds)) < len(kinds):
        table.refuse(
            next(n for n, row in body.items() if filled(row)[-1] == used[-1]),
            "cannot tell which column holds the target and which the tags. "
            f"Pass {BY_POSITION}, or give the file a header with those names; "
            "for a paradigm sheet, pass layout='wide'.",
        )
    roles = dict(zip(["source", *kinds], used, strict=True))
    if kinds == ["features"] and used[1] > used[0] + 1:  # covered, with its middle column empty
        roles["target"] = used[0] + 1
    return roles


def _check_widths(
    table: Table, header: int | None, body: Grid, roles: Roles, to_predict: bool
) -> None:
    needed = 1 + max(
        position
        for role, position in roles.items()
        if role != "target" or (not to_predict and any(column_at(body, position)))
    )
    first, *_ = body
    usual = mode(len(filled(row)) for row in body.values())
    if header is None and not to_predict and len(filled(body[first])) == 1 < usual:
        table.refuse(
            first,
            "1 column, but most rows have more. Fill it in; or, if it is a title, remove it or "
            "put a header such as source, target, features below it.",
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
