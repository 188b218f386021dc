"""Sequence-level knowledge distillation (Kim and Rush 2016) on synthetic sources.

Models with different seeds make different errors, so their ensemble beats each of them. A model
can learn most of that gain by training on the ensemble's answers to new sources.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hardattn.dataset import RawDataset, select_rows
from hardattn.models.devices import keeping_random_state, thread_count
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.registry import make_network
from hardattn.settings import ResolvedSettings
from hardattn.storage.history import Weights
from hardattn.training import recipe
from hardattn.training.parallel import side_by_side
from hardattn.training.stages import Stage, shuffled_epochs
from hardattn.training.synthetic import synthetic_sources
from hardattn.training.teachers import Teacher, agreed_answers, train_teacher

_ROWS_ANSWERED_AT_ONCE = 2000
_ANSWERS_PER_STEP = 100  # One teacher gives about this many answers in the time of one step.


class DistillationStage(Stage):
    """Train on the real pairs together with the teachers' answers to synthetic sources.

    Teacher 0 is the model itself, as the supervised stage left it. The others are trained in the
    same way from other seeds, and those with odd numbers read from right to left.
    """

    def __init__(self, supervised: Stage, settings: ResolvedSettings) -> None:
        data = supervised.data
        self.rng = np.random.default_rng([settings.seed, 0, 1])
        other = recipe.teacher_settings(supervised.settings, len(data))
        seeds = self.rng.integers(2**63, size=settings.teachers - 1).tolist()
        self.teacher_settings = [supervised.settings, *(replace(other, seed=s) for s in seeds)]
        count, self.repeats = recipe.distillation_sizes(settings, len(data))
        self.synthetic, self.origins = synthetic_sources(data, count, self.rng)
        self.steps_per_teacher = supervised.steps
        self.answering_steps = math.ceil(settings.teachers * count / _ANSWERS_PER_STEP)
        self.preparation_steps = len(seeds) * supervised.steps + self.answering_steps
        super().__init__(supervised.network, settings, data)

    def plan_epochs(self) -> list[list[np.ndarray]]:
        real = self.real_examples * self.repeats
        rows = self.with_repeats(real + encode_rows(self.synthetic, self.network.vocabularies))
        alike = self.with_repeats(real + [self.real_examples[row] for row in self.origins])
        costs = []
        for row, origin in zip(rows, alike, strict=True):
            # The answers are not known yet. Expect a word to grow as much as its origin does.
            length = len(row.source_ids)
            growth = origin.copyable.shape[1] - len(origin.source_ids)
            costs.append(self.network.memory_cost(length, max(1, length + growth)))
        return shuffled_epochs(rows, costs, self.settings, self.rng)

    def prepare(
        self,
        teachers: dict[int, Weights],
        epochs_before: int,
        on_progress: Callable[[int], None],
        save: Callable[[], None],
    ) -> None:
        """Train the teachers that are missing, and let all of them answer the synthetic sources."""
        done = (len(teachers) - 1) * self.steps_per_teacher
        on_progress(done)

        def count_step() -> None:
            nonlocal done
            on_progress(done := done + 1)

        missing = [number for number in range(self.settings.teachers) if number not in teachers]
        jobs = [self._job(number, epochs_before) for number in missing]
        for index, weights in side_by_side(jobs, thread_count(self.settings.threads), count_step):
            teachers[missing[index]] = weights
            save()
        panel = [self._teacher(number, teachers[number]) for number in sorted(teachers)]
        self.answered: list[Example] = []
        for start in range(0, count := len(self.synthetic), _ROWS_ANSWERED_AT_ONCE):
            on_progress(done + self.answering_steps * start // count)
            self.answered += self._answer(panel, range(count)[start:][:_ROWS_ANSWERED_AT_ONCE])

    def examples(self, epoch: int) -> Sequence[Example]:
        return self.with_repeats(self.real_examples * self.repeats + self.answered)

    def _job(self, number: int, epochs: int) -> Callable[[Callable[[], None]], Weights]:
        settings = replace(self.teacher_settings[number], epochs=epochs, snapshots=0)
        vocabularies, right_to_left = self.network.vocabularies, number % 2 == 1
        return partial(train_teacher, vocabularies, settings, self.data, right_to_left)

    def _teacher(self, number: int, weights: Weights) -> Teacher:
        with keeping_random_state(self.network.device):
            network = make_network(self.network.vocabularies, self.teacher_settings[number])
        network.load_state_dict(weights)
        return Teacher(network.to(self.network.device).eval(), number % 2 == 1)

    def _answer(self, teachers: Sequence[Teacher], rows: Sequence[int]) -> list[Example]:
        """Label some synthetic rows. A row whose answer never ends is replaced by its origin."""
        data, real = select_rows(self.synthetic, rows), self.real_examples
        answers = agreed_answers(teachers, data, 2 * max(len(each.target_ids) for each in real))
        pairs = RawDataset(data.sources, [answer or () for answer in answers], data.features)
        labelled = zip(self.encode(pairs), answers, rows, strict=True)
        return [real[self.origins[row]] if said is None else new for new, said, row in labelled]
