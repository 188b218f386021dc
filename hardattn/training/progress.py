"""Report the progress of training. `import hardattn` loads this file, so it must stay light."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm

if TYPE_CHECKING:
    from hardattn.storage.checkpoint import EpochRecord


class Progress(NamedTuple):
    """The state of training. It is reported after every step and epoch, and at the end."""

    decoder: str
    step: int
    steps: int
    history: Sequence["EpochRecord"]
    best_epoch: int | None
    finished: bool
    resumed_steps: int = 0  # These were taken before an interrupt, and cost no time in this run.

    def summary(self) -> str:
        """Describe the latest epoch and evaluation, or at the end the epoch that is kept."""
        history = self.history[: self.best_epoch] if self.finished else self.history
        if not history:
            return ""
        last = history[-1]
        parts = [f"{'kept ' * self.finished}epoch {last.epoch}", f"loss {last.train_loss:.2f}"]
        for record in [r for r in history if r.dev_wer is not None][-1:]:
            parts.append(f"dev WER {record.dev_wer:.1%}")
            if record.dev_unreachable:
                parts.append(f"unreachable dev targets: {record.dev_unreachable}")
        return ", ".join(parts)


Display = Callable[[Progress], None]


def progress_bar() -> Display:
    """Return a new progress bar for a terminal."""
    bar = tqdm(unit="step", mininterval=0.5, miniters=1, smoothing=0)

    def show(progress: Progress) -> None:
        bar.total, bar.initial = progress.steps, progress.resumed_steps
        bar.set_postfix_str(progress.summary(), refresh=False)
        bar.update(progress.step - bar.n)
        if progress.finished:
            bar.close()

    return show


# The library knows no views, so hardattn/__init__.py replaces this with the live curves.
notebook_display: Callable[[], Display] = progress_bar
_redirected: ContextVar[Display] = ContextVar("display")


def new_display(verbose: bool) -> Display:
    """Return the display for a training that is about to start."""
    if display := _redirected.get(None):
        return display
    if not verbose:
        return lambda _: None
    return notebook_display() if in_notebook() else progress_bar()


@contextmanager
def reporting_to(display: Display) -> Iterator[None]:
    """Send the progress of any training in this block to `display`."""
    token = _redirected.set(display)
    try:
        yield
    finally:
        _redirected.reset(token)


def in_notebook() -> bool:
    """Return whether this code runs in a Jupyter kernel."""
    # A kernel has imported IPython already, and no other program should have to.
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
