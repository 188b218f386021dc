"""Batched beam search over strings, for one network or for the mean of several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from hardattn.lattice.actions import Action
from hardattn.models.inputs import Example, collate
from hardattn.models.network import Network, similar_rows
from hardattn.search.greedy import length_limits
from hardattn.search.prefixes import Prefixes, start_prefixes
from hardattn.search.scoring import log_mean


class Found(NamedTuple):
    symbols: list[str]
    actions: list[Action] | None  # the best path of the network that scores it highest
    log_prob: float
    certified: bool  # no prefix that was given up could lead to a more probable string
    truncated: bool  # one that the length limit cut could


@torch.no_grad()
def search(
    members: Sequence[tuple[Network, Sequence[Example]]],
    sources: Sequence[Sequence[str]],
    *,
    n: int,
    width: int,
    max_decoding_length: int | None,
) -> list[list[Found]]:
    """The `n` most probable strings found for each source. Each network brings its own examples."""
    alphabet = sorted({s for network, _ in members for s in network.vocabularies.target.symbols})
    numbers = {symbol: number for number, symbol in enumerate(alphabet)}
    loads = [width * sum(net.load(len(x) + 2, None) for net, _ in members) for x in sources]
    found: dict[int, list[Found]] = {}
    for rows in similar_rows(members[0][1], loads):
        words = [sources[row] for row in rows]
        copied = np.zeros((len(words), max(map(len, words)) + 2), dtype=np.int64)
        for line, word in zip(copied, words, strict=True):
            line[1 : len(word) + 1] = [
                numbers[x] if x in numbers else len(alphabet) + word.index(x) for x in word
            ]
        views = [
            start_prefixes(net, collate([examples[r] for r in rows], net.device), alphabet, copied)
            for net, examples in members
        ]
        beam = _Beam(views, len(words), n, width)
        beam.run(length_limits(np.array([len(word) for word in words]), max_decoding_length))
        found.update(zip(rows, beam.results(alphabet, words), strict=True))
    return [found[row] for row in range(len(sources))]


def _top(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest values of each row, falling, and their places."""
    largest, places = torch.from_numpy(values).topk(min(count, values.shape[1]), dim=1)
    return largest.numpy(), places.numpy()


class _Beam:
    """Prefixes are numbered in the order in which they are opened, the empty ones first."""

    def __init__(self, views: Sequence[Prefixes], words: int, n: int, width: int) -> None:
        self.views, self.n, self.width = views, n, width
        self.scores = np.full((words, n), -np.inf)  # of the best strings so far, falling
        self.strings = np.zeros((words, n), dtype=np.int64)  # their numbers as prefixes
        self.given_up = np.full(words, -np.inf)  # the most mass of any prefix not opened
        self.cut = np.full(words, -np.inf)  # the same, of those beyond the length limit
        # For each step, an array over its prefixes.
        self.parents, self.candidates = [np.full(words, -1)], [np.full(words, -1)]
        self.favourite_views: list[np.ndarray] = []

    def run(self, limits: np.ndarray) -> None:
        word, first = np.arange(len(limits)), 0
        for length in range(limits.max() + 1):
            finished, extensions = map(np.stack, zip(*(v.open() for v in self.views), strict=True))
            self.favourite_views.append(finished.argmax(axis=0))

            # A row per word that is still searched, with a column for each of its prefixes.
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
            for view in self.views:
                view.extend(parents, candidates)
            self.parents.append(first + parents)
            self.candidates.append(candidates)
            word, first = live[row], first + len(word)

    def _rank(self, live: np.ndarray, scores: np.ndarray, prefixes: np.ndarray) -> None:
        """Enter the prefixes, as whole strings, among the best of their words."""
        self.scores[live], places = _top(np.hstack([self.scores[live], scores]), self.n)
        strings = np.hstack([self.strings[live], prefixes])
        self.strings[live] = np.take_along_axis(strings, places, axis=1)

    def _prune(
        self, live: np.ndarray, masses: np.ndarray, full: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows and places in `masses` of the extensions that are worth opening."""
        masses, places = _top(masses, self.width + 1)
        # No string is more probable than its prefix, so a lighter one cannot enter the list.
        kept = (masses > self.scores[live, -1:]) & ~full[:, None]
        kept[:, self.width :] = False
        heaviest_dropped = np.where(kept, -np.inf, masses).max(axis=1)
        self.given_up[live] = np.maximum(self.given_up[live], heaviest_dropped)
        self.cut[live[full]] = heaviest_dropped[full]
        return kept.nonzero()[0], places[kept]

    def results(self, alphabet: Sequence[str], words: Sequence[Sequence[str]]) -> list[list[Found]]:
        parents = np.concatenate(self.parents)
        parent_of, candidate_of = parents.tolist(), np.concatenate(self.candidates).tolist()
        word, rank = np.isfinite(self.scores).nonzero()
        scores, strings = self.scores[word, rank], self.strings[word, rank]
        chosen = list(zip(strings.tolist(), word.tolist(), strict=True))

        paths: dict[tuple[int, int], list[Action] | None] = {}
        favourites = np.concatenate(self.favourite_views)[strings].tolist()
        for number, view in enumerate(self.views):
            own = [key for key, best in zip(chosen, favourites, strict=True) if best == number]
            paths.update(zip(own, view.best_paths(parents, own), strict=True))

        def spell(prefix: int, word: int) -> list[str]:
            symbols, size = [], len(alphabet)
            while (candidate := candidate_of[prefix]) >= 0:
                symbols.append(
                    alphabet[candidate] if candidate < size else words[word][candidate - size]
                )
                prefix = parent_of[prefix]
            return symbols[::-1]

        results: list[list[Found]] = [[] for _ in words]
        facts = scores, scores >= self.given_up[word], scores < self.cut[word]
        for key, *fact in zip(chosen, *(array.tolist() for array in facts), strict=True):
            results[key[1]].append(Found(spell(*key), paths[key], *fact))
        return results
