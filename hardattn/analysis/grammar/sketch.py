"""The tables of a grammar sketch: rules, inflection classes and segmented forms."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import pandas as pd
from rapidfuzz.distance import Postfix

from hardattn.analysis.alignments import with_links
from hardattn.analysis.checks import require_edit_model, require_targets
from hardattn.analysis.grammar.choice import choose_rules
from hardattn.analysis.grammar.classes import Membership, find_classes
from hardattn.analysis.grammar.contexts import Context, contexts_of, telling_contexts
from hardattn.analysis.grammar.morphs import split_affixes
from hardattn.analysis.grammar.word_rule import SUPPLETION, Change, WordRule, hyphenated
from hardattn.analysis.grammar.words import read_words
from hardattn.dataset import RawDataset, linked_rows
from hardattn.errors import DataError
from hardattn.transducer import Transducer

UNDECIDED = "undecided"
_EXAMPLES, _MOST_NAMED = 3, 8
_FEWEST_FOR_ANALOGY = 5
_LEAST_SHARE_EXPLAINED = 0.9  # Below this, `where` admits that the rule has other words too.
_LEAST_SHARE_NAMED = 0.1  # A class's description leaves out rarer variants of its rules.


class NoStemsError(DataError):
    """The data is no inflection: its targets are not made from their sources."""


class Rule(NamedTuple):
    """One rule of one cell. Words are given by their places in `Sketch.words`."""

    tags: str
    name: str
    where: str
    share: float
    words: list[int]
    exceptions: list[int]


class InflectionClass(NamedTuple):
    """Lemmas that inflect alike."""

    name: str  # Its number and its model, such as "3 (Haus)".
    lemmas: list[str]  # The model comes first.
    rules: dict[str, str]  # By cell. Variants stand together, as in "-n / -en".
    paradigm: dict[str, str]  # The model's forms, cut. A * marks one that the data lacks.

    @property
    def description(self) -> str:
        """The rules, each after the cells that have it."""
        cells = defaultdict(list)
        for cell, rule in self.rules.items():
            cells[rule].append(cell)
        return " | ".join(f"{', '.join(own)}: {rule}".lstrip(": ") for rule, own in cells.items())


class Sketch:
    """The rule of each form in some data, and all that follows from those rules."""

    def __init__(self, model: object, data: RawDataset, caller: str = "rules") -> None:
        self.model = require_edit_model(model, caller)
        require_targets(data, "data")
        rows = self.model.prepare(data, "data")
        # A form that equals its lemma needs no model, which saves much of the time.
        same = {
            row: [(at, at) for at in range(len(source))]
            for row, source in enumerate(rows.sources)
            if source == rows.gold_targets[row]
        }
        known = list(map((same | linked_rows(rows)).get, range(len(rows))))
        self.aligned = with_links(self.model, replace(rows, links=known))
        self.words, self._alphabet = read_words(self.aligned, data, self.model.spelling)
        self._rules = choose_rules(self.words, self._alphabet.skeleton)
        if 2 * self._rules.count(SUPPLETION) >= len(self.words):
            raise NoStemsError(
                "Most targets share no stem with their sources, so they have no rules of "
                "inflection. For pronunciations or transliterations, use correspondences."
            )
        names = {rule: rule.name(self._alphabet.spell) for rule in set(self._rules)}
        self.rule_names = [names[rule] for rule in self._rules]
        self.cells = list(dict.fromkeys(word.cell for word in self.words))
        self.words_of: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(self.words):
            self.words_of[word.lemma_text].append(at)

    @cached_property
    def rules(self) -> list[Rule]:
        """The rules by cell, and in each cell the commonest first."""
        cells = groupby(range(len(self.words)), lambda at: self.words[at].cell)
        return [rule for cell, words in cells for rule in self._rules_of_cell(cell, list(words))]

    def _rules_of_cell(self, cell: str, words: list[int]) -> Iterator[Rule]:
        contexts = {at: contexts_of(self.words[at].lemma, self._alphabet) for at in words}
        having, following = defaultdict(set), defaultdict(list)
        for at in words:
            following[self.rule_names[at]].append(at)
            for context in contexts[at]:
                having[context].add(at)
        totals = Counter({context: len(own) for context, own in having.items()})
        ranked = sorted(following.items(), key=lambda rule: -len(rule[1]))
        telling = {
            name: telling_contexts([contexts[at] for at in own], totals, len(own) / len(words))
            for name, own in ranked
        }
        reached = {name: {at for c in own for at in having[c]} for name, own in telling.items()}
        elsewhere = set(words).difference(*(reached[name] for name, _ in ranked[1:]))
        for rank, (name, own) in enumerate(ranked):
            scope, where = reached[name], self._where(telling[name], self._rules[own[0]])
            if len(scope.intersection(own)) < _LEAST_SHARE_EXPLAINED * len(own):
                if not rank and len(elsewhere.intersection(own)) > 2 / 3 * len(elsewhere):
                    scope = elsewhere
                    where = "elsewhere" if len(elsewhere) < len(words) else "in general"
                else:
                    where = f"{where}; in some other words" if where else "in some words"
            lemmas = {self.words[at].lemma_text for at in own}  # A second form is no exception.
            exceptions = [at for at in sorted(scope) if self.words[at].lemma_text not in lemmas]
            where = where if len(ranked) > 1 else "everywhere"
            typical_first = sorted(own, key=lambda at: at not in scope)
            yield Rule(cell, name, where, len(own) / len(words), typical_first, exceptions)

    def _where(self, contexts: list[Context], rule: WordRule) -> str:
        parts = []
        for at_start, word in (
            (False, "lemmas in" if rule.suffix.old else "after"),
            (True, "before"),
        ):
            names = [each.name(self._alphabet) for each in contexts if each.at_start == at_start]
            if names:
                parts.append(f"{word} {_some(names, _MOST_NAMED)}")
        return "; ".join(parts)

    @cached_property
    def memberships(self) -> dict[str, Membership]:
        """The class of each lemma."""
        return find_classes(self.words, self._rules, self._alphabet)

    @cached_property
    def cuts(self) -> list[str]:
        """Each form with hyphens between its morphs."""
        return [self._joined(at, *morphs) for at, morphs in enumerate(self._morphs)]

    @cached_property
    def _morphs(self) -> list[tuple[list[str], str, list[str]]]:
        """The prefixes, the stem and the suffixes of each form."""
        alphabet, lemmas = self._alphabet, [word.lemma_text for word in self.words]
        parts = [
            rule.cut(word.lemma, word.form, alphabet.skeleton) or ("", word.form, "")
            for word, rule in zip(self.words, self._rules, strict=True)
        ]
        classes = [self.memberships[lemma].number or lemma for lemma in lemmas]
        known = [word.cell for word in self.words], lemmas, classes, alphabet.consonants
        prefixes = split_affixes([prefix[::-1] for prefix, _, _ in parts], *known)
        suffixes = split_affixes([suffix for _, _, suffix in parts], *known)
        return [
            ([morph[::-1] for morph in reversed(before)], stem, after)
            for before, (_, stem, _), after in zip(prefixes, parts, suffixes, strict=True)
        ]

    def _joined(self, at: int, before: list[str], stem: str, after: list[str]) -> str:
        """Write morphs with hyphens, and with the capital of the word at this place."""
        text = hyphenated(*map(self._alphabet.spell, (*before, stem, *after)))
        return text[0].upper() + text[1:] if self.words[at].form_text[0].isupper() else text

    @cached_property
    def classes(self) -> list[InflectionClass]:
        """The classes, the largest first."""
        members = defaultdict(list)
        for lemma, (number, _) in self.memberships.items():
            members[number].append(lemma)
        return [self._class(n, members[n]) for n in sorted(filter(None, members))]

    def _class(self, number: int, lemmas: list[str]) -> InflectionClass:
        cells = defaultdict(list)
        for at in sorted(at for lemma in lemmas for at in self.words_of[lemma]):
            cells[self.words[at].cell].append(at)
        counts = {cell: Counter(self.rule_names[at] for at in own) for cell, own in cells.items()}

        heads = Counter(lemma[at:].lower() for lemma in lemmas for at in range(len(lemma) - 2))

        def merit(lemma: str) -> tuple[int, ...]:
            """A good model has many forms with usual rules, and is the head of many compounds."""
            own = [
                (counts[self.words[at].cell], self.rule_names[at]) for at in self.words_of[lemma]
            ]
            usual = sum(count[name] == max(count.values()) for count, name in own)
            is_sure = len(self.memberships[lemma].allowed) == 1
            return usual, heads[lemma.lower()], is_sure, -max(len(lemma), 4)

        model = max(lemmas, key=merit)
        rules = {cell: self._variants(own) for cell, own in cells.items()}
        paradigm = {cell: self._model_form(model, own) for cell, own in cells.items()}
        others = [lemma for lemma in lemmas if lemma != model]
        return InflectionClass(f"{number} ({model})", [model, *others], rules, paradigm)

    def _variants(self, words: list[int]) -> str:
        """Write the usual rules of these words together: "-n / -en", or "a/o → ä/ö, -e"."""
        counts = Counter(self._rules[at] for at in words)
        changes: dict[tuple[WordRule, bool], list[Change]] = defaultdict(list)
        for rule in sorted(counts):
            if counts[rule] >= _LEAST_SHARE_NAMED * max(counts.values()):
                is_single = len(rule.inner) == 1 and all(rule.inner[0])
                changes[rule._replace(inner=()) if is_single else rule, is_single] += rule.inner
        names = []
        for (rule, is_single), own in changes.items():
            joined = (Change(*map("/".join, zip(*own, strict=True))),) if is_single else rule.inner
            names.append(rule._replace(inner=joined).name(self._alphabet.spell))
        return " / ".join(sorted(names, key=len))

    def _model_form(self, model: str, words: list[int]) -> str:
        """Return the model's form among these words, or else make it by analogy with them."""
        cuts, skeleton, last_vowel = self.cuts, self._alphabet.skeleton, self._alphabet.last_vowel
        if own := [cuts[at] for at in words if self.words[at].lemma_text == model]:
            return ", ".join(own)
        lemma = self.words[self.words_of[model][0]].lemma

        def likeness(at: int) -> tuple[int, ...]:
            """Prefer a change of the last syllable's first vowel, and then a word that rhymes."""
            other, places = (
                self.words[at].lemma,
                (lemma.rfind(c.old) for c in self._rules[at].inner),
            )
            nucleus = max((p for p in places if skeleton(lemma[p - 1 : p]) != "V"), default=0)
            return nucleus, last_vowel(other) == last_vowel(lemma), Postfix.similarity(lemma, other)

        if len(words) < _FEWEST_FOR_ANALOGY:  # So few words cannot show whether vowels harmonise.
            words = [
                at for at in words if likeness(at)[1] or not last_vowel(self._rules[at].suffix.new)
            ]
        for at in sorted(words, key=likeness, reverse=True):
            rule, (before, _, after) = self._rules[at], self._morphs[at]
            if parts := rule.cut(lemma, rule.apply(lemma, skeleton), skeleton):
                return "*" + self._joined(self.words_of[model][0], before, parts[1], after)
        return ""

    def class_name(self, lemma: str) -> str:
        """Return the name of a lemma's class, or "undecided"."""
        number = self.memberships[lemma].number
        return self.classes[number - 1].name if number else UNDECIDED

    def allowed(self, lemma: str) -> str:
        """Name the classes that a lemma's forms allow, the most probable first."""
        names = [self.classes[number - 1].name for number in self.memberships[lemma].allowed]
        return _some(names, _MOST_NAMED)

    def pairs(self, words: list[int], most: int = _EXAMPLES) -> str:
        """Write the first of these words with their lemmas, and count the rest."""
        return _some(
            [f"{self.words[at].lemma_text} → {self.words[at].form_text}" for at in words], most
        )

    def rules_table(self) -> pd.DataFrame:
        """Return the table of `rules`."""

        records = [
            (tags, name, where, len(own), share, self.pairs(own[:_EXAMPLES]), self.pairs(others))
            for tags, name, where, share, own, others in self.rules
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
            (word.row, word.lemma_text, word.cell, word.form_text, cut, rule)
            for word, cut, rule in zip(self.words, self.cuts, self.rule_names, strict=True)
        )
        columns = ["row", "lemma", "tags", "form", "morphs", "rule"]
        return pd.DataFrame(records, columns=columns).set_index("row")


def _some(texts: list[str], most: int) -> str:
    rest = len(texts) - most
    return ", ".join(texts[:most]) + (f" and {rest:,} more" if rest > 0 else "")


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
