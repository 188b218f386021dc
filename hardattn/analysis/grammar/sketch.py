"""The tables of a grammar sketch: rules, inflection classes and segmented forms."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import pandas as pd

from hardattn.analysis.alignments import with_links
from hardattn.analysis.checks import require_edit_model, require_targets
from hardattn.analysis.grammar.choice import choose_rules
from hardattn.analysis.grammar.classes import Membership, find_classes
from hardattn.analysis.grammar.contexts import Rule, first_of, rules_of_cell
from hardattn.analysis.grammar.morphs import Morphs, find_morphs
from hardattn.analysis.grammar.paradigms import InflectionClass
from hardattn.analysis.grammar.word_rule import SUPPLETION
from hardattn.analysis.grammar.words import Alphabet, Word, read_words
from hardattn.dataset import RawDataset, linked_rows
from hardattn.errors import DataError
from hardattn.transducer import Transducer

UNDECIDED = "undecided"
_EXAMPLES = 3


class NoStemsError(DataError):
    """The data is no inflection: its targets are not made from their sources."""


class Sketch:
    """The rule of each form in some data, and all that follows from those rules."""

    def __init__(self, model: object, data: RawDataset, caller: str = "rules") -> None:
        self.model = require_edit_model(model, caller)
        require_targets(data, "data")
        rows = self.model.prepare(data, "data")
        # A form that equals its lemma needs no model, which saves much of the time.
        same = (row for row, source in enumerate(rows.sources) if source == rows.gold_targets[row])
        known = {row: [(at, at) for at in range(len(rows.sources[row]))] for row in same}
        links = list(map((known | linked_rows(rows)).get, range(len(rows))))
        self.aligned = with_links(self.model, replace(rows, links=links))
        self.alphabet = Alphabet(rows.sources + rows.gold_targets, self.model.spelling)
        self.words = read_words(self.aligned, data, self.alphabet)
        choose_rules(self.words, self.alphabet.skeleton)
        if 2 * sum(word.rule == SUPPLETION for word in self.words) >= len(self.words):
            raise NoStemsError(
                "Most targets share no stem with their sources, so they have no rules of "
                "inflection. For pronunciations or transliterations, use correspondences."
            )
        self.cells = list(dict.fromkeys(word.cell for word in self.words))
        self.words_of: dict[str, list[Word]] = defaultdict(list)
        for word in self.words:
            self.words_of[word.lemma_text].append(word)

    @cached_property
    def rules(self) -> list[Rule]:
        """The rules by cell, and in each cell the commonest first."""
        cells = groupby(self.words, lambda word: word.cell)
        return [rule for _, words in cells for rule in rules_of_cell(list(words), self.alphabet)]

    @cached_property
    def memberships(self) -> dict[str, Membership]:
        """The class of each lemma."""
        return find_classes(self.words, self.alphabet)

    @cached_property
    def _morphs(self) -> dict[Word, Morphs]:
        classes = {lemma: own.number or lemma for lemma, own in self.memberships.items()}
        return find_morphs(self.words, classes, self.alphabet)

    def cut(self, word: Word) -> str:
        """Write a form with hyphens between its morphs."""
        return self._morphs[word].text(self.alphabet, word)

    @cached_property
    def classes(self) -> list[InflectionClass]:
        """The classes, the largest first."""
        lemmas: dict[int | None, dict[str, bool]] = defaultdict(dict)
        forms: dict[int | None, dict[Word, Morphs]] = defaultdict(dict)
        for lemma, (number, allowed) in self.memberships.items():
            lemmas[number][lemma] = len(allowed) == 1
        for word, morphs in self._morphs.items():
            forms[self.memberships[word.lemma_text].number][word] = morphs
        numbers = sorted(filter(None, lemmas))
        return [InflectionClass(n, lemmas[n], forms[n], self.alphabet) for n in numbers]

    def class_name(self, lemma: str) -> str:
        """Return the name of a lemma's class, or "undecided"."""
        number = self.memberships[lemma].number
        return self.classes[number - 1].name if number else UNDECIDED

    def allowed(self, lemma: str) -> str:
        """Name the classes that a lemma's forms allow, the most probable first."""
        return first_of([self.classes[n - 1].name for n in self.memberships[lemma].allowed])

    def rules_table(self) -> pd.DataFrame:
        """Return the table of `rules`."""
        records = [
            (tags, name, where, len(own), share, pairs(own[:_EXAMPLES]), pairs(exceptions))
            for tags, name, where, share, own, exceptions in self.rules
        ]
        columns = ["tags", "rule", "where", "count", "share", "examples", "exceptions"]
        return pd.DataFrame(records, columns=columns)

    def lemmas_table(self) -> pd.DataFrame:
        """Return the table of `inflection_classes`."""
        descriptions = {each.name: each.description for each in self.classes}
        records = [
            (lemma, name := self.class_name(lemma), descriptions.get(name, ""), self.allowed(lemma))
            for lemma in self.memberships
        ]
        return pd.DataFrame(records, columns=["lemma", "class", "rules", "allowed"])

    def classes_table(self) -> pd.DataFrame:
        """Return two rows for each class, with its rules and its model's forms by cell."""
        records = [
            (each.name, len(each.lemmas), kind, *(by_cell.get(cell, "") for cell in self.cells))
            for each in self.classes
            for kind, by_cell in (("rules", each.rules), ("model", each.paradigm))
        ]
        return pd.DataFrame(records, columns=["class", "lemmas", "", *self.cells])

    def forms_table(self) -> pd.DataFrame:
        """Return the table of `segmentations`."""
        records = sorted(
            (w.row, w.lemma_text, w.cell, w.form_text, self.cut(w), self.alphabet.name(w.rule))
            for w in self.words
        )
        columns = ["row", "lemma", "tags", "form", "morphs", "rule"]
        return pd.DataFrame(records, columns=columns).set_index("row")


def pairs(words: list[Word], most: int = _EXAMPLES) -> str:
    """Write the first of these words with their lemmas, and count the rest."""
    return first_of([f"{word.lemma_text} → {word.form_text}" for word in words], most)


def rules(model: Transducer, data: RawDataset) -> pd.DataFrame:
    """Tabulate the prefixes, suffixes, stem changes and reduplications of each cell of a paradigm.

    Rules are read off the alignments. Where a form can be cut in several ways, it takes the rule
    that makes the most forms of its cell, unless given links say otherwise.

    Args:
        model: A trained model, which aligns the rows that have no given links.
        data: Lemmas with their forms and tags.

    Returns:
        One row per rule, by cell and then with the commonest first. The columns: `tags`; `rule`,
        such as "-en", "ge-…-t", "a → ä, -er" or "CV-"; `where`, such as "after -e, -el"; `count`;
        `share` of the cell's forms; `examples`; and `exceptions`, which are words that fit `where`
        but follow another rule.

    Raises:
        DataError: The model has no alignments, the data lacks targets or tags, or its targets
            share no stems with its sources.
    """
    return Sketch(model, data).rules_table()


def inflection_classes(model: Transducer, data: RawDataset) -> pd.DataFrame:
    """Group the lemmas that follow the same rules, or variants that their shape predicts.

    A lemma with gaps joins the class that its known forms allow. If they allow several, it joins
    one only if that is at least 90% probable, from the classes' sizes and the lemma's ending.

    Args:
        model, data: As for `rules`.

    Returns:
        One row per lemma. The columns: `lemma`; `class`, which is "undecided" or else a number by
        size with a model lemma, such as "3 (Haus)"; the class's `rules`; and `allowed`, all the
        classes that the lemma's forms allow.

    Raises:
        DataError: As for `rules`.
    """
    return Sketch(model, data, "inflection_classes").lemmas_table()


def segmentations(model: Transducer, data: RawDataset) -> pd.DataFrame:
    """Cut each form into its stem and affixes, such as Häus-er-n.

    An affix is cut further only where another cell shows its first part, as Häus-er does. As in
    the Leipzig glossing rules, an infix stands in <>, and ~ joins a copy to its stem.

    Args:
        model, data: As for `rules`.

    Returns:
        One row per distinct form of a lemma and cell, labelled with its row in `data`. The columns
        are `lemma`, `tags`, `form`, `morphs` and `rule`.

    Raises:
        DataError: As for `rules`.
    """
    return Sketch(model, data, "segmentations").forms_table()
