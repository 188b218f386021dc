"""Teach a trained model a few more rows, and replay its old rows so that it does not forget."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from hardattn.dataset import RawDataset, concatenate, content_hash, select_rows
from hardattn.errors import ModelError
from hardattn.lattice.links import links_of_path
from hardattn.search.scoring import best_paths, score_pairs
from hardattn.search.decoding import decode_greedily
from hardattn.training.synthetic import synthetic_sources
from hardattn.metrics import input_keys
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.network import Network
from hardattn.models.registry import make_network
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings
from hardattn.threads import using_threads
from hardattn.training import recipe
from hardattn.training.guidance import check_guidance, guided_examples
from hardattn.training.history import Progress
from hardattn.training.identity import RunIdentity, digest
from hardattn.training.model_file import Checkpoint, all_finite
from hardattn.training.optimizer import DIVERGED
from hardattn.training.plan import refuse_large_alphabets
from hardattn.training.slots import report_unreachable
from hardattn.training.stages import Stage, shuffled_epochs
from hardattn.training.trainer import Trainer, keeping_random_state

_CORRECTED_PROBABILITY = 0.9
_MOVING_SHARE, _MOST_MOVING_REPEATS = 0.35, 2
_SYNTHETIC_SHARE = 0.6


class FineTuningStage(Stage):
    """Train on the new rows many times over, mixed with a fresh sample of old rows each epoch.

    A few corrections must change little else. So they are raised only until they are probable,
    and the other rows are held at the probabilities that they had. Those rows include the model's
    own answers to synthetic sources, since it knows its training rows too well to notice a drift.
    """

    def __init__(
        self, network: Network, settings: ResolvedSettings, data: RawDataset, replay: RawDataset, sizes
    ) -> None:
        self.replay, (self.repeats, self.replayed) = replay, sizes
        self.rng = np.random.default_rng(settings.seed)
        super().__init__(network.eval(), settings, data)

    def plan_epochs(self) -> list[list[np.ndarray]]:
        count, wanted = self.settings.epochs, self.settings.epochs * self.replayed
        real = select_rows(self.replay, self.rng.permutation(len(self.replay))[:wanted].tolist())
        moving = self._moving(real)
        extra = min(_MOST_MOVING_REPEATS * len(moving), int(_MOVING_SHARE * self.replayed))
        wanted -= count * extra
        synthetic = self._answered_synthetic(int(_SYNTHETIC_SHARE * wanted))
        others = select_rows(real, [row for row in range(len(real)) if row not in moving][: wanted - len(synthetic)])
        held = self._held(concatenate(others, synthetic))
        goal = math.log(_CORRECTED_PROBABILITY)
        new = [example._replace(goal=goal) for example in self.real_examples]
        self.rows = new + list(moving.values()) + held
        costs = self.network.memory_costs(self.rows)
        first, second = len(new), len(new) + len(moving)
        samples = (
            np.tile(np.arange(first), (count, self.repeats)),
            np.resize(np.arange(first, second), (count, extra)),
            np.resize(second + self.rng.permutation(len(held)), (count, wanted // count if held else 0)),
        )
        epochs = []
        for rows in np.hstack(samples):
            own, one_epoch = [self.rows[row] for row in rows], replace(self.settings, epochs=1)
            [batches] = shuffled_epochs(own, [costs[row] for row in rows], one_epoch, self.rng)
            epochs.append([rows[batch] for batch in batches])
        return epochs

    def examples(self, epoch: int) -> Sequence[Example]:
        return self.rows

    def _moving(self, data: RawDataset) -> dict[int, Example]:
        """Return the rows whose links the new conventions would move, guided by those."""
        if self.conventions is None:
            return {}
        network, guided = self.network.as_edit_network(), self.encode(data)
        plain = guided_examples(data, network, self.settings)
        before, after = (map(links_of_path, best_paths(network, rows)) for rows in (plain, guided))
        pairs = enumerate(zip(before, after, strict=True))
        return {row: guided[row] for row, (now, then) in pairs if now != then}

    def _answered_synthetic(self, count: int) -> RawDataset:
        if not count:
            return select_rows(self.replay, [])
        data, _ = synthetic_sources(self.replay, count, self.rng)
        limit = 2 * max(map(len, self.replay.targets or []))
        examples = encode_rows(data, self.network.vocabularies)
        answers = decode_greedily(self.network, examples, data.sources, limit)
        return _without_inputs_of(replace(data, targets=[a.symbols for a in answers]), self.data)

    def _held(self, data: RawDataset) -> list[Example]:
        """Return rows with the goal of staying as probable as they are."""
        examples = self.encode(data)
        scores = score_pairs(self.network, examples)
        pairs = zip(examples, scores, strict=True)
        return [example._replace(goal=score) for example, score in pairs if score > -math.inf]


def fine_tune(
    old: Checkpoint,
    old_network: Network,
    data: RawDataset,
    replay: RawDataset,
    show: Callable[[Progress], None],
) -> Checkpoint:
    """Return a new model that has gone on training from `old`. Both datasets are prepared."""
    replay = _without_inputs_of(replay, data)
    report_unreachable(data, old.settings)
    settings = recipe.fine_tuning_settings(old.settings)
    sizes = recipe.fine_tuning_sizes(old.settings, len(data), len(replay))
    with using_threads(settings.threads), keeping_random_state(old_network.device):
        torch.manual_seed(settings.seed)
        network = grown(old_network, settings, concatenate(data, replay))
        check_guidance(data, network, settings)
        trainer = Trainer([FineTuningStage(network, settings, data, replay, sizes)], show=show)
        trainer.train()
    result = trainer.result()
    if not all_finite(result.weights):
        raise ModelError(DIVERGED)
    history = old.result.history
    history = history + [replace(r, epoch=len(history) + r.epoch) for r in result.history]
    run_id = digest([old.identity.run_id, content_hash(data), content_hash(replay)])
    return old._replace(
        identity=RunIdentity(run_id, asked={}, data_hashes=[]),
        settings=replace(old.settings, name=None, save_path=None, overwrite=False),
        vocabularies=network.vocabularies,
        result=result._replace(history=history, best_epoch=len(history)),
        finished=True,
    )


def grown(old: Network, settings: ResolvedSettings, data: RawDataset) -> Network:
    """Return a copy of a network that has random weights for the new symbols and tags of `data`."""
    vocabularies = old.vocabularies.extended(Vocabularies.of(data))
    refuse_large_alphabets(vocabularies)
    network = make_network(vocabularies, settings).to(old.device)
    network.copy_weights_of(old)
    return network


def _without_inputs_of(replay: RawDataset, data: RawDataset) -> RawDataset:
    """Drop the old rows whose source and tags a new row has, since that row corrects them."""
    new, old = (input_keys(d.targets or [], d.sources, d.features) for d in (data, replay))
    corrected = set(new)
    return select_rows(replay, [row for row, key in enumerate(old) if key not in corrected])
