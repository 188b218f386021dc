"""Turn rows of symbols into the padded tensors that a network reads."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardattn.dataset import RawDataset
from hardattn.lattice.actions import Action, State, copyable
from hardattn.models.vocabulary import EOS, PAD, SOS, UNKNOWN, Vocabularies

# A batch's `Network.memory_cost` may not exceed this, unless it holds a single row.
MAX_BATCH_COST = 50_000
_INFERENCE_BATCH = 256


class Example(NamedTuple):
    """One row as ids. An unlabelled row has an empty target."""

    source_ids: list[int]  # (m+2,) with SOS and EOS
    copy_ids: list[int]  # (m+2,) the same symbols, from the target vocabulary's `copy_ids`
    tag_ids: list[int]  # (tags+1,) SOS first, so that there is always something to pool
    target_ids: list[int]  # (n+2,) SOS, the symbols, PAD
    copyable: np.ndarray  # (m+2, n+1) True where source symbol i is the next target symbol
    guidance: np.ndarray | None = None  # (m+2, n+1, 5) log-weights that training adds to the arcs
    goal: float = math.inf  # The log-probability at which training should hold the pair.
    held_states: Sequence[State] = ()  # The states whose policies fine-tuning should not change.


def encode_rows(data: RawDataset, vocabularies: Vocabularies) -> list[Example]:
    """Convert symbols to ids. Unknown tags are dropped."""
    blank: list[list[str]] = [[]] * len(data)
    rows = zip(data.sources, data.targets or blank, data.features or blank, strict=True)
    return [
        Example(
            source_ids=[SOS, *vocabularies.source.ids(source), EOS],
            copy_ids=vocabularies.target.copy_ids(source),
            tag_ids=[SOS, *(tag for tag in vocabularies.features.ids(tags) if tag != UNKNOWN)],
            target_ids=[SOS, *vocabularies.target.ids(target), PAD],
            copyable=copyable(source, target),
        )
        for source, target, tags in rows
    ]


class Cells(NamedTuple):
    """The real cells of a batch's lattices, pair by pair and row by row. All are (cells,)."""

    pair: Tensor  # the cell's row in the batch
    source: Tensor  # index into a (batch, source) array, flattened
    written: Tensor  # index into a (batch, target) array, flattened
    next_id: Tensor  # the target symbol to write next; PAD after the last
    copyable: Tensor  # True if a copy writes that symbol


class Batch(NamedTuple):
    """Several examples, padded to the same length."""

    source_ids: Tensor  # (batch, source)
    copy_ids: Tensor  # (batch, source)
    tag_ids: Tensor  # (batch, tags)
    written_ids: Tensor  # (batch, target): SOS and the target symbols
    cells: Cells
    shapes: np.ndarray  # (batch, 2): each lattice's m+2 and n+1
    guidance: Tensor | None  # (cells, 5)


def _padded(rows: Sequence[list[int]]) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([row + [PAD] * (width - len(row)) for row in rows], dtype=np.int64)


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    """Pad examples into a batch on `device`, and list the cells of their lattices."""

    def tensors(*arrays: np.ndarray) -> list[Tensor]:
        return [torch.from_numpy(np.ascontiguousarray(array)).to(device) for array in arrays]

    source_rows, copy_rows, tag_rows, target_rows, matches, *_ = zip(*examples, strict=True)
    sources, copies, tags, targets = map(_padded, (source_rows, copy_rows, tag_rows, target_rows))
    written = targets[:, :-1]
    pair, i, j = np.nonzero((sources != PAD)[:, :, None] & (written != PAD)[:, None, :])
    cells = tensors(
        pair,
        pair * sources.shape[1] + i,
        pair * written.shape[1] + j,
        targets[pair, j + 1],
        np.concatenate(matches, axis=None),
    )
    source_ids, copy_ids, tag_ids, written_ids = tensors(sources, copies, tags, written)
    shapes = np.array([match.shape for match in matches], dtype=np.int64)
    guidance = None
    if any(example.guidance is not None for example in examples):
        [guidance] = tensors(np.concatenate(list(map(_cell_guidance, examples))))
    return Batch(source_ids, copy_ids, tag_ids, written_ids, Cells(*cells), shapes, guidance)


def _cell_guidance(example: Example) -> np.ndarray:
    if example.guidance is None:
        return np.zeros((example.copyable.size, len(Action)), dtype=np.float32)
    return example.guidance.reshape(-1, len(Action))


def cut_into_batches(
    costs: Sequence[float], order: Iterable[int], size: int
) -> Iterator[list[int]]:
    """Yield consecutive rows of `order`: `size` at a time, or fewer if memory would run short."""
    rows: list[int] = []
    cost = 0.0
    for row in order:
        if rows and (len(rows) == size or cost + costs[row] > MAX_BATCH_COST):
            yield rows
            rows, cost = [], 0.0
        rows.append(row)
        cost += costs[row]
    if rows:
        yield rows


def similar_rows(examples: Sequence[Example], costs: Sequence[float]) -> Iterator[list[int]]:
    """Group rows of similar length into batches for inference, so that little is padding."""
    order = sorted(range(len(examples)), key=lambda row: examples[row].copyable.shape)
    return cut_into_batches(costs, order, _INFERENCE_BATCH)
