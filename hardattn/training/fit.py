"""Carry out a plan, so that neither an interrupt nor a crash loses the work."""

import tempfile
import warnings
from dataclasses import asdict, replace
from pathlib import Path

import torch

from hardattn.alignment.guidance import check_guidance
from hardattn.alignment.phonetic_prior import warn_about_unknown_sounds
from hardattn.errors import ModelError
from hardattn.models.devices import available_device, keeping_random_state, using_threads
from hardattn.models.network import Network
from hardattn.models.slots import report_unreachable
from hardattn.storage.files import write_atomically
from hardattn.storage.model_file import Checkpoint, all_finite, pack, read_unfinished
from hardattn.storage.saving import check_replaceable, holds_finished_run, save_model
from hardattn.training import recipe
from hardattn.training.distillation import DistillationStage
from hardattn.training.optimizer import DIVERGED
from hardattn.training.plan import Plan, model_path, unfinished_path
from hardattn.training.progress import progress_display
from hardattn.training.stages import Stage
from hardattn.training.trainer import Trainer


def stages_for(network: Network, plan: Plan) -> list[Stage]:
    """Return the stages of a run: supervised training, and then distillation if it has teachers."""
    settings = plan.settings
    if not settings.teachers:
        return [Stage(network, settings, plan.train_data)]
    distilling = recipe.distillation_settings(settings)
    alone = replace(settings, epochs=settings.epochs - distilling.epochs)
    supervised = Stage(network, alone, plan.train_data)
    return [supervised, DistillationStage(supervised, distilling)]


def train(plan: Plan) -> Checkpoint:
    """Train, and return the best model. After an interrupt, that model is not `finished`.

    If the plan has a path, the trainer's state is saved beside it after every epoch, and training
    resumes from such a file.
    """
    settings, path = plan.settings, model_path(plan.settings)
    device = available_device(settings.device)
    unfinished = path and unfinished_path(path, plan.identity)
    if path:
        _check_destination(path, plan)
    report_unreachable(plan.train_data, settings)
    if plan.identity.asked.get("alignment_prior"):
        warn_about_unknown_sounds(plan.train_data)

    def checkpoint(finished: bool) -> Checkpoint:
        result = trainer.result()
        kept = trainer.stages[0].kept_conventions
        described = plan.identity, settings, plan.vocabularies, plan.layout
        return Checkpoint(*described, result, finished, kept)

    def save_progress() -> None:
        try:
            if unfinished:
                content = pack(checkpoint(False), trainer.state()).to_bytes()
                write_atomically(unfinished, content, like=path)
        except OSError as error:
            warnings.warn(f"Training goes on, but could not be resumed: {error}", stacklevel=1)

    # With teachers, more threads train more teachers at once, and do not change the model.
    with using_threads(1 if settings.teachers else settings.threads), keeping_random_state(device):
        torch.manual_seed(settings.seed)
        network = recipe.untrained_network(plan.vocabularies, settings, len(plan.train_data))
        check_guidance(plan.train_data, network.to(device), settings)
        trainer = Trainer(stages_for(network, plan), plan.dev_data)
        if unfinished and unfinished.exists():
            _resume(trainer, unfinished)
        try:
            if settings.verbose:
                trainer.show = progress_display()
            trainer.train(save_progress)
            if not all_finite(trainer.result().weights):
                raise ModelError(DIVERGED)
        except KeyboardInterrupt:
            return checkpoint(finished=False)
        except ModelError:
            if unfinished:
                unfinished.unlink(missing_ok=True)  # Resuming would only diverge again.
            raise
        return checkpoint(finished=True)


def save(checkpoint: Checkpoint) -> None:
    """Save what `train` returned if its settings name a path, and warn if it is unfinished."""
    settings, identity = checkpoint.settings, checkpoint.identity
    path, note = model_path(settings), "."
    if path and not checkpoint.finished and holds_finished_run(path, identity.run_id):
        note = f", and {path} still holds the finished model of this run."
    elif path:
        save_model(pack(checkpoint), path, overwrite=settings.overwrite)
        note = f", and is saved as {path}. Run the same training again to go on."
        if checkpoint.finished:
            unfinished_path(path, identity).unlink(missing_ok=True)
    if not checkpoint.finished:
        warnings.warn(
            f"Training was interrupted after {len(checkpoint.result.history)} of "
            f"{settings.epochs} epochs. The best model so far can be used{note}",
            stacklevel=3,
        )


def _check_destination(path: Path, plan: Plan) -> None:
    """Find out now, and not after training, if the model cannot be saved."""
    if path.exists() and not plan.settings.overwrite:
        check_replaceable(path, plan.identity._asdict() | {"settings": asdict(plan.settings)})
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()


def _resume(trainer: Trainer, path: Path) -> None:
    try:
        checkpoint, state = read_unfinished(path)
        trainer.resume(checkpoint.result, state)
    except (ModelError, KeyError, RuntimeError) as error:
        raise ModelError(
            f"Cannot resume training: {error} Delete {path} to start afresh."
        ) from error
    if trainer.settings.verbose:
        print(f"Resuming after epoch {len(checkpoint.result.history)}.")
