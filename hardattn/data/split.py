"""Split a dataset into train, dev and test sets, and find rows that two of them share."""

import random
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from hardattn.dataset import RawDataset, input_keys, place_of, select_rows

# Fewer distinct targets than this are classes, not lemmas, and a tenth of them would be none.
_FEWEST_LEMMAS = 10


@dataclass(frozen=True)
class Corpus:
    """The datasets for training, for choosing among models, and for the final scores."""

    train: RawDataset
    dev: RawDataset
    test: RawDataset


def split_dataset(data: RawDataset, *, dev: float, test: float, seed: int = 0) -> Corpus:
    """Hold out the shares `dev` and `test` of the distinct sources, rounded down.

    All rows of a source go into the same split. So do those of a target, which may be a lemma.
    """
    groups, by_target = _rows_by(data.sources), _rows_by(data.targets or [])
    if len(by_target) >= _FEWEST_LEMMAS:
        groups = _joined(groups, by_target)
    random.Random(seed).shuffle(groups)
    dev_end = int(dev * len(groups))
    test_end = dev_end + int(test * len(groups))
    parts = groups[test_end:], groups[:dev_end], groups[dev_end:test_end]
    return Corpus(*(select_rows(data, sorted(r for rows in part for r in rows)) for part in parts))


def _rows_by(column: list[list[str]]) -> list[list[int]]:
    """Return the indices of the rows, grouped by their sequence in this column."""
    rows_of = defaultdict(list)
    for row, sequence in enumerate(column):
        rows_of[tuple(sequence)].append(row)
    return [rows_of[sequence] for sequence in sorted(rows_of)]


def _joined(groups: list[list[int]], together: list[list[int]]) -> list[list[int]]:
    """Merge the groups of rows so that each list in `together` lies within one group."""
    group_of = {row: group for group in groups for row in group}
    for first, *others in together:
        for row in others:
            larger, smaller = sorted((group_of[first], group_of[row]), key=len, reverse=True)
            if larger is not smaller:
                larger.extend(smaller)
                group_of.update(dict.fromkeys(smaller, larger))
                smaller.clear()
    return [group for group in groups if group]


def overlaps(corpus: Corpus) -> list[str]:
    """Return a warning for each pair of splits that share a source with the same tags."""
    splits = {"train": corpus.train, "dev": corpus.dev, "test": corpus.test}
    inputs = {name: input_keys(data) for name, data in splits.items()}
    found = []
    for one, other in combinations(splits, 2):
        row_of = {key: row for row, key in enumerate(inputs[one])}
        if shared := [(row, row_of[k]) for row, k in enumerate(inputs[other]) if k in row_of]:
            same = "source" if splits[one].features is None else "source and tags"
            found.append(
                f"{len(shared):,} of {len(splits[other]):,} {other} rows have the same {same} as "
                f"a {one} row, which flatters the scores. The first is "
                f"{place_of(splits[other], shared[0][0])}, like "
                f"{place_of(splits[one], shared[0][1])}."
            )
    return found
