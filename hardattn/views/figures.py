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
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.views.labels import COLOURS, source_labels, visible

_INCHES_PER_CELL = 0.3
_FAINTEST_NUMBER = 0.01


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
    _heatmap(ax, counts, lattice, [action.label for action in Action], "#333333")
    ax.set_title("Expected count of each action" + _remark(lattice), fontsize=11)
    return ax


def plot_posteriors(lattice: Lattice) -> Figure:
    """Source by target symbol, one panel per action: the posterior of each arc."""
    rows, columns, _ = lattice.posterior.shape
    size = 3 * (0.7 + _INCHES_PER_CELL * max(columns, 5)), 2 * (0.9 + _INCHES_PER_CELL * rows)
    figure, grid = plt.subplots(2, 3, figsize=size, layout="constrained")
    grid[1, 0].remove()
    # Actions that advance are above; each one that stays is below its advancing twin.
    for action, ax in zip(Action, [*grid[0], *grid[1, 1:]], strict=True):
        names = [*map(visible, lattice.target), "end"]
        _heatmap(ax, lattice.posterior[..., action], lattice, names, COLOURS[action])
        ax.set_title(action.label, color=COLOURS[action], fontweight="bold", fontsize=11)
    figure.suptitle(
        "Posterior of each arc: source down, next target symbol across" + _remark(lattice)
    )
    return figure


def _remark(lattice: Lattice) -> str:
    return "" if lattice.log_prob > -np.inf else "\n(no path reaches this target)"


def _heatmap(
    ax: Axes, values: np.ndarray, lattice: Lattice, columns: Sequence[str], colour: str
) -> None:
    numbers = [
        ["" if v < _FAINTEST_NUMBER else f"{v:.2f}".lstrip("0").removesuffix(".00") for v in row]
        for row in values
    ]
    sns.heatmap(
        values,
        vmin=0,
        vmax=max(1.0, values.max()),
        cmap=sns.light_palette(colour, as_cmap=True),
        annot=np.array(numbers),
        fmt="",
        annot_kws={"fontsize": 8},
        linewidths=0.5,
        cbar=False,
        xticklabels=False,
        yticklabels=False,
        ax=ax,
    )
    # Labelled here, as seaborn would read a symbol between dollar signs as a formula.
    for axis, labels in ((ax.xaxis, columns), (ax.yaxis, source_labels(lattice.source))):
        axis.set_ticks(np.arange(len(labels)) + 0.5, labels, parse_math=False)
    ax.tick_params(length=0, labelsize=8.5, labeltop=True, labelbottom=False)
