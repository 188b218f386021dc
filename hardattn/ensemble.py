"""Combine several transducers by averaging their string probabilities."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

import torch

from hardattn.answering.confidence import Calibrator
from hardattn.answering.predictor import Predictor
from hardattn.answering.spelling import Spelling
from hardattn.errors import ModelError
from hardattn.models.network import Network
from hardattn.settings import Settings
from hardattn.storage.model_file import open_members, pack_ensemble, read_metadata
from hardattn.storage.saving import save_model
from hardattn.transducer import Transducer


class Ensemble(Predictor):
    """The mean of several models, which predicts and scores as one model does.

    Args:
        models: Trained models with any decoders and alphabets. The ensemble reads plain strings
            as the first one does.

    Raises:
        ModelError: A model is untrained, or the models differ in `split_hangul`.
    """

    def __init__(self, models: Iterable[Transducer]) -> None:
        members = list(models) if isinstance(models, Iterable) else []
        if not members or not all(isinstance(member, Transducer) for member in members):
            raise ModelError(f"Ensemble takes a list of trained Transducers, not {models!r}.")
        if len({member.spelling.split_hangul for member in members}) > 1:
            raise ModelError(
                "Some of these models split Hangul into jamo and others do not, so their strings "
                "cannot be compared: train them all with the same split_hangul."
            )
        self._members = tuple(members)

    def __repr__(self) -> str:
        return f"<Ensemble of {', '.join(m.settings.decoder for m in self._members)}>"

    @property
    def models(self) -> list[Transducer]:
        """The members."""
        return list(self._members)

    @property
    def networks(self) -> list[Network]:
        return [member.network for member in self._members]

    @property
    def calibrators(self) -> list[Calibrator]:
        return [member.checkpoint.calibrator(len(self._members)) for member in self._members]

    @property
    def spelling(self) -> Spelling:
        writable = {s for network in self.networks for s in network.vocabularies.target.symbols}
        tags = {tag for member in self._members for tag in member.spelling.tags}
        readable = {s for member in self._members for s in member.spelling.readable}
        return self._members[0].spelling._replace(writable=writable, tags=tags, readable=readable)

    @property
    def _search_settings(self) -> Settings:
        # Members share strings but not actions, so there is no greedy path to follow.
        settings = [member.settings for member in self._members]
        limits = [each.max_decoding_length or 0 for each in settings]
        return replace(
            settings[0],
            beam_search=True,
            num_beams=max(each.num_beams for each in settings),
            max_decoding_length=max(limits) if all(limits) else None,
        )

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write all members to one file.

        Args:
            path: The file to write. Its folder is created if need be.
            overwrite: Whether to replace a file that is not from the same runs.

        Raises:
            FileExistsError: The path holds another file, and `overwrite` is False.
        """
        file = pack_ensemble([member.checkpoint for member in self._members])
        save_model(file, Path(path).expanduser(), overwrite=overwrite)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: str | torch.device = "cpu") -> Self:
        """Open a saved ensemble.

        Args:
            path: A file that `save` wrote. A single model opens as an ensemble of one.
            device: Where to run the members, wherever they were trained.

        Returns:
            The ensemble.

        Raises:
            FileNotFoundError: There is no such file.
            ModelError: The file is damaged, or is from a later release.
        """
        return cls(map(Transducer.from_checkpoint, open_members(Path(path).expanduser(), device)))


def load_any(path: str | os.PathLike[str], *, device: str = "cpu") -> Transducer | Ensemble:
    """Open a file as a model or as an ensemble, whichever it holds."""
    is_ensemble = "members" in read_metadata(Path(path).expanduser())
    return (Ensemble if is_ensemble else Transducer).load(path, device=device)


def members_of(model: Transducer | Ensemble) -> list[Transducer]:
    """Return the members of an ensemble, or a transducer as its own only member."""
    return list(model.models) if isinstance(model, Ensemble) else [model]
