"""Make synthetic sources for a model to label, in distillation and in fine-tuning."""

from collections import defaultdict

import numpy as np

from hardattn.dataset import RawDataset
from hardattn.models.vocabulary import Vocabularies
from hardattn.training.analogy import NewBundles

# With tags, a known word under other tags is new as well, so not every word needs splicing.
_SPLICED_SHARE_WITH_TAGS = 0.7
_MEAN_ADDED_SYMBOLS, _MOST_ADDED_TAGS = 1.5, 3
_BUNDLES_PER_WORD = 25  # Their proportions share many forms, which are predicted only once.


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


def under_new_bundles(
    data: RawDataset, new: NewBundles, words: int, rng: np.random.Generator
) -> tuple[RawDataset, list[int]]:
    """Like `synthetic_sources`, but give each of the `words` several `new` bundles in turn.

    A bundle to which many proportions lead is likely to exist, so it is drawn more often.
    """
    spliced, origins = synthetic_sources(data, words, rng)
    bundles = list(new)
    first_tags = np.array([bundle[0] for bundle in bundles])
    support = np.array([sum(each.weight for each in new[bundle]) for bundle in bundles])
    rows, features = [], []
    for row, tags in enumerate(spliced.features or []):
        weights = support * np.isin(first_tags, tags[:1])
        if count := int(np.count_nonzero(weights)):
            size, shares = min(count, _BUNDLES_PER_WORD), weights / weights.sum()
            features += [bundles[k] for k in rng.choice(len(new), size, replace=False, p=shares)]
            rows += [row] * size
    sources = [spliced.sources[row] for row in rows]
    return RawDataset(sources, None, features), [origins[row] for row in rows]


def scrambled_sources(
    data: RawDataset, known: Vocabularies, count: int, rng: np.random.Generator
) -> RawDataset:
    """Return `count` unlabelled rows that stand in for a model's lost training data.

    They range from near neighbours of the rows of `data` to random words under random tags. They
    have only symbols and tags that are `known`, since the model has no answers for others.
    """
    spliced, _ = synthetic_sources(data, count, rng)
    # Each known symbol can be drawn, but those that are common in `data` are drawn more often.
    symbols = known.source.symbols + [s for w in data.sources for s in w if s in known.source]

    def drawn(items: list[str], size: int) -> list[str]:
        return [items[k] for k in rng.integers(len(items), size=size)] if items else []

    def scrambled(word: list[str]) -> list[str]:
        kept = rng.random(len(word)) < rng.random()
        choices = zip(word, kept, drawn(symbols, len(word)), strict=False)
        word = [own if keep and own in known.source else other for own, keep, other in choices]
        return drawn(symbols, int(rng.exponential(_MEAN_ADDED_SYMBOLS))) + word

    def mixed(tags: list[str]) -> list[str]:
        kept = [tag for tag in tags if tag in known.features and rng.random() < 0.5]
        added = drawn(known.features.symbols, 1 + int(rng.integers(_MOST_ADDED_TAGS)))
        return list(dict.fromkeys(kept + added))

    features = spliced.features and list(map(mixed, spliced.features))
    return RawDataset(list(map(scrambled, spliced.sources)), None, features)
