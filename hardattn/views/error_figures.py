"""Figures that sum up an error analysis."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hardattn.analysis.errors import ErrorAnalysis, require_analysis
from hardattn.errors import DataError
from hardattn.settings.validation import checked
from hardattn.views.drawing import explain_empty, finish, heatmap, new_axes
from hardattn.views.labels import BLUE, ORANGE, visible, word_label

_MAX_ROWS, _MAX_COLUMNS = 30, 30
_MIN_COUNT, _MIN_PER_ROW = 0.5, 0.01  # Edits with a lower expected count are left out.


def plot_edits(analysis: ErrorAnalysis, by: str = "symbol", *, ax: Axes | None = None) -> Axes:
    """Draw the expected counts of the commonest changes in the gold pairs.

    Args:
        analysis: The result of `analyse_errors`.
        by: "symbol" shows which symbol becomes which, and "tag" shows the changes per row for each
            tag.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: `analysis` is not from `analyse_errors`, or `by` has another value.
    """
    require_analysis(analysis)
    if checked("by", by, Literal["symbol", "tag"], DataError) == "symbol":
        counts = analysis.edit_counts
        table = _pivot(counts[counts["reads"] != counts["writes"]], "reads", "writes", "count")
        rows, columns = ([visible(s) if s else "∅" for s in axis] for axis in table.axes)
        title, empty = "Expected changes, by symbol", "No changes to count."
        down, across = "reads (∅: inserts)", "writes (∅: deletes)"
    else:
        counts = analysis.edits_by_tag
        table = _pivot(counts[counts["per_row"] >= _MIN_PER_ROW], "tag", "edit", "per_row")
        rows, columns = ([word_label([s]) for s in axis] for axis in table.axes)
        title, empty = "Expected changes per row, by tag", "No tags, or no changes."
        down, across = "tag", "edit"
    ax = ax or new_axes(max(4.5, 1.5 + 0.38 * len(columns)), 1.6 + 0.28 * len(rows))
    if table.empty:
        return explain_empty(ax, empty)
    heatmap(ax, table.to_numpy(), rows, columns, BLUE)
    ax.xaxis.set_label_position("top")
    return finish(ax, title=title, ylabel=down, xlabel=across)


def _pivot(table: pd.DataFrame, down: str, across: str, values: str) -> pd.DataFrame:
    """Tabulate the commonest values of the column `down` against those of the column `across`."""
    table = table[table["count"] >= _MIN_COUNT]
    rows, columns = (
        table.groupby(name)["count"].sum().astype(float).nlargest(most).index
        for name, most in ((down, _MAX_ROWS), (across, _MAX_COLUMNS))
    )
    crossed = table.pivot_table(values, down, across, aggfunc="sum", fill_value=0.0)
    crossed = crossed.reindex(index=sorted(rows), columns=columns)
    # Sort the columns by the row of their largest value, so that a diagonal appears.
    peaks = crossed.to_numpy().argmax(axis=0) if len(rows) else []
    return crossed.iloc[:, np.argsort(peaks, kind="stable")]


def plot_accuracy(analysis: ErrorAnalysis, by: str = "length", *, ax: Axes | None = None) -> Axes:
    """Draw the accuracy for groups of rows, with 95% Wilson intervals.

    Args:
        analysis: The result of `analyse_errors`.
        by: "length" groups the rows by source length, and "tag" by the 30 commonest tags.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: `analysis` is not from `analyse_errors`, or `by` has another value.
    """
    require_analysis(analysis)
    checked("by", by, Literal["length", "tag"], DataError)
    ax = ax or new_axes(5, 3.4)
    if by == "length":
        table = analysis.accuracy_by_length
        _draw_accuracies(ax, table["length"].to_numpy(), table)
        ax.locator_params("x", integer=True, min_n_ticks=1)
        return finish(ax, title="Accuracy by length", xlabel="source symbols", percent="y")
    table = analysis.accuracy_by_tag.nlargest(_MAX_COLUMNS, "rows").sort_values("accuracy")
    if table.empty:
        return explain_empty(ax, "The data has no tags.")
    _draw_accuracies(ax, np.arange(len(table)), table)
    labels = [visible(tag) for tag in table["tag"]]
    ax.set_xticks(range(len(table)), labels, parse_math=False, rotation=90 * (len(table) > 8))
    return finish(ax, title="Accuracy by tag", percent="y")


def plot_calibration(analysis: ErrorAnalysis, *, ax: Axes | None = None) -> Axes:
    """Draw accuracy against probability and against confidence. Below the diagonal is too sure.

    Args:
        analysis: The result of `analyse_errors`.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: `analysis` is not from `analyse_errors`.
    """
    require_analysis(analysis)
    ax = ax or new_axes(4.6, 4.2)
    ax.axline((0, 0), slope=1, color="#999999", linestyle=":", linewidth=1)
    gaps, styles = analysis.calibration_errors, [(ORANGE, "s"), (BLUE, "o")]
    tables = analysis.reliability.groupby("estimate", sort=False)
    for (name, table), (colour, marker) in zip(tables, styles, strict=True):
        label = f"{name}: mean gap {gaps[str(name)]:.1%}"
        _draw_accuracies(ax, table["stated"].to_numpy(), table, colour, marker=marker, label=label)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), frameon=False)
    xlabel = "stated chance of being right"
    return finish(ax, title="Reliability", xlabel=xlabel, xlim=(-0.03, 1.03), percent="xy")


def _draw_accuracies(
    ax: Axes, places: np.ndarray, table: pd.DataFrame, colour: str = BLUE, **style: Any
) -> None:
    """Draw each accuracy of `table` as a dot sized by its rows, with its 95% Wilson interval."""
    accuracy, rows = table["accuracy"].to_numpy(), table["rows"].to_numpy()
    weight = 1.96**2 / rows
    centre = (accuracy + weight / 2) / (1 + weight)
    radius = np.sqrt(weight * accuracy * (1 - accuracy) + weight**2 / 4) / (1 + weight)
    ax.vlines(places, centre - radius, centre + radius, color=colour, alpha=0.45)
    ax.scatter(places, accuracy, 12 + 60 * rows / rows.max(), color=colour, zorder=3, **style)
    ax.set(ylabel="accuracy", ylim=(-0.03, 1.03))
