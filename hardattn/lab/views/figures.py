"""Figures in matplotlib and seaborn."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hardattn.dataset import RawDataset
from hardattn.errors import DataError
from hardattn.lab.analysis.checks import require_lattice
from hardattn.lab.views.fonts import turn_wide_labels, use_fallback_fonts
from hardattn.lab.views.labels import COLOURS, source_labels, tag_labels, visible
from hardattn.lab.views.quantities import attention_by_row, surprisal
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice, _checked_action
from hardattn.transducer import Transducer

_INCHES_PER_CELL = 0.3
_FAINTEST_NUMBER = 0.01
_MOST_NUMBERED = 45  # columns


def plot_lengths(data: RawDataset, *, ax: Axes | None = None) -> Axes:
    """How many pairs there are of each source and target length."""
    if not data.targets:
        raise DataError("There are no targets whose lengths could be plotted.")
    ax = ax or plt.subplots(figsize=(5, 3.6), layout="constrained")[1]
    sns.histplot(
        x=[len(source) for source in data.sources],
        y=[len(target) for target in data.targets],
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
    """Source symbol by action: how often each action is expected to be taken there."""
    counts = lattice.posterior.sum(axis=1)  # (m+2, 5)
    size = 5.6, 0.9 + _INCHES_PER_CELL * len(counts)
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    heatmap(
        ax, counts, source_labels(lattice.source), [action.label for action in Action], "#333333"
    )
    ax.set_title("Expected count of each action" + _remark(lattice), fontsize=11)
    return ax


def plot_posterior(lattice: Lattice, action: Action, *, ax: Axes | None = None) -> Axes:
    """Source by target symbol: the posterior of each arc of one action."""
    action = _checked_action(action)
    ax = ax or plt.subplots(figsize=_panel_size(lattice), layout="constrained")[1]
    columns = [*map(visible, lattice.target), "end"]
    values = lattice.posterior[..., action]
    heatmap(ax, values, source_labels(lattice.source), columns, COLOURS[action])
    ax.set_title(action.label, color=COLOURS[action], fontweight="bold", fontsize=11)
    return ax


def plot_posteriors(lattice: Lattice) -> Figure:
    """`plot_posterior` for every action, in one figure."""
    width, height = _panel_size(lattice)
    figure, grid = plt.subplots(2, 3, figsize=(3 * width, 2 * height), layout="constrained")
    grid[1, 0].remove()
    # Actions that advance are above; each one that stays is below its advancing twin.
    for action, ax in zip(Action, [*grid[0], *grid[1, 1:]], strict=True):
        plot_posterior(lattice, action, ax=ax)
    figure.suptitle(
        "Posterior of each arc: source down, next target symbol across" + _remark(lattice)
    )
    return figure


def plot_surprisal(lattice: Lattice, *, ax: Axes | None = None) -> Axes:
    """Per target symbol, −log P given the source and the symbols before; the bars sum to −log P."""
    values = surprisal(lattice)
    ax = ax or plt.subplots(figsize=(1 + _panel_size(lattice)[0], 2.4), layout="constrained")[1]
    possible = np.isfinite(values)
    top = max(1.0, values[possible].max(initial=0))
    colours = np.where(possible, "#626b77", COLOURS[Action.SUBSTITUTION])
    bars = ax.bar(range(len(values)), np.where(possible, values, top), color=colours)
    ax.bar_label(bars, [_number(v) if v < np.inf else "∞" for v in values], fontsize=8)
    ax.set_xticks(range(len(values)), [*map(visible, lattice.target), "end"], parse_math=False)
    turn_wide_labels(ax, _column_inches(ax, len(values)))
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
    """Source symbol by tag: the attention in a row's cells, averaged by their occupancy."""
    lattice = require_lattice(model, "plot_tag_attention").lattice(source, target, features)
    attention = model._tag_attention(source, target, features)
    if attention is None:
        raise DataError(
            "This model does not attend to tags: "
            "that needs features_pooling 'dot', 'mlp' or 'multihead'."
        )
    tags, weights = attention
    size = 1.4 + 0.55 * len(tags), _panel_size(lattice)[1]
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    by_row = attention_by_row(lattice, weights)
    heatmap(ax, by_row, source_labels(lattice.source), tag_labels(tags), "#333333")
    ax.set_title("Attention over the tags" + _remark(lattice), fontsize=11)
    return ax


def _panel_size(lattice: Lattice) -> tuple[float, float]:
    rows, columns, _ = lattice.posterior.shape
    cell = _INCHES_PER_CELL if max(rows, columns) <= _MOST_NUMBERED else _INCHES_PER_CELL / 2.5
    return 0.7 + cell * max(columns, 5), 0.9 + cell * rows


def _column_inches(ax: Axes, columns: int) -> float:
    # The layout has yet to widen the axes, by about this much.
    return 1.2 * ax.bbox.width / ax.figure.dpi / columns


def _remark(lattice: Lattice) -> str:
    return "" if lattice.log_prob > -np.inf else "\n(no path reaches this target)"


def _number(value: float) -> str:
    if value < _FAINTEST_NUMBER:
        return ""
    digits = 0 if value >= 9.95 else 1 if value >= 0.995 else 2
    return f"{value:.{digits}f}".lstrip("0").removesuffix(".0")


def heatmap(
    ax: Axes, values: np.ndarray, rows: Sequence[str], columns: Sequence[str], colour: str
) -> None:
    # Not seaborn's heatmap, which draws the whole figure anew for each panel.
    top = max(1.0, values.max())
    shades = sns.blend_palette(["#f3f4f6", colour], as_cmap=True)
    ax.pcolormesh(values, vmin=0, vmax=top, cmap=shades, edgecolors="white", linewidth=0.5)
    for row, column in np.argwhere(values >= _FAINTEST_NUMBER):
        if len(columns) <= _MOST_NUMBERED:
            value = values[row, column]
            ink = "white" if value > 0.6 * top else "#222222"
            place = column + 0.5, row + 0.5
            ax.text(*place, _number(value), color=ink, size=8, ha="center", va="center")
    ax.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    ax.spines[:].set_visible(False)
    for axis, labels in ((ax.xaxis, columns), (ax.yaxis, rows)):
        axis.set_ticks(np.arange(len(labels)) + 0.5, labels, parse_math=False)
    ax.tick_params(length=0, labelsize=8.5, labeltop=True, labelbottom=False)
    turn_wide_labels(ax, _column_inches(ax, len(columns)))
    use_fallback_fonts(ax)
