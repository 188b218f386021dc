"""Teach a trained model a few more rows, and replay its old rows so that it does not forget."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from hardattn.dataset import RawDataset, concatenate, content_hash, select_rows
from hardattn.errors import ModelError
from hardattn.lattice.links import links_of_path
from hardattn.search.scoring import best_paths
from hardattn.metrics import input_keys
from hardattn.models.inputs import Example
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

_MOVING_SHARE, _MOST_MOVING_REPEATS = 0.35, 2


class FineTuningStage(Stage):
    """Train on the new rows many times over, mixed with a fresh sample of old rows each epoch.

    The old rows whose links the new conventions would move have most to learn, so they come often.
    """

    def __init__(
        self, network: Network, trained: ResolvedSettings, data: RawDataset, replay: RawDataset
    ) -> None:
        self.repeats, self.replayed = recipe.fine_tuning_sizes(trained, len(data), len(replay))
        self.rng, settings = np.random.default_rng(trained.seed), recipe.fine_tuning_settings(trained)
        sample = self.rng.permutation(len(replay))[: settings.epochs * self.replayed]
        self.replay = select_rows(replay, sample.tolist())
        super().__init__(network, settings, data)

    def plan_epochs(self) -> list[list[np.ndarray]]:
        self.old_examples = self.encode(self.replay)
        examples, count = self.examples(0), self.settings.epochs
        costs = self.network.memory_costs(examples)
        new = np.tile(np.arange(len(self.data)), self.repeats)
        old = np.arange(len(self.data), len(examples))
        moving = old[self._moving_rows()]
        extra = min(_MOST_MOVING_REPEATS * len(moving), int(_MOVING_SHARE * self.replayed))
        samples = np.resize(old, (count, self.replayed - extra)), np.resize(moving, (count, extra))
        epochs = []
        for sample in np.hstack(samples):
            rows = np.concatenate([new, sample])
            own, one_epoch = [examples[row] for row in rows], replace(self.settings, epochs=1)
            [batches] = shuffled_epochs(own, [costs[row] for row in rows], one_epoch, self.rng)
            epochs.append([rows[batch] for batch in batches])
        return epochs

    def examples(self, epoch: int) -> Sequence[Example]:
        return self.real_examples + self.old_examples

    def _moving_rows(self) -> list[int]:
        if self.conventions is None:
            return []
        network = self.network.as_edit_network()
        unguided = guided_examples(self.replay, network, self.settings)
        before, after = (best_paths(network, rows) for rows in (unguided, self.old_examples))
        pairs = zip(map(links_of_path, before), map(links_of_path, after), strict=True)
        return [row for row, (now, then) in enumerate(pairs) if now != then]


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
    settings = old.settings
    with using_threads(settings.threads), keeping_random_state(old_network.device):
        torch.manual_seed(settings.seed)
        network = grown(old_network, settings, concatenate(data, replay))
        check_guidance(data, network, settings)
        trainer = Trainer([FineTuningStage(network, settings, data, replay)], show=show)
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
