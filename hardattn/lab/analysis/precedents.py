"""Training pairs that use a given edit."""

import unicodedata

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Postfix

from hardattn.dataset import RawDataset, select_rows
from hardattn.lab.analysis.checks import quietly
from hardattn.lab.analysis.edits import Edit, EditStep, edit_steps
from hardattn.transducer import Transducer

_CHUNK, _MOST_ALIGNED = 16, 256


def _decomposed(symbols: list[str]) -> str:
    # A model may cut a syllable into letters; those are then found inside it.
    return unicodedata.normalize("NFD", "".join(symbols))


class Precedents:
    """Aligns training pairs only as they are asked for, the most similar first."""

    def __init__(self, model: Transducer, train: RawDataset) -> None:
        self._model, self.train = model, train
        self._sources = [_decomposed(source) for source in train.sources]
        self._targets = [_decomposed(target) for target in train.targets or []]
        self._tags = np.array([";".join(sorted(tags)) for tags in train.features or []])
        self._steps: dict[int, list[EditStep]] = {}
        self._candidates: dict[Edit, np.ndarray] = {}

    def find(self, edit: Edit, source: list[str], tags: list[str] | None, count: int) -> list[int]:
        """Rows whose best path makes `edit`: first those with these tags and a like source."""
        rows = self._could_use(edit)
        query, choices = [_decomposed(source)], [self._sources[row] for row in rows]
        likeness = sum(
            process.cdist(query, choices, scorer=measure.normalized_similarity)[0]
            for measure in (Indel, Postfix)
        )
        if tags is not None and len(self._tags):
            likeness += 2 * (self._tags[rows] == ";".join(sorted(tags)))
        ranked = rows[np.argsort(-likeness, kind="stable")][:_MOST_ALIGNED].tolist()
        found: list[int] = []
        for start in range(0, len(ranked), _CHUNK):
            chunk = ranked[start : start + _CHUNK]
            self._align([row for row in chunk if row not in self._steps])
            found += [row for row in chunk if any(step.edit == edit for step in self._steps[row])]
            if len(found) >= count:
                break
        return found[:count]

    def _could_use(self, edit: Edit) -> np.ndarray:
        """The rows that hold the edit's symbols, and if possible show a trace of it."""
        if edit not in self._candidates:
            reads, writes = _decomposed([edit.reads]), _decomposed([edit.writes])
            pairs = list(zip(self._sources, self._targets, strict=True))
            rows = [row for row, (x, t) in enumerate(pairs) if reads in x and writes in t]

            def gain(row: int, symbol: str) -> int:
                return pairs[row][1].count(symbol) - pairs[row][0].count(symbol)

            # Most words that hold an e and keep it say nothing about inserting or deleting one.
            telling = [
                row
                for row in rows
                if edit.changes and (gain(row, writes) > 0 if writes else gain(row, reads) < 0)
            ]
            self._candidates[edit] = np.array(telling or rows, dtype=int)
        return self._candidates[edit]

    def _align(self, rows: list[int]) -> None:
        if rows:
            data = select_rows(self.train, rows)
            with quietly():
                alignments = self._model.align(data.sources, data.targets or [], data.features)
            self._steps |= {
                row: edit_steps(a or []) for row, a in zip(rows, alignments, strict=True)
            }
