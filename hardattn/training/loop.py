"""The training loop: minimise -log P(target | source), and keep the best epoch."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from hardattn.dataset import RawDataset
from hardattn.errors import ModelError
from hardattn.metrics import evaluate
from hardattn.models.inputs import Example, collate, encode_rows
from hardattn.models.network import Network
from hardattn.search.decoding import decode
from hardattn.search.scoring import score_pairs
from hardattn.settings import Settings
from hardattn.training.averaging import Average
from hardattn.training.batches import plan_epoch
from hardattn.training.hallucination import Stems
from hardattn.training.history import Callback, EpochRecord, Outcome, Progress, Weights
from hardattn.training.optimizer import learning_rate, make_optimizer
from hardattn.training.recipe import weight_dropout
from hardattn.training.weight_dropout import dropping_recurrent_weights


class Stage(NamedTuple):
    """What an epoch trains on."""

    examples: Sequence[Example]  # the training data's own come first
    settings: Settings
    steps: range  # those that the learning rate's schedule spans


class Trainer:
    """Trains a network in place under resolved settings. Without dev data, later is better."""

    def __init__(
        self,
        network: Network,
        settings: Settings,
        train_data: RawDataset,
        dev_data: RawDataset | None,
    ) -> None:
        assert settings.epochs
        assert settings.batch
        self.network, self.settings, self.dev_data = network, settings, dev_data
        self.examples = encode_rows(train_data, network.vocabularies)
        self.dev_examples = encode_rows(dev_data, network.vocabularies) if dev_data else []
        rng, loads = np.random.default_rng(settings.seed), network.loads(self.examples)
        self.plan = [
            plan_epoch(self.examples, loads, settings.batch, rng) for _ in range(settings.epochs)
        ]
        self.stems = Stems(train_data) if settings.hallucination else None
        self.step = 0
        self.optimizer = make_optimizer(network, settings)
        self.average = Average(network) if settings.scheduler == "averaged" else None
        self.result = self.average.network if self.average else network  # is scored and kept
        self.history: list[EpochRecord] = []
        self.snapshots: dict[int, Weights] = {}
        self.best: tuple[int, Weights] | None = None  # by the dev data: an epoch and its weights

    @property
    def steps(self) -> int:
        return sum(map(len, self.plan))

    def train(self, callbacks: Sequence[Callback], between_epochs: Callable[[], None]) -> None:
        def report(finished: bool = False) -> None:
            best_epoch = self.best[0] if self.best else len(self.history) if finished else None
            for callback in callbacks:
                callback(Progress(*self._progress(), self.history, best_epoch, finished))

        try:
            for epoch in range(len(self.history) + 1, len(self.plan) + 1):
                self._close_epoch(EpochRecord(epoch, *self._train_epoch(epoch, report)))
                if epoch == len(self.plan) or self._out_of_patience():
                    break
                between_epochs()
                report()
        finally:
            report(finished=True)

    def outcome(self) -> Outcome:
        epoch, weights = self.best or (len(self.history), copy_weights(self.result))
        return Outcome(weights, epoch, list(self.history), dict(self.snapshots))

    def state(self) -> Weights:
        """What `resume` needs besides the outcome so far."""
        state = {f"network/{k}": v for k, v in copy_weights(self.network).items()}
        if self.average:
            state |= {f"average/{k}": v for k, v in copy_weights(self.result).items()}
        for number, values in self.optimizer.state_dict()["state"].items():
            state |= {f"optimizer/{number}/{k}": v.cpu() for k, v in values.items()}
        return state | {"random": _random_state(self.network.device)}

    def resume(self, outcome: Outcome, state: Weights) -> None:
        """Go on as if training had never stopped after the last epoch of `outcome`."""
        groups: dict[str, Weights] = defaultdict(dict)
        for key, value in state.items():
            group, _, name = key.rpartition("/")
            groups[group][name] = value
        self.network.load_state_dict(groups["network"])
        if self.average:
            self.result.load_state_dict(groups["average"])
        moments = {int(k.split("/")[1]): v for k, v in groups.items() if k.startswith("optimizer/")}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        _set_random_state(state["random"], self.network.device)
        self.history, self.snapshots = list(outcome.history), dict(outcome.snapshots)
        self.step = sum(map(len, self.plan[: len(self.history)]))
        if any(record.dev_wer is not None for record in self.history):
            self.best = outcome.best_epoch, outcome.weights

    def _progress(self) -> tuple[int, int]:
        return self.step, self.steps

    def _train_epoch(self, epoch: int, report: Callable[[], None]) -> tuple[float, int]:
        examples, settings, steps = self._stage_of(epoch, report)
        log_probs = np.empty(len(examples))
        snapshot_steps = _snapshot_steps(settings.snapshots, self.steps)
        dropped_weights = weight_dropout(settings, len(self.examples))
        self.network.train()
        for rows in self.plan[epoch - 1]:
            if self.step in snapshot_steps:
                self.snapshots[self.step] = copy_weights(self.result)
            rate = learning_rate(settings, self.step - steps.start, len(steps))
            self.optimizer.param_groups[0]["lr"] = rate
            batch = [examples[row] for row in rows]
            log_probs[rows] = take_step(
                self.network, self.optimizer, batch, settings.grad_clip, dropped_weights
            )
            self.step += 1
            if self.average:
                self.average.update(self.step - steps.start)
            report()
        self.network.eval()
        return _mean_loss(log_probs[: len(self.examples)])

    def _stage_of(self, epoch: int, report: Callable[[], None]) -> Stage:
        examples, settings = self.examples, self.settings
        if self.stems and settings.hallucination:
            rng = np.random.default_rng([settings.seed, epoch])  # so that resuming needs no state
            data = self.stems.redrawn(settings.hallucination, rng)
            examples = encode_rows(data, self.network.vocabularies)
        return Stage(examples, settings, range(self.steps))

    def _close_epoch(self, record: EpochRecord) -> None:
        settings = self.settings
        assert settings.evaluate_every
        due = record.epoch % settings.evaluate_every == 0 or record.epoch == settings.epochs
        if self.dev_data and due:
            record = _with_dev_scores(
                record, self.result, self.dev_data, self.dev_examples, settings
            )
            rival = self.best and self.history[self.best[0] - 1]
            if not rival or self._rank(record) <= self._rank(rival):
                self.best = record.epoch, copy_weights(self.result)
        self.history.append(record)

    def _rank(self, record: EpochRecord) -> tuple[float, ...]:
        """Lower is better. Error rates tie often, and then the dev loss decides."""
        scores = getattr(record, f"dev_{self.settings.dev_metric}"), record.dev_loss
        return tuple(math.inf if score is None else score for score in scores)

    def _out_of_patience(self) -> bool:
        since_best = self.history[self.best[0] :] if self.best else []
        return sum(record.dev_wer is not None for record in since_best) == self.settings.patience


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Saturated gates give gradients below 1e-38, on which a CPU works many times slower."""
    was_flushing = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


@_flushing_denormals()
def take_step(
    network: Network,
    optimizer: torch.optim.Optimizer,
    examples: Sequence[Example],
    grad_clip: float | None,
    weight_dropout: float = 0.0,
) -> np.ndarray:
    """One update from the reachable pairs of a batch; returns all (pairs,) log-probabilities."""
    optimizer.zero_grad()
    with dropping_recurrent_weights(network, weight_dropout):
        log_probs = network(collate(examples, network.device))
        scores = log_probs.detach().cpu().numpy()
        if np.isnan(scores).any():
            raise ModelError("Training diverged (the loss is NaN): lower lr, or set grad_clip.")
        reachable = np.isfinite(scores)
        # The gradient of the loss, which is minus the mean over the reachable pairs.
        log_probs.backward(log_probs.new_tensor(reachable / -max(1, reachable.sum())))
    if grad_clip is not None:
        torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], grad_clip, foreach=True)
    optimizer.step()
    return scores


def _mean_loss(log_probs: np.ndarray) -> tuple[float, int]:
    """The mean loss of the reachable pairs (infinite if none is), and how many are left out."""
    reachable = log_probs[np.isfinite(log_probs)]
    loss = -float(reachable.mean()) if len(reachable) else math.inf
    return loss, len(log_probs) - len(reachable)


def _with_dev_scores(
    record: EpochRecord,
    network: Network,
    data: RawDataset,
    examples: Sequence[Example],
    settings: Settings,
) -> EpochRecord:
    assert data.targets is not None
    loss, unreachable = _mean_loss(score_pairs(network, examples))
    decoded = decode([(network, examples)], data.sources, settings)
    metrics = evaluate([d.symbols for d in decoded], data.targets, data.sources, data.features)
    return replace(
        record,
        dev_loss=loss if math.isfinite(loss) else None,
        dev_wer=metrics.wer,
        dev_symbol_error_rate=metrics.symbol_error_rate,
        dev_unreachable=unreachable,
    )


def _snapshot_steps(count: int, steps: int) -> set[int]:
    """Distinct steps from 0 on, closer together at first, when alignments change fastest."""
    count = min(count, steps)
    return {index + int((steps - count) * (index / count) ** 3) for index in range(count)}


@contextmanager
def keeping_random_state(device: torch.device) -> Iterator[None]:
    state = _random_state(device)
    yield
    _set_random_state(state, device)


def _random_state(device: torch.device) -> torch.Tensor:
    """Dropout draws from the generator of the network's device."""
    if device.type == "cpu":
        return torch.get_rng_state()
    return torch.get_device_module(device).get_rng_state(device)


def _set_random_state(state: torch.Tensor, device: torch.device) -> None:
    if device.type == "cpu":
        torch.set_rng_state(state)
    else:
        torch.get_device_module(device).set_rng_state(state, device)


def copy_weights(network: Network) -> Weights:
    return {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
