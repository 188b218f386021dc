"""Figures of a dataset's lengths and of one pair's posterior, and the heatmap that they share."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hardattn.analysis.checks import LatticeArgument, require_edit_model, require_targets
from hardattn.analysis.quantities import attention_by_row, surprisal, tag_attention
from hardattn.dataset import RawDataset
from hardattn.errors import DataError
from hardattn.lattice.actions import Action, checked_action
from hardattn.lattice.lattice import Lattice
from hardattn.support.validation import checked
from hardattn.transducer import Transducer
from hardattn.views.fonts import rotate_wide_labels, use_fallback_fonts
from hardattn.views.labels import COLOURS, source_labels, tag_labels, visible

INCHES_PER_CELL = 0.3
_MIN_PRINTED_VALUE = 0.01
_MAX_NUMBERED_COLUMNS = 45  # A wider heatmap has no room for numbers in its cells.


def plot_lengths(data: RawDataset, *, ax: Axes | None = None) -> Axes:
    """Draw how many pairs have each combination of source length and target length.

    Args:
        data: The pairs.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: The data is empty or has no targets.
    """
    targets = require_targets(data, "data")
    ax = ax or plt.subplots(figsize=(5, 3.6), layout="constrained")[1]
    sns.histplot(
        x=[len(source) for source in data.sources],
        y=[len(target) for target in targets],
        discrete=True,
        cbar=True,
        cbar_kws={"label": "pairs"},
        ax=ax,
    )
    ax.set(xlabel="source symbols", ylabel="target symbols")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    return ax


def plot_action_counts(lattice: Lattice, *, ax: Axes | None = None) -> Axes:
    """Draw the expected count of each action at each source position.

    Args:
        lattice: A pair's lattice, from `Transducer.lattice` or `Lattice.from_policy`.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: `lattice` is not a `Lattice`.
    """
    checked("lattice", lattice, LatticeArgument, DataError)
    counts = lattice.posterior.sum(axis=1)  # (m+2, 5)
    size = 5.6, 0.9 + INCHES_PER_CELL * len(counts)
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    heatmap(ax, counts, source_labels(lattice.source), [a.label for a in Action], "#333333")
    ax.set_title("Expected count of each action" + _note_if_unreachable(lattice), fontsize=11)
    return ax


def plot_posterior(lattice: Lattice, action: Action, *, ax: Axes | None = None) -> Axes:
    """Draw the posterior of one action in each cell, with the source down and the target across.

    Args:
        lattice: A pair's lattice, from `Transducer.lattice` or `Lattice.from_policy`.
        action: The action to show.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: `lattice` is not a `Lattice`, or `action` is not an `Action`.
    """
    checked("lattice", lattice, LatticeArgument, DataError)
    action = checked_action(action)
    ax = ax or plt.subplots(figsize=_panel_size(lattice), layout="constrained")[1]
    columns = [*map(visible, lattice.target), "end"]
    values = lattice.posterior[..., action]
    heatmap(ax, values, source_labels(lattice.source), columns, COLOURS[action])
    ax.set_title(action.label, color=COLOURS[action], fontweight="bold", fontsize=11)
    return ax


def plot_posteriors(lattice: Lattice) -> Figure:
    """Draw `plot_posterior` for all five actions in one figure.

    Args:
        lattice: A pair's lattice, from `Transducer.lattice` or `Lattice.from_policy`.

    Returns:
        The new figure.

    Raises:
        DataError: `lattice` is not a `Lattice`.
    """
    checked("lattice", lattice, LatticeArgument, DataError)
    width, height = _panel_size(lattice)
    figure, grid = plt.subplots(2, 3, figsize=(3 * width, 2 * height), layout="constrained")
    grid[1, 0].remove()
    # The actions that advance are on top. Copy is below CopyShift, Insertion below Substitution.
    for action, ax in zip(Action, [*grid[0], *grid[1, 1:]], strict=True):
        plot_posterior(lattice, action, ax=ax)
    title = "Posterior of each arc: source down, next target symbol across"
    figure.suptitle(title + _note_if_unreachable(lattice))
    return figure


def plot_surprisal(lattice: Lattice, *, ax: Axes | None = None) -> Axes:
    """Draw −log P of each target symbol, given the source and the symbols before it.

    The last bar is for stopping. All bars together sum to −log P(target | source).

    Args:
        lattice: A pair's lattice, from `Transducer.lattice` or `Lattice.from_policy`.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: `lattice` is not a `Lattice`.
    """
    checked("lattice", lattice, LatticeArgument, DataError)
    values = surprisal(lattice)
    ax = ax or plt.subplots(figsize=(1 + _panel_size(lattice)[0], 2.4), layout="constrained")[1]
    possible = np.isfinite(values)
    top = max(1.0, values[possible].max(initial=0))
    colours = np.where(possible, "#626b77", COLOURS[Action.SUBSTITUTION])
    bars = ax.bar(range(len(values)), np.where(possible, values, top), color=colours)
    ax.bar_label(bars, [_short_number(v) if v < np.inf else "∞" for v in values], fontsize=8)
    ax.set_xticks(range(len(values)), [*map(visible, lattice.target), "end"], parse_math=False)
    rotate_wide_labels(ax, _column_inches(ax, len(values)))
    ax.set(ylabel="nats", ylim=(0, 1.15 * top))
    ax.set_title("Surprisal of each symbol", fontsize=11)
    ax.spines[["top", "right"]].set_visible(False)
    use_fallback_fonts(ax)
    return ax


def plot_tag_attention(
    model: Transducer,
    source: Sequence[str],
    target: Sequence[str],
    features: Sequence[str],
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw how much the model attends to each tag at each source position.

    The cells of a lattice row are averaged by how probable it is that a path visits them.

    Args:
        model: A trained model whose `features_pooling` is "dot", "mlp" or "multihead".
        source, target: One sequence each.
        features: The pair's tags.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: The model has no lattice or does not attend to tags, or the pair is invalid.
    """
    lattice = require_edit_model(model, "plot_tag_attention").lattice(source, target, features)
    attention = tag_attention(model, source, target, features)
    if attention is None:
        raise DataError(
            "This model does not attend to tags. Train it on tagged data, with features_pooling "
            "set to 'dot', 'mlp' or 'multihead'."
        )
    tags, weights = attention
    size = 1.4 + 0.55 * len(tags), _panel_size(lattice)[1]
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    by_row = attention_by_row(lattice, weights)
    heatmap(ax, by_row, source_labels(lattice.source), tag_labels(tags), "#333333")
    ax.set_title("Attention over the tags" + _note_if_unreachable(lattice), fontsize=11)
    return ax


def _panel_size(lattice: Lattice) -> tuple[float, float]:
    rows, columns, _ = lattice.posterior.shape
    cell = INCHES_PER_CELL / (1 if max(rows, columns) <= _MAX_NUMBERED_COLUMNS else 2.5)
    return 0.7 + cell * max(columns, 5), 0.9 + cell * rows


def _column_inches(ax: Axes, columns: int) -> float:
    # The layout engine will later widen the axes by about a fifth.
    return 1.2 * ax.bbox.width / ax.figure.dpi / columns


def _note_if_unreachable(lattice: Lattice) -> str:
    return "" if lattice.log_prob > -np.inf else "\n(no path reaches this target)"


def _short_number(value: float) -> str:
    if value < _MIN_PRINTED_VALUE:
        return ""
    digits = 0 if value >= 9.95 else 1 if value >= 0.995 else 2
    return f"{value:.{digits}f}".lstrip("0").removesuffix(".0")


def heatmap(
    ax: Axes, values: np.ndarray, rows: Sequence[str], columns: Sequence[str], colour: str
) -> None:
    """Draw a table of values from 0 upwards as labelled cells in shades of `colour`."""
    # seaborn's heatmap is much slower, because it redraws the whole figure for each panel.
    top = max(1.0, values.max())
    shades = sns.blend_palette(["#f3f4f6", colour], as_cmap=True)
    ax.pcolormesh(values, vmin=0, vmax=top, cmap=shades, edgecolors="white", linewidth=0.5)
    if len(columns) <= _MAX_NUMBERED_COLUMNS:
        for row, column in np.argwhere(values >= _MIN_PRINTED_VALUE):
            value = values[row, column]
            ink = "white" if value > 0.6 * top else "#222222"
            place = column + 0.5, row + 0.5
            ax.text(*place, _short_number(value), color=ink, size=8, ha="center", va="center")
    ax.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    ax.spines[:].set_visible(False)
    for axis, labels in ((ax.xaxis, columns), (ax.yaxis, rows)):
        axis.set_ticks(np.arange(len(labels)) + 0.5, labels, parse_math=False)
    ax.tick_params(length=0, labelsize=8.5, labeltop=True, labelbottom=False)
    rotate_wide_labels(ax, _column_inches(ax, len(columns)))
    use_fallback_fonts(ax)
