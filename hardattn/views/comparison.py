"""Figures that compare the scores of several models."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from hardattn.views.drawing import explain_empty, finish, label_cells, new_axes
from hardattn.views.labels import BLUE, COLOURS, GREY


def plot_accuracies(accuracies: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each model's accuracy as a point with its 95% interval.

    Args:
        accuracies: The first table that `compare_accuracy` returns.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.
    """
    ax = ax or new_axes(6.5, 1.1 + 0.36 * len(accuracies))
    rows = range(len(accuracies))
    ax.hlines(rows, accuracies["low"], accuracies["high"], color=BLUE, linewidth=2)
    ax.plot(accuracies["accuracy"], rows, "o", color=BLUE)
    for row, value in enumerate(accuracies["accuracy"]):
        ax.text(value, row - 0.18, f"{value:.1%}", ha="center", fontsize=9)
    ax.set_yticks(rows, list(map(str, accuracies.index)), parse_math=False)
    ax.set_ylim(len(accuracies) - 0.5, -0.7)
    return finish(ax, xlabel="accuracy, with its 95% interval", percent="x")


def plot_learning_curves(curves: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw accuracy against the number of training pairs, with a line per decoder.

    Args:
        curves: The table that `learning_curves` returns.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.
    """
    ax = ax or new_axes(6, 3.4)
    if curves.empty:
        return explain_empty(ax, "There are no dev or test rows to score.")
    ax.set_prop_cycle(color=[*list(COLOURS.values())[1:], GREY], marker=list("os^Dv"))
    for decoder, points in curves.groupby("decoder", sort=False):
        ax.semilogx(points["pairs"], points["accuracy"], label=decoder)
    sizes = sorted(set(curves["pairs"]))
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.minorticks_off()
    ax.legend(frameon=False)
    return finish(ax, xlabel="training pairs", ylabel="accuracy", ylim=(-0.03, 1.03), percent="y")


def plot_sweep(means: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a row per system, with its score for each language and its mean.

    The colour of a cell shows how far it is behind the best system for that language.

    Args:
        means: The table that `sweep_means` returns.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.
    """
    scores, label = means.T.astype(float), str(means.columns.name or "score")
    systems, languages = (list(map(str, names)) for names in scores.axes)
    width = max(0.62 * len(languages), 2) + 1.7 + 0.085 * max(map(len, systems))
    height = max(0.32 * len(systems), 1.3) + 0.8 + 0.055 * max(map(len, languages))
    ax = ax or new_axes(width, height)
    # Languages differ far more than systems do, so compare only within a language.
    behind = (scores.max() - scores if "accuracy" in label else scores - scores.min()).to_numpy()
    digits, least_range = (1, 1.0) if "%" in label else (2, 0.01)
    texts = scores.map(lambda score: "–" if pd.isna(score) else f"{score:.{digits}f}")
    worst, bar = np.nanmax(behind, initial=least_range), {"label": "behind the best", "aspect": 12}
    gaps = np.nan_to_num(behind)
    sns.heatmap(gaps, vmin=0, vmax=worst, cmap="Oranges", cbar_kws=bar, annot=texts, fmt="", ax=ax)
    for text, gap in zip(ax.texts[-behind.size :], behind.flat, strict=True):
        text.set(fontsize=9, fontweight="bold" if gap == 0 else "normal")
    label_cells(ax, systems, languages)
    ax.tick_params("y", rotation=0)
    plt.setp(ax.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
    if languages[-1] == "mean":
        ax.axvline(len(languages) - 1, color="black", linewidth=1)
    return finish(ax, title=label)
