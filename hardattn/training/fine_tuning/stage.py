"""The stage that mixes new rows with old ones, and the rounds in which it is trained."""

import math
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
    without_inputs_of,
)
from hardattn.errors import warn
from hardattn.lattice.links import links_of_path
from hardattn.metrics import edit_distances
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
from hardattn.training.fine_tuning import recipe
from hardattn.training.fine_tuning.rehearsal import Rehearsal
from hardattn.training.plan import refuse_large_alphabets
from hardattn.training.progress import new_display
from hardattn.training.stages import Stage, shuffled_epochs
from hardattn.training.synthetic import scrambled_sources, synthetic_sources
from hardattn.training.trainer import Trainer

_CORRECTED_PROBABILITY = 0.9  # Gentle fine-tuning raises a new row's probability only this far.
_FEW_NEW_ROWS = 200  # Up to this many new rows, fine-tuning is gentle.
_ENOUGH_OLD_ROWS = 4000  # With fewer old rows, synthetic ones are added.
_ROWS_WITHOUT_REPLAY = 6000  # This many synthetic rows stand in for missing training data.
_MOST_ROWS_CHECKED = 25  # With more new rows, no further round checks that all were learnt.
_MOST_ROUNDS = 3
# A new convention can change the links of old rows. Each epoch repeats such rows, within limits.
_RELINKED_SHARE_OF_OLD_ROWS, _MOST_REPEATS_OF_A_RELINKED_ROW = 0.4, 3


class FineTuningStage(Stage):
    """Train on a few new rows many times over, mixed with a fresh sample of old rows each epoch.

    Args:
        data: The new rows.
        replay: The old rows.
        held: Synthetic sources that the old model has labelled. They are added to the old rows,
            and the loss keeps their probabilities unchanged.
        sizes: How often an epoch repeats the new rows, and how many old rows it has.
        earlier: The conventions that the model has already.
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
        old, relinked = self._guided(select_rows(self.replay, sample.tolist()))
        most = int(_RELINKED_SHARE_OF_OLD_ROWS * self.replayed)
        extra = min(_MOST_REPEATS_OF_A_RELINKED_ROW * len(relinked), most)
        old += self.held[: max(0, count * (self.replayed - extra) - len(old))]
        self.rows = new + old
        old_shape = count, self.replayed - extra
        samples = np.hstack(
            [
                np.tile(np.arange(len(new)), (count, self.repeats)),
                np.resize(len(new) + np.array(relinked, dtype=int), (count, extra)),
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
        as_before = guided_examples(data, network, self.settings, self.earlier)
        before, after = (
            map(links_of_path, best_paths(network, rows)) for rows in (as_before, guided)
        )
        pairs = enumerate(zip(before, after, strict=True))
        return guided, [row for row, (now, then) in pairs if now != then]


def fine_tune(
    old: Checkpoint, old_network: Network, data: RawDataset, replay: RawDataset
) -> Checkpoint:
    """Return a new model that has gone on training from `old`.

    Both datasets are prepared for the network. If a few corrections are not all learnt, training
    goes another round at a higher rate.
    """
    replay = without_inputs_of(replay, data)  # A new row corrects the old ones of its input.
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
            warn(
                f"Fine-tuning did not learn {len(missed)} of the {len(data)} rows, first "
                f"{place_of(data, missed[0])}. Check whether other rows contradict them."
            )
    result = trainer.result()
    hashes = [content_hash(data), content_hash(replay)]
    return old._replace(
        run=old.run._replace(fine_tuned_on=[*old.run.fine_tuned_on, hashes]),
        settings=replace(old.settings, name=None, save_path=None, overwrite=False),
        vocabularies=network.vocabularies,
        experience=old.experience and old.experience.after(data),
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
    """Return synthetic sources labelled by the old model, if there are few old rows or none.

    A model knows a small training set by heart, so replaying it would not stop the model from
    forgetting how to treat other words. `wanted` is the number of old rows that all epochs take.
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
    return rehearsal.held_answers(without_inputs_of(rows, data), limit, hold_paths=hold_paths)


def _is_gentle(data: RawDataset, replay: RawDataset) -> bool:
    """Return whether to change the model as little as possible.

    Larger steps need many new rows to be worth taking, and old rows to repair their damage.
    """
    return len(data) <= _FEW_NEW_ROWS or not replay


def _missed(stage: Stage) -> list[int]:
    """Return the new rows whose target or whose given links the network has not learnt."""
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
