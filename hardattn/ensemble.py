"""Several transducers as one: the mean of their string probabilities."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

from hardattn.errors import ModelError
from hardattn.models.network import Network
from hardattn.predictor import Predictor
from hardattn.settings import Settings
from hardattn.spelling import Spelling
from hardattn.training import checkpoints
from hardattn.transducer import Transducer


class Ensemble(Predictor):
    """Takes trained models with any decoders and alphabets. It reads text as the first one does."""

    def __init__(self, models: Iterable[Transducer]) -> None:
        members = list(models) if isinstance(models, Iterable) else []
        if not members or not all(isinstance(member, Transducer) for member in members):
            raise ModelError(f"Ensemble takes a list of trained Transducers, not {models!r}.")
        if len({member._spelling.split_hangul for member in members}) > 1:
            raise ModelError(
                "Some of these models split Hangul into jamo and others do not, so their strings "
                "cannot be compared: train them all with the same split_hangul."
            )
        self._members = tuple(members)

    def __repr__(self) -> str:
        return f"<Ensemble of {', '.join(str(m.settings.decoder) for m in self._members)}>"

    @property
    def models(self) -> list[Transducer]:
        return list(self._members)

    @property
    def _networks(self) -> list[Network]:
        return [member._network for member in self._members]

    @property
    def _spelling(self) -> Spelling:
        writable = {s for network in self._networks for s in network.vocabularies.target.symbols}
        return self._members[0]._spelling._replace(writable=writable)

    @property
    def _decoding(self) -> Settings:
        """Members share strings but not actions, so there is no greedy path to follow."""
        settings = [member.settings for member in self._members]
        limits = [each.max_decoding_length or 0 for each in settings]
        return replace(
            settings[0],
            beam_search=True,
            num_beams=max(each.num_beams for each in settings),
            max_decoding_length=max(limits) if all(limits) else None,
        )

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write all members to one file. Another file is only replaced with `overwrite=True`."""
        members = [member._checkpoint for member in self._members]
        checkpoints.write_ensemble(members, Path(path).expanduser(), overwrite=overwrite)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: str = "cpu") -> Self:
        """Open a saved ensemble on `device`. A single model opens as an ensemble of one."""
        members = checkpoints.read_members(Path(path).expanduser())
        return cls(Transducer._opened(member, device) for member in members)


def load_any(path: str | os.PathLike[str], *, device: str = "cpu") -> Transducer | Ensemble:
    """Whichever of the two the file holds."""
    is_ensemble = checkpoints.holds_ensemble(Path(path).expanduser())
    return (Ensemble if is_ensemble else Transducer).load(path, device=device)
