"""Choose one rule for each form, so that forms which are made alike get the same rule.

One alignment can mislead: is the last n of "Ärztinnen" the lemma's, or the suffix's? So each form
proposes rules, and then takes the proposal that makes the most forms of its cell.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from rapidfuzz.distance import Postfix, Prefix

from hardattn.analysis.grammar.reduplication import COPIES, WHOLE_STEM, Skeleton, reduplicated
from hardattn.analysis.grammar.word_rule import SUPPLETION, Change, WordRule, rule_of_links
from hardattn.analysis.grammar.words import Word
from hardattn.dataset import Links

_RULES_TRIED_ON_ALL = 30  # This many of a cell's commonest proposals are tried on all its forms.
_MOST_ALIKE_COPIES = 0.75  # A "copy" that is the same string more often than this is an affix.
_LEAST_SHARE_OF_ENDING = 0.25


def choose_rules(words: list[Word], skeleton: Skeleton) -> None:
    """Give each word its best rule. The words of a cell stand together."""
    for _, cell in groupby(words, lambda word: word.cell):
        _choose_in_cell(list(cell), skeleton)
    endings = _citation_endings(words, skeleton)
    for word in words:
        word.rule = _with_whole_ending(word, endings, skeleton)
    in_use = {(word.cell, word.rule) for word in words}
    for word in words:
        # Where other words add -es, "-f → -ves" is "f → v, -es".
        old, new = word.rule.suffix
        if new[1:] and old != new[0] and skeleton(old + new[0]) == "CC":
            suffixed = word.rule._replace(suffix=Change("", new[1:]))
            if (word.cell, suffixed) in in_use:
                word.rule = suffixed._replace(final=Change(old, new[0]))


def _choose_in_cell(words: list[Word], skeleton: Skeleton) -> None:
    given = Counter(word.rule for word in words if word.is_given)
    options = {word: list(dict.fromkeys(_proposals(word, skeleton))) for word in words}
    votes = Counter(rule for own in options.values() for rule in own)
    for rule, _ in votes.most_common(_RULES_TRIED_ON_ALL) + given.most_common(_RULES_TRIED_ON_ALL):
        for word, own in options.items():
            is_untried = word.lemma != word.form and rule not in own
            if is_untried and rule.cut(word.lemma, word.form, skeleton):
                own.append(rule)
                votes[rule] += 1
    for rule in [SUPPLETION, *_false_copies(options, skeleton)]:
        votes[rule] = 0

    def merit(rule: WordRule) -> tuple[float, ...]:
        # An infix may stand anywhere, so it fits more forms by chance than an affix does.
        weight = votes[rule] / 2 ** sum(not all(change) for change in rule.inner)
        weight *= 0.9 if "(" in rule.copy else 1  # One odd word does not rename CV- to (C)CV-.
        changes = rule.prefix, *rule.inner, rule.suffix
        size = sum(len(old + new) + bool(old or new) for old, new in changes)
        return weight, -size, -list(COPIES).index(rule.copy) if rule.copy else 1

    for word, rules in options.items():
        if word.is_given:  # Links cannot say that an affix is a copy.
            copies = [rule for rule in _copies(word, word.rule, skeleton) if votes[rule]]
            word.rule = max([word.rule, *copies], key=merit)
            continue
        # The user's links also decide for the other forms that their rule makes.
        best = max([rule for rule in rules if rule in given] or rules, key=merit)
        kept = len(word.lemma) - sum(len(c.old) for c in (best.prefix, *best.inner, best.suffix))
        word.rule = SUPPLETION if kept < min(2, len(word.lemma)) and votes[best] < 2 else best


def _false_copies(options: dict[Word, list[WordRule]], skeleton: Skeleton) -> Iterator[WordRule]:
    """Return the rules of reduplication whose "copy" is nearly always the same string."""
    copied: dict[WordRule, Counter[str]] = defaultdict(Counter)
    for word, rules in options.items():
        for rule in (rule for rule in rules if rule.copy not in ("", WHOLE_STEM)):
            stem = word.lemma.removeprefix(rule.prefix.old).removesuffix(rule.suffix.old)
            doubled, joint = reduplicated(stem, rule.copy, skeleton)
            copied[rule][doubled[:joint] if rule.copy.endswith("-") else doubled[joint:]] += 1
    return (rule for rule, n in copied.items() if max(n.values()) > _MOST_ALIKE_COPIES * n.total())


def _proposals(word: Word, skeleton: Skeleton) -> list[WordRule]:
    """Return the rules of a word's links and of its longest shared stretches, and any copies."""
    rule = rule_of_links(word.lemma, word.form, _longest_stretches(word.lemma, word.form))
    return [word.rule, rule, *_copies(word, rule, skeleton)]


def _longest_stretches(lemma: str, form: str) -> Links:
    if (start := form.find(lemma)) >= 0:
        return [(at, start + at) for at in range(len(lemma))]
    blocks = SequenceMatcher(None, lemma, form, autojunk=False).get_matching_blocks()
    return [(s + at, t + at) for s, t, size in blocks for at in range(size)]


def _copies(word: Word, plain: WordRule, skeleton: Skeleton) -> Iterator[WordRule]:
    """Yield the rules that reduplicate the stem of `plain`, and add affixes or else one infix."""
    form, (lost_start, _), (lost_end, _) = word.form, plain.prefix, plain.suffix
    stem = word.lemma.removeprefix(lost_start).removesuffix(lost_end)
    for copy in COPIES if len(form) > len(stem) > 1 else ():
        if not (doubled := reduplicated(stem, copy, skeleton)[0]) or len(doubled) > len(form):
            continue
        before, found, after = form.partition(doubled)
        start, end = Prefix.similarity(doubled, form), Postfix.similarity(doubled, form)
        if found:
            yield WordRule(Change(lost_start, before), suffix=Change(lost_end, after), copy=copy)
        elif start + end >= len(doubled):
            at = len(doubled) - end
            infix = Change("", form[at : len(form) - end])
            yield WordRule(Change(lost_start), (infix,), suffix=Change(lost_end), copy=copy)


def _citation_endings(words: list[Word], skeleton: Skeleton) -> dict[str, bool]:
    """Return the endings of lemmas that are often replaced as a whole, such as Spanish -ar.

    Each comes with whether most forms change it, so that it is no part of the stem in any form.
    """
    shortened = [(word.lemma, word.rule.suffix.old) for word in words if word.rule.suffix.old]
    lost = Counter(ending for _, ending in shortened)
    lemmas = Counter(ending for _, ending in set(shortened))
    had = Counter(lemma[at:] for lemma, _ in shortened for at in range(len(lemma)))
    inflected = Counter(w.lemma[at:] for w in words if w.form != w.lemma for at in range(-4, -1))
    return {
        ending: 0 < inflected[ending] < 2 * had[ending]
        for ending, count in lost.items()
        if lemmas[ending] > 2 and count >= _LEAST_SHARE_OF_ENDING * had[ending]
        if skeleton(ending[0]) == "V"
    }


def _with_whole_ending(word: Word, endings: dict[str, bool], skeleton: Skeleton) -> WordRule:
    """Let a rule that changes a citation ending replace all of it: "-r → -s" is "-ar → -as"."""
    lemma, form, rule = word.lemma, word.form, word.rule
    ending = next((lemma[-n:] for n in range(1, len(lemma)) if lemma[-n:] in endings), "")
    if len(ending) <= len(rule.suffix.old) or rule.copy or lemma == form:
        return rule
    for count in range(len(rule.inner), -1, -1):  # The changes after this many are in the ending.
        inner, absorbed = rule.inner[:count], rule.inner[count:]
        is_lost = rule.suffix.old or (endings[ending] and (rule.suffix.new or absorbed))
        if is_lost or any(skeleton(old + new) != "VV" or not old for old, new in absorbed):
            growth = sum(len(new) - len(old) for old, new in (rule.prefix, *inner))
            suffix = Change(ending, form[len(lemma) - len(ending) + growth :])
            if (whole := WordRule(rule.prefix, inner, suffix=suffix)).cut(lemma, form, skeleton):
                return whole
    return rule
