"""Reading tab-separated files. Cells are text as typed: no quoting, no missing values."""

import codecs
import os
import re
from collections.abc import Sequence
from pathlib import Path

from hardattn.corpora.layout import (
    ROLES,
    guess_columns,
    guess_separator,
)
from hardattn.dataset import RawDataset, with_layout
from hardattn.errors import DataError
from hardattn.text import Layout, split_symbols, split_tags

_HEADINGS = {
    "source": {"source", "lemma", "word", "input"},
    "target": {"target", "form", "pronunciation", "phones", "output"},
    "features": {"features", "tags", "msd"},
}
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


def read_dataset(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str] | None = None,
    source_sep: str | None = None,
    target_sep: str | None = None,
) -> RawDataset:
    """Read a TSV file of sources with targets, tags, both or neither.

    What is left as None is detected. `columns` names each column in order as "source",
    "target" or "features"; a separator is "" for characters and " " for spaced symbols.
    """
    return read_with_layout(Path(path).expanduser(), columns, source_sep, target_sep)[0]


def read_with_layout(
    path: Path,
    columns: Sequence[str] | None = None,
    source_sep: str | None = None,
    target_sep: str | None = None,
    normalize: str | None = None,
) -> tuple[RawDataset, Layout]:
    """The data, and the layout in which its dev and test files should be read."""
    rows = _read_rows(path)
    header = _header_roles(next(iter(rows.values())))
    if header:
        del rows[next(iter(rows))]
        if not rows:
            raise DataError(f"{path} has a header but no rows.")
    cells = list(zip(*rows.values(), strict=True))
    if columns is None:
        _refuse_csv(cells, path)
        columns = header or guess_columns(cells, str(path))
    _check_columns(columns, len(cells), path)

    by_role = dict(zip(columns, cells, strict=True))
    if not any(by_role.get("target", ())):  # a covered file
        by_role.pop("target", None)
    for role in ("source", "target"):
        if "" in by_role.get(role, ()):
            line = list(rows)[by_role[role].index("")]
            raise DataError(
                f"{path}, line {line}: the {role} is empty. Fill it in or drop the row."
            )
    targets, tags = by_role.get("target"), by_role.get("features")
    layout = Layout(
        tuple(columns),
        guess_separator(by_role["source"]) if source_sep is None else source_sep,
        guess_separator(targets or ()) if target_sep is None else target_sep,
    )
    data = RawDataset(
        [split_symbols(cell, layout.source_sep) for cell in by_role["source"]],
        targets and [split_symbols(cell, layout.target_sep) for cell in targets],
        tags and [split_tags(cell) for cell in tags],
    )
    return with_layout(data, layout), layout


def _read_rows(path: Path) -> dict[int, list[str]]:
    """The cells of each line that is not blank, by line number, all of one width."""
    lines = enumerate(_LINE_BREAK.split(_read_text(path)), start=1)
    rows = {n: [cell.strip(" ") for cell in line.split("\t")] for n, line in lines if line.strip()}
    if not rows:
        raise DataError(f"{path} is empty.")
    width = max(index for row in rows.values() for index, cell in enumerate(row, start=1) if cell)
    widest = next(n for n, row in rows.items() if any(row[width - 1 :]))
    for number, row in rows.items():
        if len(row) < width:
            raise DataError(
                f"{path}, line {number}: {len(row)} tab-separated column(s), "
                f"but line {widest} has {width}. Every row needs the same columns."
            )
    return {number: row[:width] for number, row in rows.items()}


def _refuse_csv(cells: Sequence[Sequence[str]], path: Path) -> None:
    """CSV would otherwise pass for a word list, and its quotes for letters."""
    advice = "Save it as tab-separated text without quotes, or pass columns= to read it as it is."
    for mark in ",;|":
        if len(cells) == 1 and all(mark in line for line in cells[0]):
            raise DataError(f"{path} has no tabs, but a {mark!r} on every line. {advice}")
    if all(re.fullmatch('".*"', cell) for column in cells for cell in column):
        raise DataError(f"{path} has quotes around every cell. {advice}")


def _read_text(path: Path) -> str:
    content = path.read_bytes()
    utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    advice = "Save the file as tab-separated text in UTF-8."
    try:
        text = content.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}, line {line}: this is not UTF-8 text. {advice}") from None
    if "\0" in text:
        raise DataError(f"{path} holds NUL bytes, so it is not UTF-8 text. {advice}")
    return text


def _header_roles(row: Sequence[str]) -> tuple[str, ...] | None:
    """The roles that a header names. A lone word such as "source" is data, not a header."""
    roles = tuple(r for cell in row for r, names in _HEADINGS.items() if cell.lower() in names)
    return roles if len(row) > 1 and len(set(roles)) == len(row) and "source" in roles else None


def _check_columns(columns: Sequence[str], width: int, path: Path) -> None:
    if "source" not in columns or len(set(columns) & set(ROLES)) != len(columns):
        raise DataError(
            f"columns is {columns!r}, but must be a list of 'source' and, at most once each, "
            "'target' and 'features'."
        )
    if len(columns) != width:
        raise DataError(f"{path} has {width} column(s), but {list(columns)} are expected.")
