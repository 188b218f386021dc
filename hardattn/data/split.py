"""Train, dev and test sets."""

import random
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from hardattn.dataset import RawDataset, place_of, select_rows

# With fewer, a tenth of them would be none; such targets are classes, not lemmas.
_FEWEST_LEMMAS = 10


@dataclass(frozen=True)
class Corpus:
    train: RawDataset
    dev: RawDataset
    test: RawDataset


def split_dataset(data: RawDataset, *, dev: float, test: float, seed: int = 0) -> Corpus:
    """Hold out shares of the distinct sources, rounded down, so that none is in two splits.

    When the targets are the lemmas, none of those is in two splits either.
    """
    groups = _rows_by(data.sources)
    if _lemmatises(data):
        groups = _joined(groups, _rows_by(data.targets or []))
    random.Random(seed).shuffle(groups)
    dev_end = int(dev * len(groups))
    test_end = dev_end + int(test * len(groups))
    parts = groups[test_end:], groups[:dev_end], groups[dev_end:test_end]
    return Corpus(*(select_rows(data, sorted(r for rows in part for r in rows)) for part in parts))


def _rows_by(column: list[list[str]]) -> list[list[int]]:
    rows_of = defaultdict(list)
    for row, sequence in enumerate(column):
        rows_of[tuple(sequence)].append(row)
    return [rows_of[sequence] for sequence in sorted(rows_of)]


def _lemmatises(data: RawDataset) -> bool:
    """Whether many sources share a target, so that the targets are the lemmas."""
    sources, targets = (len(set(map(tuple, rows or []))) for rows in (data.sources, data.targets))
    return _FEWEST_LEMMAS <= targets <= sources * 2 / 3


def _joined(groups: list[list[int]], links: list[list[int]]) -> list[list[int]]:
    """`groups`, merged wherever one of `links` has rows in several."""
    group_of = {row: group for group in groups for row in group}
    for first, *others in links:
        for row in others:
            larger, smaller = sorted((group_of[first], group_of[row]), key=len, reverse=True)
            if larger is not smaller:
                larger.extend(smaller)
                group_of.update(dict.fromkeys(smaller, larger))
                smaller.clear()
    return [group for group in groups if group]


def overlaps(corpus: Corpus) -> list[str]:
    """A sentence for each two splits that share a source with the same tags."""

    def questions(data: RawDataset) -> list[tuple[tuple[str, ...], ...]]:
        tags = data.features or [[]] * len(data)
        return [(tuple(s), tuple(sorted(t))) for s, t in zip(data.sources, tags, strict=True)]

    splits = {"train": corpus.train, "dev": corpus.dev, "test": corpus.test}
    asked = {name: questions(data) for name, data in splits.items()}
    found = []
    for one, other in combinations(splits, 2):
        row_of = {question: row for row, question in enumerate(asked[one])}
        if shared := [(row, row_of[q]) for row, q in enumerate(asked[other]) if q in row_of]:
            same = "source" if splits[one].features is None else "source and tags"
            found.append(
                f"{len(shared):,} of {len(splits[other]):,} {other} rows have the same {same} as "
                f"a {one} row, which flatters the scores. The first is "
                f"{place_of(splits[other], shared[0][0])}, like "
                f"{place_of(splits[one], shared[0][1])}."
            )
    return found
