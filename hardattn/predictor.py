"""What a transducer and an ensemble both do: predict, rank alternatives and score."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hardattn.dataset import RawDataset, Rows
from hardattn.errors import DataError, SettingsError
from hardattn.lattice.actions import Action, Alignment, build_alignment
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.network import Network
from hardattn.search.beam import search
from hardattn.search.decoding import decode
from hardattn.search.scoring import log_mean, score_pairs
from hardattn.settings import Settings
from hardattn.spelling import Spelling
from hardattn.text import Layout


class TransducerPrediction(NamedTuple):
    prediction: list[str]
    alignment: Alignment | None  # None from the soft-attention baseline


class Hypothesis(NamedTuple):
    """One entry of an n-best list."""

    prediction: list[str]
    log_prob: float  # log P(prediction | source), over all alignments
    alignment: Alignment | None  # the best of those
    certified: bool  # every string that is more probable is in the list
    truncated: bool  # max_decoding_length cut off a prefix that is more probable


class Predictor:
    """One network or the mean of several. A sequence is a list of symbols or a plain string."""

    @property
    def _networks(self) -> list[Network]:
        raise NotImplementedError

    @property
    def _spelling(self) -> Spelling:
        raise NotImplementedError

    @property
    def _decoding(self) -> Settings:
        """The settings whose `beam_search`, `num_beams` and `max_decoding_length` apply."""
        raise NotImplementedError

    @property
    def _layout(self) -> Layout:
        return self._spelling.layout

    def predict(self, sources: Rows, features: Rows | None = None) -> list[TransducerPrediction]:
        """One answer per source. Warns of unseen symbols and of answers cut at the length limit."""
        data, members = self._encode(sources, None, features)
        decoded = decode(members, data.sources, self._decoding)
        if cut := [row for row, result in enumerate(decoded) if result.truncated]:
            warnings.warn(
                f"{len(cut)} of {len(data)} predictions were cut at max_decoding_length "
                f"(the first rows: {cut[:10]}).",
                stacklevel=2,
            )
        return [
            TransducerPrediction(
                self._spelling.outside(symbols), _aligned(source, symbols, actions)
            )
            for source, (symbols, actions, _) in zip(data.sources, decoded, strict=True)
        ]

    def nbest(
        self,
        sources: Rows,
        features: Rows | None = None,
        *,
        n: int = 5,
        num_beams: int | None = None,
    ) -> list[list[Hypothesis]]:
        """The `n` most probable strings that a beam finds for each source, best first.

        The beam holds `num_beams` prefixes (by default as in the settings), and at least `n`.
        """
        if isinstance(n, bool) or not isinstance(n, int | np.integer) or n < 1:
            raise SettingsError(f"n must be a whole number of at least 1, not {n!r}.")
        settings = self._decoding
        if num_beams is not None:
            settings = replace(settings, num_beams=num_beams)
        data, members = self._encode(sources, None, features)
        width, limit = max(int(n), settings.num_beams), settings.max_decoding_length
        found = search(members, data.sources, n=int(n), width=width, max_decoding_length=limit)
        outside = self._spelling.outside
        return [
            [
                Hypothesis(outside(symbols), log_prob, _aligned(source, symbols, actions), *flags)
                for symbols, actions, log_prob, *flags in ranked
            ]
            for source, ranked in zip(data.sources, found, strict=True)
        ]

    def score(self, sources: Rows, targets: Rows, features: Rows | None = None) -> np.ndarray:
        """(pairs,): exact log P(target | source); -inf for an unreachable target."""
        _, members = self._encode(sources, given_targets(targets), features)
        return log_mean(np.stack([score_pairs(*member) for member in members]))

    def _encode(
        self, sources: Rows, targets: Rows | None, features: Rows | None
    ) -> tuple[RawDataset, list[tuple[Network, list[Example]]]]:
        """The rows as symbols, and as ids for each network."""
        data, networks = self._spelling.read(sources, targets, features), self._networks
        tagged = [network for network in networks if network.features is not None]
        data = usable(data, "The input", use_features=bool(tagged))
        notes = []
        for rows, known, kind in (
            (
                data.sources,
                [network.vocabularies.source for network in networks],
                "source symbols (all are read as unknown)",
            ),
            (
                data.features or [],
                [network.vocabularies.features for network in tagged],
                "tags (they are ignored)",
            ),
        ):
            given = {symbol for row in rows for symbol in row}
            if unseen := sorted(s for s in given if not any(s in symbols for symbols in known)):
                notes.append(f"Training never showed these {kind}: {unseen}.")
        if notes:
            warnings.warn(" ".join(notes), stacklevel=3)
        return data, [(network, encode_rows(data, network.vocabularies)) for network in networks]


def given_targets(targets: Rows | None) -> Rows:
    if targets is None:
        raise DataError("The data has no targets: pass one for each source.")
    return targets


def usable(data: RawDataset, name: str, *, use_features: bool) -> RawDataset:
    """`data` with features exactly if they are used."""
    if not use_features:
        return data if data.features is None else RawDataset(data.sources, data.targets)
    if data.features is None and len(data):
        raise DataError(
            f"{name} has no features, but the model has use_features=True: "
            "pass a list of tags for each source."
        )
    return data


def _aligned(
    source: Sequence[str], target: Sequence[str], actions: list[Action] | None
) -> Alignment | None:
    return None if actions is None else build_alignment(source, target, actions)
