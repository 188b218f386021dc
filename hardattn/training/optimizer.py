"""The optimiser that the settings describe, and its learning rate."""

import math
from typing import Any

import torch
from torch import nn

from hardattn.settings import Settings

_WARM_UP_SHARE = 0.15


def make_optimizer(network: nn.Module, settings: Settings) -> torch.optim.Optimizer:
    shared: dict[str, Any] = {"lr": settings.lr, "weight_decay": settings.weight_decay}
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), momentum=0.9, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(network.parameters(), betas=(0.9, 0.98), fused=True, **shared)


def learning_rate(settings: Settings, step: int, steps: int) -> float:
    """Unlike torch's OneCycleLR, this also serves runs of only a step or two."""
    assert settings.lr
    if settings.scheduler == "constant":
        return settings.lr
    warm_up = int(_WARM_UP_SHARE * steps) if settings.scheduler != "cosine" else 0
    if step < warm_up:
        return settings.lr * ((step + 1) / warm_up)
    left = (1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up))) / 2
    return settings.lr * ((1 + left) / 2 if settings.scheduler == "averaged" else left)
