"""The base class of all networks: the encoders, and what search may ask of a decoder."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hardattn.lattice.actions import Action
from hardattn.models.encoders import FeatureEncoder, SourceEncoder, Tags
from hardattn.models.inputs import Batch, Example, collate, similar_rows
from hardattn.models.prefixes import Candidates, Prefixes
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings


class Decoded(NamedTuple):
    """The answer for one source."""

    symbols: list[str]
    actions: list[Action] | None  # This is None for a network without edit actions.
    truncated: bool  # True if the network would have written more than the length limit.


class Network(nn.Module):
    """A model of P(target | source, tags).

    The attribute names of a network and of its parts are the keys of the model file, so renaming
    one needs a migration.
    """

    def __init__(self, vocabularies: Vocabularies, settings: ResolvedSettings) -> None:
        super().__init__()
        self.vocabularies = vocabularies
        self.features = (
            FeatureEncoder(len(vocabularies.features), settings) if settings.use_features else None
        )
        self.encoder = SourceEncoder(len(vocabularies.source), settings)

    @property
    def device(self) -> torch.device:
        """The device that holds the weights."""
        return self.encoder.embedding.weight.device

    def encode(self, batch: Batch) -> tuple[Tensor, Tags | None]:
        """Return the (batch, source, 2 * hidden) source states, and the encoded tags."""
        tags = None if self.features is None else self.features(batch.tag_ids)
        return self.encoder(batch.source_ids, tags), tags

    def forward(self, batch: Batch) -> Tensor:
        """Return (pairs,) log P(target | source), which is -inf for an unreachable target."""
        raise NotImplementedError

    def decode_greedily(
        self, batch: Batch, sources: Sequence[Sequence[str]], limits: np.ndarray
    ) -> list[Decoded]:
        """Always take the most probable step, and write at most `limits[b]` symbols for row b."""
        raise NotImplementedError

    def start_prefixes(self, batch: Batch, candidates: Candidates) -> Prefixes:
        """Begin a beam search with the empty prefix of each row."""
        raise NotImplementedError

    @torch.no_grad()
    def copy_weights_of(self, old: "Network") -> None:
        """Take over the weights of a network whose vocabularies these extend.

        A new symbol keeps its random embedding. Its outputs start at the mean of the others, which
        makes it improbable everywhere; random outputs could outscore the trained ones.
        """
        for (name, values), learnt in zip(self.named_parameters(), old.parameters(), strict=True):
            if "embedding" not in name:
                values[len(learnt) :] = learnt.mean(dim=0)
            values[: len(learnt)] = learnt

    def memory_cost(self, rows: int, columns: int | None) -> float:
        """Estimate the memory for m+2 rows and n+1 columns, counted in ordinary lattice cells.

        If `columns` is None, the estimate is for one step of decoding.
        """
        raise NotImplementedError

    def memory_costs(self, examples: Sequence[Example]) -> list[float]:
        """Return the `memory_cost` of scoring each example."""
        return [self.memory_cost(*example.copyable.shape) for example in examples]

    def batches(
        self, examples: Sequence[Example], *, decoding: bool = False
    ) -> Iterator[tuple[list[int], Batch]]:
        """Yield batches of similar length for inference, each with the indices of its rows."""
        costs = (
            [self.memory_cost(len(example.source_ids), None) for example in examples]
            if decoding
            else self.memory_costs(examples)
        )
        for rows in similar_rows(examples, costs):
            yield rows, collate([examples[row] for row in rows], self.device)
