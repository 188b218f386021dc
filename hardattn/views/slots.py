"""Tables and figures of how the non-autoregressive decoders use their slots."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from hardattn.analysis.checks import require_targets
from hardattn.analysis.quantities import decode_steps, encode_pair
from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import ModelError
from hardattn.lattice.actions import Action
from hardattn.models.devices import using_threads
from hardattn.models.non_autoregressive import SlotNetwork
from hardattn.models.position import PositionDecoder
from hardattn.models.slots import slots_needed
from hardattn.transducer import Transducer
from hardattn.views.drawing import finish, new_axes
from hardattn.views.labels import COLOURS, source_labels, visible
from hardattn.views.tables import rows_table


def _slot_network(model: Transducer) -> SlotNetwork:
    """Return a model's network, or raise `ModelError` if it has no slots."""
    network = model.networks[0] if isinstance(model, Transducer) else None
    if not isinstance(network, SlotNetwork):
        raise ModelError(f"{model!r} has no slots: use the decoder 'fixed', 'position' or 'lstm'.")
    return network


def tau_table(data: RawDataset) -> pd.DataFrame:
    """Count the pairs whose target is unreachable with each number of slots, tau.

    Args:
        data: The pairs.

    Returns:
        A line per tau, up to the smallest that reaches every target, with the number of pairs lost
        and an example.

    Raises:
        DataError: The data has no targets.
    """
    needed = slots_needed(data)
    lines = []
    for tau in range(1, needed.max(initial=1) + 1):
        lost = np.flatnonzero(needed > tau).tolist()
        example = rows_table(select_rows(data, lost[:1]))[["source", "target"]]
        lines.append((tau, len(lost), " → ".join(example.to_numpy().flat)))
    return pd.DataFrame(lines, columns=["tau", "pairs lost", "such as"]).set_index("tau")


def plot_slot_use(model: Transducer, data: RawDataset) -> Figure:
    """Draw how often the best paths reach each slot, and which actions they take in it.

    Args:
        model: A trained model with the decoder "fixed", "position" or "lstm".
        data: The pairs to align.

    Returns:
        The new figure.

    Raises:
        DataError: The data is empty, or lacks targets or tags.
        ModelError: The model is untrained or has no slots.
    """
    slots = _slot_network(model).slots
    counts = np.zeros((slots, len(Action)), dtype=int)
    for alignment in model.align(data.sources, require_targets(data, "data"), data.features):
        for position in alignment or []:
            counts[range(len(position.actions)), position.actions] += 1
    figure, (reached, done) = plt.subplots(1, 2, figsize=(9, 2.9), layout="constrained")
    totals = counts.sum(axis=1)
    bars = reached.bar(range(slots), totals, color="#626b77")
    reached.bar_label(bars, fmt="{:,.0f}", fontsize=8, rotation=90 * (slots > 8), padding=2)
    finish(reached, title="Times that each slot is reached", ylim=(0, 1.3 * max(1, totals[0])))
    shares = counts / totals.clip(min=1)[:, None]
    for action in Action:
        share, below = shares[:, action], shares[:, :action].sum(axis=1)
        done.bar(range(slots), share, bottom=below, color=COLOURS[action], label=action.label)
    done.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
    finish(done, title="What is done there", ylim=(0, 1), percent="y")
    for ax in (reached, done):
        ax.set_xlabel("slot q")
        ax.locator_params("x", integer=True, min_n_ticks=1)
    return figure


def slot_table(
    model: Transducer, source: Sequence[str], features: Sequence[str] | None = None
) -> pd.DataFrame:
    """Tabulate the action that greedy decoding takes in each slot, with its probability.

    Args:
        model: A trained model with the decoder "fixed", "position" or "lstm".
        source: One sequence.
        features: Its tags, if the model uses tags.

    Returns:
        A line per source position and a column per slot. "(cut)" marks an action that was forced
        because the output had reached its length limit.

    Raises:
        DataError: The source is invalid, or tags are missing.
        ModelError: The model is untrained or has no slots.
    """
    _slot_network(model)
    steps = decode_steps(model, source, features, top=1)
    labels = source_labels(model.spelling.read([source], None, None).sources[0])
    width = max(step.q for step in steps) + 1
    cells = [[""] * width for _ in labels]
    for i, _, q, action, symbol, [(best, _, probability)] in steps:
        named = f" {visible(symbol)}" if symbol and not action.copies else ""
        remark = f"{probability:.0%}" if action == best else "(cut)"
        cells[i][q] = f"{action.label}{named} {remark}"
    return pd.DataFrame(cells, index=labels, columns=[f"slot {q}" for q in range(width)])


def plot_position_embeddings(model: Transducer) -> Figure:
    """Draw the learned embedding of each slot, and the cosine similarity of every two.

    Args:
        model: A trained model with the decoder "position".

    Returns:
        The new figure.

    Raises:
        ModelError: The model is untrained or has another decoder.
    """
    decoder = _slot_network(model).decoder
    if not isinstance(decoder, PositionDecoder):
        raise ModelError(f"{model!r} has no position embeddings: use the decoder 'position'.")
    vectors = decoder.position.detach().cpu().numpy()  # (slots, size)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    figure = plt.figure(figsize=(9.5, 2.9), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[2.2, 1])
    _draw_signed(left, vectors)
    finish(left, title="Embedding of each slot", xlabel="dimension", ylabel="slot q")
    _draw_signed(right, unit @ unit.T)
    finish(right, title="Cosine between slots", xlabel="slot q")
    return figure


@torch.no_grad()
def plot_slot_states(
    model: Transducer,
    source: Sequence[str],
    features: Sequence[str] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw the decoder's state in each slot, at the source position that takes the most actions.

    Args:
        model: A trained model with the decoder "position" or "lstm".
        source: One sequence.
        features: Its tags, if the model uses tags.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    Raises:
        DataError: The source is invalid, or tags are missing.
        ModelError: The model is untrained or has another decoder.
    """
    network = _slot_network(model)
    if network.decoder.own_outputs:
        raise ModelError("The 'fixed' decoder has one state for all slots: use slot_table.")
    steps = decode_steps(model, source, features, top=1)
    slots, busiest = network.slots, max(steps, key=lambda step: step.q).i
    data, batch = encode_pair(model, source, [], features)
    with using_threads(model.settings.threads):
        states = network.decoder(*network.encode(batch), batch, slots)[busiest].cpu().numpy()
    labels = [f"{q}: not reached" for q in range(slots)]
    for i, _, q, action, symbol, _ in steps:
        if i == busiest:
            labels[q] = f"{q}: {action.label} {visible(symbol) if symbol else ''}"
    ax = ax or new_axes(9, 1.3 + 0.28 * slots)
    _draw_signed(ax, states[:, np.argsort(states[0])])
    ax.set_yticks(range(slots), labels, parse_math=False)
    ax.set_xlabel("hidden units, in the order of their values in slot 0")
    return finish(ax, title=f"State in each slot at {source_labels(data.sources[0])[busiest]}")


def _draw_signed(ax: Axes, values: np.ndarray) -> None:
    """Draw negative values in blue and positive ones in red, with a colour bar."""
    image = ax.imshow(values, "RdBu_r", CenteredNorm(), aspect="auto", interpolation="none")
    plt.colorbar(image, ax=ax, pad=0.02)
    ax.locator_params(integer=True, min_n_ticks=1)
