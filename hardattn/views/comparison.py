"""Tables and figures that compare models or hypotheses."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hardattn.analysis.quantities import encode_pair
from hardattn.answering.running_text import Hypothesis
from hardattn.errors import ModelError
from hardattn.lattice.actions import WRITING
from hardattn.models.soft import SoftNetwork
from hardattn.support.threads import using_threads
from hardattn.transducer import Transducer
from hardattn.views.figures import INCHES_PER_CELL, heatmap
from hardattn.views.fonts import use_fallback_fonts
from hardattn.views.labels import BLUE, COLOURS, LETTERS, ORANGE, source_labels, visible
from hardattn.views.tables import join_symbols


def nbest_table(hypotheses: Sequence[Hypothesis]) -> pd.DataFrame:
    """Tabulate one source's n-best list.

    Args:
        hypotheses: One of the lists that `nbest` returns.

    Returns:
        A line per rank, with the string, its probability, and whether it is certified or truncated.
    """
    ranked = zip(join_symbols([h.prediction for h in hypotheses]), hypotheses, strict=True)
    lines = [(text, np.exp(h.log_prob), h.certified, h.truncated) for text, h in ranked]
    columns = ["prediction", "probability", "certified", "truncated"]
    return pd.DataFrame(lines, columns=columns, index=pd.RangeIndex(1, len(lines) + 1, name="rank"))


def alignments_table(
    models: Mapping[str, Transducer],
    source: Sequence[str],
    target: Sequence[str],
    features: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Tabulate the best path of several models for the same pair.

    Args:
        models: Trained models with edit decoders, by name.
        source, target: One sequence each.
        features: The pair's tags, if the model uses tags.

    Returns:
        A line per source position and a column per model. A cell lists the actions taken there and
        the symbols that they write.

    Raises:
        DataError: The pair is invalid, or tags are missing.
        ModelError: A model is untrained, or its decoder is "soft".
    """
    columns = {}
    for name, model in models.items():
        lattice = model.lattice(source, target, features)
        labels, path = source_labels(lattice.source), lattice.best_path()
        cells: list[list[str]] = [[] if path else ["unreachable"] for _ in labels]
        for i, j, _, action in path.steps if path else []:
            written = f" {visible(lattice.target[j])}" if action.writes else ""
            cells[i].append(LETTERS[action] + written)
        columns[name] = pd.Series([", ".join(cell) for cell in cells], index=labels)
    return pd.DataFrame(columns)


def plot_accuracies(accuracies: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each model's accuracy as a point with its 95% interval.

    Args:
        accuracies: The first table that `compare_accuracy` returns.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.
    """
    ax = ax or plt.subplots(figsize=(6.5, 1.1 + 0.36 * len(accuracies)), layout="constrained")[1]
    rows = range(len(accuracies))
    ax.hlines(rows, accuracies["low"], accuracies["high"], color=BLUE, linewidth=2)
    ax.plot(accuracies["accuracy"], rows, "o", color=BLUE)
    for row, value in enumerate(accuracies["accuracy"]):
        ax.text(value, row - 0.18, f"{value:.1%}", ha="center", fontsize=9)
    ax.set_yticks(rows, list(map(str, accuracies.index)), parse_math=False)
    ax.set(xlabel="accuracy, with its 95% interval", ylim=(len(accuracies) - 0.5, -0.7))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
    use_fallback_fonts(ax)
    return ax


def plot_learning_curves(curves: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw accuracy against the number of training pairs, with a line per decoder.

    Args:
        curves: The table that `learning_curves` returns.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.
    """
    ax = ax or plt.subplots(figsize=(6, 3.4), layout="constrained")[1]
    ax.set(xlabel="training pairs", ylabel="accuracy", ylim=(-0.03, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
    if curves.empty:
        ax.text(0.5, 0.5, "no dev or test rows to score", ha="center")
        return ax
    ax.set_prop_cycle(color=[*list(COLOURS.values())[1:], "#777777"], marker=list("os^Dv"))
    for decoder, points in curves.groupby("decoder", sort=False):
        ax.semilogx(points["pairs"], points["accuracy"], label=decoder)
    sizes = sorted(set(curves["pairs"]))
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.minorticks_off()
    ax.legend(frameon=False)
    return ax


@torch.no_grad()
def plot_soft_and_hard(
    soft: Transducer,
    hard: Transducer,
    source: Sequence[str],
    target: Sequence[str],
    features: Sequence[str] | None = None,
) -> Figure:
    """Draw a soft model's attention weights beside a hard model's posterior for the same pair.

    The posterior is the probability that a target symbol is written at a source position.

    Args:
        soft: A trained model with `decoder="soft"`.
        hard: A trained model with an edit decoder.
        source, target: One sequence each.
        features: The pair's tags, if the models use tags.

    Returns:
        The new figure.

    Raises:
        DataError: The pair is invalid, or tags are missing.
        ModelError: A model is untrained, or has the wrong kind of decoder.
    """
    network = soft.networks[0]
    if not isinstance(network, SoftNetwork):
        raise ModelError(f"The first model must have decoder='soft', but it is {soft!r}.")
    lattice = hard.lattice(source, target, features)
    data, batch = encode_pair(soft, source, target, features)
    with using_threads(soft.decoding.threads):
        weights = network.follow_targets(batch)[1][:-1].T.cpu().numpy()  # (m+2, n)
    written_at = lattice.posterior[:, :-1, WRITING].sum(axis=-1)
    rows, columns = weights.shape
    size = 2 * (0.9 + INCHES_PER_CELL * max(columns, 8)), 0.9 + INCHES_PER_CELL * rows
    figure, axes = plt.subplots(1, 2, figsize=size, layout="constrained")
    hard_title = "Hard: where it was written" if lattice.log_prob > -np.inf else "Hard: unreachable"
    panels = [
        (
            weights,
            data.sources[0],
            (data.targets or [])[0],
            ORANGE,
            "Soft: mean weight of the heads",
        ),
        (written_at, lattice.source, lattice.target, BLUE, hard_title),
    ]
    for ax, (values, x, t, colour, title) in zip(axes, panels, strict=True):
        if values.size:
            heatmap(ax, values, source_labels(x), list(map(visible, t)), colour)
        ax.set_title(title, fontsize=11)
    return figure
