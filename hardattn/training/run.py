"""A training run and its files, so that neither an interrupt nor a crash loses it."""

import tempfile
import warnings
from dataclasses import replace
from typing import NamedTuple

import torch

from hardattn.dataset import RawDataset
from hardattn.errors import ModelError
from hardattn.models.network import available_device
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import Settings
from hardattn.text import Layout
from hardattn.training import checkpoints
from hardattn.training.checkpoints import Checkpoint
from hardattn.training.loop import Trainer
from hardattn.training.progress import progress_display
from hardattn.training.recipe import untrained_network
from hardattn.training.slots import report_unreachable
from hardattn.training.teaching import TaughtTrainer


class Plan(NamedTuple):
    settings: Settings  # resolved
    layout: Layout
    train_data: RawDataset
    dev_data: RawDataset | None
    run_id: str


class Run:
    """After each epoch, all that training needs to go on is in a file beside the model's."""

    def __init__(self, plan: Plan) -> None:
        self.plan, settings = plan, plan.settings
        self.device = available_device(settings.device)
        self.vocabularies = Vocabularies.of(plan.train_data)
        self.path = checkpoints.model_path(settings)
        self.unfinished = self.path.with_suffix(f".{plan.run_id[:12]}.unfinished")
        # Find out now, not after training, if the model cannot be saved.
        if not settings.overwrite:
            checkpoints.refuse_to_replace(self.path, plan.run_id)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.path.parent).close()
        report_unreachable(plan.train_data, settings)

    def train(self) -> Checkpoint:
        """The best model; one that is not `finished` if training was interrupted."""
        settings = self.plan.settings
        if settings.epochs == 1:  # which leaves none to be taught in
            settings = replace(settings, teachers=0)
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(settings.seed)
            pairs = len(self.plan.train_data)
            network = untrained_network(self.vocabularies, settings, pairs).to(self.device)
            kind = TaughtTrainer if settings.teachers else Trainer
            trainer = kind(network, settings, self.plan.train_data, self.plan.dev_data)
            if self.unfinished.exists():
                self._resume(trainer)
            try:
                callbacks = [progress_display()] if settings.verbose else []
                trainer.train(callbacks, between_epochs=lambda: self._save_progress(trainer))
            except KeyboardInterrupt:
                return self._checkpoint(trainer, finished=False)
            except ModelError:
                self.unfinished.unlink(missing_ok=True)  # it would only diverge again
                raise
        return self._checkpoint(trainer, finished=True)

    def keep(self, checkpoint: Checkpoint) -> None:
        """Save what `train` gave."""
        overwrite = self.plan.settings.overwrite
        if checkpoint.finished:
            checkpoints.write_checkpoint(checkpoint, self.path, overwrite=overwrite)
            self.unfinished.unlink(missing_ok=True)
            return
        if checkpoints.holds_run(self.path, checkpoint.run_id):
            where = f"{self.path} still holds the finished model of this run"
        else:
            checkpoints.write_checkpoint(checkpoint, self.path, overwrite=overwrite)
            where = f"is saved as {self.path}"
        warnings.warn(
            f"Training was interrupted after {len(checkpoint.outcome.history)} of "
            f"{checkpoint.settings.epochs} epochs. The best model so far can be used, and "
            f"{where}. Run the same training again to go on.",
            stacklevel=3,
        )

    def _checkpoint(self, trainer: Trainer, *, finished: bool) -> Checkpoint:
        settings, layout, *_, run_id = self.plan
        return Checkpoint(run_id, settings, self.vocabularies, layout, trainer.outcome(), finished)

    def _save_progress(self, trainer: Trainer) -> None:
        checkpoint = self._checkpoint(trainer, finished=False)
        try:
            checkpoints.write_unfinished(checkpoint, trainer.state(), self.unfinished)
        except OSError as error:
            warnings.warn(f"Training goes on, but could not be resumed: {error}", stacklevel=1)

    def _resume(self, trainer: Trainer) -> None:
        try:
            checkpoint, state = checkpoints.read_unfinished(self.unfinished)
            trainer.resume(checkpoint.outcome, state)
        except (ModelError, KeyError, RuntimeError) as error:
            raise ModelError(
                f"Cannot resume training: {error} Delete {self.unfinished} to start afresh."
            ) from error
        if self.plan.settings.verbose:
            print(f"Resuming after epoch {len(checkpoint.outcome.history)}.")
