"""Find what a user must know about each answer before trusting it."""

from collections import defaultdict
from difflib import SequenceMatcher
from functools import cache
from heapq import nlargest
from itertools import islice

import numpy as np

from hardattn.answering.spelling import Spelling
from hardattn.data.entries import Entry, tidy
from hardattn.data.reading import Reading
from hardattn.data.treebank import CONLLU
from hardattn.text.notation import split_tags

_NEIGHBOURS, _ROWS_COMPARED = 5, 50


def unknown_symbols(spelling: Spelling, words: list[list[str]]) -> list[str]:
    """Return a remark on each symbol of these words that training never showed."""
    symbols = dict.fromkeys(symbol for word in words for symbol in word)
    return [f"unknown symbol {s!r}" for s in symbols if s not in spelling.readable]


class KnownForms:
    """The given forms of each lemma in a sheet, against which its filled gaps are checked."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.forms: dict[object, dict[str, str]] = defaultdict(dict)  # By lemma, and then by tags.
        for entry in reading.given if reading.table.format != CONLLU else ():
            lemma = entry.number if reading.schema.wide else entry.source
            self.forms[lemma][entry.tags] = tidy(entry.target, reading.notation.normalize)
        self._usual_loss = cache(self._find_usual_loss)
        self._tags = cache(lambda text: set(split_tags(text)))

    def remarks(self, entry: Entry, prediction: str) -> list[str]:
        """Say if a gap's lemma has no known form, or if its answer lacks the stem of those."""
        wide = self.reading.schema.wide
        if not entry.tags or self.reading.has_target(entry) or not (wide or self.forms):
            return []
        known = self.forms.get(entry.number if wide else entry.source)
        if not known:
            return ["no form of this lemma is known"]
        # Among the cells with the most tags in common, those that best predict this column
        # elsewhere in the sheet decide. The answer must agree with one of them.
        nearest = nlargest(
            _NEIGHBOURS, known, lambda t: len(self._tags(t) & self._tags(entry.tags))
        )
        usual = {tags: self._usual_loss(tags, entry.tags) for tags in nearest}
        deciding = [tags for tags in nearest if usual[tags] == min(usual.values())]
        for tags in deciding:
            if _loss(known[tags], prediction) <= min(usual[tags], len(known[tags]) / 2):
                return []
        return [f"the stem differs from that of {known[deciding[0]]!r}"]

    def _find_usual_loss(self, known: str, asked: str) -> float:
        """Return a `_loss` between two columns that nine rows in ten do not exceed."""
        both = (forms for forms in self.forms.values() if known in forms and asked in forms)
        losses = [_loss(forms[known], forms[asked]) for forms in islice(both, _ROWS_COMPARED)]
        return float(np.quantile(losses, 0.9, method="higher")) if losses else np.inf


def _loss(known: str, other: str) -> int:
    """Count the letters of `known` outside the longest stretch that it shares with `other`."""
    return len(known) - SequenceMatcher(None, known, other, False).find_longest_match().size
