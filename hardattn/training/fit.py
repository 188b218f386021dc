"""Carry out a plan. Nothing here touches a file; resuming.py adds that from outside."""

import math
from collections.abc import Callable

import numpy as np
import torch

from hardattn.alignment.guidance import check_guidance
from hardattn.alignment.phonetic_prior import warn_about_unknown_sounds
from hardattn.answering.confidence import Experience, best_shift
from hardattn.dataset import RawDataset, rows_by_input, select_rows
from hardattn.models.devices import available_device, keeping_random_state, using_threads
from hardattn.models.inputs import encode_rows
from hardattn.models.network import Network
from hardattn.models.slots import report_unreachable
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import score_pairs
from hardattn.storage.checkpoint import Checkpoint
from hardattn.training import recipe
from hardattn.training.distillation.stage import stages_with_teachers
from hardattn.training.plan import Plan
from hardattn.training.progress import new_display
from hardattn.training.stages import Stage
from hardattn.training.trainer import Trainer

_MOST_DEV_ROWS = 500
_MOST_LOSS = 100.0  # JSON cannot hold an infinite loss.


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
    counts = Experience().after(data)

    def checkpoint(*, finished: bool) -> Checkpoint:
        result = trainer.result()
        loss = result.history[result.best_epoch - 1].train_loss if result.history else math.inf
        experience = counts._replace(loss=min(loss, _MOST_LOSS))
        described = plan.run, settings, plan.vocabularies, plan.notation, experience
        return Checkpoint(*described, result, finished, stages[0].kept_conventions)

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
            return _fitted_to_dev(checkpoint(finished=True), network, plan.dev_data)
        except KeyboardInterrupt:
            return checkpoint(finished=False)


def _fitted_to_dev(checkpoint: Checkpoint, network: Network, dev: RawDataset | None) -> Checkpoint:
    """Shift the model's confidence, so that it fits the answers to a sample of any dev rows."""
    if not (dev and checkpoint.experience):
        return checkpoint
    network.load_state_dict(checkpoint.result.weights)
    rows_of = list(rows_by_input(dev).values())
    rows_of = rows_of[:: math.ceil(len(rows_of) / _MOST_DEV_ROWS)]
    asked, limit = (
        select_rows(dev, [r[0] for r in rows_of]),
        checkpoint.settings.max_decoding_length,
    )
    examples = encode_rows(asked, network.vocabularies)
    answers = [d.symbols for d in decode_greedily(network.eval(), examples, asked.sources, limit)]
    answered = RawDataset(asked.sources, answers, asked.features)
    log_probs = score_pairs(network, encode_rows(answered, network.vocabularies))
    targets = ([dev.gold_targets[row] for row in rows] for rows in rows_of)
    right = np.array([answer in own for answer, own in zip(answers, targets, strict=True)])
    shift = best_shift(checkpoint.calibrator().log_odds(asked, log_probs), right)
    return checkpoint._replace(experience=checkpoint.experience._replace(dev_shift=shift))
