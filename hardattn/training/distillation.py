"""Sequence-level knowledge distillation (Kim and Rush 2016) on synthetic sources.

On little data, models with different seeds make different errors, so their ensemble beats each of
them. A model can learn most of that gain by training on the ensemble's answers to new sources.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from hardattn.dataset import RawDataset
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.network import Network
from hardattn.search.decoding import decode_with_beam
from hardattn.settings import ResolvedSettings
from hardattn.training import recipe
from hardattn.training.history import Weights
from hardattn.training.stages import Stage, shuffled_epochs
from hardattn.training.synthetic import synthetic_sources
from hardattn.training.trainer import Trainer, keeping_random_state

_BEAM_WIDTH = 2


class DistillationStage(Stage):
    """Train on the real pairs together with the teachers' answers to synthetic sources.

    The first teacher is the model itself, as the supervised stage left it. The others are trained
    in the same way from other seeds.
    """

    def __init__(self, supervised: Stage, settings: ResolvedSettings) -> None:
        data = supervised.data
        self.teacher_settings = supervised.settings
        self.rng = np.random.default_rng([settings.seed, 0, 1])
        self.seeds = self.rng.integers(2**63, size=settings.teachers - 1).tolist()
        self.preparation_steps = len(self.seeds) * supervised.steps
        count, self.repeats = recipe.distillation_sizes(len(data))
        self.synthetic, self.origins = synthetic_sources(data, count, self.rng)
        super().__init__(supervised.network, settings, data)

    def plan_epochs(self) -> list[list[np.ndarray]]:
        # The answers are not known yet, so a synthetic row is given the memory cost of its origin.
        real = self.real_examples * self.repeats
        alike = real + [self.real_examples[row] for row in self.origins]
        costs = self.network.memory_costs(self.with_repeats(alike))
        rows = self.with_repeats(real + encode_rows(self.synthetic, self.network.vocabularies))
        return shuffled_epochs(rows, costs, self.settings, self.rng)

    def prepare(self, weights: Weights, epochs_before: int, on_step: Callable[[], None]) -> None:
        """Train the other teachers, and let all the teachers answer the synthetic sources."""
        first_teacher = deepcopy(self.network).eval()
        first_teacher.load_state_dict(weights)
        with keeping_random_state(self.network.device):
            others = [self._train_teacher(seed, epochs_before, on_step) for seed in self.seeds]
        self.answered = self._answer([first_teacher, *others])

    def examples(self, epoch: int) -> Sequence[Example]:
        return self.with_repeats(self.real_examples * self.repeats + self.answered)

    def _train_teacher(self, seed: int, epochs: int, on_step: Callable[[], None]) -> Network:
        torch.manual_seed(seed)
        pairs = len(self.data)
        settings = replace(self.teacher_settings, seed=seed, epochs=epochs, snapshots=0)
        settings = recipe.teacher_settings(settings, pairs)
        network = recipe.untrained_network(self.network.vocabularies, settings, pairs)
        stage = Stage(network.to(self.network.device), settings, self.data)
        trainer = Trainer([stage], show=lambda _: on_step())
        trainer.train()
        return trainer.kept_network

    def _answer(self, teachers: list[Network]) -> list[Example]:
        """Label the synthetic rows. A row whose answer never ends is replaced by its origin."""
        data, real, vocabularies = self.synthetic, self.real_examples, self.network.vocabularies
        limit = 2 * max(len(example.target_ids) for example in real)
        examples = encode_rows(data, vocabularies)
        members = [(teacher, examples) for teacher in teachers]
        answers = decode_with_beam(members, data.sources, _BEAM_WIDTH, limit)
        pairs = RawDataset(data.sources, [answer.symbols for answer in answers], data.features)
        rows = zip(self.encode(pairs), answers, self.origins, strict=True)
        return [real[origin] if answer.truncated else new for new, answer, origin in rows]
