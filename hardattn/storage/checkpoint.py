"""A trained model as plain data: its weights, its history, and the run that it came from."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from torch import Tensor

from hardattn.alignment.conventions import Conventions
from hardattn.answering.confidence import Calibrator, Experience
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings
from hardattn.text.notation import Notation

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


class Run(NamedTuple):
    """The identity of a model: what was asked for, and the data.

    The values that the recipe chose are no part of it, so a call stays the same run when a release
    changes a default.
    """

    asked: dict[str, Any]  # The settings that the user chose, if they affect what is learnt.
    data_hashes: list[str]  # The hashes of the training data and of any dev data.
    fine_tuned_on: Sequence[list[str]] = []  # The hashes of each fine-tuning's data and replay.
    snapshot_step: int | None = None

    @property
    def id(self) -> str:
        """A short hash of the run, for the names of files."""
        return digest(self)[:12]


class Checkpoint(NamedTuple):
    """Everything that a model file holds about one model."""

    run: Run
    settings: ResolvedSettings
    vocabularies: Vocabularies
    notation: Notation
    experience: Experience | None  # Files up to format 7 have none.
    result: TrainingResult
    finished: bool  # False for the best model so far of an interrupted run.
    conventions: tuple[Conventions, ...] = ()  # These adjust the alignment prior, if there is one.
    trainer_state: Weights | None = None  # Only the file from which a run resumes has this.

    def calibrator(self, members: int = 1) -> Calibrator:
        """Return what gives the model's confidence, alone or in an ensemble of `members`."""
        tags, history = self.vocabularies.features.symbols, self.result.history
        first_loss = history[0].train_loss if history else math.inf
        return Calibrator(self.experience, self.settings, tags, first_loss, members)


def digest(value: object) -> str:
    """Return a SHA-256 of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
