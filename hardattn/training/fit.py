"""Carry out a plan. Nothing here touches a file; resuming.py adds that from outside."""

from collections.abc import Callable

import torch

from hardattn.alignment.guidance import check_guidance
from hardattn.alignment.phonetic_prior import warn_about_unknown_sounds
from hardattn.models.devices import available_device, keeping_random_state, using_threads
from hardattn.models.slots import report_unreachable
from hardattn.storage.checkpoint import Checkpoint
from hardattn.training import recipe
from hardattn.training.distillation.stage import stages_with_teachers
from hardattn.training.plan import Plan
from hardattn.training.progress import new_display
from hardattn.training.stages import Stage
from hardattn.training.trainer import Trainer


def train(
    plan: Plan, start: Checkpoint | None = None, keep: Callable[[Checkpoint], None] | None = None
) -> Checkpoint:
    """Train, and return the best model. After an interrupt, that model is not `finished`.

    Args:
        plan: The data and the settings.
        start: A checkpoint that `keep` was given in an earlier attempt, from which to go on.
        keep: This is given a checkpoint at every point from which training could go on.
    """
    settings, data = plan.settings, plan.train_data
    device = available_device(settings.device)
    report_unreachable(data, settings)
    if settings.alignment_prior:
        warn_about_unknown_sounds(data)

    def checkpoint(*, finished: bool) -> Checkpoint:
        described = plan.run, settings, plan.vocabularies, plan.layout
        return Checkpoint(*described, trainer.result(), finished, stages[0].kept_conventions)

    def offer_state() -> None:
        if keep:
            keep(checkpoint(finished=False)._replace(trainer_state=trainer.state()))

    # With teachers, more threads train more teachers at once, and do not change the model.
    with using_threads(1 if settings.teachers else settings.threads), keeping_random_state(device):
        torch.manual_seed(settings.seed)
        network = recipe.untrained_network(plan.vocabularies, settings, len(data)).to(device)
        check_guidance(data, network, settings)
        if settings.teachers:
            stages = stages_with_teachers(network, settings, data)
        else:
            stages = [Stage(network, settings, data)]
        trainer = Trainer(stages, plan.dev_data)
        if start and start.trainer_state:
            trainer.resume(start.result, start.trainer_state)
        try:
            trainer.show = new_display(settings.verbose)
            trainer.train(offer_state)
        except KeyboardInterrupt:
            return checkpoint(finished=False)
        return checkpoint(finished=True)
