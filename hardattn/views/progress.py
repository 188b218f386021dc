"""Show the progress of training in a notebook."""

import io
import time
from collections.abc import Sequence

from IPython.display import Image, display
from matplotlib.figure import Figure
from tqdm import tqdm

from hardattn.storage.checkpoint import EpochRecord
from hardattn.training.progress import Progress
from hardattn.views.assets import render
from hardattn.views.drawing import finish
from hardattn.views.labels import BLUE, GREEN, ORANGE

_SECONDS_BETWEEN_BARS = 0.5
_SECONDS_BETWEEN_CURVES = 3.0
_BAR_TEXT = "{percentage:.0f}% [{elapsed}, {remaining} left] "
_LOSSES = {"train_loss": ("train", BLUE), "dev_loss": ("dev", ORANGE)}
_ERRORS = {"dev_wer": ("words", ORANGE), "dev_symbol_error_rate": ("symbols", GREEN)}


def curves_picture(decoder: str, history: Sequence[EpochRecord], best_epoch: int | None) -> Image:
    """Draw the losses by epoch, and the error rates if there are dev scores."""
    panels = {"Loss: −log P per pair": _LOSSES}
    if any(record.dev_wer is not None for record in history):
        panels["Dev error rate"] = _ERRORS
    figure = Figure(figsize=(4.2 * len(panels), 3.0), layout="constrained")
    figure.suptitle(f"Training the {decoder} decoder", fontweight="bold")
    for index, (title, curves) in enumerate(panels.items(), start=1):
        ax = figure.add_subplot(1, len(panels), index)
        for name, (label, colour) in curves.items():
            values = {record.epoch: getattr(record, name) for record in history}
            if known := {epoch: value for epoch, value in values.items() if value is not None}:
                ax.plot([*known], [*known.values()], ".-", color=colour, label=label)
        if best_epoch is not None:
            ax.axvline(best_epoch, color="grey", linestyle=":", label="kept")
        ax.locator_params("x", integer=True, min_n_ticks=1)
        ax.legend(frameon=False)
        percent = "y" if curves is _ERRORS else ""
        finish(ax, title=title, xlabel="epoch", ylim=(0, None), percent=percent)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    first, last = history[0], history[-1]
    alt = (
        f"Training curves of the {decoder} decoder. The training loss is {first.train_loss:.2f} "
        f"in epoch {first.epoch} and {last.train_loss:.2f} in epoch {last.epoch}."
    )
    return Image(picture.getvalue(), alt=alt)


class NotebookProgress:
    """Show a bar and live curves. They are plain outputs, because a widget is saved at 0%."""

    def __init__(self) -> None:
        self.bar = display({"text/plain": ""}, raw=True, display_id=True)
        self.curves = display({"text/plain": ""}, raw=True, display_id=True)
        self.started = time.monotonic()
        self.bar_due = self.curves_due = 0.0
        self.epochs_drawn = 0

    def __call__(self, progress: Progress) -> None:
        elapsed = time.monotonic() - self.started
        if progress.finished or elapsed >= self.bar_due:
            self.bar_due = elapsed + _SECONDS_BETWEEN_BARS
            counts = progress.step, progress.steps, elapsed
            text = tqdm.format_meter(*counts, bar_format=_BAR_TEXT, initial=progress.resumed_steps)
            text += progress.summary()
            html = render("progress", progress=progress, text=text)
            self.bar.update({"text/html": html, "text/plain": text}, raw=True)
        due = elapsed >= self.curves_due and len(progress.history) > self.epochs_drawn
        if due or (progress.finished and progress.history):
            self.curves_due = elapsed + _SECONDS_BETWEEN_CURVES
            self.epochs_drawn = len(progress.history)
            picture = curves_picture(progress.decoder, progress.history, progress.best_epoch)
            self.curves.update(picture)
