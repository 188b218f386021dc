"""Tell a table's section headings and footnotes from its data, and carry its lemmas down."""

import re
import unicodedata
from collections import Counter
from difflib import get_close_matches
from itertools import pairwise

from hardattn.data.cells import are_phones, is_mark, is_tags, spelt_alike
from hardattn.data.table import Grid, cell_at, filled, row_of

_FOOTNOTE = re.compile(r"([#*†‡¹²³⁴⁵]+|\[\d\]|//)\s*\S+\s+\S|(?i:notes?|n\.?b\.?|sources?)\s*:")
_COMMENT = re.compile(r"#+(\s|$)|[-=_*`]{3}")
_SECTION = re.compile(
    r"(?i)\b(nouns|verbs|adjectives|pronouns|mas[ck]ulin\w*|feminin\w*|neuter|irregular"
    r"|(class|klasse|group|type|declension|conjugation|section)(?=\s\S)"
    r"|(?<=\w[\s-])(stems|class|declension|conjugation))\b"
)
# A row is data, a note, probably a note, or only the lemma of the rows below it.
_DATA, _NOTE, DOUBTFUL, _LEMMA = "data", "note", "doubtful", "lemma"
_DITTO = {'"', "〃", "„", "''"}
_FOREIGN_SHARE = 0.05  # A trait is foreign to a table if a smaller share of its lemmas has it.
_LEMMAS_COMPARED, _WORDS_OF_A_SENTENCE, _LONGEST_PHRASE = 2000, 4, 100


def looks_like_data(row: list[str]) -> bool:
    """Return whether a row has several cells, and does not begin like a footnote."""
    first, *others = filled(row)
    return bool(others) and not _is_footnote(row[first])


class Sorter:
    """Sets the notes of a table aside, and lets each lemma hold until the next one.

    Args:
        roles: The role of each column that is read, by its position.
        headed: Whether a header or a spreadsheet fixes the columns, so that cells may be empty.
    """

    def __init__(self, body: Grid, roles: dict[int, str], *, wide: bool, headed: bool) -> None:
        self.body, self.roles, self.wide, self.headed = body, roles, wide, headed
        self.tagged = wide or "features" in roles.values()
        [self.source] = [at for at, role in roles.items() if role == "source"]
        # For each row, these are its source, and the text of its forms and tags by position.
        self.words = {n: cell_at(row, self.source).strip() for n, row in body.items()}
        read = roles.keys() - {self.source}
        self.cells = {n: {p: r[p].strip() for p in filled(r) if p in read} for n, r in body.items()}
        self.below = dict(pairwise(body))
        named = [number for number in body if self.words[number]]
        named = [number for number in named if self.cells[number]] or named
        self.sample = set(named[:: 1 + len(named) // _LEMMAS_COMPARED])
        self.traits = Counter(trait for number in self.sample for trait in self._traits(number))

    def sort(self) -> tuple[dict[int, str], Grid]:
        """Return the kind of each row that is no data, and the rows that get the lemma above."""
        notes, continued, lemma, forms, fitting = {}, {}, "", [""], 0
        for number, row in self.body.items():
            word, texts = self.words[number], self.cells[number].values()
            if self.tagged and lemma and word in _DITTO and _DITTO.isdisjoint(texts):
                word = ""
            above = [lemma, *forms[:1]]
            forms = [text for text in self._texts(number, "target") if not is_mark(text)]
            if word:
                kind = self._kind_with_cells(number) if texts else self._kind_of_lone_word(number)
            else:
                fits = any(spelt_alike(form, other) for form in forms for other in above)
                fits = fits or self._inflects(number, lemma)
                kind = _DATA if fits else self._kind_without_source(number)
                fitting += (1 if fits else -1) * (kind == _DATA and bool(forms))
            lemma = word if word and kind in (_DATA, _LEMMA) else lemma
            if kind != _DATA:
                notes[number] = kind
            elif not word and lemma and (self.headed or len(row) > self.source):
                continued[number] = row_of(dict(enumerate(row)) | {self.source: lemma})
        # If most of these forms are unlike the lemma above, their own is missing.
        return notes, continued if fitting >= 0 else {}

    def _kind_with_cells(self, number: int) -> str:
        """A comma may have cut a footnote in two, and a heading may have a remark beside it."""
        row, word, texts = self.body[number], self.words[number], self.cells[number].values()
        if self.wide and all(map(str.isdecimal, texts)):  # The row counts the forms above it.
            return _NOTE
        is_footnote = _is_footnote(row[filled(row)[0]])
        foreign = self.tagged and " " in word and _is_prose(word) and self._foreign_traits(number)
        if not (is_footnote or foreign) or any(spelt_alike(t, word) or is_tags(t) for t in texts):
            return _DATA
        if is_footnote or _COMMENT.match(word):
            return _NOTE if self.tagged else DOUBTFUL
        if "?" in texts or self._inflects(number, word):
            return _DATA
        # The phrase may be an idiom, and a single word its suppletive form, such as "went".
        may_be_form = any(" " not in text and not is_mark(text) for text in texts)
        is_like_lemmas = "capital" not in (foreign or ())
        return DOUBTFUL if _is_sentence(word) and (may_be_form or is_like_lemmas) else _NOTE

    def _kind_without_source(self, number: int) -> str:
        """The row is data if it has tags, or several forms of one word."""
        texts = list(self.cells[number].values())
        if any(map(is_tags, self._texts(number, "features"))):
            return _DATA
        if texts[1:] and (not self.wide or any(map(spelt_alike, texts, texts[1:]))):
            return _DATA
        if not texts or any(map(_is_prose, texts)):
            return _NOTE
        return DOUBTFUL if self.tagged else _DATA

    def _kind_of_lone_word(self, number: int) -> str:
        """A word without forms or tags is a heading if it is unlike the table's lemmas."""
        word, below = self.words[number], self.below.get(number)
        foreign = self._foreign_traits(number)
        is_lemma = below and not self.words[below] and self._inflects(below, word)
        is_prose = _is_prose(word) and not is_lemma
        if is_prose and (foreign or (self.tagged and not _is_sentence(word))):
            return _NOTE
        if below and self.cells[below] and not self.words[below]:
            return _DATA if self.wide else _LEMMA
        if not self.headed:
            return _DATA
        if self.tagged and not self.wide:  # It has no tags to be inflected for.
            return DOUBTFUL
        # Names have capitals too, and new lemmas may lack glosses, but a heading has others below.
        stands_out = self.wide and below and foreign - self._foreign_traits(below)
        is_heading = foreign - {"capital", "alone"} or stands_out
        return DOUBTFUL if is_heading else _DATA

    def _inflects(self, number: int, phrase: str) -> bool:
        """Return whether most words of one of a row's forms are spelt like words of a phrase."""
        words = phrase[:_LONGEST_PHRASE].split()
        forms = (text[:_LONGEST_PHRASE].split() for text in self._texts(number, "target"))
        alike = ([bool(get_close_matches(word, words)) for word in form] for form in forms)
        return len(words) > 1 and any(2 * sum(found) > len(found) for found in alike)

    def _texts(self, number: int, role: str) -> list[str]:
        return [text for at, text in self.cells[number].items() if self.roles[at] == role]

    def _foreign_traits(self, number: int) -> set[str]:
        """Return the traits of a row's source that hardly any of the other lemmas has."""
        own = number in self.sample
        most = _FOREIGN_SHARE * (len(self.sample) - own)
        return {trait for trait in self._traits(number) if self.traits[trait] - own < most}

    def _traits(self, number: int) -> set[str]:
        """Return a source's script, and the other ways in which a heading differs from a lemma."""
        text = self.words[number]
        parts, letter = text.split(), next(filter(str.isalpha, text), " ")
        traits = {
            unicodedata.name(letter, "").partition(" ")[0]: True,
            "capital": letter.isupper(),
            "capitals": text.isupper(),
            "label": text.endswith(":") or (parts[1:] and not all(p[0].isalpha() for p in parts)),
            "sentence": _is_sentence(text),
            # The row has no id or gloss.
            "alone": len(filled(self.body[number])) == len(self.cells[number]) + 1,
        }
        return {name for name, holds in traits.items() if holds}


def _is_footnote(text: str) -> bool:
    """Return whether a text begins like a footnote. In "# k a t", the # is a word boundary."""
    return bool(_FOOTNOTE.match(text.strip())) and not are_phones(text.split())


def _is_sentence(text: str) -> bool:
    return sum(len(word) > 1 for word in text.split()) >= _WORDS_OF_A_SENTENCE


def _is_prose(text: str) -> bool:
    """Return whether a text is a comment, a footnote, a sentence or the name of a section."""
    patterns = _COMMENT.match(text), _FOOTNOTE.match(text), _SECTION.search(text)
    return any(patterns) or _is_sentence(text)
