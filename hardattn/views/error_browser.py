"""The error browser: a table of judged rows, in which a click shows a row's lattices."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from hardattn.analysis.errors import ErrorAnalysis, require_analysis
from hardattn.analysis.errors import analyse_errors as analyse_errors
from hardattn.errors import DataError
from hardattn.settings.validation import Count, checked
from hardattn.views.assets import SavedView, save_page
from hardattn.views.error_traces import saved_details, trace_about, trace_detail, trace_rows
from hardattn.views.lattice_figure import lattices_svg
from hardattn.views.widgets import ScriptWidget, Still, View

_STILL_ROWS = 8
_STILL_COLUMNS = ["source", "tags", "target", "prediction", "baseline_prediction", "change"]
# These limit the size of the opened rows in a saved file, and for each model in the report.
_FILE_BYTES, _REPORT_BYTES = 20_000_000, 900_000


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
    require_analysis(analysis)
    return ErrorBrowser(analysis, baseline)


class ErrorBrowser(View):
    """The widget that `browse_errors` returns."""

    def __init__(self, analysis: ErrorAnalysis, baseline: ErrorAnalysis | None) -> None:
        self._analyses = [analysis] if baseline is None else [analysis, baseline]
        self._table = analysis.rows if baseline is None else analysis.compare(baseline)
        rows, about = trace_rows(analysis, self._table), trace_about(self._analyses)
        # Rows that changed are the most interesting, then errors, and then the rest.
        ranks = [(row.get("change") == "unchanged", row["verdict"] == "correct") for row in rows]
        self._by_interest = sorted(range(len(rows)), key=ranks.__getitem__)
        # The script reports the rows that pass its filters in _shown, and the open row in _opened.
        unset = dict.fromkeys(["_filters", "_shown", "_opened", "_detail"])
        self._view = ScriptWidget("browser", _rows=rows, _about=about, **unset)
        super().__init__(self._view)
        self._view.observe(self._open, "_opened")
        self.selection = self._by_interest[0]

    @property
    def table(self) -> pd.DataFrame:
        """The rows that pass the filters, in their order on screen. Before display, all rows."""
        shown = self._view._shown
        return self._table.copy() if shown is None else self._table.take(shown)

    @property
    def selection(self) -> int:
        """The number of the open row. Set it to open another; a bad number raises `DataError`."""
        return self._view._opened["row"]

    @selection.setter
    def selection(self, row: int) -> None:
        if checked("selection", row, Count, DataError) >= len(self._table):
            raise DataError(f"There is no row {row}: rows run from 0 to {len(self._table) - 1}.")
        self._view._opened = {"row": int(row), "side": 0}

    def save_html(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, live: bool = True
    ) -> Path:
        """Write the browser, with its filters, as a page that needs neither a kernel nor a network.

        The page holds the weights of the models, from which it computes each row's lattices.

        Args:
            path: The file to write.
            overwrite: Whether to replace a file that is not a page saved by hardattn.
            live: If False, the page holds no weights, but at most 20 MB of lattices. It prefers
                those of changed rows and errors.

        Returns:
            The file that was written.

        Raises:
            DataError: `path` holds another file, and `overwrite` is False.
        """
        saved = self._saved(live=live, max_bytes=_FILE_BYTES // len(self._analyses))
        return save_page(path, f"Errors of {self._analyses[0].name}", saved, overwrite=overwrite)

    def _saved(self, *, live: bool = True, max_bytes: int = _REPORT_BYTES) -> SavedView:
        models: dict[str, str] = {}
        details = [
            saved_details(each, self._by_interest, max_bytes, models if live else None)
            for each in self._analyses
        ]
        state = self._view.get_state(["_about", "_rows", "_filters", "_opened", "_detail"])
        saved = {"state": state, "details": details}
        return SavedView("browser", saved, models, self._still().html())

    def _open(self, change: Any) -> None:
        try:
            detail = trace_detail(self._analyses[change.new["side"]], change.new["row"])
        # Catch everything, or ipywidgets would hide the error and keep showing the previous row.
        except Exception as error:
            detail = {"error": f"This row cannot be opened: {error}"}
        self._view._detail = detail | change.new

    def _still(self) -> Still:
        analysis = self._analyses[0]
        opened, by = analysis.judged[self.selection], "a member's " * (len(analysis.members) > 1)
        lattices = {f"{by}P({n})": analysis.lattice(opened, s) for n, s in opened.strings.items()}
        rows = self._by_interest[:_STILL_ROWS]
        places = [self._view._rows[row]["place"] or row for row in rows]
        table = self._table.iloc[rows].set_axis(places)
        scores = (f"{m['name']}: {m['accuracy']:.1%} correct" for m in self._view._about["models"])
        caption = f"{'; baseline '.join(scores)}, on {len(self._table):,} rows"
        return Still(caption, lattices_svg(lattices), table.filter([*_STILL_COLUMNS, "verdict"]))
