"""Draw a lattice with matplotlib, with the source down and the target across."""

import io
import math
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hardattn.analysis.checks import require_lattice
from hardattn.analysis.quantities import probability_name
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.views.drawing import finish, new_axes, rotate_wide_labels
from hardattn.views.labels import COLOURS, LETTERS, probability, source_labels, visible

_MIN_ARC_POSTERIOR, _MIN_LETTER_POSTERIOR = 0.005, 0.08
# Twin actions lead to the same state, so their arcs would be drawn on top of each other.
_TWINS = {Action.COPY_SHIFT: Action.SUBSTITUTION, Action.COPY: Action.INSERTION}
_TWINS |= {second: first for first, second in _TWINS.items()}
_MAX_CELL_INCHES, _MIN_CELL_INCHES = 0.75, 0.13
_LEGEND: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "frameon": False}
_LEGEND |= {"fontsize": 8, "handlelength": 1, "columnspacing": 1}


def _size_for(lattice: Lattice) -> tuple[float, float]:
    """Return the width and height, in inches, that a figure of this lattice needs."""
    rows, columns, _ = lattice.posterior.shape
    span = max(rows, columns)
    cell = max(_MIN_CELL_INCHES, min(_MAX_CELL_INCHES, max(4.5, min(8, 0.4 * span)) / span))
    return max(4.2, 0.8 + cell * columns), 1.5 + 0.85 * cell * rows


def plot_lattice(lattice: Lattice, *, ax: Axes | None = None) -> Axes:
    """Draw every arc whose posterior is at least 0.5%, with a width that shows its posterior.

    Args:
        lattice: A pair's lattice, from `Transducer.lattice` or `Lattice.from_policy`.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: `lattice` is not a `Lattice`.
    """
    require_lattice(lattice)
    ax = ax or new_axes(*_size_for(lattice))
    _draw_lattice(ax, lattice, probability_name(lattice))
    return finish(ax)


def lattices_svg(lattices: dict[str, Lattice]) -> str:
    """Draw lattices side by side, each under its name and its probability."""
    width, height = map(max, zip(*map(_size_for, lattices.values()), strict=True))
    # Place the axes by hand, because a layout engine would draw everything two more times.
    figure, share = Figure(figsize=(width * len(lattices), height)), 1 / len(lattices)
    left, bottom = 0.8 / width, 0.6 / height
    for index, (name, lattice) in enumerate(lattices.items()):
        box = (index + left) * share, bottom, (1 - left) * share, 1 - 2 * bottom
        _draw_lattice(figure.add_axes(box), lattice, name)
    picture, no_metadata = io.StringIO(), dict.fromkeys(["Creator", "Date", "Format", "Type"])
    # Text is saved as text and drawn in the browser's fonts, so a missing glyph does no harm here.
    style = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hardattn"})
    with style, warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(
            picture, format="svg", facecolor="white", bbox_inches="tight", metadata=no_metadata
        )
    text = picture.getvalue()
    return text[text.index("<svg") :]


def _draw_lattice(ax: Axes, lattice: Lattice, name: str) -> None:
    """Draw a lattice on `ax`, under a title that calls its probability `name`."""
    rows, columns, _ = lattice.posterior.shape
    cell = min(ax.bbox.width / max(columns, 3), ax.bbox.height / rows) / ax.figure.dpi
    scale = min(1.0, cell / 0.33)
    ax.hlines(range(rows), 0, columns - 1, color="#e3e6ea", linewidth=0.5, zorder=0)
    ax.vlines(range(columns), 0, rows - 1, color="#e3e6ea", linewidth=0.5, zorder=0)
    _draw_arcs(ax, lattice.posterior, cell, scale)

    occupancy = lattice.posterior.sum(axis=2)
    i, j = np.nonzero(occupancy >= _MIN_ARC_POSTERIOR)
    shades = np.append(occupancy[i, j], lattice.log_prob > -np.inf)
    sizes = (6 + 30 * shades) * scale**2
    ax.scatter([*j, columns - 1], [*i, rows], sizes, shades, cmap="Greys", vmin=-0.5, vmax=1.1)

    # A target symbol stands between two columns, above the arcs that write it.
    targets = [visible(symbol) for symbol in lattice.target]
    size = max(6, 12 * scale)
    ax.set_xticks(np.arange(columns - 1) + 0.5, targets, parse_math=False)
    ax.set_yticks(range(rows + 1), [*source_labels(lattice.source), "end"], parse_math=False)
    ax.tick_params(length=0, labelsize=size, labeltop=True, labelbottom=False)
    rotate_wide_labels(ax, cell)
    for row in (0, rows - 1, rows):
        ax.get_yticklabels()[row].set(color="#626b77", style="italic", fontsize=0.75 * size)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows + 0.3, -0.3), aspect=0.85)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    ax.set_title(f"{name} = {probability(lattice.log_prob)}", fontsize=10)
    used = [a for a in Action if lattice.posterior[..., a].max() >= _MIN_ARC_POSTERIOR]
    keys = [Line2D([], [], color=COLOURS[action], linewidth=3) for action in used]
    names = [f"{action.label} ({LETTERS[action]})" for action in used]
    ax.legend(keys, names, ncols=2 if len(used) == 4 else 3, **_LEGEND)


def _draw_arcs(ax: Axes, posterior: np.ndarray, cell: float, scale: float) -> None:
    shown = posterior >= _MIN_ARC_POSTERIOR
    along = np.linspace(0, 1, 9)[:, None]
    curves, widths, colours = [], [], []
    for i, j, index in sorted(np.argwhere(shown).tolist(), key=lambda arc: posterior[*arc]):
        action, mass = Action(index), posterior[i, j, index]
        start, move = np.array([j, i]), np.array([action.writes, action.advances], dtype=float)
        # Twin arcs curve away from each other, and the less probable one curves more.
        twinned = action in _TWINS and shown[i, j, _TWINS[action]]
        side = 1 if twinned and action < _TWINS[action] else -1
        aside = side * np.array([move[1], -move[0]]) / math.hypot(*move)
        bow = 0.25 * (1 - mass / (mass + posterior[i, j, _TWINS[action]])) if twinned else 0
        curves.append(start + along * move + 4 * along * (1 - along) * bow * aside)
        widths.append((0.6 + 4 * mass) * max(0.4, scale))
        colours.append(to_rgba(COLOURS[action], 0.6 + 0.4 * min(1, mass)))
        if mass >= _MIN_LETTER_POSTERIOR and scale > 0.6:
            x, y = start + move / 2 + (bow + (0.07 + 0.025 * len(LETTERS[action])) / cell) * aside
            letter, colour = LETTERS[action], COLOURS[action]
            ax.text(x, y, letter, color=colour, size=8, weight="bold", ha="center", va="center")
    ax.add_collection(LineCollection(curves, linewidths=widths, colors=colours, zorder=0.5))
