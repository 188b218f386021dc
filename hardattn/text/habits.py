"""Learn from the training pairs whether letter case and punctuation are part of the task."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

LOWER, TITLE, UPPER, ACRONYM, MIXED = "lower", "title", "upper", "acronym", "mixed"
_LONGEST_ACRONYM = 3
# A letter case that fewer words have than this is too rare for the network to have learnt.
_RARE_CASE_SHARE, _RARE_MARK_SHARE = 0.1, 0.02

Pair = tuple[str, str, Sequence[str]]  # A source, its target and its tags.


class Habits(NamedTuple):
    """How a word from running text becomes a word like those of the training data.

    `cases[tag][case]` is for a word that has this tag and letter case. It is the case in which the
    network reads the word, and whether the answer gets the word's own case back (None if training
    does not show that). The tag "" stands for any other tag, and for none.
    """

    cases: Mapping[str, Mapping[str, tuple[str, bool | None]]] = {}
    marks: str = ""  # The digits, spaces and punctuation that are part of the task.
    lemmatises: bool = False  # A lemma has the case of a dictionary, not that of its sentence.

    def rule_for(self, word: str, tags: Sequence[str]) -> tuple[str, bool | None] | None:
        """Return the entry of `cases` for a word, or None if it is read as it stands."""
        return self.cases.get(self._group(tags), {}).get(case_of(word))

    def after_teaching(self, pairs: Sequence[Pair]) -> Self:
        """Return habits under which the sources of these pairs are read as they stand."""
        taught = {(self._group(tags), case_of(source)) for source, _, tags in pairs}
        cases = {
            tag: {case: rule for case, rule in rules.items() if (tag, case) not in taught}
            for tag, rules in self.cases.items()
        }
        marks = marks_in(self.marks + "".join(source for source, _, _ in pairs))
        return self._replace(cases=cases, marks=marks)

    def _group(self, tags: Sequence[str]) -> str:
        return next((tag for tag in tags if tag in self.cases), "")


def learn_habits(pairs: Sequence[Pair], *, writes_text: bool, lemmatises: bool) -> Habits:
    """Count the letter cases and the marks of the pairs. `writes_text` is False for phones."""
    pairs = pairs[:: 1 + len(pairs) // 50_000]
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    with_mark, rewritten = Counter[str](), Counter[str]()
    for source, target, tags in pairs:
        # The first tag is usually the part of speech, on which capitals depend.
        for tag in {"", *tags[:1]} if (case := case_of(source)) else ():
            counts[tag][case, case_of(target) if writes_text else case] += 1
        if source != target or any(map(is_letter, source)):
            with_mark.update(marks := marks_in(source))
            rewritten.update(m for m in marks if writes_text and m not in target and m != " ")
    rare = _RARE_MARK_SHARE * len(pairs)
    marks = marks_in(
        m for m, count in with_mark.items() if count >= rare or 2 * rewritten[m] > count
    )
    return Habits({tag: _case_rules(counts[tag]) for tag in sorted(counts)}, marks, lemmatises)


def _case_rules(counts: Counter[tuple[str, str]]) -> dict[str, tuple[str, bool | None]]:
    """Return the rules for one tag, given how often each pair of cases occurs with it."""
    sources, target_case = Counter[str](), {}
    for (source, target), count in reversed(counts.most_common()):
        sources[source] += count
        target_case[source] = target  # The commonest comes last.
    [(usual, _)], rare = sources.most_common(1), _RARE_CASE_SHARE * counts.total()
    if sources[MIXED] >= rare:  # Capitals are letters of their own, as in SAMPA.
        return {}
    rules: dict[str, tuple[str, bool | None]] = {}
    for case in (LOWER, TITLE, UPPER, ACRONYM, MIXED):
        written = target_case.get(case)
        if written in (LOWER, TITLE) and written != case and sources[written] >= sources[case]:
            rules[case] = written, False
        elif sources[case] < rare and written in (case, None):
            rules[case] = usual, True if written else None
    return rules


def case_of(word: str) -> str:
    """Return a word's letter case, or "" if its script has none."""
    if word.isupper():
        return UPPER if len(word) > _LONGEST_ACRONYM else ACRONYM
    if word.islower() or word.istitle():
        return LOWER if word.islower() else TITLE
    return MIXED if word.lower() != word else ""


def in_case(word: str, case: str, *, dotless_i: bool) -> str:
    """Return a word in this letter case. With `dotless_i`, I goes with ı, as in Turkish."""
    lower = (word.replace("I", "ı") if dotless_i else word).replace("İ", "i").lower()
    capitals = {LOWER: 0, TITLE: 1}.get(case, len(lower))
    head = lower[:capitals].replace("i", "İ") if dotless_i else lower[:capitals]
    return head.upper() + lower[capitals:]


def is_letter(character: str) -> bool:
    """Return whether a character is a letter, or a diacritic or a joiner that goes with one."""
    return unicodedata.category(character)[0] in "LM" or character in "\u200c\u200d"


def marks_in(characters: Iterable[str]) -> str:
    """Return each of these characters that is no letter, once."""
    return "".join(sorted(c for c in set(characters) if not is_letter(c)))
