"""Figures of a whole error analysis."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from hardattn.errors import DataError
from hardattn.lab.analysis.errors import ErrorAnalysis
from hardattn.lab.views.figures import heatmap
from hardattn.lab.views.fonts import use_fallback_fonts
from hardattn.lab.views.labels import spelt, visible

_MOST_ROWS, _MOST_COLUMNS = 30, 30
_LEAST_COUNT, _LEAST_PER_ROW = 0.5, 0.01
_BLUE = "#0072B2"


def plot_edits(analysis: ErrorAnalysis, by: str = "symbol", *, ax: Axes | None = None) -> Axes:
    """The commonest changes: which `"symbol"` becomes which, or which `"tag"` brings which."""
    _require_choice(by, "symbol", "tag")
    if by == "symbol":
        counts = analysis.edit_counts
        counts = counts[counts["reads"] != counts["writes"]]
        table = _crossed(counts, "reads", "writes", "count")
        rows, columns = ([visible(s) if s else "∅" for s in axis] for axis in table.axes)
        title, down, across = (
            "Expected changes, by symbol",
            "reads (∅: inserts)",
            "writes (∅: deletes)",
        )
    else:
        counts = analysis.edits_by_tag
        table = _crossed(counts[counts["per_row"] >= _LEAST_PER_ROW], "tag", "edit", "per_row")
        rows, columns = ([spelt([s]) for s in axis] for axis in table.axes)
        title, down, across = "Expected changes per row, by tag", "tag", "edit"
    size = max(4.5, 1.5 + 0.38 * len(columns)), 1.6 + 0.28 * len(rows)
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    ax.set_title(title, fontsize=11, pad=12)
    if table.empty:
        return _say(ax, "No changes to count." if by == "symbol" else "No tags, or no changes.")
    heatmap(ax, table.to_numpy(), rows, columns, _BLUE)
    ax.set(ylabel=down, xlabel=across)
    ax.xaxis.set_label_position("top")
    if max(map(len, columns)) * len(columns) > 11 * ax.bbox.width / ax.figure.dpi:
        ax.tick_params("x", rotation=90)
    return ax


def _crossed(table: pd.DataFrame, down: str, across: str, values: str) -> pd.DataFrame:
    """The commonest of `down` by the commonest of `across`."""
    table = table[table["count"] >= _LEAST_COUNT]
    rows, columns = (
        table.groupby(name)["count"].sum().astype(float).nlargest(most).index
        for name, most in ((down, _MOST_ROWS), (across, _MOST_COLUMNS))
    )
    crossed = table.pivot_table(values, down, across, aggfunc="sum", fill_value=0.0)
    crossed = crossed.reindex(index=sorted(rows), columns=columns)
    # Each column goes near the row that feeds it most, which brings out a diagonal.
    feeders = crossed.to_numpy().argmax(axis=0) if len(rows) else []
    return crossed.iloc[:, np.argsort(feeders, kind="stable")]


def plot_accuracy(analysis: ErrorAnalysis, by: str = "length", *, ax: Axes | None = None) -> Axes:
    """Accuracy by source `"length"` or by `"tag"` (the commonest), with 95% Wilson intervals."""
    _require_choice(by, "length", "tag")
    ax = ax or plt.subplots(figsize=(5, 3.4), layout="constrained")[1]
    ax.set_title(f"Accuracy by {by}", fontsize=11)
    if by == "length":
        table = analysis.accuracy_by_length
        _points(ax, table["length"].to_numpy(), table)
        ax.set_xlabel("source symbols")
        ax.locator_params("x", integer=True, min_n_ticks=1)
        return ax
    table = analysis.accuracy_by_tag.nlargest(_MOST_COLUMNS, "rows").sort_values("accuracy")
    if table.empty:
        return _say(ax, "The data has no tags.")
    _points(ax, np.arange(len(table)), table)
    labels = [visible(tag) for tag in table["tag"]]
    ax.set_xticks(range(len(table)), labels, parse_math=False, rotation=90 * (len(table) > 8))
    use_fallback_fonts(ax)
    return ax


def plot_calibration(analysis: ErrorAnalysis, *, ax: Axes | None = None) -> Axes:
    """Accuracy against P(prediction). Points below the diagonal are overconfident."""
    ax = ax or plt.subplots(figsize=(4, 3.8), layout="constrained")[1]
    table = analysis.calibration
    ax.axline((0, 0), slope=1, color="#999999", linestyle=":", linewidth=1)
    _points(ax, table["confidence"].to_numpy(), table)
    ax.set(xlabel="P(prediction)", xlim=(-0.03, 1.03))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_title(f"Calibration: mean gap {analysis.calibration_error:.1%}", fontsize=11)
    return ax


def _points(ax: Axes, places: np.ndarray, table: pd.DataFrame) -> None:
    accuracy, rows = table["accuracy"].to_numpy(), table["rows"].to_numpy()
    pull = 1.96**2 / rows
    centre = (accuracy + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4) / (1 + pull)
    ax.vlines(places, centre - reach, centre + reach, color=_BLUE, alpha=0.45)
    ax.scatter(places, accuracy, 12 + 60 * rows / rows.max(), color=_BLUE, zorder=3)
    ax.set(ylabel="accuracy", ylim=(-0.03, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)


def _say(ax: Axes, message: str) -> Axes:
    ax.text(0.5, 0.5, message, ha="center", va="center", color="#626b77", transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def _require_choice(by: str, *choices: str) -> None:
    if by not in choices:
        raise DataError(f"by must be {' or '.join(map(repr, choices))}, not {by!r}.")
