"""Make synthetic sources that resemble the training data, for teachers to label."""

from collections import defaultdict

import numpy as np

from hardattn.dataset import RawDataset

# With tags, a known word under other tags is new as well, so not every word needs splicing.
_SPLICED_SHARE_WITH_TAGS = 0.7


def synthetic_sources(
    data: RawDataset, count: int, rng: np.random.Generator
) -> tuple[RawDataset, list[int]]:
    """Return `count` unlabelled rows, and for each the row of `data` that gave it its ending.

    One word's beginning is joined to another's ending at a symbol that both have. The tags come
    from a row with the same first tag as the ending's row, which is usually the part of speech.
    """
    beginnings: dict[str, list[list[str]]] = defaultdict(list)  # Keyed by the next symbol.
    for word in data.sources:
        for i, symbol in enumerate(word):
            beginnings[symbol].append(word[:i])
    longest = max(map(len, data.sources))

    def spliced(word: list[str]) -> list[str]:
        if not word or (data.features and rng.random() >= _SPLICED_SHARE_WITH_TAGS):
            return word
        i = rng.integers(len(word))
        fitting = beginnings[word[i]]
        new = fitting[rng.integers(len(fitting))] + word[i:]
        return new if len(new) <= longest else word

    rows = rng.integers(len(data), size=count).tolist()
    sources = [spliced(data.sources[row]) for row in rows]
    if data.features is None:
        return RawDataset(sources), rows
    by_first_tag: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for tags in data.features:
        by_first_tag[tuple(tags[:1])].append(tags)
    alike = (by_first_tag[tuple(data.features[row][:1])] for row in rows)
    return RawDataset(sources, None, [each[rng.integers(len(each))] for each in alike]), rows
