"""Convert between a user's text and the symbols that a network reads and writes."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, NamedTuple

from hardattn.answering.running_text import Piece, Questions, TextCutter, writes_text
from hardattn.dataset import RawDataset, Rows, linked_rows, place_of, refuse_long_rows, select_rows
from hardattn.errors import DataError
from hardattn.text.habits import Habits, Pair, learn_habits
from hardattn.text.ipa import split_sounds
from hardattn.text.notation import Notation, as_known, split_symbols, split_tags

_SYLLABLE = re.compile("[\uac00-\ud7a3]")
_JAMO = re.compile("[\u1100-\u11ff]")


def notation_for(sources: Iterable[str], targets: Iterable[str], features: bool) -> Notation:
    """Guess a notation for data from no file. A side with multi-character symbols gets spaces."""
    source_sep, target_sep = (" " * any(len(s) > 1 for s in side) for side in (sources, targets))
    return Notation(("source", "target", *["features"] * features), source_sep, target_sep)


def pairs_of(data: RawDataset) -> list[Pair]:
    """Return the rows of labelled data, with the source and the target as text."""
    sources, targets = (map("".join, rows) for rows in (data.sources, data.gold_targets))
    return list(zip(sources, targets, data.features or [[]] * len(data), strict=True))


def habits_of(data: RawDataset, notation: Notation) -> Habits:
    """Learn how the training data uses letter case and punctuation."""
    pairs, alphabets = pairs_of(data), (data.sources, data.gold_targets)
    is_text = not notation.target_sep and writes_text(*(set(chain(*rows)) for rows in alphabets))
    sources, targets = (len({pair[side] for pair in pairs}) for side in (0, 1))
    lemmatises = has_lemmas_for_targets(notation) or bool(data.features and targets < sources)
    return learn_habits(pairs, writes_text=is_text, lemmatises=lemmatises)


def has_lemmas_for_targets(notation: Notation) -> bool:
    """Return whether the headings, or else the order of the columns, show a lemmatiser's data."""
    if notation.headings:
        return "target" in map(notation.headings.get, ("lemma", "lexeme", "headword"))
    return notation.columns[0] == "target" and "features" in notation.columns


def has_hangul(data: RawDataset) -> bool:
    """Return whether any source or target contains a Hangul syllable."""
    symbols = set(chain.from_iterable(chain(data.sources, data.targets or [])))
    return any(map(_SYLLABLE.fullmatch, symbols))


def _as_jamo(symbols: list[str]) -> list[str]:
    parts = (unicodedata.normalize("NFD", s) if _SYLLABLE.fullmatch(s) else [s] for s in symbols)
    return list(chain.from_iterable(parts))


def as_syllables(symbols: list[str]) -> list[str]:
    runs = groupby(symbols, key=lambda symbol: bool(_JAMO.fullmatch(symbol)))
    parts = (unicodedata.normalize("NFC", "".join(run)) if jamo else run for jamo, run in runs)
    return list(chain.from_iterable(parts))


class Spelling(NamedTuple):
    """How one model cuts, normalises and limits its input."""

    notation: Notation
    split_hangul: bool
    max_length: int | None
    writable: Collection[str]  # The symbols that the model can write without copying them.
    tags: Collection[str] = ()  # The tags that it knows.
    readable: Collection[str] = ()  # The source symbols that it knows.

    def read(self, sources: Rows, targets: Rows | None, features: Rows | None) -> RawDataset:
        """Turn plain strings or lists of symbols into checked rows for the network."""
        notation = self.notation
        data = RawDataset(
            _split(sources, lambda text: split_symbols(self._normal(text), notation.source_sep)),
            _split(targets, lambda text: split_symbols(self._normal(text), notation.target_sep)),
            _split(features, lambda text: split_tags(self._normal(text), self.tags)),
        )
        return self.read_dataset(data, "The input")

    def questions(self, sources: Rows, features: Rows | None) -> Questions:
        """Cut each plain string into words. A list of symbols is one word, as it stands."""
        notation = self.notation
        sources = list(sources) if isinstance(sources, Iterator) else sources
        data = self._replace(max_length=None).read(sources, None, features)
        habits, separator, texts = notation.habits or Habits(), notation.source_sep, []
        cutter = TextCutter(habits, self.readable, self.writable, notation.target_sep)
        rows = zip(sources, data.sources, data.features or [[]] * len(data), strict=True)
        for given, symbols, tags in rows:
            if not isinstance(given, str):
                texts.append([Piece("", symbols)])
            elif notation.sounds and not separator:
                texts.append([Piece(given, symbols)])
            elif separator:
                word = cutter.word(separator.join(symbols), tags).symbols or []
                texts.append([Piece(given, split_symbols("".join(word), separator))])
            else:
                texts.append(cutter.cut(self._normal(given), tags if self.tags else []))
        if self.split_hangul:
            texts = [
                [p._replace(symbols=p.symbols and _as_jamo(p.symbols)) for p in t] for t in texts
            ]
        return Questions(cutter, texts, data.features)

    def read_dataset(self, data: RawDataset, name: str) -> RawDataset:
        """Write rows as the training data was written. They keep their links and their places."""
        notation, sources, targets, tags = self.notation, data.sources, data.targets, data.features
        if notation.normalize:
            sources = [self._normal_symbols(row, notation.source_sep) for row in sources]
            targets = targets and [self._normal_target(row) for row in targets]
            tags = tags and [list(map(self._normal, row)) for row in tags]
        if notation.sounds:  # A row with links keeps its symbols, which the links count.
            linked = linked_rows(data)
            sources = self._as_sounds(sources, notation.source_sep, linked)
            targets = targets and self._as_sounds(targets, notation.target_sep, linked)
        tags = tags and [as_known(row, self.tags, notation.tag_names) for row in tags]
        for row in linked_rows(data):
            lengths = len(data.sources[row]), len(data.gold_targets[row])
            if targets and (len(sources[row]), len(targets[row])) != lengths:
                raise DataError(
                    f"{place_of(data, row)}: the model reads text as {notation.normalize}, which "
                    "changes the symbols that the links count. Write the row in that form."
                )
        if (sources, targets, tags) != (data.sources, data.targets, data.features):
            data = replace(data, sources=sources, targets=targets, features=tags)
        return self.for_network(data, name)

    def for_network(self, data: RawDataset, name: str) -> RawDataset:
        """Refuse rows that are too long, and split Hangul syllables into jamo if the model does."""
        refuse_long_rows(data, self.max_length, name)
        if not self.split_hangul:
            return data
        for row in linked_rows(data):
            if has_hangul(select_rows(data, [row])):
                raise DataError(
                    f"{place_of(data, row)}: the links count Hangul syllables, but the model "
                    "splits those into jamo. Align the jamo, or train with split_hangul=False."
                )
        targets = data.targets and list(map(_as_jamo, data.targets))
        return replace(data, sources=list(map(_as_jamo, data.sources)), targets=targets)

    def for_user(self, symbols: list[str]) -> list[str]:
        """Join the jamo that the network wrote into Hangul syllables again."""
        return as_syllables(symbols) if self.split_hangul else symbols

    def _as_sounds(
        self, rows: list[list[str]], separator: str, kept: Collection[int]
    ) -> list[list[str]]:
        return [
            symbols if separator or row in kept else split_sounds("".join(symbols))
            for row, symbols in enumerate(rows)
        ]

    def _normal(self, text: str) -> str:
        form: Any = self.notation.normalize
        return unicodedata.normalize(form, text) if form else text

    def _normal_symbols(self, symbols: Sequence[str], separator: str) -> list[str]:
        if not separator and all(len(symbol) == 1 for symbol in symbols):
            return list(self._normal("".join(symbols)))
        return list(map(self._normal, symbols))

    def _normal_target(self, symbols: list[str]) -> list[str]:
        # The model may have predicted this very target, so normalising must not change its score.
        if all(symbol in self.writable for symbol in symbols):
            return symbols
        return self._normal_symbols(symbols, self.notation.target_sep)


def learn_spelling(
    data: RawDataset, name: str, split_hangul: bool | None, max_length: int | None
) -> tuple[Spelling, RawDataset]:
    """Return the spelling of a model that trains on `data`, and the rows as it reads them."""
    if split_hangul is None:  # Links that were given for syllables would not fit their jamo.
        linked = select_rows(data, list(linked_rows(data)))
        split_hangul = has_hangul(data) and not has_hangul(linked)
    sides = chain.from_iterable(data.sources), chain.from_iterable(data.gold_targets)
    notation = data.notation or notation_for(*sides, data.features is not None)
    spelling = Spelling(notation, split_hangul, max_length, writable=())
    data = spelling.for_network(data, name)
    notation = notation._replace(habits=notation.habits or habits_of(data, notation))
    return spelling._replace(notation=notation), data


def _split(rows: Any, split: Callable[[str], list[str]]) -> Any:
    """Split the rows that are plain strings. `RawDataset` reports whatever is not a row."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        return rows
    return [split(row) if isinstance(row, str) else row for row in rows]
