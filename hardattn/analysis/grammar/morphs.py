"""Cut an affix into several where the paradigm shows them, as in Häus-er-n beside Häus-er."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise, permutations

_LEAST_SHARE_BUILT_ON = 0.9
Paradigm = dict[str, set[str]]  # The affixes in each cell.


def split_affixes(
    affixes: list[str],
    cells: list[str],
    lemmas: list[str],
    classes: Sequence[Hashable],
    consonants: Callable[[str], str],
) -> list[list[str]]:
    """Return the morphs of each word's affix. Affixes and morphs run from the stem outwards.

    An affix is cut after the affix of any cell that its own cell is built on. Where the lemma
    lacks that cell, its class stands in.
    """
    of_lemma: dict[str, Paradigm] = defaultdict(lambda: defaultdict(set))
    of_class: dict[Hashable, Paradigm] = defaultdict(lambda: defaultdict(set))
    for affix, cell, lemma, own in zip(affixes, cells, lemmas, classes, strict=True):
        of_lemma[lemma][cell].add(affix)
        of_class[own][cell].add(affix)
    bare = Counter(cell for affix, cell in zip(affixes, cells, strict=True) if not affix)
    totals = Counter(cells)
    citation = max(totals, key=lambda cell: bare[cell] / totals[cell])
    unmarked = citation if bare[citation] >= _LEAST_SHARE_BUILT_ON * totals[citation] else ""
    sizes = Counter(own for own, _ in set(zip(classes, lemmas, strict=True)))
    bases = _bases([(of_class[own], size) for own, size in sizes.items()], unmarked, consonants)
    morphs = []
    for affix, cell, lemma, own in zip(affixes, cells, lemmas, classes, strict=True):
        cuts = {0, len(affix)}
        for base in bases[cell]:
            inner = of_lemma[lemma].get(base) or of_class[own].get(base, set())
            cuts.add(max((len(each) for each in inner if affix.startswith(each)), default=0))
        morphs.append([affix[start:end] for start, end in pairwise(sorted(cuts))])
    return morphs


def _bases(
    paradigms: list[tuple[Paradigm, int]], unmarked: str, consonants: Callable[[str], str]
) -> dict[str, list[str]]:
    """Return for each cell the cells whose affix begins its own, and not by chance."""
    fits, totals = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    # For each pair of cells, the inner affixes that stand before each outer one.
    inners: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    cells_with = defaultdict(set)
    for paradigm, size in paradigms:
        marked = [cell for cell, affixes in paradigm.items() if any(affixes)]
        for cell in marked:
            for affix in paradigm[cell]:
                cells_with[affix].add(cell)
        for base, cell in permutations(paradigm, 2) if marked else ():
            if any(paradigm[base]):
                pairs = [
                    (i, a) for a in paradigm[cell] for i in paradigm[base] if i and a.startswith(i)
                ]
                totals[base, cell] += size
                fits[base, cell] += size * bool(pairs)
                for inner, affix in pairs:
                    inners[base, cell][affix[len(inner) :]].add(consonants(inner))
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
        if fits[base, cell] >= _LEAST_SHARE_BUILT_ON * totals[base, cell] and (
            adds_tags or (recurs and len(tags - own) == 1)
        ):
            bases[cell].append(base)
    return bases
