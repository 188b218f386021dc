"""Cut forms into morphs, as finely as the paradigm shows them: Häus-er-n beside Häus-er."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from itertools import pairwise, product
from typing import NamedTuple

from hardattn.analysis.grammar.word_rule import hyphenated
from hardattn.analysis.grammar.words import Alphabet, Word

_LEAST_SHARE_BUILT_ON = 0.9
Paradigm = dict[str, set[str]]  # The affixes in each cell.
Classes = Mapping[str, Hashable]  # A value for each lemma, which the lemmas of one class share.


class Morphs(NamedTuple):
    """The parts of a form, from left to right."""

    prefixes: list[str]
    stem: str
    suffixes: list[str]

    def text(self, alphabet: Alphabet, like: Word) -> str:
        """Write the morphs with hyphens, and with a capital if the word `like` has one."""
        text = hyphenated(*map(alphabet.spell, (*self.prefixes, self.stem, *self.suffixes)))
        return text[0].upper() + text[1:] if like.form_text[0].isupper() else text


def find_morphs(words: list[Word], classes: Classes, alphabet: Alphabet) -> dict[Word, Morphs]:
    """Cut each form where its rule does, and then split its prefix and its suffix."""
    parts = {w: w.rule.cut(w.lemma, w.form, alphabet.skeleton) or ("", w.form, "") for w in words}
    backwards = _split({word: parts[word][0][::-1] for word in words}, classes, alphabet)
    prefixes = {word: [morph[::-1] for morph in reversed(backwards[word])] for word in words}
    suffixes = _split({word: parts[word][2] for word in words}, classes, alphabet)
    return {word: Morphs(prefixes[word], parts[word][1], suffixes[word]) for word in words}


def _split(affixes: dict[Word, str], classes: Classes, alphabet: Alphabet) -> dict[Word, list[str]]:
    """Return the morphs of each word's affix. Affixes and morphs run from the stem outwards.

    An affix is cut after the affix of any cell that its own cell is built on. Where the lemma
    lacks that cell, its class stands in.
    """
    of_lemma: dict[str, Paradigm] = defaultdict(lambda: defaultdict(set))
    of_class: dict[Hashable, Paradigm] = defaultdict(lambda: defaultdict(set))
    for word, affix in affixes.items():
        of_lemma[word.lemma_text][word.cell].add(affix)
        of_class[classes[word.lemma_text]][word.cell].add(affix)
    bare = Counter(word.cell for word, affix in affixes.items() if not affix)
    totals = Counter(word.cell for word in affixes)
    citation = max(totals, key=lambda cell: bare[cell] / totals[cell])
    unmarked = citation if bare[citation] >= _LEAST_SHARE_BUILT_ON * totals[citation] else ""
    paradigms = [(of_class[own], size) for own, size in Counter(classes.values()).items()]
    bases, morphs = _bases(paradigms, unmarked, alphabet), {}
    for word, affix in affixes.items():
        known = of_class[classes[word.lemma_text]] | of_lemma[word.lemma_text]
        inner = (
            [a for a in known.get(base, ()) if affix.startswith(a)] for base in bases[word.cell]
        )
        cuts = {0, len(affix), *(max(map(len, own)) for own in inner if own)}
        morphs[word] = [affix[start:end] for start, end in pairwise(sorted(cuts))]
    return morphs


def _bases(
    paradigms: list[tuple[Paradigm, int]], unmarked: str, alphabet: Alphabet
) -> dict[str, list[str]]:
    """Return for each cell the cells whose affix begins its own, and not by chance."""
    fits, totals = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    # For each pair of cells, the inner affixes that stand before each outer one.
    inners: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    cells_with = defaultdict(set)
    for paradigm, size in paradigms:
        for cell, affixes in paradigm.items():
            for affix in affixes:
                cells_with[affix].add(cell)
        for base, cell in product([c for c in paradigm if any(paradigm[c])], paradigm):
            pairs = [
                (i, a) for a in paradigm[cell] for i in paradigm[base] if i and a.startswith(i)
            ]
            totals[base, cell] += size
            fits[base, cell] += size * bool(pairs)
            for inner, affix in pairs:
                inners[base, cell][affix[len(inner) :]].add(alphabet.consonants(inner))
    bases = defaultdict(list)
    for (base, cell), outers in inners.items():
        tags, own = set(base.split(";")), set(cell.split(";"))
        adds_tags = tags - set(unmarked.split(";")) <= own
        # Otherwise the outer affix must follow different inner ones, or mark the new tags alone.
        recurs = any(
            len(before) > 1
            or any(own - tags <= set(c.split(";")) for c in cells_with[outer] - {cell})
            for outer, before in outers.items()
            if outer
        )
        is_usual = fits[base, cell] >= _LEAST_SHARE_BUILT_ON * totals[base, cell]
        if is_usual and base != cell and (adds_tags or (recurs and len(tags - own) == 1)):
            bases[cell].append(base)
    return bases
