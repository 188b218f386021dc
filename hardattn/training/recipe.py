"""The training recipe: how to choose the settings that the user left open, from the data.

docs/settings.md shows these choices as tables.
"""

import math
import warnings
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from hardattn.alignment.phonetic_prior import are_related_words_in_ipa
from hardattn.dataset import RawDataset
from hardattn.models.network import Network
from hardattn.models.registry import make_network
from hardattn.models.slots import default_slots
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings, Settings

_ALL_EVALUATED_UP_TO, _EVALUATIONS_BEYOND = 15, 10
_TUNED_HIDDEN_SIZE = 96
_MAX_WEIGHT_DROPOUT = 0.7

# These are the epochs for each number of pairs, with features (True) and without.
_EPOCHS = {
    True: {100: 120, 1000: 56, 10_000: 22, 100_000: 8},
    False: {100: 120, 1000: 52, 10_000: 16, 100_000: 8},
}
# Teachers share the training time, so each one gets fewer epochs.
_TEACHER_EPOCHS = {100: 72, 1000: 20}
_QUICK_EPOCHS = {100: 60, 1000: 16, 8000: 2}
_DISTILLATION_EPOCHS = 3
_EVALUATIONS_WITH_TEACHERS = 3
_SHORT_RUN = 0.75  # A run is short if it has less than this share of the default epochs.
# These are the synthetic sources for each pair, and the most in all unless there are more pairs.
_SYNTHETIC = {"quick": (30, 5000), "standard": (30, 5000), "best": (100, 20_000)}
_MIN_REAL_ROWS = 1500
# Fine-tuning takes a share of the steps of training, within bounds.
_FINE_TUNING_SHARE, _FINE_TUNING_STEPS = 0.1, (150, 400)
_FINE_TUNING_EPOCHS = 10
_NEW_SHARE, _MOST_REPEATS = 0.25, 6  # These say how much of an epoch the new rows fill.


class _Tier(NamedTuple):
    """The defaults for training sets up to a certain size."""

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
    teacher_width: float = 1.0  # The other teachers' hidden_size, as a share of the model's.
    # These two apply only with teachers, so that a run saved in format 1 or 2 can be repeated.
    weight_dropout: float = 0.0  # This is a multiple of dropout.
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


# Each effort changes these defaults in the three tiers.
_QUICK = {"hidden_layers": 1, "scheduler": "linear", "teachers": 0, "embedding_scale": 1.0}
_CHANGES: dict[str, list[dict[str, Any]]] = {
    "quick": [
        _QUICK | {"batch": 16, "lr": 0.02},
        _QUICK | {"batch": 40, "lr": 0.025, "dropout": 0.15},
        _QUICK | {"batch": 96, "lr": 0.03, "dropout": 0.0},
    ],
    "standard": [{}, {}, {}],
    "best": [{"teachers": 10}, {"teachers": 4}, {"teachers": 4}],
}


def _tier(settings: Settings, pairs: int) -> _Tier:
    tiers = zip(_TIERS[bool(settings.use_features)], _CHANGES[settings.effort], strict=True)
    return next(tier._replace(**changes) for tier, changes in tiers if pairs < tier.pairs_under)


def _interpolated(epochs_by_pairs: dict[int, int], pairs: int) -> int:
    """Interpolate linearly on logarithmic scales."""
    sizes, epochs = np.log(list(epochs_by_pairs.items())).T
    return round(math.exp(np.interp(math.log(pairs), sizes, epochs)))


def default_epochs(pairs: int, *, use_features: bool = False, teachers: int = 0) -> int:
    """Return the epochs of a full run on this many pairs."""
    if teachers:
        return _interpolated(_TEACHER_EPOCHS, pairs) + _DISTILLATION_EPOCHS
    return _interpolated(_EPOCHS[use_features], pairs)


def short_epochs(pairs: int, seen: int, least: int = 1) -> int:
    """Return the epochs that show a model about `seen` pairs, but no more than the default."""
    return min(default_epochs(pairs), max(least, round(seen / pairs)))


def resolve(settings: Settings, data: RawDataset) -> ResolvedSettings:
    """Choose every setting that was left open, for this training set."""
    pairs = len(data)
    tier, decoder = _tier(settings, pairs), settings.decoder_entry
    teachers = _teachers(settings, pairs)
    epochs = settings.epochs or _epochs(settings, pairs, teachers)
    evaluations = _EVALUATIONS_WITH_TEACHERS if teachers else _EVALUATIONS_BEYOND
    lr = tier.lr if settings.optimizer == "muon" else min(tier.lr, decoder.max_lr)
    recipe: dict[str, Any] = {
        "split_hangul": False,
        "hidden_layers": tier.hidden_layers,
        "epochs": epochs,
        "batch": tier.batch,
        "lr": lr * min(1, _TUNED_HIDDEN_SIZE / settings.hidden_size),
        "scheduler": tier.scheduler,
        "dropout": tier.dropout,
        "symbol_dropout": 0.01,
        "hallucination": tier.hallucination,
        # Adam and SGD add the decay to the gradient, which this much decay would swamp.
        "weight_decay": tier.weight_decay if settings.optimizer in ("adamw", "muon") else 0.0,
        "evaluate_every": 1 if epochs <= _ALL_EVALUATED_UP_TO else math.ceil(epochs / evaluations),
    }
    if decoder.slot_setting:
        recipe[decoder.slot_setting] = default_slots(data)
    if settings.has_heads:
        recipe["num_heads"] = math.gcd(settings.hidden_size, 4)
    chosen = {name: value for name, value in recipe.items() if getattr(settings, name) is None}
    chosen["teachers"] = teachers
    if settings.alignment_prior == "auto":
        helps = decoder.has_lattice and are_related_words_in_ipa(data)
        chosen["alignment_prior"] = "phonetic" if helps else None
    return ResolvedSettings(**asdict(settings) | chosen)


def _epochs(settings: Settings, pairs: int, teachers: int) -> int:
    distilling = _DISTILLATION_EPOCHS if teachers else 0
    if settings.effort == "quick":
        return _interpolated(_QUICK_EPOCHS, pairs) + distilling
    use_features = bool(settings.use_features)
    if (
        settings.effort == "best"
        and not _tier(replace(settings, effort="standard"), pairs).teachers
    ):
        return default_epochs(pairs, use_features=use_features) + distilling
    return default_epochs(pairs, use_features=use_features, teachers=teachers)


def _teachers(settings: Settings, pairs: int) -> int:
    if settings.teachers and settings.epochs == 1:
        warnings.warn(
            f"teachers={settings.teachers} needs at least 2 epochs, because distillation follows "
            "supervised training. With epochs=1, the model is trained with teachers=0.",
            stacklevel=5,
        )
        return 0
    if settings.teachers is not None:
        return settings.teachers
    # Teachers multiply the training time, which would defeat the purpose of a short run.
    is_short = (settings.epochs or math.inf) < _SHORT_RUN * default_epochs(pairs, teachers=1)
    gains = settings.decoder_entry.has_lattice and not is_short
    gains |= settings.effort == "best" and settings.epochs != 1
    return _tier(settings, pairs).teachers if gains else 0


def distillation_settings(settings: ResolvedSettings) -> ResolvedSettings:
    """Return the settings of the last epochs. With many more rows, they need less regularising."""
    return replace(
        settings,
        epochs=min(_DISTILLATION_EPOCHS, settings.epochs - 1),
        batch=settings.batch + 25,
        lr=settings.lr * (0.5 if settings.scheduler == "averaged" else 0.8),
        dropout=min(settings.dropout, 0.1),
        weight_decay=min(settings.weight_decay, 0.1),
        hallucination=0.0,
    )


def distillation_sizes(settings: Settings, pairs: int) -> tuple[int, int]:
    """Return the number of synthetic sources, and how often an epoch repeats the real pairs."""
    per_pair, most = _SYNTHETIC[settings.effort]
    synthetic = min(per_pair * pairs, max(most, pairs))
    return synthetic, min(3, math.ceil(_MIN_REAL_ROWS / pairs))


def teacher_settings(settings: ResolvedSettings, pairs: int) -> ResolvedSettings:
    """Return the settings of an extra teacher. On little data, narrow teachers do better."""
    width, heads = _tier(settings, pairs).teacher_width, settings.num_heads or 1
    size = heads * max(1, round(width * settings.hidden_size / heads))
    return replace(settings, hidden_size=size, lr=settings.lr / width)


def fine_tuning_settings(settings: ResolvedSettings, *, gentle: bool) -> ResolvedSettings:
    """Return the settings for teaching new rows to a trained model."""
    settings = replace(
        settings,
        epochs=_FINE_TUNING_EPOCHS,
        scheduler="one_cycle",
        hallucination=0.0,
        teachers=0,
        patience=None,
        snapshots=0,
    )
    if settings.optimizer == "muon":  # Muon takes full steps even when little is left to learn.
        settings = replace(settings, optimizer="adamw", lr=settings.lr / 2)
    if not gentle:
        return replace(settings, lr=0.5 * settings.lr)
    # The rows should move the model only as far as they must, and noise would move it further.
    return replace(
        settings, lr=0.15 * settings.lr, dropout=0.0, symbol_dropout=0.0, weight_decay=0.0
    )


def fine_tuning_sizes(settings: ResolvedSettings, new: int, old: int) -> tuple[int, int]:
    """Return how often an epoch of fine-tuning repeats the new rows, and its number of old rows."""
    trained = settings.epochs * max(1, settings.teachers) * old / settings.batch
    steps = np.clip(_FINE_TUNING_SHARE * trained, *_FINE_TUNING_STEPS)
    rows = steps * settings.batch / _FINE_TUNING_EPOCHS
    repeats = int(np.clip(round(_NEW_SHARE * rows / new), 1, _MOST_REPEATS))
    return repeats, max(round(rows) - repeats * new, min(new, old))


def weight_dropout(settings: ResolvedSettings, pairs: int) -> float:
    """Return the dropout rate for recurrent weights, which is a multiple of `dropout`."""
    rate = _tier(settings, pairs).weight_dropout * settings.dropout
    return min(rate, _MAX_WEIGHT_DROPOUT) if settings.teachers else 0.0


def untrained_network(
    vocabularies: Vocabularies, settings: ResolvedSettings, pairs: int
) -> Network:
    """Return a network with the initial weights that suit a training set of this size."""
    network, tier = make_network(vocabularies, settings), _tier(settings, pairs)
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            # Training reshapes small embeddings sooner, which helps unless data is very scarce.
            module.weight.data *= tier.embedding_scale
        elif isinstance(module, nn.LSTM) and settings.teachers:
            _, forget, _, _ = module.get_parameter("bias_ih_l0").data.chunk(4)
            forget += tier.forget_bias
    return network
