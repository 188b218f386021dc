"""What training records, and what it tells those who watch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class EpochRecord:
    """Losses are mean -log P(target | source) over reachable pairs; rates are fractions.

    The dev fields are None for an epoch without an evaluation.
    """

    epoch: int  # from 1
    train_loss: float
    train_unreachable: int
    dev_loss: float | None = None
    dev_wer: float | None = None
    dev_symbol_error_rate: float | None = None
    dev_unreachable: int | None = None


class Outcome(NamedTuple):
    weights: Weights  # those of the best epoch
    best_epoch: int
    history: list[EpochRecord]
    snapshots: dict[int, Weights]  # by the number of steps taken


class Progress(NamedTuple):
    """Reported after every step and every epoch, and once more at the end."""

    step: int
    steps: int
    history: Sequence[EpochRecord]
    best_epoch: int | None
    finished: bool = False


Callback = Callable[[Progress], None]
