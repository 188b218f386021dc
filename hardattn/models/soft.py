"""The baseline: an encoder-decoder with soft attention (Bahdanau et al. 2015) and no lattice."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hardattn.models.attention import MultiheadAttention, attend_by_row
from hardattn.models.autoregressive import AutoregressiveDecoder, PrefixReader
from hardattn.models.encoders import Tags
from hardattn.models.inputs import Batch
from hardattn.models.network import Decoded, Network
from hardattn.models.prefixes import Candidates, Prefixes
from hardattn.models.vocabulary import PAD, RESERVED, UNKNOWN, Vocabularies
from hardattn.settings import ResolvedSettings


class SoftNetwork(Network):
    """The autoregressive decoder, but reading a weighted mean of the source in place of x_i.

    Output column 0 ends the string, and the other columns are the target symbols in order.
    """

    def __init__(self, vocabularies: Vocabularies, settings: ResolvedSettings) -> None:
        super().__init__(vocabularies, settings)
        self.decoder = AutoregressiveDecoder(len(vocabularies.target), settings)
        self.attention = MultiheadAttention(settings.hidden_size, settings.num_heads or 1)
        self.output = nn.Linear(settings.hidden_size, 1 + len(vocabularies.target.symbols))

    def step(
        self, source: Tensor, real: Tensor, written: Tensor, tags: Tags | None, pair: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return (states, 1 + symbols) log P(next symbol), and the (states, source) attention.

        `source` is (batch, source, hidden), and `real` is False on its padding. `written` holds
        the decoder's (states, hidden) states, and `pair` gives the batch row of each.
        """
        context, weights = attend_by_row(self.attention, written, pair, source, real)
        hidden = self.decoder.join(context, written, tags, pair)
        return self.output(hidden).log_softmax(dim=-1), weights

    def follow_targets(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Run `step` after every prefix of every target, pair by pair (teacher forcing)."""
        encoded, tags = self.encode(batch)
        pair, j = (batch.written_ids != PAD).nonzero().T
        written = self.decoder.read(batch.written_ids, tags)[0][pair, j]
        source = self.decoder.from_source(encoded)
        return self.step(source, batch.source_ids != PAD, written, tags, pair)

    def forward(self, batch: Batch) -> Tensor:
        real = batch.written_ids != PAD
        next_ids = nn.functional.pad(batch.written_ids[:, 1:], (0, 1), value=PAD)[real]
        columns = (next_ids - RESERVED + 1).clamp(min=0)
        chosen = self.follow_targets(batch)[0].gather(1, columns[:, None])[:, 0]
        chosen = chosen.masked_fill(next_ids == UNKNOWN, -math.inf)
        return torch.zeros_like(real, dtype=chosen.dtype).masked_scatter(real, chosen).sum(dim=1)

    def decode_greedily(
        self, batch: Batch, sources: Sequence[Sequence[str]], limits: np.ndarray
    ) -> list[Decoded]:
        alphabet = self.vocabularies.target.symbols
        # UNKNOWN is never chosen. It only keeps the arrays from being empty when the alphabet is.
        prefixes = _SoftPrefixes(
            self, batch, np.append(RESERVED + np.arange(len(alphabet)), UNKNOWN)
        )
        strings: list[list[str]] = [[] for _ in limits]
        live, truncated = np.arange(len(limits)), np.zeros(len(limits), dtype=bool)
        for length in range(limits.max() + 1):
            finished, extensions = prefixes.score()
            goes_on = extensions.max(axis=1) > finished
            truncated[live] = goes_on & (limits[live] == length)
            parents = np.flatnonzero(goes_on & ~truncated[live])
            if not len(parents):
                break
            live, candidates = live[parents], extensions[parents].argmax(axis=1)
            for row, candidate in zip(live.tolist(), candidates.tolist(), strict=True):
                strings[row].append(alphabet[candidate])
            prefixes.extend(parents, candidates)
        return [Decoded(s, None, cut) for s, cut in zip(strings, truncated.tolist(), strict=True)]

    def start_prefixes(self, batch: Batch, candidates: Candidates) -> Prefixes:
        return _SoftPrefixes(self, batch, candidates.ids)

    def memory_cost(self, rows: int, columns: int | None) -> float:
        return (columns or 1) * (rows + self.output.out_features / 256)


class _SoftPrefixes:
    def __init__(self, network: SoftNetwork, batch: Batch, ids: np.ndarray) -> None:
        encoded, tags = network.encode(batch)
        self.network, self.reader = network, PrefixReader(network.decoder, batch, tags, ids)
        self.source, self.real = network.decoder.from_source(encoded), batch.source_ids != PAD
        self.log_probs = np.zeros(len(batch.shapes))

    def score(self) -> tuple[np.ndarray, np.ndarray]:
        reader = self.reader
        written, ids = reader.written[:, 0], reader.ids
        steps, _ = self.network.step(self.source, self.real, written, reader.tags, reader.word)
        totals = self.log_probs[:, None] + steps.cpu().double().numpy()
        columns = (ids - RESERVED + 1).clip(min=0)
        self.extensions = np.where(ids < RESERVED, -np.inf, totals[:, columns])
        return totals[:, 0], self.extensions

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        self.log_probs = self.extensions[parents, candidates]
        self.reader.extend(parents, candidates)

    def best_paths(self, parents: np.ndarray, chosen: Sequence[tuple[int, int]]) -> list[None]:
        return [None] * len(chosen)
