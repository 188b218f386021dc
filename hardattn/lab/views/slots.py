"""What the non-autoregressive decoders do with their slots."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError, ModelError
from hardattn.lab.views.fonts import use_fallback_fonts
from hardattn.lab.views.labels import COLOURS, source_labels, visible
from hardattn.lab.views.tables import rows_table
from hardattn.lattice.actions import Action
from hardattn.models.edit_networks import SlotNetwork
from hardattn.models.position import PositionDecoder
from hardattn.training.slots import slots_needed
from hardattn.transducer import Transducer


def _with_slots(model: Transducer) -> SlotNetwork:
    if not isinstance(model, Transducer) or not isinstance(model._network, SlotNetwork):
        raise ModelError(f"Only the decoders 'fixed', 'position' and 'lstm' have slots: {model!r}.")
    return model._network


def tau_table(data: RawDataset) -> pd.DataFrame:
    """For each tau up to the smallest that covers `data`: how many pairs it loses, and one."""
    needed = slots_needed(data)
    lines = {}
    for tau in range(1, needed.max(initial=1) + 1):
        lost = np.flatnonzero(needed > tau)
        example = rows_table(select_rows(data, lost[:1].tolist()))
        shown = " → ".join(example[["source", "target"]].iloc[0]) if len(lost) else ""
        lines[tau] = {"pairs lost": len(lost), "such as": shown}
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis("tau")


def plot_slot_use(model: Transducer, data: RawDataset) -> Figure:
    """Over the best paths of `data`: how often each slot is reached, and what is done in it."""
    slots = _with_slots(model).slots
    if not data.targets:
        raise DataError("Slot use is counted on rows with targets, and there are none.")
    counts = np.zeros((slots, len(Action)), dtype=int)
    for alignment in model.align(data.sources, data.targets, data.features):
        for position in alignment or []:
            counts[range(len(position.actions)), position.actions] += 1
    figure, (reached, done) = plt.subplots(1, 2, figsize=(9, 2.9), layout="constrained")
    totals = counts.sum(axis=1)
    bars = reached.bar(range(slots), totals, color="#626b77")
    reached.bar_label(bars, fmt="{:,.0f}", fontsize=8, rotation=90 * (slots > 8), padding=2)
    reached.set(title="Times that each slot is reached", ylim=(0, 1.3 * max(1, totals[0])))
    shares = counts / totals.clip(min=1)[:, None]
    for action in Action:
        below = shares[:, :action].sum(axis=1)
        done.bar(
            range(slots), shares[:, action], bottom=below, color=COLOURS[action], label=action.label
        )
    done.set(title="What is done there", ylim=(0, 1))
    done.yaxis.set_major_formatter(PercentFormatter(1))
    done.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
    for ax in (reached, done):
        ax.set_xlabel("slot q")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.spines[["top", "right"]].set_visible(False)
    return figure


def slot_table(
    model: Transducer, source: Sequence[str], features: Sequence[str] | None = None
) -> pd.DataFrame:
    """Source position by slot: the action that greedy decoding takes, and its probability."""
    _with_slots(model)
    steps = model._decode_steps(source, features, top=1)
    labels = source_labels(model._spelling.read([source], None, None).sources[0])
    width = max(step.q for step in steps) + 1
    cells = [[""] * width for _ in labels]
    for i, _, q, action, symbol, [(favourite, _, chance)] in steps:
        named = f" {visible(symbol)}" if symbol and not action.copies else ""
        cells[i][q] = f"{action.label}{named} " + (
            f"{chance:.0%}" if action == favourite else "(cut)"
        )
    return pd.DataFrame(cells, index=labels, columns=[f"slot {q}" for q in range(width)])


def plot_position_embeddings(model: Transducer) -> Figure:
    """The learned vector of each slot, and the cosine between every two."""
    decoder = _with_slots(model).decoder
    if not isinstance(decoder, PositionDecoder):
        raise ModelError(f"Only the 'position' decoder has position embeddings: {model!r}.")
    vectors = decoder.position.detach().cpu()
    unit = torch.nn.functional.normalize(vectors, dim=1)
    figure, (values, cosines) = plt.subplots(
        1, 2, figsize=(9.5, 2.9), width_ratios=[2.2, 1], layout="constrained"
    )
    _signed(values, vectors.numpy(), float(vectors.abs().max()))
    values.set(title="Embedding of each slot", xlabel="dimension", ylabel="slot q")
    _signed(cosines, (unit @ unit.T).numpy(), 1)
    cosines.set(title="Cosine between slots", xlabel="slot q")
    return figure


@torch.no_grad()
def plot_slot_states(
    model: Transducer,
    source: Sequence[str],
    features: Sequence[str] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The decoder's state in each slot of the source symbol at which it takes the most actions."""
    network = _with_slots(model)
    if network.decoder.own_outputs:
        raise ModelError("The 'fixed' decoder has one state for all slots: use slot_table.")
    steps = model._decode_steps(source, features, top=1)
    busiest = max(steps, key=lambda step: step.q).i
    data, batch = model._one_pair(source, [], features)
    states = network.decoder(*network.encode(batch), batch, network.slots)[busiest].cpu().numpy()
    taken = [
        f"{s.action.label} {visible(s.symbol) if s.symbol else ''}" for s in steps if s.i == busiest
    ]
    labels = [*taken, *["not reached"] * (network.slots - len(taken))]
    ax = ax or plt.subplots(figsize=(9, 1.3 + 0.28 * network.slots), layout="constrained")[1]
    _signed(ax, states[:, np.argsort(states[0])], float(abs(states).max()))
    ax.set_yticks(
        range(network.slots), [f"{q}: {x}" for q, x in enumerate(labels)], parse_math=False
    )
    ax.set_xlabel("hidden units, in the order of their values in slot 0")
    ax.set_title(
        f"State in each slot at {source_labels(data.sources[0])[busiest]}", parse_math=False
    )
    use_fallback_fonts(ax)
    return ax


def _signed(ax: Axes, values: np.ndarray, limit: float) -> None:
    image = ax.imshow(
        values, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    plt.colorbar(image, ax=ax, pad=0.02)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
