"""What the matplotlib figures share: their axes, their style, and a heatmap."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter

from hardattn.views.fonts import use_fallback_fonts

_MAX_NUMBERED_COLUMNS = 45  # A wider heatmap has no room for numbers in its cells.
_MIN_PRINTED_VALUE = 0.01
_LETTER_WIDTH = 0.6  # This is the typical width of a letter, as a share of the font size.


def new_axes(width: float, height: float) -> Axes:
    """Return the axes of a new figure of this many inches."""
    return plt.subplots(figsize=(width, height), layout="constrained")[1]


def finish(ax: Axes, *, percent: str = "", **properties: Any) -> Axes:
    """Set properties of `ax`, such as its title, and give it the style that all figures share.

    `percent` names the axes that show percentages: "x", "y" or "xy".
    """
    ax.set(**properties)
    ax.title.set(fontsize=11, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    for name in percent:
        getattr(ax, f"{name}axis").set_major_formatter(PercentFormatter(1))
    use_fallback_fonts(ax)
    return ax


def explain_empty(ax: Axes, message: str) -> Axes:
    """Write a message in the place of a figure that has nothing to show."""
    ax.text(0.5, 0.5, message, ha="center", va="center", color="#626b77", transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def label_cells(ax: Axes, rows: Sequence[str], columns: Sequence[str]) -> None:
    """Label the rows and columns of a table whose cells are unit squares."""
    for axis, labels in ((ax.xaxis, columns), (ax.yaxis, rows)):
        axis.set_ticks(np.arange(len(labels)) + 0.5, labels, parse_math=False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def rotate_wide_labels(ax: Axes, inches: float | None = None) -> None:
    """Rotate each label of the x axis that is wider than its column.

    `inches` is the width of a column. By default, the labels share the width of the axes.
    """
    labels = ax.get_xticklabels()
    # The layout engine will later widen the axes by about a fifth.
    inches = inches or 1.2 * ax.bbox.width / ax.figure.dpi / len(labels)
    for label in labels:
        letters = sum(not unicodedata.combining(character) for character in label.get_text())
        if letters > 1 and _LETTER_WIDTH * float(label.get_fontsize()) * letters > 72 * inches:
            label.set_rotation(90)


def heatmap(
    ax: Axes, values: np.ndarray, rows: Sequence[str], columns: Sequence[str], colour: str
) -> None:
    """Draw a table of values from 0 upwards as labelled cells in shades of `colour`."""
    # seaborn's heatmap is much slower, because it redraws the whole figure for each panel.
    top = max(1.0, values.max())
    shades = LinearSegmentedColormap.from_list("shades", ["#f3f4f6", colour])
    ax.pcolormesh(values, vmin=0, vmax=top, cmap=shades, edgecolors="white", linewidth=0.5)
    for (row, column), value in np.ndenumerate(values):
        if len(columns) <= _MAX_NUMBERED_COLUMNS and (text := short_number(value)):
            ink = "white" if value > 0.6 * top else "#222222"
            ax.text(column + 0.5, row + 0.5, text, color=ink, size=8, ha="center", va="center")
    label_cells(ax, rows, columns)
    ax.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    ax.tick_params(labelsize=8.5, labeltop=True, labelbottom=False)
    rotate_wide_labels(ax)


def short_number(value: float) -> str:
    """Format a number of at least 0 so that it fits a cell. A tiny number is left out."""
    digits = 0 if value >= 9.95 else 1 if value >= 0.995 else 2
    text = f"{value:.{digits}f}".lstrip("0").removesuffix(".0").replace("inf", "∞")
    return text if value >= _MIN_PRINTED_VALUE else ""
