"""`RawDataset`: rows of symbol sequences, checked once when they come in."""

import hashlib
import json
import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from hardattn.errors import DataError
from hardattn.text.notation import Notation

Rows = Iterable[Sequence[str]]
Links = list[tuple[int, int]]
InputKey = tuple[tuple[str, ...], tuple[str, ...]]  # A source, and its tags in sorted order.
LinkRows = Iterable[Iterable[Sequence[int]] | None]


class Origin(NamedTuple):
    """The file or table from which a dataset was read."""

    name: str
    unit: str  # "line" or "row"
    numbers: list[int]  # The line or row of the file on which each row of the dataset stands.
    description: str
    path: Path | None
    sha256: str | None  # The checksum of the whole file.
    positions: list[int | None]  # The column of each row's target, counted from 0.
    sheet: str | None
    options: dict[str, Any]  # The arguments of `read_dataset` that read the file in this way.
    wide: bool  # Whether the file is a paradigm sheet.
    gaps: int  # How many of its targets are missing, if it has any.


@dataclass(frozen=True, init=False, repr=False)
class RawDataset:
    """Parallel lists with one sequence per row. A sequence is a list of strings.

    Args:
        sources: The sequences to rewrite, such as `[list("Haus")]`.
        targets: What each source becomes, or None for unlabelled data.
        features: The tags of each row, such as `[["N", "PL"]]`, or None.
        links: Each row's given alignment, or None for a row without one. A link `(s, t)` says
            that source symbol s corresponds to target symbol t, both counted from 0. A symbol
            with no link stands against a gap.
        notation, origin: How and where a file was read. Only hardattn's readers pass these.

    Raises:
        DataError: A row is not a list of non-empty strings, the lists differ in length, or a
            row's links cross, repeat a symbol or lie outside the pair.
    """

    sources: list[list[str]]
    targets: list[list[str]] | None
    features: list[list[str]] | None
    links: list[Links | None] | None = None
    notation: Notation | None = field(default=None, compare=False)
    origin: Origin | None = field(default=None, compare=False)

    def __init__(
        self,
        sources: Rows,
        targets: Rows | None = None,
        features: Rows | None = None,
        *,
        links: LinkRows | None = None,
        notation: Notation | None = None,
        origin: Origin | None = None,
    ) -> None:
        vars(self).update(
            sources=checked_rows(sources, "sources"), notation=notation, origin=origin
        )
        for name, given in (("targets", targets), ("features", features)):
            rows = vars(self)[name] = None if given is None else checked_rows(given, name)
            if rows is not None and len(rows) != len(self):
                raise DataError(
                    f"There are {len(self)} sources but {len(rows)} {name}: "
                    "the lists must have the same length."
                )
        vars(self)["links"] = None if links is None else _links_within(self, links)

    def __len__(self) -> int:
        return len(self.sources)

    def __repr__(self) -> str:
        read = f", from {self.description}" if self.origin else ""
        linked = f", {count:,} with links" if (count := len(linked_rows(self))) else ""
        return f"<RawDataset: {len(self):,} rows of {', '.join(_columns(self))}{linked}{read}>"

    @property
    def gold_targets(self) -> list[list[str]]:
        """The targets of labelled data. Unlabelled data raises `DataError`."""
        return targets_of(self, "The data")

    @property
    def description(self) -> str:
        """How its file was read: format, encoding, columns and symbols. Empty without a file."""
        return self.origin.description if self.origin else ""


def checked_sequence(sequence: object, where: str) -> list[str]:
    """Return a copy of `sequence`, which must be a list of symbols. `where` names it in errors."""
    if isinstance(sequence, str):
        raise DataError(
            f"{where} is the plain string {sequence!r}, but a sequence is a list of symbols. "
            "Use list(text) for characters, text.split() for phones, text.split(';') for tags."
        )
    if not isinstance(sequence, Iterable):
        raise DataError(f"{where} is {sequence!r}, but a sequence is a list of strings.")
    symbols = list(sequence)
    for symbol in symbols:
        if not isinstance(symbol, str) or not symbol:
            raise DataError(f"{where} holds {symbol!r}, but a symbol is a non-empty string.")
    return symbols


def checked_rows(rows: object, name: str) -> list[list[str]]:
    """Return a copy of `rows`, which must be a list of sequences."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise DataError(f"{name} is {rows!r}, but must be a list with one sequence per row.")
    return [checked_sequence(row, f"{name}[{number}]") for number, row in enumerate(rows)]


def checked_links(given: Any, where: str) -> Links:
    """Return one row's links in order, or raise `DataError` if they repeat a symbol or cross."""
    try:
        links = sorted((operator.index(s), operator.index(t)) for s, t in given)
    except (TypeError, ValueError):
        raise DataError(
            f"{where}: the links are {given!r}, but must be a list of pairs of whole numbers, such "
            "as [(0, 0), (2, 1)], or None for a row whose alignment is not given."
        ) from None
    for first, second in pairwise(links):
        if first[0] == second[0] or first[1] >= second[1]:
            repeats = first[0] == second[0] or first[1] == second[1]
            fault = "repeat a symbol, which can have only one link" if repeats else "cross"
            raise DataError(
                f"{where}: the links {first} and {second} {fault}. Drop one of them, so that its "
                "symbols stand against gaps."
            )
    return links


def _links_within(data: RawDataset, given: LinkRows) -> list[Links | None]:
    rows = list(given) if isinstance(given, Iterable) else []
    if len(rows) != len(data) or data.targets is None:
        raise DataError(
            f"links needs targets, and one entry for each of the {len(data)} sources, but it has "
            f"{len(rows)}. Give None for a row whose alignment is not known."
        )
    checked: list[Links | None] = [None] * len(data)
    for row, (source, target) in enumerate(zip(data.sources, data.targets, strict=True)):
        if rows[row] is not None:
            links = checked[row] = checked_links(rows[row], place_of(data, row))
            for s, t in links:
                if not (0 <= s < len(source) and 0 <= t < len(target)):
                    raise DataError(
                        f"{place_of(data, row)}: the link {s, t} lies outside the pair, which has "
                        f"{len(source)} source and {len(target)} target symbols, counted from 0."
                    )
    return checked


def linked_rows(data: RawDataset) -> dict[int, Links]:
    """Return the links of the rows that have an alignment, by row."""
    return {row: links for row, links in enumerate(data.links or []) if links is not None}


def input_keys(data: RawDataset) -> list[InputKey]:
    """Return a key per row. Rows with the same source, and the same tags in any order, share it."""
    tags = data.features or [[]] * len(data)
    return [(tuple(s), tuple(sorted(t))) for s, t in zip(data.sources, tags, strict=True)]


def rows_by_input(data: RawDataset) -> dict[InputKey, list[int]]:
    """Return the rows of a dataset, grouped by their `input_keys`."""
    rows = defaultdict(list)
    for row, key in enumerate(input_keys(data)):
        rows[key].append(row)
    return dict(rows)


def targets_of(data: object, name: str) -> list[list[str]]:
    """Return the targets of the argument `name`, which must be a `RawDataset` that has some."""
    if not isinstance(data, RawDataset):
        raise DataError(f"{name} must be a RawDataset, not a {type(data).__name__}.")
    if data.targets is None:
        raise DataError(
            f"{name} has no targets. If its file has them, name them with read_dataset's columns=."
        )
    return data.targets


def labelled(data: RawDataset, name: str, *, use_features: bool) -> RawDataset:
    """Check that the argument `name` has targets, and give it the columns that a model reads."""
    targets_of(data, name)
    return match_features(data, name, use_features=use_features)


def match_features(data: RawDataset, name: str, *, use_features: bool) -> RawDataset:
    """Drop the features of `data` if the model ignores them, and demand them if it reads them."""
    if not use_features and data.features is not None:
        return replace(data, features=None)
    if use_features and data.features is None and len(data):
        raise DataError(
            f"{name} has no features, but the model has use_features=True: "
            "pass a list of tags for each source."
        )
    return data


def place_of(data: RawDataset, row: int) -> str:
    """Say where a user finds this row: its file and line if it was read, or else its index."""
    if not (origin := data.origin):
        return f"row {row}"
    if origin.path and not origin.numbers[row]:
        return f"the correction of {''.join(data.sources[row])!r}"
    column = f", column {column_letters(origin.positions[row])}" if origin.wide else ""
    return f"{origin.name}, {origin.unit} {origin.numbers[row]}{column}"


def column_letters(position: int | None) -> str:
    """Return a spreadsheet's name for a column: A for 0, and AA for 26. None gives ""."""
    if position is None or position < 0:
        return ""
    return column_letters(position // 26 - 1) + chr(ord("A") + position % 26)


def refuse_long_rows(data: RawDataset, limit: int | None, name: str = "The input") -> None:
    """Raise `DataError` at the first sequence with more than `limit` symbols."""
    for column, rows in _columns(data).items():
        for row, symbols in enumerate(rows):
            if limit and len(symbols) > limit:
                place = f"{name}, row {row} (from 0): {column}[{row}]"
                if data.origin:
                    place = f"{place_of(data, row)}: the {column.removesuffix('s')}"
                raise DataError(
                    f"{place} has {len(symbols):,} symbols, beginning "
                    f"{''.join(symbols[:20])!r}, but max_sequence_length is {limit}. "
                    "Mend or drop the row, or train with a higher limit."
                )


def select_rows(data: RawDataset, rows: Sequence[int]) -> RawDataset:
    """Return a dataset of these rows, which still know their places in the file."""
    chosen = {name: [column[row] for row in rows] for name, column in _columns(data).items()}
    origin = data.origin
    if origin:
        origin = origin._replace(numbers=[origin.numbers[row] for row in rows])
        origin = origin._replace(positions=[origin.positions[row] for row in rows])
    links = data.links and [data.links[row] for row in rows]
    return RawDataset(**chosen, links=links, notation=data.notation, origin=origin)


def concatenate(first: RawDataset, second: RawDataset) -> RawDataset:
    """Return the rows of two datasets with the same columns, one after the other."""
    columns = {name: rows + _columns(second)[name] for name, rows in _columns(first).items()}
    links = [row for data in (first, second) for row in data.links or [None] * len(data)]
    origin, other = first.origin, second.origin
    if origin and other and origin.name == other.name:
        numbers, positions = origin.numbers + other.numbers, origin.positions + other.positions
        origin = origin._replace(numbers=numbers, positions=positions)
    else:
        origin = None
    given = links if first.links or second.links else None
    return RawDataset(**columns, links=given, notation=first.notation, origin=origin)


def content_hash(data: RawDataset) -> str:
    """Return a SHA-256 of the rows, which does not depend on the file that they came from."""
    links = [data.links] if linked_rows(data) else []
    content = json.dumps([data.sources, data.targets, data.features, *links])
    return hashlib.sha256(content.encode()).hexdigest()


def _columns(data: RawDataset) -> dict[str, list[list[str]]]:
    columns = {"sources": data.sources, "targets": data.targets, "features": data.features}
    return {name: rows for name, rows in columns.items() if rows is not None}


def with_inputs_of(data: RawDataset, other: RawDataset) -> RawDataset:
    """Return the rows of `data` that have the source and tags of a row of `other`."""
    keys = set(input_keys(other))
    return select_rows(data, [row for row, key in enumerate(input_keys(data)) if key in keys])


def without_inputs_of(data: RawDataset, other: RawDataset) -> RawDataset:
    """Return the rows of `data` whose source and tags no row of `other` has."""
    keys = set(input_keys(other))
    return select_rows(data, [row for row, key in enumerate(input_keys(data)) if key not in keys])
