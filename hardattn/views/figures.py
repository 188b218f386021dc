"""Figures of a dataset's lengths, and of one pair's posterior, surprisals and attention."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hardattn.analysis.checks import require_edit_model, require_lattice, require_targets
from hardattn.analysis.quantities import attention_by_row, encode_pair, surprisal, tag_attention
from hardattn.dataset import RawDataset
from hardattn.errors import DataError, ModelError
from hardattn.lattice.actions import WRITING, Action, checked_action
from hardattn.lattice.lattice import Lattice
from hardattn.models.devices import using_threads
from hardattn.models.soft import SoftNetwork
from hardattn.transducer import Transducer
from hardattn.views.drawing import finish, heatmap, new_axes, rotate_wide_labels, short_number
from hardattn.views.labels import BLUE, COLOURS, ORANGE, source_labels, tag_labels, visible

_INCHES_PER_CELL = 0.3
_MAX_FULL_SIZE_CELLS = 45  # A longer pair gets smaller cells, which hold no numbers.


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
    targets = list(map(len, require_targets(data, "data")))
    sources = list(map(len, data.sources))
    ax = ax or new_axes(5, 3.6)
    sns.histplot(x=sources, y=targets, discrete=True, cbar=True, cbar_kws={"label": "pairs"}, ax=ax)
    ax.locator_params(integer=True)
    return finish(ax, xlabel="source symbols", ylabel="target symbols")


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
    require_lattice(lattice)
    counts = lattice.posterior.sum(axis=1)  # (m+2, 5)
    ax = ax or new_axes(5.6, 0.9 + _INCHES_PER_CELL * len(counts))
    heatmap(ax, counts, source_labels(lattice.source), [a.label for a in Action], "#333333")
    return finish(ax, title="Expected count of each action" + _note_if_unreachable(lattice))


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
    require_lattice(lattice)
    action = checked_action(action)
    ax = ax or new_axes(*_panel_size(lattice))
    rows, columns = source_labels(lattice.source), [*map(visible, lattice.target), "end"]
    heatmap(ax, lattice.posterior[..., action], rows, columns, COLOURS[action])
    ax.set_title(action.label, color=COLOURS[action], fontweight="bold")
    return finish(ax)


def plot_posteriors(lattice: Lattice) -> Figure:
    """Draw `plot_posterior` for all five actions in one figure.

    Args:
        lattice: A pair's lattice, from `Transducer.lattice` or `Lattice.from_policy`.

    Returns:
        The new figure.

    Raises:
        DataError: `lattice` is not a `Lattice`.
    """
    require_lattice(lattice)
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
    require_lattice(lattice)
    values = surprisal(lattice)
    ax = ax or new_axes(1 + _panel_size(lattice)[0], 2.4)
    possible = np.isfinite(values)
    top = max(1.0, values[possible].max(initial=0))
    colours = np.where(possible, "#626b77", COLOURS[Action.SUBSTITUTION])
    bars = ax.bar(range(len(values)), np.where(possible, values, top), color=colours)
    ax.bar_label(bars, list(map(short_number, values)), fontsize=8)
    ax.set_xticks(range(len(values)), [*map(visible, lattice.target), "end"], parse_math=False)
    rotate_wide_labels(ax)
    return finish(ax, title="Surprisal of each symbol", ylabel="nats", ylim=(0, 1.15 * top))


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
    ax = ax or new_axes(1.4 + 0.55 * len(tags), _panel_size(lattice)[1])
    by_row = attention_by_row(lattice, weights)
    heatmap(ax, by_row, source_labels(lattice.source), tag_labels(tags), "#333333")
    return finish(ax, title="Attention over the tags" + _note_if_unreachable(lattice))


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
    with using_threads(soft.settings.threads):
        weights = network.follow_targets(batch)[1][:-1].T.cpu().numpy()  # (m+2, n)
    written_at = lattice.posterior[:, :-1, WRITING].sum(axis=-1)
    rows, columns = weights.shape
    size = 2 * (0.9 + _INCHES_PER_CELL * max(columns, 8)), 0.9 + _INCHES_PER_CELL * rows
    figure, (left, right) = plt.subplots(1, 2, figsize=size, layout="constrained")
    if columns:
        [written] = data.gold_targets
        heatmap(left, weights, source_labels(data.sources[0]), list(map(visible, written)), ORANGE)
        labels = source_labels(lattice.source), list(map(visible, lattice.target))
        heatmap(right, written_at, *labels, BLUE)
    finish(left, title="Soft: mean weight of the heads")
    finish(right, title="Hard: where it was written" + _note_if_unreachable(lattice))
    return figure


def _panel_size(lattice: Lattice) -> tuple[float, float]:
    rows, columns, _ = lattice.posterior.shape
    cell = _INCHES_PER_CELL / (1 if max(rows, columns) <= _MAX_FULL_SIZE_CELLS else 2.5)
    return 0.7 + cell * max(columns, 5), 0.9 + cell * rows


def _note_if_unreachable(lattice: Lattice) -> str:
    return "" if lattice.log_prob > -np.inf else "\n(no path reaches this target)"
