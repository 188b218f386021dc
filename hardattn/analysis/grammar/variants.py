"""Find the rules that a grammar would count as variants of one, so that they make no new class."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from hardattn.analysis.grammar.contexts import is_predictable
from hardattn.analysis.grammar.word_rule import Change, WordRule
from hardattn.analysis.grammar.words import Alphabet, Word

_VOWEL_CHANGE = Change("V", "V")
_LEAST_SHARE_AFTER_ITSELF = 0.8
_SAVING_BY_HARMONY = 0.4


def variants(words: list[Word], rules: list[WordRule], alphabet: Alphabet) -> list[Hashable]:
    """Return a value for each word that is the same for the variants of one rule.

    Affixes like -n and -en are variants if the shape of the lemma predicts which one it takes.
    Suffixes like -lar and -ler are variants if the language has vowel harmony.
    """
    rules = _with_merged_suffixes(words, _with_general_changes(words, rules, alphabet))
    groups, found = defaultdict(list), list[Hashable](rules)
    for at, (word, rule) in enumerate(zip(words, rules, strict=True)):
        sides = rule.prefix, rule.suffix
        affixes = [(old, bool(new), alphabet.consonants(new).strip("-")) for old, new in sides]
        groups[word.cell, rule.inner, bool(rule.copy), *affixes].append(at)
    # A rare cell has too few words to show vowel harmony, so all cells are asked together.
    vowels = {
        word.lemma: suffix[skeleton.index("V")]
        for word, rule in zip(words, rules, strict=True)
        if "V" in (skeleton := alphabet.skeleton(suffix := rule.suffix.new))
    }
    stems = [alphabet.last_vowel(lemma) or lemma for lemma in vowels]
    has_harmony = is_predictable(stems, list(vowels.values()), alphabet, _SAVING_BY_HARMONY)
    for key, members in groups.items():
        lemmas, choices = [words[at].lemma for at in members], [rules[at] for at in members]
        shapes = {(r.prefix, r.copy, alphabet.skeleton(r.suffix.new)) for r in choices}
        if has_harmony if len(shapes) == 1 else is_predictable(lemmas, choices, alphabet):
            for at in members:
                found[at] = key
    return found


def _with_general_changes(
    words: list[Word], rules: list[WordRule], alphabet: Alphabet
) -> list[WordRule]:
    """Write "a → ä" and "o → ö" alike, since each is the usual change of its vowel in its cell.

    A change of the last consonant before an ordinary suffix is dropped.
    """
    changes = Counter((w.cell, c) for w, r in zip(words, rules, strict=True) for c in r.inner)
    usual = {(cell, old): new for (cell, (old, new)), _ in reversed(changes.most_common())}

    def general(cell: str, change: Change) -> Change:
        is_of_vowels = all(change) and not alphabet.consonants(change.old + change.new)
        return _VOWEL_CHANGE if is_of_vowels and usual[cell, change.old] == change.new else change

    return [
        rule._replace(inner=tuple(general(word.cell, c) for c in rule.inner), final=Change())
        for word, rule in zip(words, rules, strict=True)
    ]


def _with_merged_suffixes(words: list[Word], rules: list[WordRule]) -> list[WordRule]:
    """Restore a suffix that merges with the stem's last sound, as -n does in "den Kissen".

    That is so if the cell's forms without a suffix end in that sound, and none adds it to itself.
    """
    bare: dict[str, Counter[str]] = defaultdict(Counter)
    added: dict[tuple[str, str], set[str]] = defaultdict(set)
    for word, rule in zip(words, rules, strict=True):
        if not any(rule.suffix):
            bare[word.cell][word.lemma[-1]] += 1
        elif not rule.suffix.old:
            added[word.cell, rule.suffix.new].add(word.lemma[-1])
    merged = {
        (cell, last)
        for cell, counts in bare.items()
        for last, count in counts.items()
        if count >= max(3, _LEAST_SHARE_AFTER_ITSELF * counts.total())
        if last not in added.get((cell, last), last)
    }
    return [
        rule._replace(suffix=Change("", word.lemma[-1]))
        if not any(rule.suffix) and (word.cell, word.lemma[-1]) in merged
        else rule
        for word, rule in zip(words, rules, strict=True)
    ]
