"""The settings that depend on the data, and the optimiser that they describe."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import nn

from hardattn.dataset import RawDataset
from hardattn.settings import SLOT_SETTING, Settings
from hardattn.training.slots import default_slots

_WARM_UP_SHARE = 0.15
_MOST_EVALUATIONS = 15


class _Tier(NamedTuple):
    pairs_under: float
    batch: int
    dropout: float
    symbol_dropout_with_features: float


_TIERS = [
    _Tier(400, 4, 0.4, 0.1),
    _Tier(4000, 16, 0.35, 0.05),
    _Tier(40_000, 32, 0.25, 0.05),
    _Tier(math.inf, 64, 0.1, 0.05),
]


def default_epochs(pairs: int) -> int:
    """Fewer passes over more data: 30 up to 1,000 pairs, 17 at 10,000, 9 at 100,000."""
    return max(5, min(30, round(30 * (1000 / pairs) ** 0.25)))


def resolve(settings: Settings, data: RawDataset) -> Settings:
    """Fill in what the user left open, for this training set."""
    pairs = len(data)
    epochs = settings.epochs or default_epochs(pairs)
    tier = next(tier for tier in _TIERS if pairs < tier.pairs_under)
    recipe: dict[str, Any] = {
        "epochs": epochs,
        "batch": tier.batch,
        "dropout": tier.dropout,
        "symbol_dropout": tier.symbol_dropout_with_features if settings.use_features else 0.01,
        "hallucination": 0.0,
        # Only AdamW decouples decay from the gradient; elsewhere this much would swamp it.
        "weight_decay": 0.1 if settings.optimizer == "adamw" else 0.0,
        "evaluate_every": math.ceil(epochs / _MOST_EVALUATIONS),
    }
    if settings.decoder in SLOT_SETTING:
        recipe[SLOT_SETTING[settings.decoder]] = default_slots(data)
    if settings.has_heads:
        recipe["num_heads"] = math.gcd(settings.hidden_size, 4)
    unset = {name: value for name, value in recipe.items() if getattr(settings, name) is None}
    return replace(settings, **unset)


def make_optimizer(network: nn.Module, settings: Settings) -> torch.optim.Optimizer:
    shared: dict[str, Any] = {"lr": settings.lr, "weight_decay": settings.weight_decay}
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), momentum=0.9, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(network.parameters(), betas=(0.9, 0.98), fused=True, **shared)


def learning_rate(settings: Settings, step: int, steps: int) -> float:
    """Unlike torch's OneCycleLR, this also serves runs of only a step or two."""
    if settings.scheduler == "constant":
        return settings.lr
    warm_up = int(_WARM_UP_SHARE * steps) if settings.scheduler == "one_cycle" else 0
    if step < warm_up:
        return settings.lr * ((step + 1) / warm_up)
    return settings.lr * ((1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up))) / 2)
