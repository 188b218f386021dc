"""The rule that makes a form from its lemma: what it changes, how it is written, where it cuts.

A word is a string here, with one character for each of its symbols.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from hardattn.analysis.grammar.reduplication import WHOLE_STEM, Skeleton, reduplicated
from hardattn.dataset import Links

NOTHING = "∅"


class Change(NamedTuple):
    """A stretch of a lemma, and what stands in its place in the form. Either may be empty."""

    old: str = ""
    new: str = ""


class WordRule(NamedTuple):
    """All that differs between a lemma and its form."""

    prefix: Change = Change()
    inner: tuple[Change, ...] = ()  # The stem changes and infixes, from left to right.
    final: Change = Change()  # A change of the stem's last sound.
    suffix: Change = Change()
    copy: str = ""  # A key of COPIES. The stem is reduplicated before anything else happens.

    def cut(self, lemma: str, form: str, skeleton: Skeleton) -> tuple[str, str, str] | None:
        """Return the form's prefix, stem and suffix, or None if this rule does not make the form.

        As in the Leipzig glossing rules, the stem has infixes in <>, and ~ beside a copy.
        """
        prefix, inner, final, suffix, copy = self
        old = _between(lemma, prefix.old, final.old + suffix.old)
        new = old and _between(form, prefix.new, final.new + suffix.new)
        if not new:
            return None
        old, joint = reduplicated(old, copy, skeleton) if copy else (old, 0)
        if (places := _places(old, new, inner, 0)) is None:
            return None
        letters = list(old)
        for at, change in zip(places, inner, strict=True):
            if change.old:
                letters[at : at + len(change.old)] = change.new, *[""] * (len(change.old) - 1)
            else:
                letters[at - 1] += change.new if change.new in " -" else f"<{change.new}>"
        if joint and not letters[joint - 1].endswith((" ", "-")):
            letters[joint - 1] += "~"
        return prefix.new, "".join(letters) + final.new, suffix.new

    def apply(self, lemma: str, skeleton: Skeleton) -> str:
        """Return the form of another lemma, or "" if it does not fit or an infix has no place.

        A stem change takes the last place that it can.
        """
        stem = _between(lemma, self.prefix.old, self.final.old + self.suffix.old)
        stem, rest = reduplicated(stem, self.copy, skeleton)[0] if self.copy else stem, ""
        for old, new in reversed(self.inner):
            if not old or old not in stem:
                return ""
            stem, _, after = stem.rpartition(old)
            rest = new + after + rest
        stem += rest
        return stem and self.prefix.new + stem + self.final.new + self.suffix.new

    def name(self, spell: Callable[[str], str]) -> str:
        """Write the rule as a grammar would, such as "a → ä, -er". `spell` makes text of a word."""
        if self == SUPPLETION:
            return "suppletion"
        changes = [each for each in (*self.inner, self.final) if any(each)]
        parts = [
            f"{spell(old)} → {spell(new) or NOTHING}" if old else f"-{spell(new)}-"
            for old, new in changes
            if old or self.copy != WHOLE_STEM or new not in " -"
        ]
        lost = _frame(spell(self.prefix.old), "…", spell(self.suffix.old))
        gained = _frame(spell(self.prefix.new), self.copy or "…", spell(self.suffix.new))
        if lost != gained:
            parts.append(f"{lost} → {gained or NOTHING}" if lost else gained)
        return ", ".join(parts) or NOTHING


SUPPLETION = WordRule(Change(NOTHING), suffix=Change(NOTHING))  # It makes no form.


def hyphenated(*morphs: str) -> str:
    """Join morphs with hyphens, except where the word itself has a hyphen or a space."""
    text = ""
    for morph in filter(None, morphs):
        text += morph if not text or text[-1] in " -" or morph[0] in " -" else f"-{morph}"
    return text


def _frame(prefix: str, middle: str, suffix: str) -> str:
    """Write affixes around a stem or a copy. A stem needs its dots only beside two, or a space."""
    before, after = hyphenated(prefix, "…")[:-1], hyphenated("…", suffix)[1:]
    if middle.endswith("-"):
        before, middle = before + middle, "…"
    elif middle.startswith("-"):
        middle, after = "…", middle + after
    is_plain = not (before and after) and not before.endswith(" ") and not after.startswith(" ")
    return before + ("" if is_plain and middle == "…" else middle) + after


def rule_of_links(lemma: str, form: str, links: Links) -> WordRule:
    """Return the rule whose stem runs from the first link between equal symbols to the last."""
    kept = [(s, t) for s, t in links if lemma[s] == form[t]]
    if not kept:
        return SUPPLETION
    edges = pairwise([(-1, -1), *kept, (len(lemma), len(form))])
    prefix, *inner, suffix = (Change(lemma[s + 1 : i], form[t + 1 : j]) for (s, t), (i, j) in edges)
    return WordRule(prefix, tuple(filter(any, inner)), suffix=suffix)


def _between(word: str, start: str, end: str) -> str:
    fits = word.startswith(start) and word.endswith(end)
    return word[len(start) : max(0, len(word) - len(end))] if fits else ""


def _places(old: str, new: str, changes: tuple[Change, ...], first: int) -> list[int] | None:
    """Return where these changes turn one stem into another, or None if they cannot."""
    if not changes or not old:
        return [] if old == new and not changes else None
    change = changes[0]
    # A change lies inside the stem, but it may replace the first sound, as in Apfel → Äpfel.
    last = min(Prefix.similarity(old, new), len(old) - len(change.old) - 1)
    for at in range(last, -1 if all(change) and not first else 0, -1):
        if old.startswith(change.old, at) and new.startswith(change.new, at):
            old_end, new_end = at + len(change.old), at + len(change.new)
            rest = _places(old[old_end:], new[new_end:], changes[1:], first + old_end)
            if rest is not None:
                return [first + at, *rest]
    return None
