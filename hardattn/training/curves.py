"""The figure of a training history."""

import io
from collections.abc import Sequence

from IPython.display import Image
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hardattn.training.history import EpochRecord

_LOSSES = {"train_loss": ("train", "#0072B2"), "dev_loss": ("dev", "#D55E00")}
_ERRORS = {"dev_wer": ("words", "#D55E00"), "dev_symbol_error_rate": ("symbols", "#009E73")}


def curves_picture(history: Sequence[EpochRecord], best_epoch: int | None) -> Image:
    """Losses and, if there are dev scores, error rates by epoch."""
    panels = {"Loss: −log P per pair": _LOSSES}
    if any(record.dev_wer is not None for record in history):
        panels["Dev error rate"] = _ERRORS
    figure = Figure(figsize=(4.2 * len(panels), 2.8), layout="constrained")
    for index, (title, curves) in enumerate(panels.items(), start=1):
        ax = figure.add_subplot(1, len(panels), index, title=title, xlabel="epoch")
        for name, (label, colour) in curves.items():
            known = [record for record in history if getattr(record, name) is not None]
            if known:
                epochs, values = [r.epoch for r in known], [getattr(r, name) for r in known]
                ax.plot(epochs, values, ".-", color=colour, label=label)
        if best_epoch is not None:
            ax.axvline(best_epoch, color="grey", linestyle=":", label="kept")
        if curves is _ERRORS:
            ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.set_ylim(bottom=0)
        ax.spines[["top", "right"]].set_visible(False)
        ax.legend(frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return Image(picture.getvalue(), alt="Training curves")
