"""Write the rows of a paradigm sheet as strings, with one character for each symbol."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import chain
from statistics import fmean

from hardattn.analysis.grammar.word_rule import WordRule, rule_of_links
from hardattn.answering.spelling import Spelling, has_lemmas_for_targets
from hardattn.dataset import RawDataset, linked_rows
from hardattn.text.vowels import likely_vowels

_PRIVATE_USE = 0xF0000  # A symbol of several characters gets one character from here on.
_VOWELS = set("aeiouæøœıɐɑɒɔɘəɚɛɜɞɤɨɪɯɵɶʉʊʌʏαεηιουωаеиоуыэюяієәөүұ")
# Whether y or a letter of another script is a vowel is guessed from its neighbours.
_NO_VOWEL = re.compile(r"[a-xzßŋɐ-ʯα-ωа-я\W\d]")
_GRAMMAR_ORDER = ["SG", "DU", "PL", "1", "2", "3", "NOM", "GEN", "DAT", "ACC"]


@dataclass(eq=False)
class Word:
    """One form of a lemma."""

    row: int
    cell: str  # The cell of the paradigm, named by its tags.
    lemma: str  # The lemma and the form are in the characters of an `Alphabet`.
    form: str
    lemma_text: str
    form_text: str
    rule: WordRule  # This is the rule of the word's links, until `choose_rules` finds a better one.
    is_given: bool  # Whether those links are the user's.


class Alphabet:
    """The symbols of some rows, each as one character, and which of them are vowels."""

    def __init__(self, words: list[list[str]], spelling: Spelling) -> None:
        symbols = set(chain.from_iterable(words))
        symbols |= {symbol.lower() for symbol in symbols}
        self._codes = {symbol: symbol for symbol in symbols}
        for number, symbol in enumerate(sorted(each for each in symbols if len(each) > 1)):
            self._codes[symbol] = chr(_PRIVATE_USE + number)
        self._symbols = {code: symbol for symbol, code in self._codes.items()}
        self.spelling = spelling
        self.name = cache(lambda rule: rule.name(self.spell))  # This writes a rule as text.
        self._kinds, guessed = {}, likely_vowels(words)
        for symbol, code in self._codes.items():
            base = unicodedata.normalize("NFD", symbol.lower().lstrip("ˈˌ") or symbol)[0]
            is_vowel = base in _VOWELS or (symbol in guessed and not _NO_VOWEL.match(base))
            self._kinds[ord(code)] = "V" if is_vowel and symbol != "й" else "C"

    def encode(self, symbols: list[str]) -> str:
        """Return the characters of these symbols."""
        return "".join(map(self._codes.__getitem__, symbols))

    def spell(self, word: str) -> str:
        """Return the text of a word, which may hold the marks of `WordRule.cut`."""
        symbols = self.spelling.for_user([self._symbols.get(code, code) for code in word])
        separator = self.spelling.notation.target_sep
        text = separator.join(symbols)
        return re.sub(" ?([<>~]) ?", r"\1", text) if separator else text

    def skeleton(self, word: str) -> str:
        """Write a word as C and V, for its consonants and vowels."""
        return word.translate(self._kinds)

    def last_vowel(self, word: str) -> str:
        """Return the last vowel of a word, or "" if it has none."""
        return word[: self.skeleton(word).rfind("V") + 1][-1:]

    def consonants(self, word: str) -> str:
        """Return a word without its vowels."""
        return "".join(code for code in word if self._kinds[ord(code)] == "C")


def read_words(aligned: RawDataset, given: RawDataset, alphabet: Alphabet) -> list[Word]:
    """Return the distinct forms, by cell. `aligned` is `given` with links for all its rows."""
    words: dict[tuple[str, ...], Word] = {}
    names: dict[tuple[str, ...], str] = {}
    found, corrected = linked_rows(aligned), linked_rows(given)
    for row, (lemma, form) in enumerate(zip(aligned.sources, aligned.gold_targets, strict=True)):
        if not lemma or not form:
            continue
        tags, links = given.features[row] if given.features else [], found.get(row, [])
        if has_lemmas_for_targets(alphabet.spelling.notation):
            lemma, form, links = form, lemma, [(t, s) for s, t in links]
        cell = names.setdefault(tuple(sorted(tags)), ";".join(tags))
        texts = alphabet.spell(alphabet.encode(lemma)), alphabet.spell(alphabet.encode(form))
        if all(text == text.capitalize() for text in texts):  # So Äpfel has the rule of Väter.
            lemma, form = ([each[0].lower(), *each[1:]] for each in (lemma, form))
        if row in corrected or (cell, *texts) not in words:
            coded = alphabet.encode(lemma), alphabet.encode(form)
            rule = rule_of_links(*coded, links)
            words[cell, *texts] = Word(row, cell, *coded, *texts, rule, row in corrected)
    order = _cell_order(list(words.values()))
    return sorted(words.values(), key=lambda word: order[word.cell])


def _cell_order(words: list[Word]) -> dict[str, int]:
    """Keep the order of a file whose paradigms are mostly full, and else take a grammar's."""
    cells_of, places = defaultdict(list), defaultdict(list)
    for word in words:
        cells_of[word.lemma_text].append(word.cell)
    for cells in cells_of.values():
        for at, cell in enumerate(cells):
            places[cell].append((at + 1) / (len(cells) + 1))

    def rank(cell: str) -> tuple[object, ...]:
        if 2 * len(words) > len(cells_of) * len(places):
            return (fmean(places[cell]),)
        tags = cell.split(";")
        known = sorted(_GRAMMAR_ORDER.index(tag) for tag in tags if tag in _GRAMMAR_ORDER)
        return [tag for tag in tags if tag not in _GRAMMAR_ORDER], known

    return {cell: number for number, cell in enumerate(sorted(places, key=rank))}
