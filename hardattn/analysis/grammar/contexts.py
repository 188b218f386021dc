"""List the rules of a cell, each with the shapes of lemma that predict it and its exceptions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hardattn.analysis.grammar.words import Alphabet, Word

LONGEST_ENDING = 3
_MOST_NAMED = 8
_LEAST_RELIABLE = 0.75  # A context counts for a rule if this share of its words follow the rule.
_LEAST_SHARE_EXPLAINED = 0.9  # Below this, `where` admits that the rule has other words too.


class Rule(NamedTuple):
    """One rule of one cell."""

    tags: str
    name: str
    where: str
    share: float
    words: list[Word]  # Those that fit `where` come first.
    exceptions: list[Word]


class Context(NamedTuple):
    """How a lemma ends or begins: with these symbols, and then with a consonant or a vowel."""

    symbols: str
    kind: str = ""  # "C", "V" or ""
    at_start: bool = False

    def name(self, alphabet: Alphabet) -> str:
        """Return "a vowel", "-el", "b-", or "-aC" for an a before the last consonants."""
        if not self.symbols:
            return "a vowel" if self.kind == "V" else "a consonant"
        text = alphabet.spell(self.symbols) + self.kind
        return f"{text}-" if self.at_start else f"-{text}"


def _contexts_of(lemma: str, alphabet: Alphabet) -> list[Context]:
    """Return all the contexts of a lemma, the more general ones first."""
    skeleton = alphabet.skeleton(lemma)
    found = [Context("", skeleton[-1]), Context("", skeleton[0], True), Context(lemma[-1])]
    found.append(Context(lemma[0], at_start=True))
    if skeleton[-1] == "C" and "V" in skeleton:
        found.append(Context(alphabet.last_vowel(lemma), "C"))
    return found + [Context(lemma[-n:]) for n in range(2, min(len(lemma), LONGEST_ENDING) + 1)]


def rules_of_cell(words: list[Word], alphabet: Alphabet) -> Iterator[Rule]:
    """Yield the rules that the words of one cell follow, the commonest first."""
    contexts = {word: _contexts_of(word.lemma, alphabet) for word in words}
    having, following = defaultdict(set), defaultdict(list)
    for word in words:
        following[alphabet.name(word.rule)].append(word)
        for context in contexts[word]:
            having[context].add(word)
    ranked = sorted(following.items(), key=lambda rule: -len(rule[1]))
    telling = [_telling({w: contexts[w] for w in own}, having, len(words)) for _, own in ranked]
    scopes = [{word for context in own for word in having[context]} for own in telling]
    elsewhere = set(words).difference(*scopes[1:])
    for rank, (name, own) in enumerate(ranked):
        scope, where = scopes[rank], _where(telling[rank], own[0], alphabet)
        if len(scope.intersection(own)) < _LEAST_SHARE_EXPLAINED * len(own):
            if not rank and len(elsewhere.intersection(own)) > 2 / 3 * len(elsewhere):
                scope = elsewhere
                where = "elsewhere" if len(elsewhere) < len(words) else "in general"
            else:
                where = f"{where}; in some other words" if where else "in some words"
        lemmas = {word.lemma_text for word in own}  # A second form is no exception.
        exceptions = (
            [w for w in words if w in scope and w.lemma_text not in lemmas] if scope else []
        )
        where = where if len(ranked) > 1 else "everywhere"
        own.sort(key=lambda word: word not in scope)
        yield Rule(own[0].cell, name, where, len(own) / len(words), own, exceptions)


def _telling(
    own: dict[Word, list[Context]], having: dict[Context, set[Word]], total: int
) -> list[Context]:
    """Return the contexts in which a rule is the usual one, and more often than by chance.

    Args:
        own: The contexts of each word that follows the rule.
        having: The words of the cell that have each context.
        total: The number of words in the cell.
    """
    share, log_ratios = len(own) / total, {}
    for context, hits in Counter(c for contexts in own.values() for c in contexts).items():
        reliability, misses = hits / len(having[context]), len(having[context]) - hits
        if hits > 1 and reliability >= max(_LEAST_RELIABLE, share):
            log_ratio = hits * math.log(reliability / share)
            log_ratio += misses and misses * math.log((1 - reliability) / (1 - share))
            # There are more contexts with more symbols, so more of them fit by chance.
            if log_ratio > math.log(len(having)) + len(context.symbols) - 1:
                log_ratios[context] = log_ratio
    chosen, unexplained = [], set(own)
    for context in sorted(log_ratios, key=lambda context: (-log_ratios[context], context.kind)):
        if 2 * len(having[context] & unexplained) > len(having[context] & own.keys()):
            chosen.append(context)
            unexplained -= having[context]
    return chosen


def _where(contexts: list[Context], example: Word, alphabet: Alphabet) -> str:
    """Name the contexts of the rule that `example` follows, as in "after -e, -el; before b-"."""
    ends = [each.name(alphabet) for each in contexts if not each.at_start]
    starts = [each.name(alphabet) for each in contexts if each.at_start]
    parts = {"lemmas in" if example.rule.suffix.old else "after": ends, "before": starts}
    return "; ".join(f"{word} {first_of(names)}" for word, names in parts.items() if names)


def first_of(texts: list[str], most: int = _MOST_NAMED) -> str:
    """List the first of these texts, and count the rest."""
    rest = len(texts) - most
    return ", ".join(texts[:most]) + (f" and {rest:,} more" if rest > 0 else "")
