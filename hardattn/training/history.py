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
    """

    epoch: int  # Epochs are counted from 1.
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

    step: int
    steps: int
    history: Sequence[EpochRecord]
    best_epoch: int | None
    finished: bool

    def summary(self) -> str:
        """Describe the latest epoch and the latest evaluation in a few words."""
        if not self.history:
            return ""
        last = self.history[-1]
        parts = [f"epoch {last.epoch}", f"loss {last.train_loss:.2f}"]
        for record in [r for r in self.history if r.dev_wer is not None][-1:]:
            parts.append(f"dev WER {record.dev_wer:.1%}")
            if record.dev_unreachable:
                parts.append(f"unreachable dev targets: {record.dev_unreachable}")
        return ", ".join(parts)
