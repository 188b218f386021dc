"""Describe an inflection class as a grammar does: by its rules and the paradigm of a model."""

from collections import Counter, defaultdict
from statistics import multimode

from rapidfuzz.distance import Postfix

from hardattn.analysis.grammar.morphs import Morphs
from hardattn.analysis.grammar.word_rule import Change, WordRule
from hardattn.analysis.grammar.words import Alphabet, Word

_FEWEST_TO_SHOW_HARMONY = 5
_LEAST_SHARE_NAMED = 0.1  # A class's description leaves out rarer variants of its rules.


class InflectionClass:
    """Lemmas that inflect alike.

    Args:
        number: The rank of the class by size.
        lemmas: Its lemmas, each with whether this is the only class that allows it.
        morphs: The forms of those lemmas, by cell.
        alphabet: The alphabet of those forms.

    Attributes:
        name: Its number and its model, such as "3 (Haus)".
        lemmas: Its lemmas, with the model first.
        rules: Its rule in each cell. Variants stand together, as in "-n / -en".
        paradigm: The model's form in each cell, cut. A * marks one that the data lacks.
    """

    def __init__(
        self, number: int, lemmas: dict[str, bool], morphs: dict[Word, Morphs], alphabet: Alphabet
    ) -> None:
        self._morphs, self._alphabet = morphs, alphabet
        self._cells = defaultdict(list)
        for word in morphs:
            self._cells[word.cell].append(word)
        model = self._best_model(lemmas)
        self._model = next(word for word in morphs if word.lemma_text == model)
        self.name, self.lemmas = f"{number} ({model})", list(dict.fromkeys([model, *lemmas]))
        self.rules = {cell: self._variants(words) for cell, words in self._cells.items()}
        self.paradigm = {cell: self._model_form(words) for cell, words in self._cells.items()}

    @property
    def description(self) -> str:
        """The rules, each after the cells that have it."""
        cells = defaultdict(list)
        for cell, rule in self.rules.items():
            cells[rule].append(cell)
        return " | ".join(f"{', '.join(own)}: {rule}".lstrip(": ") for rule, own in cells.items())

    def _best_model(self, is_sure: dict[str, bool]) -> str:
        """Return a lemma with many forms of usual rules, which is the head of many compounds."""
        usual, name = Counter[str](), self._alphabet.name
        for words in self._cells.values():
            commonest = multimode(name(word.rule) for word in words)
            usual.update(word.lemma_text for word in words if name(word.rule) in commonest)
        heads = Counter(lemma[at:].lower() for lemma in is_sure for at in range(len(lemma) - 2))
        return max(is_sure, key=lambda x: (usual[x], heads[x.lower()], is_sure[x], -max(len(x), 4)))

    def _variants(self, words: list[Word]) -> str:
        """Write the usual rules of these words together: "-n / -en", or "a/o → ä/ö, -e"."""
        counts = Counter(word.rule for word in words)
        changes: dict[tuple[WordRule, bool], list[Change]] = defaultdict(list)
        for rule in sorted(counts):
            if counts[rule] >= _LEAST_SHARE_NAMED * max(counts.values()):
                is_single = len(rule.inner) == 1 and all(rule.inner[0])
                changes[rule._replace(inner=()) if is_single else rule, is_single] += rule.inner
        names = []
        for (rule, is_single), own in changes.items():
            joined = (Change(*map("/".join, zip(*own, strict=True))),) if is_single else rule.inner
            names.append(self._alphabet.name(rule._replace(inner=joined)))
        return " / ".join(sorted(names, key=len))

    def _model_form(self, words: list[Word]) -> str:
        """Return the model's form among these words, or else make it with a similar word's rule."""
        alphabet, model = self._alphabet, self._model
        if own := [word for word in words if word.lemma_text == model.lemma_text]:
            return ", ".join(self._morphs[word].text(alphabet, word) for word in own)
        lemma, skeleton, last_vowel = model.lemma, alphabet.skeleton, alphabet.last_vowel

        def likeness(word: Word) -> tuple[int, ...]:
            """Prefer a change of the last syllable's first vowel, and then a word that rhymes."""
            places = (lemma.rfind(change.old) for change in word.rule.inner)
            nucleus = max((p for p in places if skeleton(lemma[p - 1 : p]) != "V"), default=0)
            has_same_vowel = last_vowel(word.lemma) == last_vowel(lemma)
            return nucleus, has_same_vowel, Postfix.similarity(lemma, word.lemma)

        if len(words) < _FEWEST_TO_SHOW_HARMONY:  # Then assume that the vowels must harmonise.
            words = [w for w in words if likeness(w)[1] or not last_vowel(w.rule.suffix.new)]
        for word in sorted(words, key=likeness, reverse=True):
            if parts := word.rule.cut(lemma, word.rule.apply(lemma, skeleton), skeleton):
                return "*" + self._morphs[word]._replace(stem=parts[1]).text(alphabet, model)
        return ""
