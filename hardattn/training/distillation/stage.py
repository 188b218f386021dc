"""The stage in which a model learns from its teachers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hardattn.dataset import RawDataset, concatenate, select_rows
from hardattn.models.devices import thread_count
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.network import Network
from hardattn.models.registry import trained_network
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings
from hardattn.settings.efforts import DISTILLATION_EPOCHS, EFFORTS
from hardattn.storage.checkpoint import Weights
from hardattn.training.analogy import new_bundles
from hardattn.training.distillation.agreement import agreed_answers
from hardattn.training.distillation.lemma_tags import knowing_lemmas
from hardattn.training.distillation.teachers import Teacher, teacher_settings, train_teacher
from hardattn.training.parallel import side_by_side
from hardattn.training.recipe import tier_for
from hardattn.training.stages import Stage, shuffled_epochs
from hardattn.training.synthetic import synthetic_sources, under_new_bundles
from hardattn.training.trainer import copy_weights

# An epoch repeats the real pairs, at most _MOST_REPEATS times, until they fill this many rows.
_REAL_ROWS_PER_EPOCH, _MOST_REPEATS = 1500, 3
_ROWS_ANSWERED_AT_ONCE = 2000
_ANSWERS_PER_STEP = 100  # One teacher gives about this many answers in the time of one step.


def stages_with_teachers(
    network: Network, settings: ResolvedSettings, data: RawDataset
) -> list[Stage]:
    """Return a stage of supervised training, and a stage of distillation for the last epochs."""
    # Distillation has many more rows, so it takes larger batches and needs less regularising.
    distilling = replace(
        settings,
        epochs=min(DISTILLATION_EPOCHS, settings.epochs - 1),
        batch=settings.batch + 25,
        lr=settings.lr * (0.5 if settings.scheduler == "averaged" else 0.8),
        dropout=min(settings.dropout, 0.1),
        weight_decay=min(settings.weight_decay, 0.1),
        hallucination=0.0,
    )
    supervised = Stage(network, replace(settings, epochs=settings.epochs - distilling.epochs), data)
    return [supervised, DistillationStage(supervised, distilling)]


class DistillationStage(Stage):
    """Train on the real pairs together with the teachers' answers to synthetic sources.

    Teacher 0 is the model itself, as the supervised stage left it. The others are trained in the
    same way from other seeds, and those with odd numbers read from right to left.
    """

    def __init__(self, supervised: Stage, settings: ResolvedSettings) -> None:
        data = supervised.data
        self.rng = np.random.default_rng([settings.seed, 0, 1])
        other = teacher_settings(supervised.settings, len(data))
        seeds = self.rng.integers(2**63, size=settings.teachers - 1).tolist()
        self.teacher_settings = [supervised.settings, *(replace(other, seed=s) for s in seeds)]
        self.repeats = min(_MOST_REPEATS, math.ceil(_REAL_ROWS_PER_EPOCH / len(data)))
        self.new_bundles = (
            new_bundles(data) if tier_for(settings, len(data)).words_for_analogy else {}
        )
        self.synthetic, self.origins = self._synthetic_rows(data, settings)
        self.steps_per_teacher = supervised.steps
        self.answering_steps = math.ceil(settings.teachers * len(self.origins) / _ANSWERS_PER_STEP)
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

    def resume(self, prepared: dict[str, Weights]) -> None:
        super().resume(prepared)
        self.steps_prepared = max(0, len(prepared) - 1) * self.steps_per_teacher

    def prepare(
        self, epochs_before: int, report: Callable[[], None], save: Callable[[], None]
    ) -> None:
        """Train the teachers that are missing, and let all of them answer the synthetic sources."""

        def advance(steps: int = 1) -> None:
            self.steps_prepared = min(self.steps_prepared + steps, self.preparation_steps)
            report()

        report()
        self.prepared.setdefault("0", copy_weights(self.network))
        numbers = range(self.settings.teachers)
        missing = [number for number in numbers if str(number) not in self.prepared]
        jobs = [self._job(number, epochs_before) for number in missing]
        for index, weights in side_by_side(jobs, thread_count(self.settings.threads), advance):
            self.prepared[str(missing[index])] = weights
            save()
        teachers, count = list(map(self._teacher, numbers)), len(self.synthetic)
        self.answered: list[Example] = []
        for start in range(0, count, _ROWS_ANSWERED_AT_ONCE):
            rows = range(start, min(count, start + _ROWS_ANSWERED_AT_ONCE))
            self.answered += self._answer(teachers, rows)
            advance(self.answering_steps * len(rows) // count)
        self.steps_prepared = self.preparation_steps

    def examples(self, epoch: int) -> Sequence[Example]:
        return self.with_repeats(self.real_examples * self.repeats + self.answered)

    def _synthetic_rows(
        self, data: RawDataset, settings: ResolvedSettings
    ) -> tuple[RawDataset, list[int]]:
        """Return the rows that the teachers will answer, and the real row that each comes from."""
        effort = EFFORTS[settings.effort]
        count = min(effort.synthetic_per_pair * len(data), max(effort.most_synthetic, len(data)))
        if not self.new_bundles:
            return synthetic_sources(data, count, self.rng)
        words = tier_for(settings, len(data)).words_for_analogy
        new, new_origins = under_new_bundles(data, self.new_bundles, words, self.rng)
        # A lone teacher is the model itself, which has nothing to tell it about known bundles.
        rest = max(0, count - len(new)) if settings.teachers > 1 else 0
        known, origins = synthetic_sources(data, rest, self.rng)
        return concatenate(known, new), origins + new_origins

    def _vocabularies(self, number: int) -> Vocabularies:
        own = self.network.vocabularies
        return knowing_lemmas(own, self.data) if number else own

    def _job(self, number: int, epochs: int) -> Callable[[Callable[[], None]], Weights]:
        settings = replace(self.teacher_settings[number], epochs=epochs, snapshots=0)
        vocabularies, right_to_left = self._vocabularies(number), number % 2 == 1
        return partial(train_teacher, vocabularies, settings, self.data, right_to_left)

    def _teacher(self, number: int) -> Teacher:
        settings, weights = self.teacher_settings[number], self.prepared[str(number)]
        return Teacher(
            trained_network(self._vocabularies(number), settings, weights), number % 2 == 1
        )

    def _answer(self, teachers: Sequence[Teacher], rows: Sequence[int]) -> list[Example]:
        """Label some synthetic rows. A row whose answer never ends is replaced by its origin."""
        data, real = select_rows(self.synthetic, rows), self.real_examples
        limit = 2 * max(len(each.target_ids) for each in real)
        answers = agreed_answers(teachers, data, limit, self.new_bundles)
        pairs = RawDataset(data.sources, [answer or () for answer in answers], data.features)
        labelled = zip(self.encode(pairs), answers, rows, strict=True)
        return [real[self.origins[row]] if said is None else new for new, said, row in labelled]
