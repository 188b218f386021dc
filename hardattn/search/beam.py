"""Batched beam search over strings, for one network or for the mean of several.

A prefix's *mass* is the probability that the target begins with it. No string is more probable
than its prefix's mass, so the search can stop early and prove some results (Graves 2012).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from hardattn.lattice.actions import Action
from hardattn.models.inputs import Example, collate, similar_rows
from hardattn.models.network import Network
from hardattn.models.prefixes import Candidates, Prefixes
from hardattn.models.vocabulary import UNKNOWN
from hardattn.search.scoring import log_mean

Member = tuple[Network, Sequence[Example]]  # A network, and the rows in its own ids.


class Found(NamedTuple):
    """A string that the search found."""

    symbols: list[str]
    actions: list[Action] | None  # Its best path in the network that scores it highest.
    log_prob: float
    certified: bool  # True if no pruned prefix could lead to a more probable string.
    truncated: bool  # True if a prefix that the length limit cut off could.


def length_limits(source_lengths: np.ndarray, max_length: int | None) -> np.ndarray:
    """Return how many symbols each row may write, which never depends on the other rows."""
    if max_length is None:
        return 16 * source_lengths + 64
    return np.full_like(source_lengths, max_length)


@torch.no_grad()
def beam_search(
    members: Sequence[Member],
    sources: Sequence[Sequence[str]],
    *,
    n: int,
    width: int,
    max_length: int | None,
) -> list[list[Found]]:
    """Return the `n` most probable strings that a beam of `width` finds for each source."""
    alphabet = sorted({s for network, _ in members for s in network.vocabularies.target.symbols})
    numbers = {symbol: number for number, symbol in enumerate(alphabet)}
    costs = [width * sum(net.memory_cost(len(x) + 2, None) for net, _ in members) for x in sources]
    found: dict[int, list[Found]] = {}
    for rows in similar_rows(members[0][1], costs):
        words = [sources[row] for row in rows]
        copied = np.full((len(words), max(map(len, words)) + 2), -1)
        for line, word in zip(copied, words, strict=True):
            line[1 : len(word) + 1] = [
                numbers[x] if x in numbers else len(alphabet) + word.index(x) for x in word
            ]
        scorers = []
        for network, examples in members:
            ids = np.array(network.vocabularies.target.ids(alphabet) + [UNKNOWN] * copied.shape[1])
            batch = collate([examples[row] for row in rows], network.device)
            scorers.append(network.start_prefixes(batch, Candidates(ids, copied)))
        beam = _Beam(scorers, len(words), n, width)
        beam.run(length_limits(np.array([len(word) for word in words]), max_length))
        found.update(zip(rows, beam.results(alphabet, words), strict=True))
    return [found[row] for row in range(len(sources))]


def _top(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest values of each row in falling order, and their indices."""
    largest, places = torch.from_numpy(values).topk(min(count, values.shape[1]), dim=1)
    return largest.numpy(), places.numpy()


class _Beam:
    """The search for one batch of words. Prefixes are numbered in the order of their scoring."""

    def __init__(self, scorers: Sequence[Prefixes], words: int, n: int, width: int) -> None:
        self.scorers, self.n, self.width = scorers, n, width
        self.scores = np.full((words, n), -np.inf)  # The best strings' log-probabilities so far.
        self.strings = np.zeros((words, n), dtype=np.int64)  # Their numbers as prefixes.
        self.pruned = np.full(words, -np.inf)  # The highest log-mass of a pruned prefix.
        self.cut = np.full(words, -np.inf)  # The highest log-mass beyond the length limit.
        # These lists have an array for each step, with an entry for each prefix of that step.
        self.parents, self.candidates = [np.full(words, -1)], [np.full(words, -1)]
        self.best_scorers: list[np.ndarray] = []

    def run(self, limits: np.ndarray) -> None:
        """Extend the prefixes one symbol at a time, until none can improve the results."""
        word, first = np.arange(len(limits)), 0
        for length in range(limits.max() + 1):
            scored = (scorer.score() for scorer in self.scorers)
            finished, extensions = map(np.stack, zip(*scored, strict=True))
            self.best_scorers.append(finished.argmax(axis=0))

            # Give each unfinished word a row, with a column for each of its prefixes.
            live, starts, row = np.unique(word, return_index=True, return_inverse=True)
            column = np.arange(len(word)) - starts[row]
            scores = np.full((len(live), column.max() + 1), -np.inf)
            masses = np.full((*scores.shape, extensions.shape[2]), -np.inf)
            scores[row, column], masses[row, column] = log_mean(finished), log_mean(extensions)
            self._rank(live, scores, first + starts[:, None] + np.arange(scores.shape[1]))

            row, place = self._prune(live, masses.reshape(len(live), -1), limits[live] == length)
            if not len(row):
                return
            column, candidates = np.divmod(place, masses.shape[2])
            parents = starts[row] + column
            for scorer in self.scorers:
                scorer.extend(parents, candidates)
            self.parents.append(first + parents)
            self.candidates.append(candidates)
            word, first = live[row], first + len(word)

    def _rank(self, live: np.ndarray, scores: np.ndarray, prefixes: np.ndarray) -> None:
        """Treat each prefix as a whole string, and merge it into its word's n-best list."""
        self.scores[live], places = _top(np.hstack([self.scores[live], scores]), self.n)
        strings = np.hstack([self.strings[live], prefixes])
        self.strings[live] = np.take_along_axis(strings, places, axis=1)

    def _prune(
        self, live: np.ndarray, masses: np.ndarray, at_limit: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and columns in `masses` of the extensions that stay in the beam."""
        masses, places = _top(masses, self.width + 1)
        # A prefix with less mass than the n-th best string cannot lead to a better one.
        kept = (masses > self.scores[live, -1:]) & ~at_limit[:, None]
        kept[:, self.width :] = False
        best_dropped = np.where(kept, -np.inf, masses).max(axis=1)
        self.pruned[live] = np.maximum(self.pruned[live], best_dropped)
        self.cut[live[at_limit]] = best_dropped[at_limit]
        return kept.nonzero()[0], places[kept]

    def results(self, alphabet: Sequence[str], words: Sequence[Sequence[str]]) -> list[list[Found]]:
        """Follow the parent links to spell each string in the n-best lists."""
        parents = np.concatenate(self.parents)
        parent_of, candidate_of = parents.tolist(), np.concatenate(self.candidates).tolist()
        word, rank = np.isfinite(self.scores).nonzero()
        scores, strings = self.scores[word, rank], self.strings[word, rank]
        chosen = list(zip(strings.tolist(), word.tolist(), strict=True))

        paths: dict[tuple[int, int], list[Action] | None] = {}
        best_scorers = np.concatenate(self.best_scorers)[strings].tolist()
        for number, scorer in enumerate(self.scorers):
            own = [key for key, best in zip(chosen, best_scorers, strict=True) if best == number]
            paths.update(zip(own, scorer.best_paths(parents, own), strict=True))

        def spell(prefix: int, word: int) -> list[str]:
            symbols, size = [], len(alphabet)
            while (candidate := candidate_of[prefix]) >= 0:
                symbols.append(
                    alphabet[candidate] if candidate < size else words[word][candidate - size]
                )
                prefix = parent_of[prefix]
            return symbols[::-1]

        results: list[list[Found]] = [[] for _ in words]
        facts = scores, scores >= self.pruned[word], scores < self.cut[word]
        for key, *fact in zip(chosen, *(array.tolist() for array in facts), strict=True):
            results[key[1]].append(Found(spell(*key), paths[key], *fact))
        return results
