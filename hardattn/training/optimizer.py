"""One gradient step, its learning rate, and the running average of the weights."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn

from hardattn.errors import ModelError
from hardattn.models.inputs import Example, collate
from hardattn.models.network import Network
from hardattn.settings import ResolvedSettings
from hardattn.training.weight_dropout import dropping_recurrent_weights

DIVERGED = "Training diverged (its numbers are no longer finite): lower lr, or set grad_clip."
_WARM_UP_SHARE = 0.15
# The running average looks back over about this share of the steps taken so far.
_AVERAGED_SHARE = 0.15


def make_optimizer(network: nn.Module, settings: ResolvedSettings) -> torch.optim.Optimizer:
    """Return the optimiser that the settings name."""
    shared: dict[str, Any] = {"lr": settings.lr, "weight_decay": settings.weight_decay}
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), momentum=0.9, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(network.parameters(), betas=(0.9, 0.98), fused=True, **shared)


def learning_rate(settings: ResolvedSettings, step: int, steps: int) -> float:
    """Return the learning rate for one of `steps` steps, counted from 0."""
    # This is written out because torch's OneCycleLR fails on runs of only a step or two.
    if settings.scheduler == "constant":
        return settings.lr
    warm_up = int(_WARM_UP_SHARE * steps) if settings.scheduler != "cosine" else 0
    if step < warm_up:
        return settings.lr * ((step + 1) / warm_up)
    left = (1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up))) / 2
    return settings.lr * ((1 + left) / 2 if settings.scheduler == "averaged" else left)


@torch.no_grad()
def update_average(average: nn.Module, latest: nn.Module, steps_taken: int) -> None:
    """Move `average` toward `latest`, which smooths out noise (Polyak and Juditsky 1992)."""
    weight = min(1.0, 1 / (_AVERAGED_SHARE * steps_taken))
    for mean, parameter in zip(average.parameters(), latest.parameters(), strict=True):
        mean.lerp_(parameter, weight)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    # Saturated gates give gradients below 1e-38, on which a CPU works many times more slowly.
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
    """Update the network from one batch, and return its (pairs,) log-probabilities."""
    optimizer.zero_grad()
    with dropping_recurrent_weights(network, weight_dropout):
        log_probs = network(collate(examples, network.device))
        scores = log_probs.detach().cpu().numpy()
        if np.isnan(scores).any():
            raise ModelError(DIVERGED)
        reachable = np.isfinite(scores)
        # The loss is minus the mean over the reachable pairs, and this is its gradient. A pair
        # with a goal pulls less as it comes near, and pulls the other way once it is past.
        past_goal = scores - np.array([example.goal for example in examples])
        pull = reachable * (1 - np.exp(past_goal.clip(max=math.log(2))))
        log_probs.backward(log_probs.new_tensor(pull / -max(1, reachable.sum())))
    if grad_clip is not None:
        nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], grad_clip)
    optimizer.step()
    return scores
