"""A lexicon, whose own answers go before a model's guesses."""

from collections import defaultdict
from collections.abc import Sequence

from hardattn.answering.running_text import APOSTROPHES, Hypothesis
from hardattn.dataset import RawDataset

_STRAIGHT = dict.fromkeys(map(ord, APOSTROPHES), "'")


class Lexicon:
    """The targets of each source with its tags, whatever its case and its kind of apostrophe."""

    def __init__(self, data: RawDataset) -> None:
        self._entries: dict[object, list[tuple[list[str], list[str]]]] = defaultdict(list)
        tags = data.features or [[]] * len(data)
        for source, target, own in zip(data.sources, data.gold_targets, tags, strict=True):
            self._entries[_key(source, own)].append((source, target))

    def has_exactly(self, source: list[str], tags: Sequence[str]) -> bool:
        """Return whether the lexicon has a source in this very spelling."""
        return any(own == source for own, _ in self._entries.get(_key(source, tags), ()))

    def answers(self, source: list[str], tags: Sequence[str]) -> list[Hypothesis]:
        """Return the targets of a source, or else those of its other spellings."""
        entries = self._entries.get(_key(source, tags), [])
        entries = [entry for entry in entries if entry[0] == source] or entries
        targets = dict.fromkeys(tuple(target) for _, target in entries)
        return [Hypothesis(list(target), 0.0, None, False, False) for target in targets]


def _key(source: Sequence[str], tags: Sequence[str]) -> object:
    return "\0".join(source).lower().translate(_STRAIGHT), tuple(sorted(tags))
