"""What training records, and what it reports to a progress display."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class EpochRecord:
    """The scores after one epoch.

    A loss is the mean of -log P(target | source) over the reachable pairs, and a rate is a
    fraction. The dev fields are None for an epoch without an evaluation.

    Attributes:
        epoch: The epoch, counted from 1.
        train_loss: The loss on the real training pairs.
        train_unreachable: The number of training pairs that no path writes.
        dev_loss: The loss on the dev pairs.
        dev_wer: The word error rate of greedy decoding on them.
        dev_symbol_error_rate: Its symbol error rate.
        dev_unreachable: The number of dev pairs that no path writes.
    """

    epoch: int
    train_loss: float
    train_unreachable: int
    dev_loss: float | None = None
    dev_wer: float | None = None
    dev_symbol_error_rate: float | None = None
    dev_unreachable: int | None = None


class TrainingResult(NamedTuple):
    """What training has produced so far."""

    weights: Weights  # The weights of the best epoch.
    best_epoch: int
    history: list[EpochRecord]
    snapshots: dict[int, Weights]  # Earlier weights, by the number of steps taken.


class Progress(NamedTuple):
    """The state of training. It is reported after every step and epoch, and at the end."""

    decoder: str
    step: int
    steps: int
    history: Sequence[EpochRecord]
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
