"""Answer text word by word, and keep the case and punctuation that the task leaves alone."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from heapq import nlargest
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from hardattn.lattice.actions import Action, AlignedSymbol, Alignment
from hardattn.text.habits import ACRONYM, LOWER, TITLE, UPPER, Habits, case_of, in_case, is_letter

APOSTROPHES = "'’ʼ‘`´"
_HYPHENS = "-‐‑"
_IPA_LETTER = re.compile("[\u0250-\u02b8\u02c8-\u02e9θŋ]")


class Hypothesis(NamedTuple):
    """One entry of an n-best list.

    Attributes:
        prediction: The symbols of the string.
        log_prob: log P(prediction | source), summed over all alignments, as `score` gives it.
        alignment: The most probable of those alignments.
        certified: Whether its rank is proven, because it is at least as probable as every prefix
            that the search gave up. If not, a larger `num_beams` may find a better string.
        truncated: Whether `max_decoding_length` cut off a more probable prefix.
    """

    prediction: list[str]
    log_prob: float
    alignment: Alignment | None
    certified: bool
    truncated: bool


class Piece(NamedTuple):
    """A word of a text, or what stands between two words."""

    text: str
    symbols: list[str] | None = None  # What the network reads, or None if the text is just kept.
    restores_case: bool = False


def writes_text(sources: Collection[str], targets: Collection[str]) -> bool:
    """Return whether a model with these alphabets writes ordinary spelling, and not phones."""
    new = set(targets) - set(sources)
    has_capitals = any(map(str.isupper, sources))
    return not any(
        len(symbol) > 1 or _IPA_LETTER.match(symbol) or (symbol.isupper() and not has_capitals)
        for symbol in new
    )


class TextCutter:
    """Cuts text into words like those that one model was trained on."""

    def __init__(
        self, habits: Habits, sources: Collection[str], targets: Collection[str], target_sep: str
    ) -> None:
        self.habits, self.spaced = habits, bool(target_sep)
        self.known = set("".join(sources))
        self.writes_text = not target_sep and writes_text(sources, targets)
        self.in_case = partial(in_case, dotless_i="ı" in self.known)
        # Word processors curl apostrophes, so each kind stands for the one that training has.
        own = [mark for mark in APOSTROPHES if mark in self.known]
        self.respelt = {ord(m): own[0] for m in APOSTROPHES[:3] if own and m not in own}

    def cut(self, text: str, tags: Sequence[str]) -> list[Piece]:
        """Cut text into words and what stands between them. With tags, it is a single word."""
        spelt = text.translate(self.respelt)
        # The tags may tell a clitic such as 's from a quote, so a known mark is then never cut off.
        marks = self.known if tags else self.habits.marks
        in_word = [is_letter(character) or character in marks for character in spelt]
        inside = [at for at, is_in in enumerate(in_word) if is_in]
        joining = APOSTROPHES + _HYPHENS * self.writes_text
        for at in range(inside[0], inside[-1]) if inside else ():
            joins = spelt[at] in joining or (spelt[at] in self.known and spelt[at] != " ")
            in_word[at] |= bool(tags) or (joins and in_word[at - 1] and in_word[at + 1])
        pieces, start = [], 0
        for is_word, run in groupby(in_word):
            end = start + len(list(run))
            word = self.word(spelt[start:end], tags) if is_word else Piece("")
            pieces.append(word._replace(text=text[start:end]))
            start = end
        return pieces or [Piece("", [])]

    def word(self, text: str, tags: Sequence[str]) -> Piece:
        """Return a word in the letter case in which training has such words."""
        case, restores = self.habits.rule_for(text, tags) or ("", None)
        spellings = [self.in_case(text, case) if case else text]
        if not self.known.issuperset(spellings[0]):
            spellings += [self.in_case(text, other) for other in (LOWER, UPPER)]
        read = min(spellings, key=lambda spelling: len(set(spelling) - self.known))
        restores = not self.habits.lemmatises if restores is None else restores
        return Piece(text, list(read), restores and self.writes_text and read != text)


class Questions:
    """Texts in pieces. A model answers their distinct `words`, each with its `tags`."""

    def __init__(
        self, cutter: TextCutter, texts: list[list[Piece]], features: list[list[str]] | None
    ) -> None:
        self._cutter, self.texts, self.features = cutter, texts, features
        rows = zip(texts, map(tuple, features or [[]] * len(texts)), strict=True)
        index: dict[tuple[tuple[str, ...], tuple[str, ...]], int] = {}
        # For each piece of each text, this has the index of its word, or None if it is just kept.
        self._indices = [
            [
                None if symbols is None else index.setdefault((tuple(symbols), tags), len(index))
                for _, symbols, _ in pieces
            ]
            for pieces, tags in rows
        ]
        self.words = [list(word) for word, _ in index]
        self.tags = None if features is None else [list(tags) for _, tags in index]

    def words_in(self, row: int) -> list[int]:
        """Return the indices in `words` of one text's words."""
        return [at for at in self._indices[row] if at is not None]

    @property
    def longest_words(self) -> list[list[str]]:
        """The longest sequence that the network must read for each text."""
        return [max((piece.symbols or [] for piece in text), key=len) for text in self.texts]

    def answers(self, found: list[list[Hypothesis]], n: int) -> list[list[Hypothesis]]:
        """Return the `n` best answers to each text, given the ranked answers to each of `words`."""
        results = []
        for pieces, indices in zip(self.texts, self._indices, strict=True):
            ranked, *others = (
                [self._kept(piece.text)]
                if at is None
                else [self._recased(h, piece) for h in found[at]]
                for piece, at in zip(pieces, indices, strict=True)
            )
            for following in others:
                best = nlargest(
                    n, product(ranked, following), key=lambda ab: ab[0].log_prob + ab[1].log_prob
                )
                ranked = [_joined(*pair) for pair in best]
            results.append(ranked)
        return results

    def confidences(self, of_words: np.ndarray) -> list[float]:
        """Return the chance that all words of each text are right, given that of each word."""
        return [float(of_words[self.words_in(row)].prod()) for row in range(len(self.texts))]

    def _kept(self, text: str) -> Hypothesis:
        copies = (AlignedSymbol(mark, [Action.COPY_SHIFT], [mark]) for mark in text)
        edge = AlignedSymbol(None, [Action.DELETE], [])
        symbols = re.findall(r"\S+|\s", text) if self._cutter.spaced else list(text)
        return Hypothesis(symbols, 0.0, [edge, *copies, edge], certified=True, truncated=False)

    def _recased(self, answer: Hypothesis, word: Piece) -> Hypothesis:
        """Give an answer the letter case of the word as it was typed."""
        if not word.restores_case:
            return answer
        written, typed, recase = "".join(answer.prediction), word.text, self._cutter.in_case
        if case_of(typed) in (UPPER, ACRONYM) and len(typed) > 1:
            return answer._replace(prediction=list(recase(written, UPPER)))
        # The letters that the answer starts with are the word's own, as in "McDonald".
        pairs = enumerate(zip(word.symbols or (), written, strict=False))
        shared = next((at for at, (a, b) in pairs if a != b), min(len(typed), len(written)))
        case = TITLE if typed[0].isupper() else LOWER
        start = typed[:shared] or recase(written[:1], case)
        return answer._replace(prediction=list(start + written[max(1, shared) :]))


def _joined(first: Hypothesis, second: Hypothesis) -> Hypothesis:
    """Return the answer to two pieces in a row."""
    alignment = None
    if first.alignment and second.alignment:
        # What was written at the inner EOS and SOS is inserted at the first symbol after them.
        (*before, end), (start, following, *after) = first.alignment, second.alignment
        inserted = end.predictions + start.predictions
        actions = [Action.INSERTION] * len(inserted) + following.actions
        following = AlignedSymbol(following.symbol, actions, inserted + following.predictions)
        alignment = [*before, following, *after]
    return Hypothesis(
        first.prediction + second.prediction,
        first.log_prob + second.log_prob,
        alignment,
        first.certified and second.certified,
        first.truncated or second.truncated,
    )
