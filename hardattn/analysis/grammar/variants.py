"""Find the rules that a grammar would count as variants of one, so that they make no new class."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from hardattn.analysis.grammar.word_rule import Change, WordRule
from hardattn.analysis.grammar.words import Alphabet, Word

_VOWEL_CHANGE = Change("V", "V")
_LEAST_SHARE_AFTER_ITSELF = 0.8
_SAVING_BY_HARMONY = 0.4


def variants(words: list[Word], alphabet: Alphabet) -> dict[Word, Hashable]:
    """Return a value for each word that is the same for the variants of one rule.

    Affixes like -n and -en are variants if the shape of the lemma predicts which one it takes.
    Suffixes like -lar and -ler are variants if the language has vowel harmony.
    """
    rules, groups = _underlying_rules(words, alphabet), defaultdict(list)
    vowels = {}  # A rare cell has too few words to show harmony, so all cells are asked together.
    for word, rule in rules.items():
        sides = rule.prefix, rule.suffix
        affixes = [(old, bool(new), alphabet.consonants(new).strip("-")) for old, new in sides]
        groups[word.cell, rule.inner, bool(rule.copy), *affixes].append(word)
        if (first := alphabet.skeleton(rule.suffix.new).find("V")) >= 0:
            vowels[word.lemma] = rule.suffix.new[first]
    stems = [alphabet.last_vowel(lemma) or lemma for lemma in vowels]
    has_harmony = is_predictable(stems, list(vowels.values()), alphabet, _SAVING_BY_HARMONY)
    found = dict[Word, Hashable](rules)
    for key, members in groups.items():
        lemmas, choices = [word.lemma for word in members], [rules[word] for word in members]
        shapes = {(r.prefix, r.copy, alphabet.skeleton(r.suffix.new)) for r in choices}
        if has_harmony if len(shapes) == 1 else is_predictable(lemmas, choices, alphabet):
            found |= dict.fromkeys(members, key)
    return found


def _underlying_rules(words: list[Word], alphabet: Alphabet) -> dict[Word, WordRule]:
    """Return each word's rule without what follows from its sounds alone.

    "a → ä" and "o → ö" are written alike, since each is the usual change of its vowel in its cell.
    A change of the last consonant before an ordinary suffix is dropped, and a suffix that has
    merged with the stem is restored.
    """
    changes = Counter((word.cell, change) for word in words for change in word.rule.inner)
    usual = {(cell, old): new for (cell, (old, new)), _ in reversed(changes.most_common())}

    def general(cell: str, change: Change) -> Change:
        is_of_vowels = all(change) and not alphabet.consonants(change.old + change.new)
        return _VOWEL_CHANGE if is_of_vowels and usual[cell, change.old] == change.new else change

    rules, merged = {}, _merged_suffixes(words)
    for word in words:
        inner = tuple(general(word.cell, change) for change in word.rule.inner)
        suffix = Change("", word.lemma[-1]) if word in merged else word.rule.suffix
        rules[word] = word.rule._replace(inner=inner, final=Change(), suffix=suffix)
    return rules


def _merged_suffixes(words: list[Word]) -> set[Word]:
    """Return the words whose suffix merges with the stem's last sound, as -n in "den Kissen".

    That is so if the cell's forms without a suffix end in that sound, and none adds it to itself.
    """
    bare, last_sounds = defaultdict(list), defaultdict(set)
    for word in words:
        last_sounds[word.cell, word.rule.suffix].add(word.lemma[-1])
        if not any(word.rule.suffix):
            bare[word.cell].append(word)
    merged = set[Word]()
    for cell, own in bare.items():
        [(last, count)] = Counter(word.lemma[-1] for word in own).most_common(1)
        follows = last_sounds[cell, Change("", last)]
        if (
            count >= max(3, _LEAST_SHARE_AFTER_ITSELF * len(own))
            and follows
            and last not in follows
        ):
            merged.update(word for word in own if word.lemma[-1] == last)
    return merged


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
