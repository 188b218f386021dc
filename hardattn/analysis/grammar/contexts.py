"""Find what it is in a lemma's shape that predicts its rule."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from hardattn.analysis.grammar.words import Alphabet

LONGEST_ENDING = 3
_LEAST_RELIABLE = 0.75  # A context counts for a rule if this share of its words follow the rule.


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


def contexts_of(lemma: str, alphabet: Alphabet) -> list[Context]:
    """Return all the contexts of a lemma, the more general ones first."""
    skeleton = alphabet.skeleton(lemma)
    found = [Context("", skeleton[-1]), Context("", skeleton[0], True), Context(lemma[-1])]
    found.append(Context(lemma[0], at_start=True))
    if skeleton[-1] == "C" and "V" in skeleton:
        found.append(Context(alphabet.last_vowel(lemma), "C"))
    return found + [Context(lemma[-n:]) for n in range(2, min(len(lemma), LONGEST_ENDING) + 1)]


def telling_contexts(
    own: list[list[Context]], totals: Counter[Context], share: float
) -> list[Context]:
    """Return the contexts in which a rule is the usual one, and more often than by chance.

    Args:
        own: The contexts of each word that follows the rule.
        totals: How many words of the cell have each context.
        share: The share of the cell's words that follow the rule.
    """
    words = defaultdict(set)
    for number, contexts in enumerate(own):
        for context in contexts:
            words[context].add(number)
    telling = {}
    for context, hits in words.items():
        count, misses = len(hits), totals[context] - len(hits)
        if count > 1 and (reliability := count / totals[context]) >= max(_LEAST_RELIABLE, share):
            log_ratio = count * math.log(reliability / share)
            log_ratio += misses and misses * math.log((1 - reliability) / (1 - share))
            # There are more contexts with more symbols, so more of them fit by chance.
            if log_ratio > math.log(len(totals)) + len(context.symbols) - 1:
                telling[context] = log_ratio
    chosen, covered = [], set[int]()
    for context in sorted(telling, key=lambda context: (-telling[context], context.kind)):
        if 2 * len(words[context] - covered) > len(words[context]):
            chosen.append(context)
            covered |= words[context]
    return chosen


def is_predictable(
    lemmas: Sequence[str], choices: Sequence[Hashable], alphabet: Alphabet, saving: float = 0.1
) -> bool:
    """Return whether the lemmas' shapes shorten the description of their choices by this share."""
    if (kinds := len(set(choices))) < 2:
        return False
    shapes = []
    for lemma in lemmas:
        skeleton = alphabet.skeleton(lemma)
        vowel, syllables = alphabet.last_vowel(lemma), f"C{skeleton}".count("CV")
        ends = skeleton[-1], lemma[-1], lemma[-2:], vowel, (vowel, skeleton[-1])
        shapes.append((*ends, skeleton[0], lemma[0], syllables))
    plain = _code_length([choices], kinds)
    for contexts in zip(*shapes, strict=True):
        groups = defaultdict(list)
        for context, choice in zip(contexts, choices, strict=True):
            groups[context].append(choice)
        if _code_length(groups.values(), kinds) < (1 - saving) * plain - 3:
            return True
    return False


def _code_length(groups: Iterable[Sequence[Hashable]], kinds: int) -> float:
    """Return -log P of the choices, if each group has its own distribution, Dirichlet(1/kinds)."""
    return sum(
        math.lgamma(len(group) + 1)
        - sum(math.lgamma(n + 1 / kinds) - math.lgamma(1 / kinds) for n in Counter(group).values())
        for group in groups
    )
