"""The numbers of the training recipe, by effort and by the size of the training set.

training/recipe.py chooses among them. A table of epochs maps numbers of pairs to epochs.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Tier(NamedTuple):
    """The defaults for a small, a medium or a large training set."""

    batch: int
    lr: float
    weight_decay: float
    dropout: float
    optimizer: str = "adamw"
    scheduler: str = "averaged"
    hidden_size: int = 96
    hidden_layers: int = 1
    hallucination: float = 0.0
    teachers: int = 0
    epochs: dict[int, int] | None = None  # This replaces the tables below.
    # No setting overrides the following five.
    embedding_scale: float = 1.0  # The standard deviation of the initial embeddings.
    forget_bias: float = 0.0  # The initial bias of the LSTMs' forget gates.
    weight_dropout: float = 0.0  # The dropout on recurrent weights, as a multiple of `dropout`.
    teacher_width: float = 1.0  # The other teachers' hidden_size, as a share of the model's.
    words_for_analogy: int = 0  # The teachers inflect this many words under new bundles of tags.


MEDIUM_FROM, LARGE_FROM, FULL_LEXICON_FROM = 400, 4000, 20_000  # These count training pairs.
_SMALL = Tier(batch=10, lr=0.017, weight_decay=0.3, dropout=0.35, scheduler="one_cycle")
_MEDIUM = Tier(batch=20, lr=0.015, weight_decay=0.25, dropout=0.35, embedding_scale=0.5)
_LARGE = _MEDIUM._replace(batch=64, lr=0.008, weight_decay=0.1, dropout=0.2, hidden_layers=2)
TIERS_WITHOUT_TAGS = [_SMALL, _MEDIUM, _LARGE]
TIERS_WITH_TAGS = [
    _SMALL._replace(
        dropout=0.25,
        hallucination=0.9,
        teachers=4,
        forget_bias=1.5,
        weight_dropout=2.0,
        teacher_width=2 / 3,
    ),
    _MEDIUM._replace(weight_decay=0.18, dropout=0.2, words_for_analogy=90),
    _LARGE._replace(dropout=0.1),
]

EPOCHS_WITHOUT_TAGS = {100: 120, 1000: 52, 10_000: 16, 100_000: 8}
EPOCHS_WITH_TAGS = {100: 120, 1000: 56, 10_000: 22, 100_000: 8}
# Teachers share the training time, so each one gets fewer epochs.
EPOCHS_PER_TEACHER = {100: 72, 1000: 20}
LONE_TEACHER_SHARE_OF_EPOCHS = 0.85
DISTILLATION_EPOCHS = 3


class Effort(NamedTuple):
    """How an effort differs from the standard one."""

    settings: Mapping[str, Any] = {}  # `make_settings` takes these as its defaults.
    by_tier: Sequence[dict[str, Any]] = ({}, {}, {})  # The changes to each of the three tiers.
    for_full_lexicon: Mapping[str, Any] = {}  # Further changes for many pairs without tags.
    synthetic_per_pair: int = 30  # The synthetic sources that the teachers answer.
    most_synthetic: int = 5000


_QUICK = {
    "hidden_layers": 1,
    "scheduler": "linear",
    "teachers": 0,
    "epochs": {100: 60, 1000: 16, 8000: 2},
    "embedding_scale": 1.0,
    "words_for_analogy": 0,
}
EFFORTS = {
    "quick": Effort(
        settings={"embedding_size": 32, "hidden_size": 64, "optimizer": "muon"},
        by_tier=[
            _QUICK | {"batch": 16, "lr": 0.02},
            _QUICK | {"batch": 40, "lr": 0.025, "dropout": 0.15},
            _QUICK | {"batch": 96, "lr": 0.03, "dropout": 0.0},
        ],
    ),
    "standard": Effort(),
    "best": Effort(
        by_tier=[{"teachers": 10}, {"teachers": 4, "words_for_analogy": 300}, {"teachers": 4}],
        # A wide network pays on 33,000 words, but on 8,000 it is no better than the standard one.
        for_full_lexicon={
            "hidden_size": 192,
            "teachers": 0,
            "optimizer": "muon",
            "scheduler": "linear",
            "batch": 160,
            "lr": 0.024,
            "weight_decay": 0.07,
            "epochs": {FULL_LEXICON_FROM: 9},
        },
        synthetic_per_pair=100,
        most_synthetic=20_000,
    ),
}
