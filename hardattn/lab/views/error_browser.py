"""The error browser: a table of judged rows, each of which opens into its lattices."""

import json
import os
from html import escape
from typing import Any
from weakref import WeakKeyDictionary

import anywidget
import pandas as pd
import traitlets

from hardattn.errors import DataError
from hardattn.lab.analysis.edits import EditStep, shared_length
from hardattn.lab.analysis.errors import Case, ErrorAnalysis
from hardattn.lab.views.assets import save_page, style_sheet, widget_script
from hardattn.lab.views.labels import spelt
from hardattn.lab.views.stills import WithStill, lattices_still
from hardattn.lab.views.trace import Trace, finite, traced_lattice
from hardattn.lattice.lattice import Lattice

_PRECEDENTS = 5
_STILL_ROWS = 8
_SAVED_AT_ONCE = 200
# Room for lattices in a file of their own, and in a notebook's output.
_FILE_BYTES, _OUTPUT_BYTES = 20_000_000, 8_000_000
# One analysis is often saved several times: alone, in a comparison, and as a file.
_known_details: WeakKeyDictionary[ErrorAnalysis, dict[int, Trace]] = WeakKeyDictionary()


def browse_errors(analysis: ErrorAnalysis, baseline: ErrorAnalysis | None = None) -> "ErrorBrowser":
    """Sort, search and filter an analysis; with a `baseline`, by what was fixed and broken too."""
    if not isinstance(analysis, ErrorAnalysis):
        raise DataError(f"browse_errors takes what analyse_errors returns, not {analysis!r}.")
    return ErrorBrowser(analysis, baseline)


class ErrorBrowser(WithStill, anywidget.AnyWidget):
    """What `browse_errors` returns."""

    _view_kind = "browser"
    _esm = widget_script("browser")
    _css = style_sheet("browser")
    _rows: Any = traitlets.List().tag(sync=True)
    _shown: Any = traitlets.List(default_value=None, allow_none=True).tag(sync=True)
    _opened: Any = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)
    _detail: Any = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)

    def __init__(self, analysis: ErrorAnalysis, baseline: ErrorAnalysis | None) -> None:
        self._analyses = [analysis] if baseline is None else [analysis, baseline]
        self._table = analysis.rows if baseline is None else analysis.compare(baseline)
        rows = [_traced_row(analysis, row) for row in range(len(self._table))]
        if baseline is not None:
            for row, case, change in zip(rows, baseline._cases, self._table["change"], strict=True):
                row |= {"baseline": _word(baseline, case.prediction.symbols), "change": change}
        super().__init__(_rows=rows)
        self.selection = self._by_interest()[0]

    @property
    def table(self) -> pd.DataFrame:
        """The rows that pass the filters, in the order on show; all of them until it is shown."""
        return self._table.copy() if self._shown is None else self._table.iloc[self._shown]

    @property
    def selection(self) -> int:
        """The number of the row that is open."""
        return self._opened["row"]

    @selection.setter
    def selection(self, row: int) -> None:
        if row not in range(len(self._table)):
            raise DataError(f"There is no row {row!r}: rows run from 0 to {len(self._table) - 1}.")
        self._opened = {"row": int(row), "side": 0}

    def save_html(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write one file that needs no kernel and no network, with 20 MB of lattices at most.

        Any file but a page saved like this is only replaced with `overwrite=True`.
        """
        saved = self._saved(_FILE_BYTES)
        save_page(path, self._view_kind, "Error browser", saved, overwrite=overwrite)

    def _saved(self, room: int = _OUTPUT_BYTES) -> dict[str, Any]:
        rows, share = self._by_interest(), room / len(self._analyses)
        return {
            "state": self.get_state(["_rows", "_opened", "_detail"]),
            "details": [_saved_details(each, rows, share) for each in self._analyses],
        }

    def _by_interest(self) -> list[int]:
        """Rows that changed, then errors, then the rest."""
        rows = self._rows

        def dullness(row: int) -> tuple[bool, bool]:
            return rows[row].get("change") == "unchanged", rows[row]["verdict"] == "correct"

        return sorted(range(len(rows)), key=dullness)

    @traitlets.observe("_opened")
    def _open(self, change: Any) -> None:
        analysis, row = self._analyses[change.new["side"]], change.new["row"]
        try:
            detail = _traced_detail(analysis, row, *analysis._lattices([row]))
        # Any error at all, or ipywidgets would swallow it and leave the old row standing.
        except Exception as error:
            detail = {"error": f"This row cannot be opened: {error}"}
        self._detail = detail | change.new

    def _still(self) -> dict[str, str]:
        analysis = self._analyses[0]
        [lattices] = analysis._lattices([self.selection])
        picture = lattices_still({f"P({name})": lattice for name, lattice in lattices.items()})
        columns = (
            "source",
            "tags",
            "target",
            "prediction",
            "baseline_prediction",
            "change",
            "verdict",
        )
        first = self._table.iloc[self._by_interest()[:_STILL_ROWS]].filter(columns)
        summary = repr(analysis).strip("<>").removeprefix("ErrorAnalysis of ")
        page = f"<p>{escape(summary)}</p>{first.to_html(border=0, index_names=False)}{picture}"
        return {
            "image/svg+xml": picture,
            "text/html": f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>',
            "text/plain": f"<error browser: {summary}>",
        }


def _word(analysis: ErrorAnalysis, target: list[str]) -> str:
    return spelt(target, analysis._model._layout.target_sep)


def _source(analysis: ErrorAnalysis, source: list[str]) -> str:
    return spelt(source, analysis._model._layout.source_sep)


def _traced_row(analysis: ErrorAnalysis, row: int) -> Trace:
    case = analysis._cases[row]
    return {
        "row": row,
        "source": _source(analysis, case.source),
        "tags": case.tags or [],
        "target": _word(analysis, case.target.symbols),
        "prediction": _word(analysis, case.prediction.symbols),
        "verdict": case.verdict,
        "divergence": " / ".join(map(str, case.divergence or ())),
        "edits": case.edits,
        "targetLogProb": finite(case.target.log_prob),
        "predictionLogProb": finite(case.prediction.log_prob),
    }


def _saved_details(analysis: ErrorAnalysis, rows: list[int], room: float) -> dict[int, Trace]:
    """Those of the first rows that fit into `room` bytes."""
    details, known = {}, _known_details.setdefault(analysis, {})
    for start in range(0, len(rows), _SAVED_AT_ONCE):
        chunk = rows[start : start + _SAVED_AT_ONCE]
        if new := [row for row in chunk if row not in known]:
            for row, lattices in zip(new, analysis._lattices(new), strict=True):
                known[row] = _traced_detail(analysis, row, lattices)
        for row in chunk:
            details[row] = known[row]
            room -= len(json.dumps(details[row]))
            if room < 0:
                return details
    return details


def _traced_detail(analysis: ErrorAnalysis, row: int, lattices: dict[str, Lattice]) -> Trace:
    case = analysis._cases[row]

    def side(name: str, step: EditStep | None) -> Trace:
        return {
            "name": name,
            "text": _word(analysis, getattr(case, name).symbols),
            "lattice": traced_lattice(lattices[name]),
            "edit": step and str(step),
            "selection": step and {"i": step.i, "j": step.j, "action": int(step.action)},
            "precedents": step and _traced_precedents(analysis, case, step),
        }

    sides = list(map(side, lattices, case.divergence or (None, None)))
    if case.verdict == "unreachable":
        # The target has no path, so it is shown the cell in which the prediction leaves it.
        column = shared_length(lattices["target"].target, lattices["prediction"].target)
        steps = case.prediction.steps
        step = next((step for step in steps if step.j >= column), steps[-1])
        sides[0]["selection"], sides[1] = {"i": step.i, "j": step.j}, side("prediction", step)
    source = _source(analysis, case.source)
    return {"source": source, "tags": case.tags or [], "verdict": case.verdict, "sides": sides}


def _traced_precedents(analysis: ErrorAnalysis, case: Case, step: EditStep) -> Trace | None:
    if analysis._precedents is None:
        return None
    train = analysis._precedents.train
    pairs = [
        {
            "source": _source(analysis, train.sources[row]),
            "tags": ";".join(train.features[row]) if train.features else "",
            "target": _word(analysis, (train.targets or [])[row]),
        }
        for row in analysis._precedents.find(step.edit, case.source, case.tags, _PRECEDENTS)
    ]
    return {"edit": str(step.edit), "pairs": pairs}
