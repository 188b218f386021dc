"""The error browser: a table of judged rows, in which a click shows a row's lattices."""

import json
import os
from collections.abc import Iterator
from typing import Any

import anywidget
import pandas as pd
import traitlets

from hardattn.errors import DataError
from hardattn.lab.analysis.edits import EditStep, shared_length
from hardattn.lab.analysis.errors import AnalysisArgument, ErrorAnalysis, JudgedRow
from hardattn.lab.views.assets import render, save_page, style_sheet, widget_script
from hardattn.lab.views.labels import word_label
from hardattn.lab.views.static import StaticFallback, lattices_svg
from hardattn.lab.views.trace import Trace, finite, trace_lattice
from hardattn.lattice.lattice import Lattice
from hardattn.validation import Count, checked

_PRECEDENTS = 5
_STATIC_ROWS = 8
_STATIC_COLUMNS = (
    "source",
    "tags",
    "target",
    "prediction",
    "baseline_prediction",
    "change",
    "verdict",
)
_ROWS_PER_BATCH = 200
# These limit the size of the lattices in a saved file, and in a notebook's output.
_FILE_BYTES, _OUTPUT_BYTES = 20_000_000, 8_000_000


def browse_errors(analysis: ErrorAnalysis, baseline: ErrorAnalysis | None = None) -> "ErrorBrowser":
    """Make a widget that sorts, searches and filters judged rows, and shows their lattices.

    Args:
        analysis: The result of `analyse_errors`.
        baseline: Another model's analysis of the same data. With it, each row is also marked as
            fixed, broken or unchanged.

    Returns:
        The widget. To show it, make it the last line of a notebook cell.

    Raises:
        DataError: An argument is not from `analyse_errors`, or the two are of different data.
    """
    return ErrorBrowser(checked("analysis", analysis, AnalysisArgument, DataError), baseline)


class ErrorBrowser(StaticFallback, anywidget.AnyWidget):
    """The widget that `browse_errors` returns."""

    _view_kind = "browser"
    _esm = widget_script("browser")
    _css = style_sheet("browser")
    # The script reports the rows that pass its filters in _shown, and the open row in _opened.
    _rows: Any = traitlets.List().tag(sync=True)
    _shown: Any = traitlets.List(default_value=None, allow_none=True).tag(sync=True)
    _opened: Any = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)
    _detail: Any = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)

    def __init__(self, analysis: ErrorAnalysis, baseline: ErrorAnalysis | None) -> None:
        self._analyses = [analysis] if baseline is None else [analysis, baseline]
        self._table = analysis.rows if baseline is None else analysis.compare(baseline)
        rows = [_trace_row(analysis, row) for row in range(len(self._table))]
        if baseline is not None:
            for row, old, change in zip(rows, baseline.judged, self._table["change"], strict=True):
                prediction = word_label(old.prediction.symbols, baseline.layout.target_sep)
                row |= {"baseline": prediction, "change": change}
        # Rows that changed are the most interesting, then errors, and then the rest.
        ranks = [(row.get("change") == "unchanged", row["verdict"] == "correct") for row in rows]
        self._by_interest = sorted(range(len(rows)), key=ranks.__getitem__)
        super().__init__(_rows=rows)
        self.selection = self._by_interest[0]

    @property
    def table(self) -> pd.DataFrame:
        """The rows that pass the filters, in their order on screen. Before display, all rows."""
        return self._table.copy() if self._shown is None else self._table.iloc[self._shown]

    @property
    def selection(self) -> int:
        """The number of the open row. Set it to open another; a bad number raises `DataError`."""
        return self._opened["row"]

    @selection.setter
    def selection(self, row: int) -> None:
        if checked("selection", row, Count, DataError) >= len(self._table):
            raise DataError(f"There is no row {row}: rows run from 0 to {len(self._table) - 1}.")
        self._opened = {"row": int(row), "side": 0}

    def save_html(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the browser as one page that needs neither a kernel nor a network.

        The page holds at most 20 MB of lattices, and prefers those of changed rows and errors.

        Args:
            path: The file to write.
            overwrite: Whether to replace a file that is not a page saved by hardattn.

        Raises:
            DataError: `path` holds another file, and `overwrite` is False.
        """
        saved = self._saved(_FILE_BYTES)
        save_page(path, self._view_kind, "Error browser", saved, overwrite=overwrite)

    def _saved(self, max_bytes: int = _OUTPUT_BYTES) -> dict[str, Any]:
        rows, share = self._by_interest, max_bytes / len(self._analyses)
        return {
            "state": self.get_state(["_rows", "_opened", "_detail"]),
            "details": [dict(_details_that_fit(each, rows, share)) for each in self._analyses],
        }

    @traitlets.observe("_opened")
    def _open(self, change: Any) -> None:
        analysis, row = self._analyses[change.new["side"]], change.new["row"]
        try:
            detail = _trace_detail(analysis, row, *analysis.lattices([row]))
        # Catch everything, or ipywidgets would hide the error and keep showing the previous row.
        except Exception as error:
            detail = {"error": f"This row cannot be opened: {error}"}
        self._detail = detail | change.new

    def _static_output(self) -> dict[str, str]:
        analysis = self._analyses[0]
        [lattices] = analysis.lattices([self.selection])
        picture = lattices_svg({f"P({name})": lattice for name, lattice in lattices.items()})
        table = self._table.iloc[self._by_interest[:_STATIC_ROWS]].filter(_STATIC_COLUMNS)
        summary = repr(analysis).strip("<>").removeprefix("ErrorAnalysis of ")
        return {
            "image/svg+xml": picture,
            "text/html": render("static_browser", summary=summary, table=table, picture=picture),
            "text/plain": f"<error browser: {summary}>",
        }


def _trace_row(analysis: ErrorAnalysis, number: int) -> Trace:
    """Return the JSON for one line of the table."""
    row, layout = analysis.judged[number], analysis.layout
    return {
        "row": number,
        "source": word_label(row.source, layout.source_sep),
        "tags": row.tags,
        "target": word_label(row.target.symbols, layout.target_sep),
        "prediction": word_label(row.prediction.symbols, layout.target_sep),
        "verdict": row.verdict,
        "divergence": " / ".join(map(str, row.divergence or ())),
        "edits": row.edits,
        "targetLogProb": finite(row.target.log_prob),
        "predictionLogProb": finite(row.prediction.log_prob),
    }


def _details_that_fit(
    analysis: ErrorAnalysis, rows: list[int], bytes_left: float
) -> Iterator[tuple[int, Trace]]:
    """Yield each row with its detail, until their JSON has used up `bytes_left`."""
    cache = analysis.detail_cache
    for index, row in enumerate(rows):
        if row not in cache:
            batch = [each for each in rows[index : index + _ROWS_PER_BATCH] if each not in cache]
            for each, lattices in zip(batch, analysis.lattices(batch), strict=True):
                cache[each] = _trace_detail(analysis, each, lattices)
        yield row, cache[row]
        bytes_left -= len(json.dumps(cache[row]))
        if bytes_left < 0:
            break


def _trace_detail(analysis: ErrorAnalysis, number: int, lattices: dict[str, Lattice]) -> Trace:
    """Return the JSON for an open row. It has a side for the target and for a wrong prediction."""
    row = analysis.judged[number]

    def side(name: str, step: EditStep | None) -> Trace:
        return {
            "name": name,
            "text": word_label(getattr(row, name).symbols, analysis.layout.target_sep),
            "lattice": trace_lattice(lattices[name]),
            "edit": step and str(step),
            "selection": step and {"i": step.i, "j": step.j, "action": int(step.action)},
            "precedents": step and _trace_precedents(analysis, row, step),
        }

    sides = list(map(side, lattices, row.divergence or (None, None)))
    if row.verdict == "unreachable":
        # The target has no path, so select the cell in which the prediction first differs from it.
        column = shared_length(lattices["target"].target, lattices["prediction"].target)
        steps = row.prediction.steps
        step = next((step for step in steps if step.j >= column), steps[-1])
        sides[0]["selection"], sides[1] = {"i": step.i, "j": step.j}, side("prediction", step)
    source = word_label(row.source, analysis.layout.source_sep)
    return {"source": source, "tags": row.tags, "verdict": row.verdict, "sides": sides}


def _trace_precedents(analysis: ErrorAnalysis, row: JudgedRow, step: EditStep) -> Trace | None:
    """Return the JSON for the training pairs that make the same edit as `step`."""
    if analysis.precedents is None:
        return None
    train, layout = analysis.precedents.train, analysis.layout
    pairs = [
        {
            "source": word_label(train.sources[found], layout.source_sep),
            "tags": ";".join(train.features[found]) if train.features else "",
            "target": word_label((train.targets or [])[found], layout.target_sep),
        }
        for found in analysis.precedents.find(step.edit, row.source, row.tags, _PRECEDENTS)
    ]
    return {"edit": str(step.edit), "pairs": pairs}
