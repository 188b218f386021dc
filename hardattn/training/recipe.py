"""The settings that depend on the data, and the optimiser that they describe."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from hardattn.dataset import RawDataset
from hardattn.decoders import DECODERS
from hardattn.settings import SLOT_SETTING, Settings
from hardattn.training.slots import default_slots

_WARM_UP_SHARE = 0.15
_ALL_EVALUATED_UP_TO, _EVALUATIONS_BEYOND = 15, 10
_EPOCHS_BY_PAIRS = {100: 120, 1000: 32, 10_000: 16, 100_000: 8}
_TUNED_HIDDEN_SIZE = 96


class _Tier(NamedTuple):
    pairs_under: float
    hidden_layers: int
    batch: int
    lr: float
    scheduler: str
    weight_decay: float
    dropout_with_features: float
    dropout_without: float
    hallucination: float


_TIERS = [
    _Tier(400, 1, 10, 0.015, "one_cycle", 0.3, 0.3, 0.35, 0.9),
    _Tier(4000, 1, 20, 0.015, "averaged", 0.1, 0.25, 0.35, 0.0),
    _Tier(math.inf, 2, 64, 0.008, "averaged", 0.05, 0.1, 0.2, 0.0),
]


def default_epochs(pairs: int) -> int:
    """Fewer passes over more data, along straight lines on logarithmic scales."""
    sizes, epochs = np.log(list(_EPOCHS_BY_PAIRS.items())).T
    return round(math.exp(np.interp(math.log(pairs), sizes, epochs)))


def short_epochs(pairs: int, seen: int, least: int = 1) -> int:
    """Epochs in which about `seen` pairs go by, but never more than the default."""
    return min(default_epochs(pairs), max(least, round(seen / pairs)))


def resolve(settings: Settings, data: RawDataset) -> Settings:
    """Fill in what the user left open, for this training set."""
    pairs = len(data)
    epochs = settings.epochs or default_epochs(pairs)
    tier = next(tier for tier in _TIERS if pairs < tier.pairs_under)
    lr = min(tier.lr, DECODERS[str(settings.decoder)].highest_lr)
    # Hiding symbols serves the same end as made-up stems, so a user who sets it gets that alone.
    needs_stems = settings.use_features and settings.symbol_dropout is None
    recipe: dict[str, Any] = {
        "hidden_layers": tier.hidden_layers,
        "epochs": epochs,
        "batch": tier.batch,
        "lr": lr * min(1, _TUNED_HIDDEN_SIZE / settings.hidden_size),
        "scheduler": tier.scheduler,
        "dropout": tier.dropout_with_features if settings.use_features else tier.dropout_without,
        "symbol_dropout": 0.01,
        "hallucination": tier.hallucination if needs_stems else 0.0,
        # Only AdamW decouples decay from the gradient; elsewhere this much would swamp it.
        "weight_decay": tier.weight_decay if settings.optimizer == "adamw" else 0.0,
        "evaluate_every": (
            1 if epochs <= _ALL_EVALUATED_UP_TO else math.ceil(epochs / _EVALUATIONS_BEYOND)
        ),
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
    assert settings.lr
    if settings.scheduler == "constant":
        return settings.lr
    warm_up = int(_WARM_UP_SHARE * steps) if settings.scheduler != "cosine" else 0
    if step < warm_up:
        return settings.lr * ((step + 1) / warm_up)
    left = (1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up))) / 2
    return settings.lr * ((1 + left) / 2 if settings.scheduler == "averaged" else left)
