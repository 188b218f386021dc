"""The training recipe: how to choose the settings that the user left open, from the data.

settings/efforts.py holds its numbers.
"""

import math
from bisect import bisect
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from torch import nn

from hardattn.alignment.phonetic_prior import suits_the_prior
from hardattn.dataset import RawDataset
from hardattn.errors import warn
from hardattn.models.network import Network
from hardattn.models.registry import make_network
from hardattn.models.slots import default_slots
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings, Settings, efforts
from hardattn.training.analogy import new_bundles
from hardattn.training.reduplication import repeats_stretches

_SYMBOL_DROPOUT = 0.01
_MAX_WEIGHT_DROPOUT = 0.7
_TUNED_HIDDEN_SIZE = 96  # A wider network gets a proportionally lower learning rate.
_EVALUATE_EVERY_EPOCH_UP_TO = 15
_EVALUATIONS, _EVALUATIONS_WITH_TEACHERS = 10, 3
_SHORT_RUN = 0.75  # A run is short if it has less than this share of the default epochs.


def tier_for(settings: Settings, pairs: int) -> efforts.Tier:
    """Return the defaults for this effort and this many training pairs."""
    size = bisect([efforts.MEDIUM_FROM, efforts.LARGE_FROM], pairs)
    tiers = efforts.TIERS_WITH_TAGS if settings.use_features else efforts.TIERS_WITHOUT_TAGS
    effort = efforts.EFFORTS[settings.effort]
    tier = tiers[size]._replace(**effort.by_tier[size])
    is_full_lexicon = pairs >= efforts.FULL_LEXICON_FROM and not settings.use_features
    return tier._replace(**effort.for_full_lexicon) if is_full_lexicon else tier


def _interpolated(epochs_by_pairs: dict[int, int], pairs: int) -> int:
    """Interpolate linearly on logarithmic scales."""
    sizes, epochs = np.log(list(epochs_by_pairs.items())).T
    return round(math.exp(np.interp(math.log(pairs), sizes, epochs)))


def default_epochs(pairs: int) -> int:
    """Return the epochs of a standard run on this many pairs without tags."""
    return _interpolated(efforts.EPOCHS_WITHOUT_TAGS, pairs)


def short_epochs(pairs: int, seen: int, least: int = 1) -> int:
    """Return the epochs that show a model about `seen` pairs, but no more than the default."""
    return min(default_epochs(pairs), max(least, round(seen / pairs)))


def resolve(settings: Settings, data: RawDataset) -> ResolvedSettings:
    """Choose every setting that was left open, for this training set."""
    pairs = len(data)
    tier, decoder = tier_for(settings, pairs), settings.decoder_entry
    teachers = _teachers(settings, data)
    epochs = settings.epochs or _epochs(settings, pairs, teachers)
    evaluations = _EVALUATIONS_WITH_TEACHERS if teachers else _EVALUATIONS
    interval = math.ceil(epochs / evaluations)
    optimizer, width = (
        settings.optimizer or tier.optimizer,
        settings.hidden_size or tier.hidden_size,
    )
    lr = tier.lr if optimizer == "muon" else min(tier.lr, decoder.max_lr)
    recipe: dict[str, Any] = {
        "hidden_size": width,
        "hidden_layers": tier.hidden_layers,
        "epochs": epochs,
        "batch": tier.batch,
        "lr": lr * min(1, _TUNED_HIDDEN_SIZE / width),
        "optimizer": optimizer,
        "scheduler": tier.scheduler,
        "dropout": tier.dropout,
        "symbol_dropout": _SYMBOL_DROPOUT,
        "hallucination": tier.hallucination,
        # Adam and SGD add the decay to the gradient, which this much decay would swamp.
        "weight_decay": tier.weight_decay if optimizer in ("adamw", "muon") else 0.0,
        "evaluate_every": 1 if epochs <= _EVALUATE_EVERY_EPOCH_UP_TO else interval,
    }
    if decoder.slot_setting:
        recipe["slots"] = default_slots(data)
    if settings.has_heads:
        recipe["num_heads"] = math.gcd(width, 4)
    chosen = {name: value for name, value in recipe.items() if getattr(settings, name) is None}
    chosen["teachers"] = teachers
    if settings.pointer is None:
        chosen["pointer"] = decoder.can_point and settings.allow_copy and repeats_stretches(data)
    if settings.alignment_prior == "auto":
        helps = decoder.has_lattice and suits_the_prior(data)
        chosen["alignment_prior"] = "phonetic" if helps else None
    return ResolvedSettings(**asdict(settings) | chosen)


def _epochs(settings: Settings, pairs: int, teachers: int) -> int:
    table = efforts.EPOCHS_WITH_TAGS if settings.use_features else efforts.EPOCHS_WITHOUT_TAGS
    # Where only the best effort has teachers, it takes the time to train each of them fully.
    usually_taught = tier_for(replace(settings, effort="standard"), pairs).teachers
    if teachers > 1 and (usually_taught or settings.effort != "best"):
        table = efforts.EPOCHS_PER_TEACHER
    epochs = _interpolated(tier_for(settings, pairs).epochs or table, pairs)
    if teachers == 1:  # Distillation then takes the place of the last epochs.
        epochs = round(efforts.LONE_TEACHER_SHARE_OF_EPOCHS * epochs)
    return epochs + efforts.DISTILLATION_EPOCHS if teachers else epochs


def _teachers(settings: Settings, data: RawDataset) -> int:
    pairs, tier = len(data), tier_for(settings, len(data))
    if settings.teachers and settings.epochs == 1:
        warn(
            f"teachers={settings.teachers} needs at least 2 epochs, because distillation follows "
            "supervised training. With epochs=1, the model is trained with teachers=0."
        )
        return 0
    if settings.teachers is not None:
        return settings.teachers
    # Teachers multiply the training time, which would defeat the purpose of a short run.
    usual_epochs = _interpolated(efforts.EPOCHS_PER_TEACHER, pairs) + efforts.DISTILLATION_EPOCHS
    is_short = (settings.epochs or math.inf) < _SHORT_RUN * usual_epochs
    worth_it = settings.decoder_entry.has_lattice and not is_short
    worth_it |= settings.effort == "best" and settings.epochs != 1
    if not worth_it:
        return 0
    # Without other teachers, a model can still teach itself new bundles by analogy.
    return tier.teachers or int(bool(tier.words_for_analogy and new_bundles(data)))


def weight_dropout(settings: ResolvedSettings, pairs: int) -> float:
    """Return the dropout rate for recurrent weights, which is a multiple of `dropout`."""
    return min(tier_for(settings, pairs).weight_dropout * settings.dropout, _MAX_WEIGHT_DROPOUT)


def untrained_network(
    vocabularies: Vocabularies, settings: ResolvedSettings, pairs: int
) -> Network:
    """Return a network with the initial weights that suit a training set of this size."""
    network, tier = make_network(vocabularies, settings), tier_for(settings, pairs)
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            # Training reshapes small embeddings sooner, which helps unless data is very scarce.
            module.weight.data *= tier.embedding_scale
        elif isinstance(module, nn.LSTM):
            _, forget, _, _ = module.get_parameter("bias_ih_l0").data.chunk(4)
            forget += tier.forget_bias
    return network
