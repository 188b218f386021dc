"""The training loop: minimise -log P(target | source) stage by stage, and keep the best epoch."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from hardattn.dataset import RawDataset
from hardattn.errors import ModelError
from hardattn.metrics import evaluate
from hardattn.models.devices import random_state, set_random_state
from hardattn.models.encoders import Dropout
from hardattn.models.inputs import encode_rows
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import score_pairs
from hardattn.storage.checkpoint import EpochRecord, TrainingResult, Weights
from hardattn.storage.model_file import all_finite
from hardattn.training.optimizer import (
    DIVERGED,
    Objective,
    Optimizer,
    learning_rate,
    log_likelihoods,
    take_step,
    update_average,
)
from hardattn.training.progress import Display, Progress
from hardattn.training.stages import Stage


class Trainer:
    """Train the network of some stages in place.

    The best epoch is chosen on the dev data within the latest stage that has been evaluated,
    because a small dev set would often miss that a later stage is better. Without dev data, the
    last epoch is kept.
    """

    def __init__(
        self,
        stages: Sequence[Stage],
        dev_data: RawDataset | None = None,
        show: Display = lambda _: None,
        objective: Objective = log_likelihoods,
    ) -> None:
        self.stages, self.dev_data, self.show, self.objective = stages, dev_data, show, objective
        self.network, self.settings = stages[0].network, stages[0].settings
        self.dev_examples = encode_rows(dev_data, self.network.vocabularies) if dev_data else []
        self.optimizer = Optimizer(self.network, self.settings)
        # This is the network that is evaluated and kept.
        averaged = self.settings.scheduler == "averaged"
        self.kept_network = deepcopy(self.network).eval() if averaged else self.network
        self.step = 0
        self.steps = sum(stage.steps for stage in stages)
        self.snapshot_steps = snapshot_steps(self.settings.snapshots, self.steps)
        self.history: list[EpochRecord] = []
        self.snapshots: dict[int, Weights] = {}
        self.best: tuple[int, Weights] | None = None  # The best epoch on dev, and its weights.
        self.resumed_steps = 0  # The steps that were taken before an interrupt.

    def train(self, save: Callable[[], None] = lambda: None) -> None:
        """Train every epoch that is not yet in the history. `save` is called between epochs."""
        try:
            epochs = 0
            for stage in self.stages:
                epochs = self._train_stage(stage, epochs, save)
        finally:
            self._report(finished=True)
        if not all_finite(self.result().weights):
            raise ModelError(DIVERGED)

    def result(self) -> TrainingResult:
        """Return the best weights so far, with the record of training."""
        epoch, weights = self.best or (len(self.history), copy_weights(self.kept_network))
        return TrainingResult(weights, epoch, list(self.history), dict(self.snapshots))

    def state(self) -> Weights:
        """Return what `resume` needs besides the result so far."""
        groups = {"network": copy_weights(self.network)}
        for number, stage in enumerate(self.stages):
            groups |= {f"stage/{number}/{key}": own for key, own in stage.prepared.items()}
        if self.kept_network is not self.network:
            groups["average"] = copy_weights(self.kept_network)
        for number, values in enumerate(self.optimizer.state):
            groups[f"optimizer/{number}"] = values
        state = {f"{group}/{k}": v.cpu() for group in groups for k, v in groups[group].items()}
        return state | {"random": random_state(self.network.device)}

    def resume(self, result: TrainingResult, state: Weights) -> None:
        """Restore the trainer to the end of the last epoch of `result`."""
        groups: dict[str, Weights] = defaultdict(dict)
        for key, value in state.items():
            group, _, name = key.rpartition("/")
            groups[group][name] = value
        self.kept_network.load_state_dict(groups["average"] or groups["network"])
        self.network.load_state_dict(groups["network"])
        for number, stage in enumerate(self.stages):
            prefix = f"stage/{number}/"
            stage.resume({k.removeprefix(prefix): v for k, v in groups.items() if prefix in k})
            self.resumed_steps += stage.steps_prepared
        for number, values in enumerate(self.optimizer.state):
            for name, value in groups[f"optimizer/{number}"].items():
                values[name].copy_(value)
        set_random_state(state["random"], self.network.device)
        self.history, self.snapshots = list(result.history), dict(result.snapshots)
        if any(record.dev_wer is not None for record in self.history):
            self.best = result.best_epoch, result.weights

    def _train_stage(self, stage: Stage, epochs_before: int, save: Callable[[], None]) -> int:
        """Train a stage until it ends or runs out of patience, and return its last epoch."""
        first_step, next_epoch = self.step, len(self.history) + 1
        for epoch, batches in enumerate(stage.epochs, start=epochs_before + 1):
            if epoch < next_epoch:  # This epoch was trained before an interrupt.
                self.step += len(batches)
                self.resumed_steps += len(batches)
            else:
                if epoch == next_epoch:
                    self._enter(stage, epochs_before, save)
                is_last = batches is self.stages[-1].epochs[-1]
                record = self._train_epoch(stage, epoch, batches, first_step)
                self._record(record, epochs_before, is_last)
                if not is_last:
                    save()
            waited = self._evaluations_since_best(self.history[epochs_before:epoch])
            if waited == self.settings.patience:
                break
        return epoch

    def _enter(self, stage: Stage, epochs_before: int, save: Callable[[], None]) -> None:
        """Prepare a stage, whether it starts now or is being resumed."""
        if epochs_before == len(self.history):  # A stage starts from the running average, if any.
            self.network.load_state_dict(self.kept_network.state_dict())
        stage.prepare(epochs_before, self._report, save)
        self.optimizer.weight_decay = stage.settings.weight_decay
        for module in self.network.modules():
            if isinstance(module, Dropout):
                module.rate = stage.settings.dropout

    def _train_epoch(
        self, stage: Stage, epoch: int, batches: Sequence[np.ndarray], first_step: int
    ) -> EpochRecord:
        examples, settings, steps = stage.examples(epoch), stage.settings, stage.steps
        log_probs = np.empty(len(examples))
        dropped = stage.weight_dropout
        averages = list(self.kept_network.parameters())
        self.network.train()
        for rows in batches:
            if self.step in self.snapshot_steps:
                self.snapshots[self.step] = copy_weights(self.kept_network)
            self.optimizer.lr = learning_rate(settings, self.step - first_step, steps)
            batch = [examples[row] for row in rows]
            log_probs[rows] = take_step(
                self.network, self.optimizer, batch, settings.grad_clip, dropped, self.objective
            )
            self.step += 1
            if self.kept_network is not self.network:
                update_average(averages, self.optimizer.parameters, self.step - first_step)
            self._report()
        self.network.eval()
        return EpochRecord(epoch, *_mean_loss(log_probs[: len(stage.data)]))

    def _record(self, record: EpochRecord, epochs_before: int, is_last: bool) -> None:
        """Add an epoch to the history, with its dev scores if an evaluation is due."""
        if self.dev_data and (is_last or record.epoch % self.settings.evaluate_every == 0):
            record = self._with_dev_scores(record, self.dev_data)
            if self._evaluations_since_best([*self.history[epochs_before:], record]) == 0:
                self.best = record.epoch, copy_weights(self.kept_network)
        self.history.append(record)

    def _with_dev_scores(self, record: EpochRecord, data: RawDataset) -> EpochRecord:
        network, examples = self.kept_network, self.dev_examples
        loss, unreachable = _mean_loss(score_pairs(network, examples))
        # Decoding is always greedy here, so that the search settings cannot change the model.
        limit = self.settings.max_decoding_length
        answers = [d.symbols for d in decode_greedily(network, examples, data.sources, limit)]
        metrics = evaluate(answers, data.gold_targets, data.sources, data.features)
        return replace(
            record,
            dev_loss=loss if math.isfinite(loss) else None,
            dev_wer=metrics.wer,
            dev_symbol_error_rate=metrics.symbol_error_rate,
            dev_unreachable=unreachable,
        )

    def _evaluations_since_best(self, records: Sequence[EpochRecord]) -> int:
        """Count the evaluations after the best one. Ties go to the dev loss, then to the later."""
        names = f"dev_{self.settings.dev_metric}", "dev_loss"
        latest_first = [
            [math.inf if (score := getattr(record, name)) is None else score for name in names]
            for record in reversed(records)
            if record.dev_wer is not None
        ]
        return latest_first.index(min(latest_first)) if latest_first else 0

    def _report(self, finished: bool = False) -> None:
        best_epoch = self.best[0] if self.best else len(self.history) if finished else None
        steps = self.steps + sum(stage.preparation_steps for stage in self.stages)
        step = self.step + sum(stage.steps_prepared for stage in self.stages)
        decoder, resumed = self.settings.decoder, self.resumed_steps
        self.show(Progress(decoder, step, steps, self.history, best_epoch, finished, resumed))


def _mean_loss(log_probs: np.ndarray) -> tuple[float, int]:
    """Return the mean loss of the reachable pairs, and the number of unreachable pairs."""
    reachable = log_probs[np.isfinite(log_probs)]
    loss = -float(reachable.mean()) if len(reachable) else math.inf
    return loss, len(log_probs) - len(reachable)


def snapshot_steps(wanted: int, steps: int) -> set[int]:
    """Choose steps from 0 on that lie closer together at first, when alignments change fastest."""
    taken = min(wanted, steps)
    return {index + int((steps - taken) * (index / taken) ** 3) for index in range(taken)}


def copy_weights(network: torch.nn.Module) -> Weights:
    """Return a copy of a network's weights on the CPU."""
    return {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
