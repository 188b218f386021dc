"""A network's view of a beam: the probability of ending each prefix, and of each extension.

The symbols that may come next are the *candidates*: an alphabet that all searched networks share,
then one place per source position, for symbols outside it that can only be copied.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from hardattn.lattice import prefix
from hardattn.lattice.actions import Action, as_actions
from hardattn.models.edit_networks import AutoregressiveNetwork, SlotNetwork
from hardattn.models.inputs import Batch
from hardattn.models.network import Network
from hardattn.models.soft import SoftNetwork
from hardattn.models.vocabulary import PAD, RESERVED, UNKNOWN


class Prefixes(Protocol):
    """Starts with the empty prefix of each word. Calls to `open` and `extend` alternate."""

    def open(self) -> tuple[np.ndarray, np.ndarray]:
        """log P of each prefix as a whole string, and the (prefixes, candidates) log-masses."""

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        """Go on with these extensions alone, which are in the order of their words."""

    def best_paths(
        self, parents: np.ndarray, chosen: Sequence[tuple[int, int]]
    ) -> Sequence[list[Action] | None]:
        """The path of each (prefix, word), with prefixes numbered in the order of opening."""


def start_prefixes(
    network: Network, batch: Batch, alphabet: Sequence[str], copied: np.ndarray
) -> Prefixes:
    """`copied` is (words, source): the candidate that a copy of each position writes."""
    ids = np.array([*network.vocabularies.target.ids(alphabet), *[UNKNOWN] * copied.shape[1]])
    if isinstance(network, SoftNetwork):
        return _SoftPrefixes(network, batch, ids)
    ends = batch.shapes[:, 0].copy()
    words = prefix.Words(ends, copied, np.where(ids < RESERVED, -1, ids - RESERVED))
    if isinstance(network, SlotNetwork):
        return _SlotPrefixes(network, batch, words)
    assert isinstance(network, AutoregressiveNetwork)
    return _AutoregressivePrefixes(network, batch, words, ids)


def _numbers(values: Tensor) -> np.ndarray:
    return values.cpu().double().numpy()


def _laid_out(log_policy: Tensor, real: Tensor) -> np.ndarray:
    """(positions, slots, actions) -> probabilities, padded like the (rows, source) mask `real`."""
    policy = np.empty((*real.shape, *log_policy.shape[1:]))  # the padding is never read
    policy[real.cpu().numpy()] = log_policy.cpu().double().exp_().numpy()
    return policy


class _Reader:
    """The decoder's LSTM, with a state for each prefix."""

    def __init__(
        self, network: AutoregressiveNetwork | SoftNetwork, batch: Batch, ids: np.ndarray
    ) -> None:
        self.decoder, self.ids = network.decoder, ids
        self.encoded, self.tags = network.encode(batch)
        self.real = batch.source_ids != PAD
        self.word = torch.arange(len(self.encoded), device=network.device)
        self.written, self.state = self.decoder.read(batch.written_ids[:, :1], self.tags)

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        kept, ids = (self.word.new_tensor(array) for array in (parents, self.ids[candidates]))
        self.word = self.word[kept]
        tags = self.tags and self.tags._replace(total=self.tags.total[self.word])
        hidden, cell = (part.index_select(1, kept) for part in self.state)
        self.written, self.state = self.decoder.read(ids[:, None], tags, (hidden, cell))


class _SoftPrefixes:
    def __init__(self, network: SoftNetwork, batch: Batch, ids: np.ndarray) -> None:
        self.network, self.reader = network, _Reader(network, batch, ids)
        self.source = network.decoder.from_source(self.reader.encoded)
        self.log_mass = np.zeros(len(batch.shapes))

    def open(self) -> tuple[np.ndarray, np.ndarray]:
        r = self.reader
        steps, _ = self.network.step(self.source, r.real, r.written[:, 0], r.tags, r.word)
        totals = self.log_mass[:, None] + _numbers(steps)
        columns = (r.ids - RESERVED + 1).clip(min=0)
        self.extensions = np.where(r.ids < RESERVED, -np.inf, totals[:, columns])
        return totals[:, 0], self.extensions

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        self.log_mass = self.extensions[parents, candidates]
        self.reader.extend(parents, candidates)

    def best_paths(self, parents: np.ndarray, chosen: Sequence[tuple[int, int]]) -> list[None]:
        return [None] * len(chosen)


class _EditPrefixes:
    def __init__(self, words: prefix.Words, slots: int) -> None:
        count, width = words.copied.shape
        self.words, self.word, self.log_mass = words, np.arange(count), np.zeros(count)
        self.columns = prefix.empty_columns(count, width + 1, slots)
        self.columns.mass[:, 0, 0] = self.columns.best[:, 0, 0] = 1
        self.trail: list[np.ndarray] = []

    def policies(self) -> tuple[np.ndarray, np.ndarray]:
        """(policies, source, slots, actions), and which of them each prefix reads."""
        raise NotImplementedError

    def open(self) -> tuple[np.ndarray, np.ndarray]:
        self.opened = self.columns, *self.policies(), self.word, self.words
        extensions = prefix.open_prefixes(*self.opened)
        finished = self.columns.mass[np.arange(len(self.word)), self.words.ends[self.word], 0]
        self.trail.append(self.columns.came)
        with np.errstate(divide="ignore"):
            self.extensions = self.log_mass[:, None] + np.log(extensions)
            return self.log_mass + np.log(finished), self.extensions

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        self.columns = prefix.extend_prefixes(*self.opened, parents, candidates)
        self.word, self.log_mass = self.word[parents], self.extensions[parents, candidates]

    def best_paths(
        self, parents: np.ndarray, chosen: Sequence[tuple[int, int]]
    ) -> list[list[Action]]:
        came, ends = np.concatenate(self.trail), self.words.ends.tolist()
        return [as_actions(prefix.trace_back(came, parents, p, ends[word])) for p, word in chosen]


class _SlotPrefixes(_EditPrefixes):
    """The network runs once, since no policy depends on the prefix."""

    def __init__(self, network: SlotNetwork, batch: Batch, words: prefix.Words) -> None:
        super().__init__(words, network.slots)
        log_policy = network.slot_log_policy(batch, network.slots)
        self.policy = _laid_out(log_policy, batch.source_ids != PAD)

    def policies(self) -> tuple[np.ndarray, np.ndarray]:
        return self.policy, self.word


class _AutoregressivePrefixes(_EditPrefixes):
    def __init__(
        self, network: AutoregressiveNetwork, batch: Batch, words: prefix.Words, ids: np.ndarray
    ) -> None:
        super().__init__(words, slots=1)
        self.head, self.reader = network.head, _Reader(network, batch, ids)
        self.source, self.unpooled = network.decoder.rows(self.reader.encoded, self.reader.tags)
        self.masks = self.head.masks(batch.copy_ids.flatten()).unflatten(0, batch.copy_ids.shape)

    def policies(self) -> tuple[np.ndarray, np.ndarray]:
        r = self.reader
        source = self.source.index_select(0, r.word)  # (prefixes, source, hidden)
        hidden = r.decoder.join(source, r.written, self.unpooled, r.word)
        logits = self.head.output(hidden).add_(self.masks.index_select(0, r.word)).cpu()
        policy = logits.softmax(dim=-1, dtype=torch.float64)
        return policy[:, :, None].numpy(), np.arange(len(policy))

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        super().extend(parents, candidates)
        self.reader.extend(parents, candidates)
