"""The model as users meet it: fit, predict, score, align, look inside, save and load."""

import os
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch

from hardattn.dataset import RawDataset, Rows, checked_sequence
from hardattn.errors import DataError, ModelError, SettingsError
from hardattn.lattice.actions import Alignment, build_alignment
from hardattn.lattice.lattice import Lattice
from hardattn.lattice.likelihood import to_kernel
from hardattn.models.inputs import Example, collate, encode_rows
from hardattn.models.network import Network, available_device
from hardattn.models.vocabulary import Vocabularies
from hardattn.search.greedy import decode_greedily
from hardattn.search.scoring import best_paths, score_pairs
from hardattn.settings import Settings
from hardattn.training import checkpoints
from hardattn.training.checkpoints import Checkpoint
from hardattn.training.history import EpochRecord
from hardattn.training.loop import Outcome, train
from hardattn.training.progress import progress_display
from hardattn.training.recipe import resolve


class TransducerPrediction(NamedTuple):
    prediction: list[str]
    alignment: Alignment


class Transducer:
    """A hard-attention edit transducer. Every sequence is a list of strings."""

    def __init__(self, settings: Settings) -> None:
        if not isinstance(settings, Settings):
            raise SettingsError(f"settings must come from make_settings(...), not be {settings!r}.")
        self._requested = settings
        self._trained: tuple[Checkpoint, Network] | None = None

    def __repr__(self) -> str:
        state = "trained" if self._trained else "untrained"
        return f"<Transducer {self.settings.name!r}, {self.settings.decoder}, {state}>"

    @property
    def settings(self) -> Settings:
        """The settings; after `fit`, with the values that it chose for those left open."""
        return self._checkpoint.settings if self._trained else self._requested

    @property
    def history(self) -> list[EpochRecord]:
        """One record per epoch trained."""
        return list(self._checkpoint.outcome.history)

    @property
    def best_epoch(self) -> int:
        """The epoch whose weights this model has."""
        return self._checkpoint.outcome.best_epoch

    @property
    def snapshots(self) -> dict[int, Self]:
        """Earlier states as models without a history, by the number of training steps taken."""
        checkpoint = self._checkpoint
        return {
            step: self._restore(
                checkpoint._replace(
                    run_id=f"{checkpoint.run_id}@{step}",
                    outcome=Outcome(weights, best_epoch=0, history=[], snapshots={}),
                )
            )
            for step, weights in checkpoint.outcome.snapshots.items()
        }

    def fit(self, train_data: RawDataset, development_data: RawDataset | None = None) -> Self:
        """Train from scratch, keep the best epoch, and save it as save_path/name.safetensors."""
        settings, train_data, dev_data, run = self._plan(train_data, development_data)
        device = available_device(settings.device)
        path = checkpoints.model_path(settings)
        # Find out now, not after training, if the model cannot be saved.
        if not settings.overwrite:
            checkpoints.refuse_to_replace(path, run)
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()

        vocabularies = Vocabularies.of(train_data)
        callbacks = [progress_display()] if settings.verbose else []
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(settings.seed)
            network = Network(vocabularies, settings).to(device)
            outcome = train(network, settings, train_data, dev_data, callbacks)
        network.load_state_dict(outcome.weights)
        self._trained = Checkpoint(run, settings, vocabularies, outcome), network
        self.save(path, overwrite=settings.overwrite)
        return self

    def predict(self, sources: Rows, features: Rows | None = None) -> list[TransducerPrediction]:
        """Decode greedily. Warns of unseen symbols and of predictions cut at the length limit."""
        data, examples = self._encode(RawDataset(sources, None, features))
        limit = self.settings.max_decoding_length
        decoded = decode_greedily(self._network, data.sources, examples, limit)
        if cut := [row for row, result in enumerate(decoded) if result.truncated]:
            warnings.warn(
                f"{len(cut)} of {len(data)} predictions were cut at max_decoding_length "
                f"(the first rows: {cut[:10]}).",
                stacklevel=2,
            )
        return [
            TransducerPrediction(symbols, build_alignment(source, symbols, actions))
            for source, (symbols, actions, _) in zip(data.sources, decoded, strict=True)
        ]

    def score(self, sources: Rows, targets: Rows, features: Rows | None = None) -> np.ndarray:
        """(pairs,): exact log P(target | source); -inf for an unreachable target."""
        _, examples = self._encode(_labelled(RawDataset(sources, targets, features), "The data"))
        return score_pairs(self._network, examples)

    def align(
        self, sources: Rows, targets: Rows, features: Rows | None = None
    ) -> list[Alignment | None]:
        """Each pair's most probable path as an alignment; None for an unreachable target."""
        data, examples = self._encode(_labelled(RawDataset(sources, targets, features), "The data"))
        paths = best_paths(self._network, examples)
        return [
            build_alignment(source, target, path) if path else None
            for source, target, path in zip(data.sources, data.targets or [], paths, strict=True)
        ]

    def lattice(
        self, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None = None
    ) -> Lattice:
        """Every path from one source to one target, under this model."""
        source, target = checked_sequence(source, "source"), checked_sequence(target, "target")
        tags = None if features is None else [checked_sequence(features, "features")]
        _, examples = self._encode(RawDataset([source], [target], tags))
        batch = collate(examples, self._network.device)
        with torch.no_grad():
            log_policy = to_kernel(self._network.log_policy(batch))
        return Lattice._from_log_policy(source, target, log_policy.reshape(*batch.shapes[0], -1))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write one file. Anything but this same run is only replaced with `overwrite=True`."""
        checkpoints.write_checkpoint(self._checkpoint, Path(path).expanduser(), overwrite=overwrite)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: str = "cpu") -> Self:
        """Open a saved model on `device`, wherever it was trained."""
        checkpoint = checkpoints.read_checkpoint(Path(path).expanduser())
        # Leave to overwrite was given to one run, not to whoever opens its model.
        settings = replace(checkpoint.settings, device=device, overwrite=False)
        return cls._restore(checkpoint._replace(settings=settings))

    @classmethod
    def _restore(cls, checkpoint: Checkpoint) -> Self:
        device = available_device(checkpoint.settings.device)
        with torch.random.fork_rng([]):  # initialising must not use up the caller's random numbers
            network = Network(checkpoint.vocabularies, checkpoint.settings)
        try:
            network.load_state_dict(checkpoint.outcome.weights)
        except RuntimeError as error:
            raise ModelError(f"The saved weights do not fit the saved settings: {error}") from error
        model = cls(checkpoint.settings)
        model._trained = checkpoint, network.to(device).eval()
        return model

    @property
    def _checkpoint(self) -> Checkpoint:
        return self._require_trained()[0]

    @property
    def _network(self) -> Network:
        return self._require_trained()[1]

    def _require_trained(self) -> tuple[Checkpoint, Network]:
        if self._trained is None:
            raise ModelError("This model is untrained: call fit, or use Transducer.load.")
        return self._trained

    def _plan(
        self, train_data: RawDataset, dev_data: RawDataset | None
    ) -> tuple[Settings, RawDataset, RawDataset | None, str]:
        """What `fit` would use: resolved settings, checked data, and the id of that run."""
        train_data = self._usable(_labelled(train_data, "train_data"), "train_data")
        if not train_data:
            raise DataError("train_data is empty: training needs at least one pair.")
        if dev_data is not None:
            dev_data = self._usable(_labelled(dev_data, "development_data"), "development_data")
        settings = resolve(self._requested, len(train_data))
        if not dev_data and settings.patience is not None:
            raise SettingsError("Early stopping (patience) needs development_data.")
        return settings, train_data, dev_data, checkpoints.run_id(settings, train_data, dev_data)

    def _usable(self, data: RawDataset, name: str) -> RawDataset:
        """`data` with features exactly if this model uses them."""
        if not self.settings.use_features:
            return data if data.features is None else RawDataset(data.sources, data.targets)
        if data.features is None and len(data):
            raise DataError(
                f"{name} has no features, but the model has use_features=True: "
                "pass a list of tags for each source."
            )
        return data

    def _encode(self, data: RawDataset) -> tuple[RawDataset, list[Example]]:
        vocabularies = self._checkpoint.vocabularies
        data = self._usable(data, "The input")
        notes = []
        for rows, known, kind in (
            (data.sources, vocabularies.source, "source symbols (all are read as unknown)"),
            (data.features or [], vocabularies.features, "tags (they are ignored)"),
        ):
            if unseen := sorted({symbol for row in rows for symbol in row if symbol not in known}):
                notes.append(f"Training never showed these {kind}: {unseen}.")
        if notes:
            warnings.warn(" ".join(notes), stacklevel=3)
        return data, encode_rows(data, vocabularies)


def _labelled(data: RawDataset, name: str) -> RawDataset:
    if not isinstance(data, RawDataset):
        raise DataError(f"{name} must be a RawDataset, not a {type(data).__name__}.")
    if data.targets is None:
        raise DataError(
            f"{name} has no targets. If its file has them, name them with read_dataset's columns=."
        )
    return data
