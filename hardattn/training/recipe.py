"""The settings that depend on the data."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from hardattn.dataset import RawDataset
from hardattn.decoders import DECODERS
from hardattn.models.network import Network
from hardattn.models.registry import make_network
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import SLOT_SETTING, Settings
from hardattn.training.slots import default_slots

_ALL_EVALUATED_UP_TO, _EVALUATIONS_BEYOND = 15, 10
_TUNED_HIDDEN_SIZE = 96
_MOST_WEIGHT_DROPOUT = 0.7

# Epochs by the number of pairs, with features and without.
_EPOCHS = {
    True: {100: 120, 1000: 56, 10_000: 22, 100_000: 8},
    False: {100: 120, 1000: 52, 10_000: 16, 100_000: 8},
}
# The same for each teacher, as they share the time.
_TEACHER_EPOCHS = {100: 72, 1000: 20}
_TAUGHT_EPOCHS = 3
_EVALUATIONS_WITH_TEACHERS = 3
_MADE_UP_PER_PAIR, _MOST_MADE_UP, _LEAST_REPEATED = 30, 5000, 1500


class _Tier(NamedTuple):
    pairs_under: float
    hidden_layers: int
    batch: int
    lr: float
    scheduler: str
    weight_decay: float
    dropout: float
    hallucination: float
    teachers: int
    embedding_scale: float
    teacher_width: float = 1.0  # of the other teachers, as a share of hidden_size
    # These two apply only with teachers, so that a run saved in format 1 or 2 can be repeated.
    weight_dropout: float = 0.0  # as a multiple of dropout
    forget_bias: float = 0.0


_TIERS = {
    True: [
        _Tier(400, 1, 10, 0.017, "one_cycle", 0.3, 0.25, 0.9, 4, 1.0)._replace(
            teacher_width=2 / 3, weight_dropout=2.0, forget_bias=1.5
        ),
        _Tier(4000, 1, 20, 0.015, "averaged", 0.18, 0.2, 0.0, 0, 0.5),
        _Tier(math.inf, 2, 64, 0.008, "averaged", 0.1, 0.1, 0.0, 0, 0.5),
    ],
    False: [
        _Tier(400, 1, 10, 0.017, "one_cycle", 0.3, 0.35, 0.0, 0, 1.0),
        _Tier(4000, 1, 20, 0.015, "averaged", 0.25, 0.35, 0.0, 0, 0.5),
        _Tier(math.inf, 2, 64, 0.008, "averaged", 0.1, 0.2, 0.0, 0, 0.5),
    ],
}


def _tier(settings: Settings, pairs: int) -> _Tier:
    return next(tier for tier in _TIERS[settings.use_features] if pairs < tier.pairs_under)


def _interpolated(epochs_by_pairs: dict[int, int], pairs: int) -> int:
    """Along straight lines on logarithmic scales."""
    sizes, epochs = np.log(list(epochs_by_pairs.items())).T
    return round(math.exp(np.interp(math.log(pairs), sizes, epochs)))


def default_epochs(pairs: int, *, use_features: bool = False, taught: bool = False) -> int:
    if taught:
        return _interpolated(_TEACHER_EPOCHS, pairs) + _TAUGHT_EPOCHS
    return _interpolated(_EPOCHS[use_features], pairs)


def short_epochs(pairs: int, seen: int, least: int = 1) -> int:
    """Epochs in which about `seen` pairs go by, but never more than the default."""
    return min(default_epochs(pairs), max(least, round(seen / pairs)))


def resolve(settings: Settings, data: RawDataset) -> Settings:
    """Fill in what the user left open, for this training set."""
    pairs = len(data)
    tier = _tier(settings, pairs)
    teachers = settings.teachers
    if teachers is None:
        # Whoever sets the length of training expects that much work, not several times as much.
        plain = settings.epochs or settings.patience or settings.decoder == "soft"
        teachers = 0 if plain else tier.teachers
    epochs = settings.epochs or default_epochs(
        pairs, use_features=settings.use_features, taught=bool(teachers)
    )
    evaluations = _EVALUATIONS_WITH_TEACHERS if teachers else _EVALUATIONS_BEYOND
    lr = min(tier.lr, DECODERS[str(settings.decoder)].highest_lr)
    # Hiding symbols serves the same end as made-up stems, so a user who sets it gets that alone.
    needs_stems = settings.symbol_dropout is None
    recipe: dict[str, Any] = {
        "hidden_layers": tier.hidden_layers,
        "epochs": epochs,
        "teachers": teachers,
        "batch": tier.batch,
        "lr": lr * min(1, _TUNED_HIDDEN_SIZE / settings.hidden_size),
        "scheduler": tier.scheduler,
        "dropout": tier.dropout,
        "symbol_dropout": 0.01,
        "hallucination": tier.hallucination if needs_stems else 0.0,
        # Only AdamW decouples decay from the gradient; elsewhere this much would swamp it.
        "weight_decay": tier.weight_decay if settings.optimizer == "adamw" else 0.0,
        "evaluate_every": 1 if epochs <= _ALL_EVALUATED_UP_TO else math.ceil(epochs / evaluations),
    }
    if settings.decoder in SLOT_SETTING:
        recipe[SLOT_SETTING[settings.decoder]] = default_slots(data)
    if settings.has_heads:
        recipe["num_heads"] = math.gcd(settings.hidden_size, 4)
    unset = {name: value for name, value in recipe.items() if getattr(settings, name) is None}
    return replace(settings, **unset)


class Lesson(NamedTuple):
    """The last epochs of a run with teachers."""

    settings: Settings
    made_up_pairs: int
    repeats: int  # of the real pairs in each epoch


def lesson_for(settings: Settings, pairs: int) -> Lesson:
    """There are many more rows now, so batches grow and regularising eases."""
    assert settings.epochs
    assert settings.batch
    assert settings.lr
    eased = replace(
        settings,
        epochs=min(_TAUGHT_EPOCHS, settings.epochs - 1),
        batch=settings.batch + 25,
        lr=settings.lr * (0.5 if settings.scheduler == "averaged" else 0.8),
        dropout=min(settings.dropout or 0.0, 0.1),
        weight_decay=min(settings.weight_decay or 0.0, 0.1),
    )
    made_up = min(_MADE_UP_PER_PAIR * pairs, max(_MOST_MADE_UP, pairs))
    return Lesson(eased, made_up, repeats=min(3, math.ceil(_LEAST_REPEATED / pairs)))


def other_teacher(settings: Settings, pairs: int, seed: int) -> Settings:
    """On a hundred pairs, narrow teachers are both faster and better."""
    assert settings.lr
    width, heads = _tier(settings, pairs).teacher_width, settings.num_heads or 1
    size = heads * max(1, round(width * settings.hidden_size / heads))
    return replace(settings, seed=seed, hidden_size=size, lr=settings.lr / width)


def weight_dropout(settings: Settings, pairs: int) -> float:
    """The rate for recurrent weights. It follows `dropout`, so that 0 there turns off both."""
    rate = _tier(settings, pairs).weight_dropout * (settings.dropout or 0.0)
    return min(rate, _MOST_WEIGHT_DROPOUT) if settings.teachers else 0.0


def untrained_network(vocabularies: Vocabularies, settings: Settings, pairs: int) -> Network:
    """Small embeddings are reshaped sooner, which pays unless there is little to learn from."""
    network, tier = make_network(vocabularies, settings), _tier(settings, pairs)
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            module.weight.data *= tier.embedding_scale
        elif isinstance(module, nn.LSTM) and settings.teachers:
            _, forget, _, _ = module.get_parameter("bias_ih_l0").data.chunk(4)
            forget += tier.forget_bias
    return network
