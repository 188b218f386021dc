"""Callbacks that show training: a bar in a terminal, a bar and live curves in a notebook."""

import sys
import time

from tqdm import tqdm

from hardattn.training.history import Callback, Progress

_SECONDS_BETWEEN_BARS = 0.5
_SECONDS_BETWEEN_CURVES = 3.0


def in_notebook() -> bool:
    # A kernel has imported IPython already, and nobody else should have to.
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def progress_display() -> Callback:
    return NotebookProgress() if in_notebook() else TerminalProgress()


def _summary(progress: Progress) -> str:
    if not progress.history:
        return ""
    last = progress.history[-1]
    parts = [f"epoch {last.epoch}", f"loss {last.train_loss:.2f}"]
    for record in [r for r in progress.history if r.dev_wer is not None][-1:]:
        parts.append(f"dev WER {record.dev_wer:.1%}")
        if record.dev_unreachable:
            parts.append(f"unreachable dev targets: {record.dev_unreachable}")
    return ", ".join(parts)


class TerminalProgress:
    def __init__(self) -> None:
        self.bar: tqdm | None = None

    def __call__(self, progress: Progress) -> None:
        if self.bar is None:
            self.bar = tqdm(total=progress.steps, unit="step", mininterval=_SECONDS_BETWEEN_BARS)
        self.bar.set_postfix_str(_summary(progress), refresh=False)
        self.bar.update(progress.step - self.bar.n)
        if progress.finished:
            self.bar.close()


class NotebookProgress:
    """Updates plain outputs in place: a widget's bar would be saved at 0%."""

    def __init__(self) -> None:
        from IPython.display import display

        self.bar = display({"text/plain": ""}, raw=True, display_id=True)
        self.curves = display({"text/plain": ""}, raw=True, display_id=True)
        self.started = time.monotonic()
        self.bar_due = self.curves_due = 0.0
        self.epochs_drawn = 0

    def __call__(self, progress: Progress) -> None:
        elapsed = time.monotonic() - self.started
        if progress.finished or elapsed >= self.bar_due:
            self.bar_due = elapsed + _SECONDS_BETWEEN_BARS
            self._show_bar(progress, elapsed)
        due = elapsed >= self.curves_due and len(progress.history) > self.epochs_drawn
        if due or (progress.finished and progress.history):
            self.curves_due = elapsed + _SECONDS_BETWEEN_CURVES
            self.epochs_drawn = len(progress.history)
            self._show_curves(progress)

    def _show_bar(self, progress: Progress, elapsed: float) -> None:
        layout = "{percentage:.0f}% [{elapsed}, {remaining} left] "
        text = tqdm.format_meter(progress.step, progress.steps, elapsed, bar_format=layout)
        text += _summary(progress)
        html = f'<progress value="{progress.step}" max="{progress.steps}"></progress> {text}'
        self.bar.update({"text/html": html, "text/plain": text}, raw=True)

    def _show_curves(self, progress: Progress) -> None:
        from hardattn.training.curves import curves_picture

        self.curves.update(curves_picture(progress.history, progress.best_epoch))
