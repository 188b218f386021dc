"""From rows of symbols to the padded tensors that a network reads."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardattn.dataset import RawDataset
from hardattn.lattice.actions import copyable
from hardattn.models.vocabulary import EOS, PAD, SOS, UNKNOWN, Vocabularies

# Bounds a batch's memory, in the lattice cells of `Network.load`.
MAX_BATCH_LOAD = 50_000


class Example(NamedTuple):
    """One row as ids. An unlabelled row has an empty target."""

    source_ids: list[int]  # (m+2,) with SOS and EOS
    copy_ids: list[int]  # (m+2,) the same symbols in the target vocabulary
    tag_ids: list[int]  # (tags+1,) SOS first, so that there is always something to pool
    target_ids: list[int]  # (n+2,) SOS, the symbols, PAD
    copyable: np.ndarray  # (m+2, n+1)


def encode_rows(data: RawDataset, vocabularies: Vocabularies) -> list[Example]:
    blank: list[list[str]] = [[]] * len(data)
    rows = zip(data.sources, data.targets or blank, data.features or blank, strict=True)
    return [
        Example(
            source_ids=[SOS, *vocabularies.source.ids(source), EOS],
            copy_ids=[SOS, *vocabularies.target.ids(source), EOS],
            tag_ids=[SOS, *(tag for tag in vocabularies.features.ids(tags) if tag != UNKNOWN)],
            target_ids=[SOS, *vocabularies.target.ids(target), PAD],
            copyable=copyable(source, target),
        )
        for source, target, tags in rows
    ]


class Cells(NamedTuple):
    """The real cells of a batch's lattices, pair by pair and row by row. All are (cells,)."""

    pair: Tensor
    source: Tensor  # index into a (batch, source) array, flattened
    written: Tensor  # index into a (batch, target) array, flattened
    next_id: Tensor  # the target symbol to write next; PAD after the last
    copyable: Tensor


class Batch(NamedTuple):
    source_ids: Tensor  # (batch, source)
    copy_ids: Tensor  # (batch, source)
    tag_ids: Tensor  # (batch, tags)
    written_ids: Tensor  # (batch, target): SOS and the target symbols
    cells: Cells
    shapes: np.ndarray  # (batch, 2): each lattice's m+2 and n+1


def _padded(rows: Sequence[list[int]]) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([row + [PAD] * (width - len(row)) for row in rows], dtype=np.int64)


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    def tensors(*arrays: np.ndarray) -> list[Tensor]:
        return [torch.from_numpy(np.ascontiguousarray(array)).to(device) for array in arrays]

    source_rows, copy_rows, tag_rows, target_rows, matches = zip(*examples, strict=True)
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
    return Batch(source_ids, copy_ids, tag_ids, written_ids, Cells(*cells), shapes)


def cut_into_batches(
    loads: Sequence[float], order: Iterable[int], size: int
) -> Iterator[list[int]]:
    """Consecutive rows of `order`, at most `size` at a time and fewer when their loads are high."""
    rows: list[int] = []
    load = 0.0
    for row in order:
        if rows and (len(rows) == size or load + loads[row] > MAX_BATCH_LOAD):
            yield rows
            rows, load = [], 0.0
        rows.append(row)
        load += loads[row]
    if rows:
        yield rows
