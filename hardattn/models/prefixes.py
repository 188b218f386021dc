"""What beam search asks of a network: how probable it is to end each prefix, or to extend it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hardattn.lattice import prefix
from hardattn.lattice.actions import Action, as_actions
from hardattn.models.inputs import Batch
from hardattn.models.vocabulary import RESERVED


class Candidates(NamedTuple):
    """The symbols that may extend a prefix.

    They are an alphabet that all the searched networks share, followed by one candidate per source
    position for symbols outside that alphabet, which can only be copied.
    """

    ids: np.ndarray  # (candidates,): the id of each in this network's target vocabulary.
    copied: np.ndarray  # (words, source): the candidate that a copy of each position writes, or -1.


class Prefixes(Protocol):
    """The prefixes in a beam. Calls to `score` and `extend` alternate."""

    def score(self) -> tuple[np.ndarray, np.ndarray]:
        """Return two log-probabilities for each prefix.

        The first is (prefixes,): that the target is the prefix. The second is
        (prefixes, candidates): that the target begins with the prefix followed by the candidate.
        """

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        """Replace the beam with these extensions, which must be sorted by word."""

    def best_paths(
        self, parents: np.ndarray, chosen: Sequence[tuple[int, int]]
    ) -> Sequence[list[Action] | None]:
        """Return the best path of each (prefix, word). Prefixes are numbered in scoring order."""


class LatticePrefixes:
    """The prefixes of an edit network, each with one column of its lattice."""

    def __init__(self, batch: Batch, candidates: Candidates, slots: int) -> None:
        count, width = candidates.copied.shape
        named = np.where(candidates.ids < RESERVED, -1, candidates.ids - RESERVED)
        self.words = prefix.Words(batch.shapes[:, 0].copy(), candidates.copied, named)
        self.word = np.arange(count)  # The word of each prefix.
        self.columns = prefix.empty_columns(count, width + 1, slots)
        self.columns.total[:, 0, 0] = self.columns.best[:, 0, 0] = 0
        self.backpointers: list[np.ndarray] = []

    def policies(self) -> prefix.Policies:
        """Return the policy that each prefix reads at every source position and slot."""
        raise NotImplementedError

    def score(self) -> tuple[np.ndarray, np.ndarray]:
        self.scored = self.columns, self.policies(), self.word, self.words
        extensions = prefix.score_extensions(*self.scored)
        self.backpointers.append(self.columns.backpointers)
        ends = self.words.ends[self.word]
        return self.columns.total[np.arange(len(ends)), ends, 0], extensions

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        self.columns = prefix.extend_columns(*self.scored, parents, candidates)
        self.word = self.word[parents]

    def best_paths(
        self, parents: np.ndarray, chosen: Sequence[tuple[int, int]]
    ) -> list[list[Action]]:
        pointers, ends = np.concatenate(self.backpointers), self.words.ends.tolist()
        return [as_actions(prefix.trace_back(pointers, parents, p, ends[w])) for p, w in chosen]
