"""Write tables as CSV or LaTeX, so that a user's text never becomes a formula or a command."""

import re
from numbers import Integral, Real
from pathlib import Path

import pandas as pd

from hardattn.data.outputs import Output
from hardattn.errors import DataError

# A spreadsheet takes these for the start of a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[-=+@]")
# pandas leaves these alone. After the \\ that ends a row, LaTeX would read [ or * as its argument.
_MORE_ESCAPES = str.maketrans(
    {mark: f"{{{mark}}}" for mark in "[]*"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "×": r"$\times$", "\n": " "}
)


def export_table(
    table: pd.DataFrame, path: str | Path, *, decimals: int = 2, overwrite: bool = False
) -> Path:
    """Write a table with its row labels. It may replace an earlier export that nobody has edited.

    LaTeX's special characters are escaped. In CSV, an apostrophe goes before any text that a
    spreadsheet would take for a formula.

    Args:
        table: Any DataFrame, such as the result of `sweep_means`.
        path: A name that ends in .csv, or in .tex for a tabular that needs LaTeX's booktabs.
        decimals: The digits to keep after the decimal point.
        overwrite: Whether to replace any other file.

    Returns:
        The file that was written.

    Raises:
        FileExistsError: The path holds a file of the user's, and `overwrite` is False.
        DataError: The name has another suffix.
    """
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
    return Output(path, "table", overwrite).write(content)


def as_csv(table: pd.DataFrame, decimals: int | None = None) -> bytes:
    """Return a table as CSV, with the byte order mark that Excel needs to read UTF-8."""
    rows = [tuple(table.columns), *table.itertuples(index=False)]
    cells = [[_guarded(cell, decimals) for cell in row] for row in rows]
    text = pd.DataFrame(cells, dtype=object).to_csv(header=False, index=False, lineterminator="\n")
    return text.encode("utf-8-sig")


def _guarded(cell: object, decimals: int | None) -> object:
    if isinstance(cell, float) and decimals is not None:
        return round(cell, decimals)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Remove the apostrophe that `as_csv` puts before text that would be a formula."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _as_latex(table: pd.DataFrame, decimals: int) -> str:
    def text(cell: object) -> str:
        is_fraction = isinstance(cell, Real) and not isinstance(cell, Integral)
        return f"{cell:.{decimals}f}" if is_fraction else str(cell).translate(_MORE_ESCAPES)

    # pandas escapes only strings, so turn other objects, such as tuples, into strings first.
    cells = table.map(lambda cell: cell if pd.api.types.is_number(cell) else str(cell), "ignore")
    style = cells.rename(columns=str).style.hide().format(text, na_rep="--", escape="latex")
    columns = "l" + "".join("r" if kind.kind in "iuf" else "l" for kind in table.dtypes[1:])
    style = style.format_index(text, axis="columns", escape="latex")
    lines = style.to_latex(column_format=columns, hrules=True).splitlines(keepends=True)
    if len(table) > 1 and table.iloc[-1, 0] == "mean":
        lines.insert(-3, "\\midrule\n")
    return "".join(lines)
