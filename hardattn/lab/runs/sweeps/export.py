"""Tables as CSV and LaTeX, in which a user's text stays text."""

import re
from numbers import Integral, Real
from pathlib import Path

import pandas as pd

from hardattn.errors import DataError
from hardattn.files import write_atomically

# A spreadsheet takes these for the start of a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[-=+@]")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # or the \\ of the line above would take them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "×": r"$\times$",
        "\n": " ",
    }
)


def export_table(table: pd.DataFrame, path: str | Path, *, decimals: int = 2) -> Path:
    """Write a table with its row labels as .csv, or as a booktabs tabular in .tex."""
    path = Path(path).expanduser()
    corner = str(table.index.name or table.columns.name or "")
    flat = table.set_axis(table.index.to_flat_index()).rename_axis(index=corner, columns=None)
    flat = flat.reset_index(allow_duplicates=True)
    if path.suffix.lower() == ".csv":
        content = as_csv(flat, decimals)
    elif path.suffix.lower() == ".tex":
        content = _as_latex(flat, decimals).encode()
    else:
        raise DataError(f"Cannot write {path}: its name must end in .csv or .tex.")
    write_atomically(path, content)
    return path


def as_csv(table: pd.DataFrame, decimals: int | None = None) -> bytes:
    """With a byte order mark, without which Excel does not read UTF-8."""
    cells = [[_guarded(cell, decimals) for cell in row] for row in _rows(table)]
    text = pd.DataFrame(cells, dtype=object).to_csv(header=False, index=False, lineterminator="\n")
    return text.encode("utf-8-sig")


def _rows(table: pd.DataFrame) -> list[list[object]]:
    return [list(table.columns), *map(list, table.itertuples(index=False))]


def _guarded(cell: object, decimals: int | None) -> object:
    if isinstance(cell, float) and decimals is not None:
        return round(cell, decimals)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _as_latex(table: pd.DataFrame, decimals: int) -> str:
    def text(cell: object) -> str:
        if pd.isna([cell]).all():
            return "--"
        if isinstance(cell, Real) and not isinstance(cell, Integral):
            return f"{float(cell):.{decimals}f}"
        return str(cell).translate(_LATEX)

    header, *lines = (" & ".join(map(text, row)) + r" \\" for row in _rows(table))
    if len(table) > 1 and table.iloc[-1, 0] == "mean":
        lines.insert(-1, r"\midrule")
    columns = "l" + "".join("r" if kind.kind in "iuf" else "l" for kind in table.dtypes[1:])
    top = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*top, *lines, r"\bottomrule", r"\end{tabular}", ""])
