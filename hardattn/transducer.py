"""The model as users meet it: fit, predict, score, align, look inside, save and load."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import torch

from hardattn.dataset import RawDataset, Rows
from hardattn.errors import DataError, ModelError, SettingsError
from hardattn.lattice.actions import Alignment, build_alignment
from hardattn.lattice.lattice import Lattice
from hardattn.lattice.likelihood import to_kernel
from hardattn.models.edit_networks import EditNetwork
from hardattn.models.inputs import Batch, collate, encode_rows
from hardattn.models.network import Network, available_device
from hardattn.models.registry import make_network
from hardattn.predictor import Predictor, TransducerPrediction, given_targets, usable
from hardattn.search import inspection
from hardattn.search.greedy import decode_greedily
from hardattn.search.scoring import best_paths
from hardattn.settings import Settings
from hardattn.spelling import Spelling, has_hangul, layout_for
from hardattn.training import checkpoints
from hardattn.training.checkpoints import Checkpoint
from hardattn.training.history import EpochRecord, Outcome
from hardattn.training.progress import in_notebook
from hardattn.training.recipe import resolve
from hardattn.training.run import Plan, Run

__all__ = ["Transducer", "TransducerPrediction"]


class Transducer(Predictor):
    """A hard-attention edit transducer. A sequence is a list of symbols or a plain string."""

    def __init__(self, settings: Settings) -> None:
        if not isinstance(settings, Settings):
            raise SettingsError(f"settings must come from make_settings(...), not be {settings!r}.")
        self._requested = settings
        self._trained: tuple[Checkpoint, Network] | None = None

    def __repr__(self) -> str:
        state = "untrained"
        if self._trained:
            state = "trained" if self._checkpoint.finished else "partly trained"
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
        """Train, keep the best epoch, and save it as save_path/name.safetensors.

        An interrupt keeps the best model so far. The same call then goes on from the last epoch,
        as it does after a crash.
        """
        run = Run(self._plan(train_data, development_data))
        checkpoint = run.train()
        self._trained = self._restore(checkpoint)._trained
        run.keep(checkpoint)
        # Whoever watches a notebook stops the training, not the cell that receives the model.
        if not checkpoint.finished and not (self.settings.verbose and in_notebook()):
            raise KeyboardInterrupt
        return self

    def align(
        self, sources: Rows, targets: Rows, features: Rows | None = None
    ) -> list[Alignment | None]:
        """Each pair's most probable path as an alignment; None for an unreachable target."""
        network = self._edit_network
        data, [(_, examples)] = self._encode(sources, given_targets(targets), features)
        paths = best_paths(network, examples)
        return [
            build_alignment(source, target, path) if path else None
            for source, target, path in zip(data.sources, data.targets or [], paths, strict=True)
        ]

    def lattice(
        self, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None = None
    ) -> Lattice:
        """Every path from one source to one target, under this model."""
        network = self._edit_network
        data, batch = self._one_pair(source, target, features)
        assert data.targets
        with torch.no_grad():
            log_policy = to_kernel(network.log_policy(batch))
        log_policy = log_policy.reshape(*batch.shapes[0], *log_policy.shape[1:])
        return Lattice._from_log_policy(data.sources[0], data.targets[0], log_policy)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write one file. Anything but this same run is only replaced with `overwrite=True`."""
        checkpoints.write_checkpoint(self._checkpoint, Path(path).expanduser(), overwrite=overwrite)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: str = "cpu") -> Self:
        """Open a saved model on `device`, wherever it was trained."""
        return cls._opened(checkpoints.read_checkpoint(Path(path).expanduser()), device)

    @classmethod
    def _opened(cls, checkpoint: Checkpoint, device: str) -> Self:
        # Leave to overwrite was given to one run, not to whoever opens its model.
        settings = replace(checkpoint.settings, device=device, overwrite=False)
        return cls._restore(checkpoint._replace(settings=settings))

    @classmethod
    def _restore(cls, checkpoint: Checkpoint) -> Self:
        device = available_device(checkpoint.settings.device)
        with torch.random.fork_rng([]):  # initialising must not use up the caller's random numbers
            network = make_network(checkpoint.vocabularies, checkpoint.settings)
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

    @property
    def _networks(self) -> list[Network]:
        return [self._network]

    @property
    def _edit_network(self) -> EditNetwork:
        if not isinstance(self._network, EditNetwork):
            raise ModelError(
                "A model with decoder='soft' takes no edit actions, so it has no alignments and "
                "no lattice. Use predict, nbest or score, or train one of the other decoders."
            )
        return self._network

    @property
    def _decoding(self) -> Settings:
        return self.settings

    @property
    def _spelling(self) -> Spelling:
        checkpoint, settings = self._checkpoint, self.settings
        return Spelling(
            checkpoint.layout,
            bool(settings.split_hangul),
            settings.max_sequence_length,
            checkpoint.vocabularies.target,
        )

    def _require_trained(self) -> tuple[Checkpoint, Network]:
        if self._trained is None:
            raise ModelError("This model is untrained: call fit, or use Transducer.load.")
        return self._trained

    def _plan(self, train_data: RawDataset, dev_data: RawDataset | None) -> Plan:
        """What `fit` would use: resolved settings, checked data, and the id of that run."""
        settings = self._requested
        if not _labelled(train_data, "train_data"):
            raise DataError("train_data is empty: training needs at least one pair.")
        layout = train_data._layout or layout_for(
            chain.from_iterable(train_data.sources),
            chain.from_iterable(train_data.targets or []),
            settings.use_features,
        )
        if settings.split_hangul is None:
            settings = replace(settings, split_hangul=has_hangul(train_data))
        spelling = Spelling(layout, bool(settings.split_hangul), settings.max_sequence_length, ())

        def prepared(data: RawDataset, name: str) -> RawDataset:
            data = usable(_labelled(data, name), name, use_features=settings.use_features)
            return spelling.inside(data, name)

        train_data = prepared(train_data, "train_data")
        dev_data = None if dev_data is None else prepared(dev_data, "development_data")
        settings = resolve(settings, train_data)
        if not dev_data and settings.patience is not None:
            raise SettingsError("Early stopping (patience) needs development_data.")
        run_id = checkpoints.run_id(settings, train_data, dev_data)
        return Plan(settings, layout, train_data, dev_data, run_id)

    def _one_pair(
        self, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None
    ) -> tuple[RawDataset, Batch]:
        tags = None if features is None else [features]
        data, [(network, examples)] = self._encode([source], [target], tags)
        return data, collate(examples, network.device)

    def _decode_steps(
        self, source: Sequence[str], features: Sequence[str] | None = None, top: int = 5
    ) -> list[inspection.DecodeStep]:
        """The steps of greedy decoding, each with the `top` actions of its state."""
        network = self._edit_network
        data, [(_, examples)] = self._encode(
            [source], None, None if features is None else [features]
        )
        limit = self.settings.max_decoding_length
        [(symbols, actions, _)] = decode_greedily(network, data.sources, examples, limit)
        pair = RawDataset(data.sources, [symbols], data.features)
        batch = collate(encode_rows(pair, network.vocabularies), network.device)
        return inspection.decode_steps(network, batch, data.sources[0], symbols, actions or [], top)

    def _tag_attention(
        self, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None
    ) -> tuple[list[str | None], np.ndarray] | None:
        """The known tags, after None for "no tag", and each cell's (m+2, n+1, tags) weights."""
        network = self._edit_network
        data, batch = self._one_pair(source, target, features)
        weights = inspection.tag_attention(network, batch)
        if weights is None or not data.features:
            return None
        return [None, *(t for t in data.features[0] if t in network.vocabularies.features)], weights


def _labelled(data: RawDataset, name: str) -> RawDataset:
    if not isinstance(data, RawDataset):
        raise DataError(f"{name} must be a RawDataset, not a {type(data).__name__}.")
    if data.targets is None:
        raise DataError(
            f"{name} has no targets. If its file has them, name them with read_dataset's columns=."
        )
    return data
