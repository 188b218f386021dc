"""One gradient step, its learning rate, and the running average of the weights."""

import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

from hardattn.errors import ModelError
from hardattn.models.inputs import Example, collate
from hardattn.models.network import Network
from hardattn.settings import ResolvedSettings
from hardattn.storage.checkpoint import Weights
from hardattn.training.weight_dropout import dropping_recurrent_weights

DIVERGED = "Training diverged (its numbers are no longer finite): lower lr, or set grad_clip."
_WARM_UP_SHARES = {"averaged": 0.15, "one_cycle": 0.15, "linear": 0.05, "cosine": 0.0}
# The running average looks back over about this share of the steps taken so far.
_AVERAGED_SHARE = 0.15
_INPUT_OR_OUTPUT = re.compile(r"embedding|^head\.|^pointer\.|^output\.")
_MUON_MOMENTUM = 0.8
_MUON_STEP = 1 / 3  # Muon changes a typical weight by about this share of the learning rate.
_NEWTON_SCHULZ, _NEWTON_SCHULZ_STEPS = (3.4445, -4.775, 2.0315), 4

Objective = Callable[[Network, Sequence[Example]], Tensor]


class Optimizer:
    """Update a network's parameters by the rule that the settings name.

    This calls torch's update functions. Its optimiser classes import its compiler, which takes a
    third as long as a whole quick training.
    """

    def __init__(self, network: nn.Module, settings: ResolvedSettings) -> None:
        self.lr, self.weight_decay = settings.lr, settings.weight_decay
        self.parameters: list[Tensor] = list(network.parameters())
        self.rules: list[str] = [settings.optimizer] * len(self.parameters)
        if settings.optimizer == "muon":  # Muon suits only the matrices of hidden layers.
            self.rules = [
                "muon" if values.ndim == 2 and not _INPUT_OR_OUTPUT.search(name) else "adamw"
                for name, values in network.named_parameters()
            ]
        self.state: list[Weights] = [
            {"momentum_buffer": torch.zeros_like(values)}
            if rule in ("sgd", "muon")
            else {name: torch.zeros_like(values) for name in ("exp_avg", "exp_avg_sq")}
            | {"step": values.new_zeros(())}
            for values, rule in zip(self.parameters, self.rules, strict=True)
        ]

    @torch.no_grad()
    def step(self) -> None:
        """Update every parameter that has a gradient, and clear the gradients."""
        for rule in set(self.rules):
            own = zip(self.parameters, self.rules, self.state, strict=True)
            chosen = [(p, p.grad, s) for p, its, s in own if its == rule and p.grad is not None]
            if chosen:
                self._update(rule, *map(list, zip(*chosen, strict=True)))
        for parameter in self.parameters:
            parameter.grad = None

    def _update(self, rule: str, values: list, gradients: list, states: list) -> None:
        shared: dict[str, Any] = {"lr": self.lr, "weight_decay": self.weight_decay}
        state = {name: [each[name] for each in states] for name in states[0]}
        if rule == "muon":
            _muon(values, gradients, state["momentum_buffer"], **shared)
        elif rule == "sgd":
            shared |= {"momentum": 0.9, "dampening": 0, "nesterov": False}
            sgd(values, gradients, state["momentum_buffer"], maximize=False, **shared)
        else:
            shared |= {"beta1": 0.9, "beta2": 0.98, "eps": 1e-8, "amsgrad": False, "fused": True}
            moments = state["exp_avg"], state["exp_avg_sq"]
            update = adamw if rule == "adamw" else adam
            update(values, gradients, *moments, [], state["step"], maximize=False, **shared)


def _muon(
    matrices: list[Tensor],
    gradients: list[Tensor],
    momenta: list[Tensor],
    lr: float,
    weight_decay: float,
) -> None:
    """Step along each matrix's momentum, with all its singular values moved close to 1.

    This is Muon (Jordan et al. 2024). Rare patterns are then learnt as fast as common ones.
    torch's version computes in bfloat16, which most processors do very slowly.
    """
    for matrix, gradient, momentum in zip(matrices, gradients, momenta, strict=True):
        momentum.lerp_(gradient, 1 - _MUON_MOMENTUM)
        direction = gradient.lerp_(momentum, _MUON_MOMENTUM)
        is_tall = matrix.shape[0] > matrix.shape[1]
        wide = (direction.T if is_tall else direction) / (direction.norm() + 1e-7)
        a, b, c = _NEWTON_SCHULZ
        for _ in range(_NEWTON_SCHULZ_STEPS):
            gram = wide @ wide.T
            wide = wide.addmm(gram.addmm(gram, gram, beta=b, alpha=c), wide, beta=a)
        size = lr * _MUON_STEP * math.sqrt(max(matrix.shape))
        matrix.mul_(1 - lr * weight_decay).sub_(wide.T if is_tall else wide, alpha=size)


def learning_rate(settings: ResolvedSettings, step: int, steps: int) -> float:
    """Return the learning rate for one of `steps` steps, counted from 0."""
    # This is written out because torch's OneCycleLR fails on runs of only a step or two.
    if settings.scheduler == "constant":
        return settings.lr
    warm_up = int(_WARM_UP_SHARES[settings.scheduler] * steps)
    if step < warm_up:
        return settings.lr * ((step + 1) / warm_up)
    if settings.scheduler == "linear":
        return settings.lr * (steps - step) / (steps - warm_up)
    left = (1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up))) / 2
    return settings.lr * ((1 + left) / 2 if settings.scheduler == "averaged" else left)


@torch.no_grad()
def update_average(means: Sequence[Tensor], latest: Sequence[Tensor], steps_taken: int) -> None:
    """Move `means` toward `latest`, which smooths out noise (Polyak and Juditsky 1992)."""
    weight = min(1.0, 1 / (_AVERAGED_SHARE * steps_taken))
    for mean, parameter in zip(means, latest, strict=True):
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


def log_likelihoods(network: Network, examples: Sequence[Example]) -> Tensor:
    """Return (pairs,) log P(target | source), which is what training usually raises."""
    return network(collate(examples, network.device))


@_flushing_denormals()
def take_step(
    network: Network,
    optimizer: Optimizer,
    examples: Sequence[Example],
    grad_clip: float | None,
    weight_dropout: float = 0.0,
    objective: Objective = log_likelihoods,
) -> np.ndarray:
    """Update the network from one batch, and return its (pairs,) log-probabilities."""
    with dropping_recurrent_weights(network, weight_dropout):
        log_probs = objective(network, examples)
        scores = log_probs.detach().cpu().numpy()
        if np.isnan(scores).any():
            raise ModelError(DIVERGED)
        reachable = np.isfinite(scores)
        # The loss is minus the mean over the reachable pairs, and this is its gradient. For a
        # pair with a goal, the gradient fades to 0 at that log-probability and reverses above it.
        past_goal = scores - np.array([example.goal for example in examples])
        pull = reachable * (1 - np.exp(past_goal.clip(max=math.log(2))))
        log_probs.backward(log_probs.new_tensor(pull / -max(1, reachable.sum())))
    if grad_clip is not None:
        nn.utils.clip_grad_norm_(optimizer.parameters, grad_clip)
    optimizer.step()
    return scores
