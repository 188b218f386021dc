"""Train, dev and test sets."""

import random
from collections import defaultdict
from dataclasses import dataclass

from hardattn.dataset import RawDataset, select_rows


@dataclass(frozen=True)
class Corpus:
    train: RawDataset
    dev: RawDataset
    test: RawDataset


def split_dataset(data: RawDataset, *, dev: float, test: float, seed: int = 0) -> Corpus:
    """Hold out shares of the distinct sources, rounded down, so that none is in two splits."""
    rows_of = defaultdict(list)
    for row, source in enumerate(data.sources):
        rows_of[tuple(source)].append(row)
    groups = [rows_of[source] for source in sorted(rows_of)]
    random.Random(seed).shuffle(groups)
    dev_end = int(dev * len(groups))
    test_end = dev_end + int(test * len(groups))
    parts = groups[test_end:], groups[:dev_end], groups[dev_end:test_end]
    return Corpus(*(select_rows(data, sorted(r for rows in part for r in rows)) for part in parts))
