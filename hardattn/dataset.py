"""Rows of symbol sequences, checked once on the way in."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hardattn.errors import DataError
from hardattn.text import Layout

Rows = Iterable[Sequence[str]]


def checked_sequence(sequence: object, where: str) -> list[str]:
    """A copy of `sequence`, which must be a list of symbols."""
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
    """A copy of `rows`, which must be a list of sequences."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise DataError(f"{name} is {rows!r}, but must be a list with one sequence per row.")
    return [checked_sequence(row, f"{name}[{number}]") for number, row in enumerate(rows)]


class Origin(NamedTuple):
    """Where a dataset's rows come from."""

    name: str
    unit: str  # "line" or "row"
    numbers: list[int]  # of each row of the dataset, in the file
    description: str
    path: Path | None
    sha256: str | None  # of the file


@dataclass(frozen=True, init=False, repr=False)
class RawDataset:
    """Parallel lists with one sequence per row; `targets` is None for unlabelled data."""

    sources: list[list[str]]
    targets: list[list[str]] | None
    features: list[list[str]] | None
    _layout: Layout | None = field(default=None, compare=False)  # set by the readers
    _origin: Origin | None = field(default=None, compare=False)

    def __init__(
        self, sources: Rows, targets: Rows | None = None, features: Rows | None = None
    ) -> None:
        object.__setattr__(self, "sources", checked_rows(sources, "sources"))
        for name, given in (("targets", targets), ("features", features)):
            rows = None if given is None else checked_rows(given, name)
            if rows is not None and len(rows) != len(self):
                raise DataError(
                    f"There are {len(self)} sources but {len(rows)} {name}: "
                    "the lists must have the same length."
                )
            object.__setattr__(self, name, rows)

    def __len__(self) -> int:
        return len(self.sources)

    def __repr__(self) -> str:
        read = f", from {self.description}" if self._origin else ""
        return f"<RawDataset: {len(self):,} rows of {', '.join(_columns(self))}{read}>"

    @property
    def description(self) -> str:
        """How its file was read: format, encoding, columns and symbols. Empty without a file."""
        return self._origin.description if self._origin else ""


def _columns(data: RawDataset) -> dict[str, list[list[str]]]:
    columns = {"sources": data.sources, "targets": data.targets, "features": data.features}
    return {name: rows for name, rows in columns.items() if rows is not None}


def with_layout(data: RawDataset, layout: Layout | None) -> RawDataset:
    """Mark a newly made dataset with the layout in which it was read."""
    object.__setattr__(data, "_layout", layout)
    return data


def with_origin(data: RawDataset, origin: Origin | None) -> RawDataset:
    object.__setattr__(data, "_origin", origin)
    return data


def place_of(data: RawDataset, row: int) -> str:
    """Where a user finds this row: its file and line if it was read, else its index."""
    origin = data._origin
    return f"{origin.name}, {origin.unit} {origin.numbers[row]}" if origin else f"row {row}"


def refuse_long_rows(data: RawDataset, limit: int | None) -> None:
    for name, rows in _columns(data).items():
        for row, symbols in enumerate(rows):
            if limit and len(symbols) > limit:
                raise DataError(
                    f"{place_of(data, row)}: {len(symbols):,} symbols in the {name}, beginning "
                    f"{''.join(symbols[:20])!r}, but max_sequence_length is {limit}. "
                    "Mend or drop the row, or train with a higher limit."
                )


def select_rows(data: RawDataset, rows: Sequence[int]) -> RawDataset:
    chosen = {name: [column[row] for row in rows] for name, column in _columns(data).items()}
    origin = data._origin
    if origin:
        origin = origin._replace(numbers=[origin.numbers[row] for row in rows])
    return with_origin(with_layout(RawDataset(**chosen), data._layout), origin)


def content_hash(data: RawDataset) -> str:
    content = json.dumps([data.sources, data.targets, data.features])
    return hashlib.sha256(content.encode()).hexdigest()
