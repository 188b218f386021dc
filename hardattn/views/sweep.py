"""Draw the scores of a sweep."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from hardattn.views.fonts import use_fallback_fonts

_INCHES_PER_CELL = 0.62, 0.32


def plot_sweep(means: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a row per system, with its score for each language and its mean.

    The colour of a cell shows how far it is behind the best system for that language.

    Args:
        means: The table that `sweep_means` returns.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.
    """
    scores, label = means.T, str(means.columns.name or "score")
    if ax is None:
        wide, high = (inches * n for inches, n in zip(_INCHES_PER_CELL, means.shape, strict=True))
        names = max(len(str(name)) for name in means.columns), max(map(len, map(str, means.index)))
        size = max(wide, 2) + 1.7 + 0.085 * names[0], max(high, 1.3) + 0.8 + 0.055 * names[1]
        ax = plt.subplots(figsize=size, layout="constrained")[1]
    # Languages differ far more than systems do, so compare only within a language.
    behind = scores.max() - scores if "accuracy" in label else scores - scores.min()
    in_percent = "%" in label
    worst = max(float(behind.fillna(0).to_numpy().max()), 1 if in_percent else 0.01)
    cells = ax.imshow(behind.to_numpy(float), cmap="Oranges", vmin=0, vmax=worst, aspect="auto")
    for row in range(len(scores)):
        for column, (score, gap) in enumerate(zip(scores.iloc[row], behind.iloc[row], strict=True)):
            ax.text(
                column,
                row,
                "–" if pd.isna(score) else f"{score:.{1 if in_percent else 2}f}",
                ha="center",
                va="center",
                fontsize=9,
                fontweight="bold" if gap == 0 else "normal",
                color="white" if gap > 0.7 * worst else "black",
            )
    languages, systems = list(map(str, scores.columns)), list(map(str, scores.index))
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(languages)), languages, minor=False, parse_math=False, **slanted)
    ax.set_yticks(range(len(systems)), systems, parse_math=False)
    if languages[-1] == "mean":
        ax.axvline(len(languages) - 1.5, color="black", linewidth=1)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set_title(label, fontsize=11)
    ax.figure.colorbar(cells, ax=ax, label="behind the best", aspect=12, pad=0.02)
    use_fallback_fonts(ax)
    return ax
