"""Find precedents for an edit: training pairs whose best path makes the same edit."""

import unicodedata
from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Postfix

from hardattn.analysis.alignments import each_lattice
from hardattn.analysis.edits import Edit, EditStep, edit_steps, whole_edits
from hardattn.dataset import RawDataset, select_rows
from hardattn.transducer import Transducer

_BATCH, _MAX_ALIGNED = 16, 256


def _decomposed(symbols: list[str]) -> str:
    # A model may split a Hangul syllable into letters. NFD lets a search find those inside it.
    return unicodedata.normalize("NFD", "".join(symbols).replace(" ", ""))


class Precedents:
    """A search over the training pairs. It aligns a pair only when needed, and then only once."""

    def __init__(self, model: Transducer, train: RawDataset) -> None:
        self._model, self.train = model, train
        self._sources = [_decomposed(source) for source in train.sources]
        self._targets = [_decomposed(target) for target in train.gold_targets]
        self._tags = np.array([";".join(sorted(tags)) for tags in train.features or []])
        self._edits_by_row: dict[int, set[tuple[Edit, str]]] = {}
        self._candidates = cache(self._find_candidates)

    def find(self, step: EditStep, source: list[str], tags: list[str], count: int) -> list[int]:
        """Return up to `count` rows that make a step's whole edit, and no more at that place.

        A symbol must be kept before the same symbol. Equal tags and similar sources come first.
        """
        wanted = step.edit, step.before
        rows = self._candidates(*wanted)
        query, choices = [_decomposed(source)], [self._sources[row] for row in rows]
        similarity = sum(
            process.cdist(query, choices, scorer=measure.normalized_similarity)[0]
            for measure in (Indel, Postfix)
        )
        if len(self._tags):
            # The two measures add up to 2 at most, so equal tags outweigh any similarity.
            similarity += 2 * (self._tags[rows] == ";".join(sorted(tags)))
        ranked = [rows[at] for at in np.argsort(-similarity, kind="stable")[:_MAX_ALIGNED]]
        found: list[int] = []
        for start in range(0, len(ranked), _BATCH):
            batch = ranked[start : start + _BATCH]
            if new := [row for row in batch if row not in self._edits_by_row]:
                for at, lattice in each_lattice(self._model, select_rows(self.train, new)):
                    made = whole_edits(edit_steps(lattice))
                    self._edits_by_row[new[at]] = {(each.edit, each.before) for each in made}
            found += [row for row in batch if wanted in self._edits_by_row[row]]
            if len(found) >= count:
                break
        return found[:count]

    def _find_candidates(self, edit: Edit, before: str) -> list[int]:
        """Return the rows that could make `edit`, judging by their symbols alone."""
        reads, writes = _decomposed([edit.reads, before]), _decomposed([edit.writes])
        pairs = list(zip(self._sources, self._targets, strict=True))
        rows = [row for row, (x, t) in enumerate(pairs) if reads in x and writes in t]
        # Most words that contain an e simply keep it. So prefer the pairs whose target gains the
        # symbol that is written, or loses the symbol that is deleted.
        symbol, sign = (writes, 1) if writes else (reads, -1)
        gains = [target.count(symbol) - source.count(symbol) for source, target in pairs]
        return [row for row in rows if edit.changes and sign * gains[row] > 0] or rows
