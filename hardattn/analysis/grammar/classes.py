"""Group lemmas that inflect alike, although most of their cells may be empty.

A *trait* is a cell with what happens in it. A class has one trait for each of its cells, and it
*allows* a lemma if it has all the traits of that lemma.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from hardattn.analysis.grammar.contexts import LONGEST_ENDING
from hardattn.analysis.grammar.variants import is_predictable, variants
from hardattn.analysis.grammar.words import Alphabet, Word

SURE_ENOUGH = 0.9  # A lemma that several classes allow joins one that is this probable.
_FEWEST_WITH_ENDING = 10
_PRIOR_LEMMAS = 3  # The classes' overall shares count as this many lemmas with each ending.
_ROUNDS = 30
Trait = tuple[str | None, Hashable]
Chances = dict[int, float]  # The probability of each class that allows a lemma.


class Membership(NamedTuple):
    """The place of one lemma. Classes are numbered from 1, the largest first."""

    number: int | None  # This is None for an undecided lemma.
    allowed: list[int]  # The classes that its forms allow, the most probable first.


def find_classes(words: list[Word], alphabet: Alphabet) -> dict[str, Membership]:
    """Return the membership of each lemma, by its text, in the order of the rows."""
    in_order, variant = sorted(words, key=lambda word: word.row), variants(words, alphabet)
    cells_of: dict[str, dict[str | None, set[Hashable]]] = defaultdict(lambda: defaultdict(set))
    for word in in_order:
        cells_of[word.lemma_text][word.cell].add(variant[word])
    for word in sorted(in_order, key=lambda word: len(word.rule.suffix.old)):
        if lost := word.rule.suffix.old:  # This ties lemmas together, whatever their cells.
            cells_of[word.lemma_text][None] = {lost}
    ids: dict[Trait, int] = {}
    lemmas = [
        [ids.setdefault((cell, frozenset(kinds)), len(ids)) for cell, kinds in cells.items()]
        for cells in cells_of.values()
    ]
    allowed = _allowed(lemmas, _cover(lemmas, [cell for cell, _ in ids]))
    coded = {word.lemma_text: word.lemma for word in words}
    chances = _chances([coded[text] for text in cells_of], allowed, alphabet)
    sizes = Counter(c for own in chances for c in own if own[c] >= SURE_ENOUGH)
    numbers = {c: number for number, (c, _) in enumerate(sizes.most_common(), 1)}
    memberships = {}
    for text, own in zip(cells_of, chances, strict=True):
        ranked = [numbers[c] for c in sorted(own, key=own.__getitem__, reverse=True)]
        memberships[text] = Membership(
            ranked[0] if max(own.values()) >= SURE_ENOUGH else None, ranked
        )
    return memberships


def _cover(lemmas: list[list[int]], cells: list[str | None]) -> list[set[int]]:
    """Return classes, as sets of traits, such that each lemma is allowed by at least one.

    A class starts as the most ordinary paradigm that no class allows yet. It then takes over the
    traits of lemmas that agree with it, if they agree in enough for that not to be chance.
    """
    patterns = Counter(tuple(sorted(traits)) for traits in lemmas)
    counts, sizes = np.array(list(patterns.values())), np.array(list(map(len, patterns)))
    # An entry is one trait of one pattern.
    pattern, trait = np.repeat(np.arange(len(patterns)), sizes), np.concatenate(list(patterns))
    cell_of = np.unique([repr(cell) for cell in cells], return_inverse=True)[1]
    frequency = np.bincount(trait, counts[pattern])
    surprisal = np.log(np.bincount(cell_of, frequency)[cell_of] / frequency)
    # Rare paradigms come last, or their classes would take in the common lemmas with gaps.
    rarity = np.maximum.reduceat(surprisal[trait], np.cumsum(sizes) - sizes)
    rank = np.argsort(np.lexsort((-counts * sizes, rarity)))
    classes = []
    while len(pattern):
        first = pattern[np.argmin(rank[pattern])]
        traits, new = set[int](), trait[pattern == first]
        is_open, agrees = np.ones(len(pattern), bool), np.ones(len(patterns), bool)
        shared, evidence = np.zeros(len(patterns), int), np.zeros(len(patterns))
        while len(new):
            for each in new.tolist():
                traits.add(each)
                in_cell, same = cell_of[trait] == cell_of[each], pattern[trait == each]
                agrees[pattern[in_cell & (trait != each)]] = is_open[in_cell] = False
                shared[same] += 1
                evidence[same] += surprisal[each]
            is_open &= agrees[pattern]
            offers = is_open & (shared > 0)[pattern]
            offers &= evidence[pattern] >= surprisal[trait] - np.log(2)
            support = np.bincount(trait[offers], (counts * (evidence + 0.1))[pattern[offers]])
            new = np.argsort(-support, kind="stable")[:1]
        classes.append(traits)
        is_left = (shared < sizes)[pattern]
        pattern, trait = pattern[is_left], trait[is_left]
    return classes


def _allowed(lemmas: list[list[int]], classes: list[set[int]]) -> list[set[int]]:
    """Return the classes that allow each lemma, without the classes that no lemma needs."""
    having, members = defaultdict(set), defaultdict(list)
    for number, traits in enumerate(classes):
        for trait in traits:
            having[trait].add(number)
    allowed = [set.intersection(*(having[trait] for trait in traits)) for traits in lemmas]
    for own in allowed:
        for number in own:
            members[number].append(own)
    for number in sorted(members, key=lambda number: len(members[number])):
        if all(len(own) > 1 for own in members[number]):
            for own in members[number]:
                own.remove(number)
    return allowed


def _chances(lemmas: list[str], allowed: list[set[int]], alphabet: Alphabet) -> list[Chances]:
    """Return P(class | known forms) for each lemma, with the classes' sizes estimated by EM.

    If the ending of a lemma tells something of its class, the sizes are those among the lemmas
    with the same ending.
    """
    lemma, number = np.array([(at, c) for at, own in enumerate(allowed) for c in sorted(own)]).T

    def estimate(group: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
        chance = np.ones(len(lemma))
        for _ in range(_ROUNDS):
            chance = chance / np.bincount(lemma, chance)[lemma]
            chance = np.bincount(group, chance)[group] + prior
        return chance

    weights = estimate(number, 0.0)
    sure = [(text, min(own)) for text, own in zip(lemmas, allowed, strict=True) if len(own) == 1]
    if is_predictable([text for text, _ in sure], [own for _, own in sure], alphabet):
        endings = [[text[-n:] for n in range(LONGEST_ENDING, 0, -1)] for text in lemmas]
        totals = Counter(ending for own in endings for ending in set(own))
        longest = [
            next((e for e in own if totals[e] >= _FEWEST_WITH_ENDING), "") for own in endings
        ]
        ending = np.unique(longest, return_inverse=True)[1][lemma]
        group = np.unique(ending * (number.max() + 1) + number, return_inverse=True)[1]
        weights = estimate(group, _PRIOR_LEMMAS * weights / len(lemmas))
    chances: list[Chances] = [{} for _ in lemmas]
    shares = weights / np.bincount(lemma, weights)[lemma]
    for at, own, share in zip(lemma.tolist(), number.tolist(), shares.tolist(), strict=True):
        chances[at][own] = share
    return chances
