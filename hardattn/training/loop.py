"""The training loop: minimise -log P(target | source), and keep the best epoch."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardattn.dataset import RawDataset
from hardattn.errors import DataError, ModelError
from hardattn.lattice.likelihood import log_likelihood
from hardattn.metrics import evaluate
from hardattn.models.inputs import Example, collate, encode_rows
from hardattn.models.network import Network
from hardattn.search.greedy import decode_greedily
from hardattn.search.scoring import score_pairs
from hardattn.settings import Settings
from hardattn.training.batches import plan_epoch
from hardattn.training.history import Callback, EpochRecord, Progress
from hardattn.training.recipe import make_optimizer, make_scheduler

Weights = dict[str, Tensor]


class Outcome(NamedTuple):
    weights: Weights  # those of the best epoch
    best_epoch: int
    history: list[EpochRecord]
    snapshots: dict[int, Weights]  # by the number of steps taken


def train(
    network: Network,
    settings: Settings,
    train_data: RawDataset,
    dev_data: RawDataset | None,
    callbacks: Sequence[Callback] = (),
) -> Outcome:
    """Train `network` in place under resolved settings. Without dev data the last epoch is best."""
    assert settings.epochs
    assert settings.batch
    assert settings.evaluate_every
    examples = encode_rows(train_data, network.vocabularies)
    dev_examples = encode_rows(dev_data, network.vocabularies) if dev_data else []
    rng = np.random.default_rng(settings.seed)
    plan = [plan_epoch(examples, settings.batch, rng) for _ in range(settings.epochs)]
    steps = sum(map(len, plan))
    optimizer = make_optimizer(network, settings)
    scheduler = make_scheduler(optimizer, settings, steps)
    snapshot_steps = _snapshot_steps(settings.snapshots, steps)

    history: list[EpochRecord] = []
    snapshots: dict[int, Weights] = {}
    best: EpochRecord | None = None
    step = evaluations_since_best = 0

    def report(finished: bool = False) -> None:
        for callback in callbacks:
            callback(Progress(step, steps, history, best.epoch if best else None, finished))

    try:
        for epoch, batches in enumerate(plan, start=1):
            network.train()
            log_probs = np.empty(len(examples))
            for rows in batches:
                if step in snapshot_steps:
                    snapshots[step] = _copy_weights(network)
                batch = [examples[row] for row in rows]
                log_probs[rows] = take_step(network, optimizer, batch, settings.grad_clip)
                scheduler.step()
                step += 1
                report()
            network.eval()
            if epoch == 1:
                _name_unreachable(train_data, log_probs)
            record = EpochRecord(epoch, *_mean_loss(log_probs))

            if dev_data and (epoch % settings.evaluate_every == 0 or epoch == settings.epochs):
                record = _with_dev_scores(record, network, dev_data, dev_examples, settings)
                evaluations_since_best += 1
                if best is None or _rank(record, settings) <= _rank(best, settings):
                    best, weights, evaluations_since_best = record, _copy_weights(network), 0
            history.append(record)
            report()
            if evaluations_since_best == settings.patience:
                break
        if best is None:
            best, weights = history[-1], _copy_weights(network)
    finally:
        report(finished=True)
    return Outcome(weights, best.epoch, history, snapshots)


def take_step(
    network: Network,
    optimizer: torch.optim.Optimizer,
    examples: Sequence[Example],
    grad_clip: float | None,
) -> np.ndarray:
    """One update from the reachable pairs of a batch; returns all (pairs,) log-probabilities."""
    batch = collate(examples, network.device)
    log_probs = log_likelihood(network(batch), batch.shapes)
    if log_probs.isnan().any():
        raise ModelError("Training diverged (the loss is NaN): lower lr, or set grad_clip.")
    reachable = log_probs[log_probs.isfinite()]
    optimizer.zero_grad()
    (-reachable.sum() / max(1, len(reachable))).backward()
    if grad_clip is not None:
        torch.nn.utils.clip_grad_norm_(network.parameters(), grad_clip, foreach=True)
    optimizer.step()
    return log_probs.detach().cpu().numpy()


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
    decoded = decode_greedily(network, data.sources, examples, settings.max_decoding_length)
    metrics = evaluate([d.symbols for d in decoded], data.targets, data.sources, data.features)
    return replace(
        record,
        dev_loss=loss if math.isfinite(loss) else None,
        dev_wer=metrics.wer,
        dev_symbol_error_rate=metrics.symbol_error_rate,
        dev_unreachable=unreachable,
    )


def _rank(record: EpochRecord, settings: Settings) -> tuple[float, ...]:
    """Lower is better. Error rates tie often, and then the dev loss decides."""
    scores = getattr(record, f"dev_{settings.dev_metric}"), record.dev_loss
    return tuple(math.inf if score is None else score for score in scores)


def _name_unreachable(data: RawDataset, log_probs: np.ndarray) -> None:
    assert data.targets is not None
    rows = np.flatnonzero(np.isneginf(log_probs))
    named = "; ".join(f"row {row}: {data.sources[row]} -> {data.targets[row]}" for row in rows[:5])
    if len(rows) == len(data):
        raise DataError(f"No training target can be reached under these settings ({named}).")
    if len(rows):
        warnings.warn(
            f"{len(rows)} of {len(data)} training targets cannot be reached and are left out "
            f"({named}).",
            stacklevel=4,
        )


def _snapshot_steps(count: int, steps: int) -> set[int]:
    """Distinct steps from 0 on, closer together at first, when alignments change fastest."""
    count = min(count, steps)
    return {index + int((steps - count) * (index / count) ** 3) for index in range(count)}


def _copy_weights(network: Network) -> Weights:
    return {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
