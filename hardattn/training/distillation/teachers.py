"""The teachers of distillation: how one is trained, and how it answers.

Models that read in opposite directions make different errors (Liu et al. 2016), so every second
teacher reads and writes its words from right to left.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from hardattn.dataset import RawDataset
from hardattn.models.devices import keeping_random_state
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.network import Network
from hardattn.models.vocabulary import Vocabularies
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import score_pairs
from hardattn.settings import ResolvedSettings
from hardattn.storage.checkpoint import Weights
from hardattn.training.analogy import Symbols
from hardattn.training.distillation.lemma_tags import LemmaTagStage, with_lemma_tags
from hardattn.training.recipe import tier_for, untrained_network
from hardattn.training.trainer import Trainer


def mirrored(data: RawDataset) -> RawDataset:
    """Return the rows with their sources and targets reversed."""
    targets = data.targets and [target[::-1] for target in data.targets]
    return RawDataset([source[::-1] for source in data.sources], targets, data.features)


class _RightToLeftStage(LemmaTagStage):
    def encode(self, data: RawDataset) -> list[Example]:
        return super().encode(mirrored(data))


def teacher_settings(settings: ResolvedSettings, pairs: int) -> ResolvedSettings:
    """Return the settings of an extra teacher. On little data, narrow teachers do better."""
    width, heads = tier_for(settings, pairs).teacher_width, settings.num_heads or 1
    size = heads * max(1, round(width * settings.hidden_size / heads))
    return replace(settings, hidden_size=size, lr=settings.lr / width)


def train_teacher(
    vocabularies: Vocabularies,
    settings: ResolvedSettings,
    data: RawDataset,
    right_to_left: bool,
    on_step: Callable[[], None],
) -> Weights:
    """Train a teacher from the seed in `settings`, and return its weights."""
    # A teacher passes on only its strings, so its alignments need no guidance.
    settings = replace(settings, alignment_prior=None)
    data = with_lemma_tags(replace(data, links=None))
    with keeping_random_state(device := torch.device(settings.device)):
        torch.manual_seed(settings.seed)
        network = untrained_network(vocabularies, settings, len(data)).to(device)
        stage = (_RightToLeftStage if right_to_left else LemmaTagStage)(network, settings, data)
        trainer = Trainer([stage], show=lambda progress: None if progress.finished else on_step())
        trainer.train()
    return trainer.result().weights


class Teacher(NamedTuple):
    """A trained network. Its methods take and return words in their usual direction."""

    network: Network
    right_to_left: bool

    def answers(self, data: RawDataset, limit: int) -> list[Symbols | None]:
        """Decode each row greedily. An answer of more than `limit` symbols is None."""
        data, step = self._as_trained(data), -1 if self.right_to_left else 1
        examples = encode_rows(data, self.network.vocabularies)
        decoded = decode_greedily(self.network, examples, data.sources, limit)
        return [None if each.truncated else tuple(each.symbols[::step]) for each in decoded]

    def scores(self, data: RawDataset) -> np.ndarray:
        """Return (pairs,) log P(target | source)."""
        examples = encode_rows(self._as_trained(data), self.network.vocabularies)
        return score_pairs(self.network, examples)

    def _as_trained(self, data: RawDataset) -> RawDataset:
        data = with_lemma_tags(data)
        return mirrored(data) if self.right_to_left else data
