"""Teach a trained model a few more rows, and rehearse what it knew so that it does not forget."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from hardattn.alignment.conventions import Conventions
from hardattn.alignment.guidance import check_guidance, guided_examples
from hardattn.dataset import (
    RawDataset,
    concatenate,
    content_hash,
    linked_rows,
    place_of,
    select_rows,
)
from hardattn.lattice.links import links_of_path
from hardattn.metrics import edit_distances, input_keys
from hardattn.models.devices import keeping_random_state, using_threads
from hardattn.models.edit_network import as_edit_network
from hardattn.models.inputs import Example
from hardattn.models.network import Network
from hardattn.models.registry import make_network
from hardattn.models.slots import report_unreachable
from hardattn.models.vocabulary import Vocabularies
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import best_paths
from hardattn.settings import ResolvedSettings
from hardattn.storage.checkpoint import Checkpoint
from hardattn.training import fine_tuning_recipe as recipe
from hardattn.training.plan import refuse_large_alphabets
from hardattn.training.progress import new_display
from hardattn.training.rehearsal import Rehearsal
from hardattn.training.stages import Stage, shuffled_epochs
from hardattn.training.synthetic import scrambled_sources, synthetic_sources
from hardattn.training.trainer import Trainer

_CORRECTED_PROBABILITY = 0.9
_FEW_NEW_ROWS, _ENOUGH_OLD_ROWS = 200, 4000
_ROWS_WITHOUT_REPLAY = 6000
_MOST_ROUNDS, _MOST_ROWS_CHECKED = 3, 25
# The old rows whose links are to move fill at most this share of an epoch, this often each.
_MOVING_SHARE, _MOST_MOVING_REPEATS = 0.4, 3


class FineTuningStage(Stage):
    """Train on a few new rows many times over, mixed with a fresh sample of old rows each epoch.

    A correction should change little else, so it is raised only until it is probable. The `held`
    rows join the old ones. They are the old model's answers to synthetic sources.
    """

    weight_dropout = 0.0

    def __init__(
        self,
        network: Network,
        settings: ResolvedSettings,
        data: RawDataset,
        replay: RawDataset,
        held: list[Example],
        sizes: tuple[int, int],
        earlier: Sequence[Conventions],
    ) -> None:
        self.replay, self.held, (self.repeats, self.replayed) = replay, held, sizes
        self.earlier = earlier
        self.rng = np.random.default_rng(settings.seed)
        super().__init__(network.eval(), settings, data, earlier)

    @property
    def sources(self) -> list[list[str]]:
        return self.data.sources + self.replay.sources

    def plan_epochs(self) -> list[list[np.ndarray]]:
        count = self.settings.epochs
        goal = math.log(_CORRECTED_PROBABILITY) if _is_gentle(self.data, self.replay) else math.inf
        new = [example._replace(goal=goal) for example in self.real_examples]
        sample = self.rng.permutation(len(self.replay))[: count * self.replayed]
        old, moving = self._guided(select_rows(self.replay, sample.tolist()))
        extra = min(_MOST_MOVING_REPEATS * len(moving), int(_MOVING_SHARE * self.replayed))
        old += self.held[: max(0, count * (self.replayed - extra) - len(old))]
        self.rows = new + old
        old_shape = count, self.replayed - extra
        samples = np.hstack(
            [
                np.tile(np.arange(len(new)), (count, self.repeats)),
                np.resize(len(new) + np.array(moving, dtype=int), (count, extra)),
                np.resize(len(new) + self.rng.permutation(len(old)), old_shape),
            ]
        )
        costs, one_epoch = self.network.memory_costs(self.rows), replace(self.settings, epochs=1)
        epochs = []
        for rows in samples:
            own, own_costs = [self.rows[row] for row in rows], [costs[row] for row in rows]
            [batches] = shuffled_epochs(own, own_costs, one_epoch, self.rng)
            epochs.append([rows[batch] for batch in batches])
        return epochs

    def examples(self, epoch: int) -> Sequence[Example]:
        return self.rows

    def _guided(self, data: RawDataset) -> tuple[list[Example], list[int]]:
        """Encode old rows, and find those whose links the new conventions would move."""
        guided = self.encode(data)
        if len(self.conventions) == len(self.earlier):
            return guided, []
        network = as_edit_network(self.network)
        plain = guided_examples(data, network, self.settings, self.earlier)
        before, after = (map(links_of_path, best_paths(network, rows)) for rows in (plain, guided))
        pairs = enumerate(zip(before, after, strict=True))
        return guided, [row for row, (now, then) in pairs if now != then]


def fine_tune(
    old: Checkpoint, old_network: Network, data: RawDataset, replay: RawDataset
) -> Checkpoint:
    """Return a new model that has gone on training from `old`.

    Both datasets are prepared for the network. If a few corrections are not all learnt, training
    goes another round at a higher rate.
    """
    replay = _without_inputs_of(replay, data)
    report_unreachable(data, old.settings)
    settings = recipe.fine_tuning_settings(old.settings, gentle=_is_gentle(data, replay))
    sizes = recipe.fine_tuning_sizes(old.settings, len(data), len(replay) or _ROWS_WITHOUT_REPLAY)
    history, conventions = list(old.result.history), old.conventions
    with using_threads(settings.threads), keeping_random_state(old_network.device):
        torch.manual_seed(settings.seed)
        network = grown(old_network, settings, concatenate(data, replay))
        check_guidance(data, network, settings)
        rehearsal = Rehearsal(network, old)
        held = _held_answers(rehearsal, data, replay, settings.epochs * sizes[1])
        for _ in range(_MOST_ROUNDS):
            stage = FineTuningStage(network, settings, data, replay, held, sizes, conventions)
            conventions = stage.kept_conventions
            trainer = Trainer(
                [stage], show=new_display(settings.verbose), objective=rehearsal.objective
            )
            trainer.train()
            history += [replace(r, epoch=len(history) + r.epoch) for r in trainer.history]
            if len(data) > _MOST_ROWS_CHECKED or not (missed := _missed(stage)):
                break
            settings = replace(settings, lr=2 * settings.lr)
        else:
            warnings.warn(
                f"Fine-tuning did not learn {len(missed)} of the {len(data)} rows, first "
                f"{place_of(data, missed[0])}. Check whether other rows contradict them.",
                stacklevel=3,
            )
    result = trainer.result()
    hashes = [content_hash(data), content_hash(replay)]
    return old._replace(
        run=old.run._replace(fine_tuned_on=[*old.run.fine_tuned_on, hashes]),
        settings=replace(old.settings, name=None, save_path=None, overwrite=False),
        vocabularies=network.vocabularies,
        result=result._replace(history=history, best_epoch=len(history)),
        finished=True,
        conventions=conventions,
    )


def grown(old: Network, settings: ResolvedSettings, data: RawDataset) -> Network:
    """Return a copy of a network that also knows the new symbols and tags of `data`."""
    vocabularies = old.vocabularies.extended(Vocabularies.of(data))
    refuse_large_alphabets(vocabularies)
    network = make_network(vocabularies, settings).to(old.device)
    network.copy_weights_of(old)
    return network


def _held_answers(
    rehearsal: Rehearsal, data: RawDataset, replay: RawDataset, wanted: int
) -> list[Example]:
    """Return the old model's answers to synthetic sources, which stand in for missing old rows.

    They also top up a few old rows to the `wanted` number, because the model knows those too well
    for them to reveal any forgetting.
    """
    old = rehearsal.old
    rng = np.random.default_rng([old.settings.seed, 1])
    if not replay:
        rows = scrambled_sources(data, old.vocabularies, min(wanted, _ROWS_WITHOUT_REPLAY), rng)
    elif _is_gentle(data, replay) and len(replay) < min(wanted, _ENOUGH_OLD_ROWS):
        rows, _ = synthetic_sources(replay, wanted - len(replay), rng)
    else:
        return []
    limit = 2 * max(map(len, rows.sources + (replay.targets or data.gold_targets)))
    hold_paths = old.settings.decoder_entry.has_lattice and not linked_rows(data)
    return rehearsal.held_answers(_without_inputs_of(rows, data), limit, hold_paths=hold_paths)


def _is_gentle(data: RawDataset, replay: RawDataset) -> bool:
    """Return whether to change the model as little as possible. Only old rows can undo more."""
    return len(data) <= _FEW_NEW_ROWS or not replay


def _missed(stage: Stage) -> list[int]:
    """Return the rows whose target the network does not predict, or whose links it lacks."""
    network, data, settings = stage.network, stage.data, stage.settings
    examples = guided_examples(replace(data, links=None), network, settings, stage.kept_conventions)
    answers = decode_greedily(network, examples, data.sources, settings.max_decoding_length)
    guesses = [answer.symbols for answer in answers]
    distances = edit_distances(guesses, data.gold_targets, data.sources, data.features)
    missed = {row for row, (distance, _) in enumerate(distances) if distance}
    if (given := linked_rows(data)) and settings.decoder_entry.has_lattice:
        paths = best_paths(as_edit_network(network), examples)
        missed |= {row for row, links in given.items() if links_of_path(paths[row]) != links}
    return sorted(missed)


def _without_inputs_of(replay: RawDataset, data: RawDataset) -> RawDataset:
    """Drop the old rows whose source and tags a new row has, since that row corrects them."""
    new, old = (input_keys(d.targets or d.sources, d.sources, d.features) for d in (data, replay))
    corrected = set(new)
    return select_rows(replay, [row for row, key in enumerate(old) if key not in corrected])
