"""The model as users meet it: fit, predict, score, align, look inside, save and load."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import torch

from hardattn.alignment.guidance import guided_examples
from hardattn.answering.confidence import Calibrator
from hardattn.answering.predictor import Predictor, TransducerPrediction, given_targets
from hardattn.answering.spelling import Spelling, pairs_of
from hardattn.dataset import Links, RawDataset, Rows, labelled, select_rows
from hardattn.errors import DataError, ModelError, SettingsError, warn
from hardattn.lattice.actions import Alignment, build_alignment
from hardattn.lattice.lattice import Lattice, lattice_of_policy
from hardattn.lattice.links import links_of_path
from hardattn.models.devices import using_threads
from hardattn.models.edit_network import as_edit_network
from hardattn.models.inputs import Example
from hardattn.models.network import Network
from hardattn.models.registry import trained_network
from hardattn.search.scoring import best_paths, log_policies
from hardattn.settings import Settings
from hardattn.storage.checkpoint import Checkpoint, EpochRecord, TrainingResult
from hardattn.storage.model_file import open_members, pack, read_metadata
from hardattn.storage.saving import save_model
from hardattn.text.habits import Habits
from hardattn.training import fit, resuming
from hardattn.training.fine_tuning.stage import fine_tune
from hardattn.training.plan import Plan, make_plan
from hardattn.training.progress import in_notebook

__all__ = ["Transducer", "TransducerPrediction"]


class Transducer(Predictor):
    """A hard-attention edit transducer. A sequence is a list of symbols or a plain string.

    Args:
        settings: The result of `make_settings`. By default, every setting has its default.

    Raises:
        SettingsError: `settings` is something else, such as a dict.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        if not isinstance(settings, Settings | None):
            raise SettingsError(f"settings must come from make_settings(...), not be {settings!r}.")
        self._asked = settings or Settings()
        self._trained: tuple[Checkpoint, Network] | None = None
        self._is_restored = False  # True if it was loaded or derived, rather than made by a call.

    def __repr__(self) -> str:
        state, settings = "untrained", self.settings
        if self._trained:
            state = "trained" if self.checkpoint.finished else "partly trained"
        name = f"{settings.name!r}, " if settings.name else ""
        return f"<Transducer {name}{settings.decoder}, {state}>"

    @property
    def settings(self) -> Settings:
        """The settings. After `fit`, they include the values that it chose."""
        return self.checkpoint.settings if self._trained else self._asked

    @property
    def history(self) -> list[EpochRecord]:
        """One record for each epoch that was trained."""
        return list(self.checkpoint.result.history)

    @property
    def best_epoch(self) -> int:
        """The epoch whose weights this model has."""
        return self.checkpoint.result.best_epoch

    @property
    def snapshots(self) -> dict[int, Self]:
        """Earlier states as models without a history, by the number of training steps taken."""
        whole = self.checkpoint
        return {
            step: self.from_checkpoint(
                whole._replace(
                    run=whole.run._replace(snapshot_step=step),
                    result=TrainingResult(weights, best_epoch=0, history=[], snapshots={}),
                )
            )
            for step, weights in whole.result.snapshots.items()
        }

    def fit(self, train_data: RawDataset, development_data: RawDataset | None = None) -> Self:
        """Train from random weights, and keep the best epoch.

        If the settings have a `name` or a `save_path`, the model is saved as
        save_path/name.safetensors, and the same call resumes after an interrupt or a crash.

        Args:
            train_data: The pairs to learn from.
            development_data: The pairs that choose the best epoch. Without them, the last is kept.

        Returns:
            This model, trained.

        Raises:
            DataError: The data is empty, lacks targets or tags, or exceeds a limit.
            FileExistsError: The path holds another file, and `overwrite` is False.
            ModelError: Training diverged.
            KeyboardInterrupt: Training was interrupted. The model then has the best weights so far.
        """
        plan = make_plan(self._asked, train_data, development_data)
        if self._trained:
            plan = self._plan_second_fit(plan)
        path = plan.settings.model_path
        checkpoint = resuming.train_resumably(plan, path) if path else fit.train(plan)
        self._trained = self.from_checkpoint(checkpoint)._trained
        if path:
            resuming.save_result(checkpoint, path)
        if not checkpoint.finished:
            message = (
                f"Training was interrupted after {len(self.history)} of {plan.settings.epochs} "
                "epochs. The best model so far can be used."
            ) + (f" Run the same training again to finish {path}." if path else "")
            # In a notebook, the stop button should end the training but leave the cell its model.
            if not (plan.settings.verbose and in_notebook()):
                warn(message)
                raise KeyboardInterrupt
            print(message)
        return self

    def fine_tune(self, data: RawDataset, replay: RawDataset | None = None) -> Self:
        """Teach new pairs, corrected targets or given links to a copy of this model.

        Args:
            data: The rows to learn. They may have new symbols and tags.
            replay: The rows that the model was trained on. A row of `data` replaces those of
                them that have its source and tags. Without them, the model keeps from forgetting
                by rehearsing its own answers to made-up words.

        Returns:
            A new model, which has no file until you call `save`. This model is unchanged.

        Raises:
            DataError: `data` is empty, a dataset lacks targets or tags or exceeds a limit, or
                no path of this model spells a row's links.
            ModelError: The model is untrained, or training diverged.
        """
        if not (data := self.prepare(data, "data")):
            raise DataError("data is empty: fine-tuning needs at least one pair.")
        replay = (replay is not None and self.prepare(replay, "replay")) or select_rows(data, [])
        tuned = fine_tune(self.checkpoint, self.network, data, replay)
        habits = (tuned.notation.habits or Habits()).after_teaching(pairs_of(data))
        return self.from_checkpoint(tuned._replace(notation=tuned.notation._replace(habits=habits)))

    def links(
        self, sources: Rows, targets: Rows, features: Rows | None = None
    ) -> list[Links | None]:
        """Find which source symbol corresponds to which target symbol, on each pair's best path.

        That is the path of `align`, unless the model has an `alignment_prior`. Then the prior
        chooses the links, as it did in training.

        Args:
            sources, targets: One sequence per row.
            features: The tags of each row, if the model uses tags.

        Returns:
            For each pair, its links (s, t), or None for a target that the model cannot write.
            They count symbols from 0, as `align` shows them: jamo, if the model splits Hangul.

        Raises:
            DataError: A row is no sequence or is too long, or targets or tags are missing.
            ModelError: The model is untrained, or its decoder is "soft".
        """
        network = as_edit_network(self.network)
        data, _ = self.encode(sources, given_targets(targets), features)
        with using_threads(self.settings.threads):
            paths = best_paths(network, self.encode_guided(data))
        return [links_of_path(path) if path else None for path in paths]

    def align(
        self, sources: Rows, targets: Rows, features: Rows | None = None
    ) -> list[Alignment | None]:
        """Find each pair's most probable path with the Viterbi algorithm.

        Args:
            sources, targets: One sequence per row.
            features: The tags of each row, if the model uses tags.

        Returns:
            One alignment per pair, or None for a target that the model cannot write.

        Raises:
            DataError: A row is no sequence or is too long, or targets or tags are missing.
            ModelError: The model is untrained, or its decoder is "soft".
        """
        network = as_edit_network(self.network)
        data, [(_, examples)] = self.encode(sources, given_targets(targets), features)
        with using_threads(self.settings.threads):
            paths = best_paths(network, examples)
        return [
            build_alignment(source, target, path) if path else None
            for source, target, path in zip(data.sources, data.gold_targets, paths, strict=True)
        ]

    def lattice(
        self, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None = None
    ) -> Lattice:
        """Compute every path from one source to one target.

        Args:
            source, target: One sequence each.
            features: The pair's tags, if the model uses tags.

        Returns:
            The pair's lattice under this model.

        Raises:
            DataError: An argument is no sequence or is too long, or tags are missing.
            ModelError: The model is untrained, or its decoder is "soft".
        """
        network = as_edit_network(self.network)
        tags = None if features is None else [features]
        data, [(_, examples)] = self.encode([source], [target], tags)
        with using_threads(self.settings.threads):
            [(_, log_policy)] = log_policies(network, examples)
        return lattice_of_policy(data.sources[0], data.gold_targets[0], log_policy)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model to one file.

        Args:
            path: The file to write. Its folder is created if need be.
            overwrite: Whether to replace a file that is not from the same run.

        Raises:
            FileExistsError: `overwrite` is False and the path holds another file, or it holds
                the finished model of a run of which this model is only a part.
            ModelError: The model is untrained.
        """
        save_model(pack(self.checkpoint), Path(path).expanduser(), overwrite=overwrite)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: str | torch.device = "cpu") -> Self:
        """Open a saved model.

        Args:
            path: A file that `fit` or `save` wrote, in this release or an earlier one.
            device: Where to run the model, wherever it was trained.

        Returns:
            The trained model.

        Raises:
            FileNotFoundError: There is no such file.
            ModelError: The file is damaged, holds an ensemble, or is from a later release.
        """
        path = Path(path).expanduser()
        if "members" in read_metadata(path):
            raise ModelError(f"{path} holds an ensemble: open it with Ensemble.load.")
        [checkpoint] = open_members(path, device)
        model = cls.from_checkpoint(checkpoint)
        # Refitting may write to the path in the settings only if that is the file that was opened.
        if own := checkpoint.settings.model_path:
            own_files = own.resolve(), resuming.unfinished_path(own, checkpoint.run).resolve()
            if path.resolve() in own_files:
                model._asked = model.settings
        return model

    # The members below serve the rest of hardattn. They are not public, and may change.

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        """Build the model that a checkpoint describes. Refitting it writes no file."""
        settings = checkpoint.settings
        with using_threads(settings.threads):
            network = trained_network(checkpoint.vocabularies, settings, checkpoint.result.weights)
        model = cls(replace(settings, name=None, save_path=None))
        model._trained = checkpoint, network
        model._is_restored = True
        return model

    def prepare(self, data: RawDataset, name: str) -> RawDataset:
        """Return labelled rows with the symbols and the columns that the network reads."""
        data = labelled(data, name, use_features=self.checkpoint.settings.use_features)
        return self.spelling.read_dataset(data, name)

    def encode_guided(self, data: RawDataset) -> list[Example]:
        """Encode prepared rows with their given links, or else with any alignment prior."""
        return guided_examples(data, self.network, self.settings, self.checkpoint.conventions)

    def _plan_second_fit(self, plan: Plan) -> Plan:
        """Adapt a plan to a model that is already trained, and warn if its weights will be lost.

        A loaded model writes to its file only if the plan repeats or resumes the run in that file.
        """
        if same_run := plan.repeats(self.checkpoint):
            plan = plan._replace(run=self.checkpoint.run)
        elif self._is_restored:
            self._asked = replace(self._asked, name=None, save_path=None)
            plan = plan._replace(settings=replace(plan.settings, name=None, save_path=None))
        path = plan.settings.model_path
        resumes = path and resuming.unfinished_path(path, plan.run).exists()
        if not resumes and (self._is_restored or not same_run):
            warn(
                "This model is already trained, but fit starts afresh from random weights, so it "
                "forgets what it has learnt. To keep that, use fine_tune."
                + ("" if path else " The new model is not written to a file until you call save.")
            )
        return plan

    @property
    def checkpoint(self) -> Checkpoint:
        """The model as plain data, as its file holds it."""
        return self._require_trained()[0]

    @property
    def network(self) -> Network:
        """The PyTorch module."""
        return self._require_trained()[1]

    @property
    def networks(self) -> list[Network]:
        return [self.network]

    @property
    def calibrators(self) -> list[Calibrator]:
        return [self.checkpoint.calibrator()]

    @property
    def _search_settings(self) -> Settings:
        return self.checkpoint.settings

    @property
    def spelling(self) -> Spelling:
        _, settings, vocabularies, notation, *_ = self.checkpoint
        limit = settings.max_sequence_length
        readable, writable, tags = (frozenset(each.symbols) for each in vocabularies)
        return Spelling(notation, settings.split_hangul, limit, writable, tags, readable)

    def _require_trained(self) -> tuple[Checkpoint, Network]:
        if self._trained is None:
            raise ModelError("This model is untrained: call fit, or use Transducer.load.")
        return self._trained
