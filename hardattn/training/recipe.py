"""The settings that depend on the data, and the optimiser that they describe."""

import math
from dataclasses import replace
from typing import Any

import torch
from torch import nn
from torch.optim.lr_scheduler import LambdaLR

from hardattn.settings import Settings

_WARM_UP_SHARE = 0.15
_MOST_EVALUATIONS = 15


def default_epochs(pairs: int) -> int:
    """Fewer passes over more data: 30 up to 1,000 pairs, 17 at 10,000, 9 at 100,000."""
    return max(5, min(30, round(30 * (1000 / pairs) ** 0.25)))


def resolve(settings: Settings, pairs: int) -> Settings:
    """Fill in what the user left open, for a training set of `pairs` rows."""
    epochs = settings.epochs or default_epochs(pairs)
    recipe: dict[str, Any] = {
        "epochs": epochs,
        "batch": 4 if pairs < 400 else 16 if pairs < 4000 else 32 if pairs < 40_000 else 64,
        "dropout": 0.4
        if pairs < 400
        else 0.35
        if pairs < 4000
        else 0.25
        if pairs < 40_000
        else 0.1,
        "symbol_dropout": (0.1 if pairs < 400 else 0.05) if settings.use_features else 0.01,
        # Only AdamW decouples decay from the gradient; elsewhere this much would swamp it.
        "weight_decay": 0.1 if settings.optimizer == "adamw" else 0.0,
        "evaluate_every": math.ceil(epochs / _MOST_EVALUATIONS),
    }
    unset = {name: value for name, value in recipe.items() if getattr(settings, name) is None}
    return replace(settings, **unset)


def make_optimizer(network: nn.Module, settings: Settings) -> torch.optim.Optimizer:
    shared: dict[str, Any] = {"lr": settings.lr, "weight_decay": settings.weight_decay}
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), momentum=0.9, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(network.parameters(), betas=(0.9, 0.98), fused=True, **shared)


def make_scheduler(optimizer: torch.optim.Optimizer, settings: Settings, steps: int) -> LambdaLR:
    """Unlike torch's OneCycleLR, this also serves runs of only a step or two."""
    warm_up = int(_WARM_UP_SHARE * steps) if settings.scheduler == "one_cycle" else 0

    def factor(step: int) -> float:
        if settings.scheduler == "constant":
            return 1.0
        if step < warm_up:
            return (step + 1) / warm_up
        return (1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up))) / 2

    return LambdaLR(optimizer, factor)
