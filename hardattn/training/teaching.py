"""Distillation: a model ends its training on what an ensemble answers to made-up sources.

On little data, models of different seeds err in different places, and their ensemble beats each.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from hardattn.dataset import RawDataset
from hardattn.models.encoders import Dropout
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.network import Network
from hardattn.search.decoding import decode
from hardattn.settings import Settings
from hardattn.training.batches import plan_epoch
from hardattn.training.history import EpochRecord, Outcome, Weights
from hardattn.training.loop import Stage, Trainer, copy_weights, keeping_random_state
from hardattn.training.made_up import made_up_sources
from hardattn.training.recipe import lesson_for, other_teacher, untrained_network

_BEAM = 2
_UNTAUGHT = "untaught/"


class TaughtTrainer(Trainer):
    """Trains alone, then trains the other teachers, then learns from them and its earlier self."""

    def __init__(
        self,
        network: Network,
        settings: Settings,
        train_data: RawDataset,
        dev_data: RawDataset | None,
    ) -> None:
        assert settings.epochs
        assert settings.teachers
        self.lesson = lesson = lesson_for(settings, len(train_data))
        assert lesson.settings.epochs
        assert lesson.settings.batch
        self.epochs_alone = settings.epochs - lesson.settings.epochs
        self.alone = replace(settings, epochs=self.epochs_alone, snapshots=0)
        super().__init__(network, settings, train_data, dev_data)
        self.train_data = train_data
        rng = np.random.default_rng([settings.seed, 0, 1])
        self.seeds = rng.integers(2**63, size=settings.teachers - 1).tolist()
        self.made_up, self.origins = made_up_sources(train_data, lesson.made_up_pairs, rng)

        # Batches are planned before the answers are known, so each row counts as its origin.
        like = [self.examples[row] for row in self.origins]
        real = self.examples * lesson.repeats
        loads = network.loads(real + like)
        rows = real + encode_rows(self.made_up, network.vocabularies)
        self.plan[self.epochs_alone :] = [
            plan_epoch(rows, loads, lesson.settings.batch, rng)
            for _ in range(lesson.settings.epochs)
        ]
        self.steps_alone = sum(map(len, self.plan[: self.epochs_alone]))
        self.others_steps = 0  # taken so far
        self.untaught: Weights = {}
        self.taught_examples: list[Example] = []

    def state(self) -> Weights:
        return super().state() | {_UNTAUGHT + k: v for k, v in self.untaught.items()}

    def resume(self, outcome: Outcome, state: Weights) -> None:
        """The other teachers are not saved, and are trained again if they are needed."""
        super().resume(outcome, state)
        kept = [key for key in state if key.startswith(_UNTAUGHT)]
        self.untaught = {key.removeprefix(_UNTAUGHT): state[key] for key in kept}

    def _progress(self) -> tuple[int, int]:
        others = len(self.seeds) * self.steps_alone
        done = others if self.taught_examples else min(self.others_steps, others)
        return self.step + done, self.steps + others

    def _rank(self, record: EpochRecord) -> tuple[float, ...]:
        """Taught epochs come first: a small dev set would often miss that they are better."""
        return record.epoch <= self.epochs_alone, *super()._rank(record)

    def _stage_of(self, epoch: int, report: Callable[[], None]) -> Stage:
        if epoch <= self.epochs_alone:
            return super()._stage_of(epoch, report)._replace(steps=range(self.steps_alone))
        if not self.taught_examples:
            self._begin_lesson(report)
        steps = range(self.steps_alone, self.steps)
        return Stage(self.taught_examples, self.lesson.settings, steps)

    def _begin_lesson(self, report: Callable[[], None]) -> None:
        if not self.untaught:
            self.untaught = copy_weights(self.result)
            self.network.load_state_dict(self.untaught)
        with keeping_random_state(self.network.device):
            earlier_self = self._new_network(self.settings)
            earlier_self.load_state_dict(self.untaught)
            others = [self._other_teacher(seed, report) for seed in self.seeds]
        answered = self._answered([earlier_self.eval(), *others])
        self.taught_examples = self.examples * self.lesson.repeats + answered
        self.optimizer.param_groups[0]["weight_decay"] = self.lesson.settings.weight_decay
        for module in self.network.modules():
            if isinstance(module, Dropout):
                module.rate = self.lesson.settings.dropout or 0.0

    def _new_network(self, settings: Settings) -> Network:
        network = untrained_network(self.network.vocabularies, settings, len(self.examples))
        return network.to(self.network.device)

    def _other_teacher(self, seed: int, report: Callable[[], None]) -> Network:
        torch.manual_seed(seed)
        settings = other_teacher(self.alone, len(self.examples), seed)
        teacher = Trainer(self._new_network(settings), settings, self.train_data, None)
        before = self.others_steps

        def count(_: object) -> None:
            self.others_steps = before + teacher.step
            report()

        teacher.train([count], between_epochs=lambda: None)
        return teacher.result

    def _answered(self, teachers: list[Network]) -> list[Example]:
        """The made-up rows with their best strings; an answer that never ends is no lesson."""
        data, vocabularies = self.made_up, self.network.vocabularies
        limit = 2 * max(len(example.target_ids) for example in self.examples)
        search = replace(self.alone, beam_search=True, num_beams=_BEAM, max_decoding_length=limit)
        examples = encode_rows(data, vocabularies)
        answers = decode([(teacher, examples) for teacher in teachers], data.sources, search)
        pairs = RawDataset(data.sources, [answer.symbols for answer in answers], data.features)
        rows = zip(encode_rows(pairs, vocabularies), answers, self.origins, strict=True)
        return [self.examples[origin] if answer.truncated else new for new, answer, origin in rows]
