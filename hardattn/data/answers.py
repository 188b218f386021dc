"""A model's answers as text, ready to be shown or written."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardattn.data.entries import Entry


class AlignmentEntry(NamedTuple):
    """The actions that the model took at one source position, and the symbols that they wrote."""

    symbol: str | None  # This is None at SOS and EOS.
    actions: list[str]
    predictions: list[str]


class Candidate(NamedTuple):
    """One entry of an n-best list, with its symbols joined into text."""

    prediction: str
    log_prob: float | None  # An answer from a lexicon or from greedy decoding has none.
    certified: bool = False
    truncated: bool = False
    alignment: list[AlignmentEntry] | None = None

    @property
    def probability(self) -> float | None:
        return None if self.log_prob is None else math.exp(self.log_prob)

    @property
    def alignment_text(self) -> str:
        """The alignment as in "H a→ä u s +ern". A copied symbol stands alone, and ∅ is nothing."""
        parts = []
        for symbol, _, written in self.alignment or []:
            text = ("" if all(len(s) == 1 for s in written) else "·").join(written)
            if symbol is not None:
                parts.append(symbol if written == [symbol] else f"{symbol}→{text or '∅'}")
            elif written:
                parts.append(f"+{text}")
        return " ".join(part.replace(" ", "␣") for part in parts)


class PredictedRow(NamedTuple):
    """One row of the input with the model's candidates for it."""

    entry: Entry
    candidates: list[Candidate]  # The most probable comes first.
    remarks: Sequence[str] = ()
    asides: Mapping[str, str] = {}  # The row's cells that were not read, by their heading.
    guessed: bool | None = None  # If there is a lexicon, this says whether it lacked the word.

    @property
    def remark(self) -> str:
        return "; ".join(self.remarks)

    @property
    def best(self) -> Candidate:
        return self.candidates[0] if self.candidates else Candidate("", None)


def answer_rows(
    answers: list[PredictedRow], alternatives: bool = True
) -> list[list[str | float | None]]:
    """Return a header and a row for each answer: our columns that have text, then the user's."""
    columns: dict[str, list[str | float | None]] = {
        "source": [a.entry.source.strip(" ") for a in answers],
        "tags": [a.entry.tags.strip(" ") for a in answers],
        "target": [a.entry.target.strip(" ") for a in answers],
        "prediction": [a.best.prediction for a in answers],
        "probability": [a.best.probability for a in answers],
        "alignment": [a.best.alignment_text for a in answers],
        "remark": [a.remark for a in answers],
        "from": [{True: "guessed", False: "lexicon", None: ""}[a.guessed] for a in answers],
    }
    for rank in range(1, max((len(a.candidates) for a in answers), default=0) * alternatives):
        ranked = [a.candidates[rank] if rank < len(a.candidates) else None for a in answers]
        columns[f"prediction {rank + 1}"] = [c and c.prediction for c in ranked]
        columns[f"probability {rank + 1}"] = [c and c.probability for c in ranked]
    optional = ("tags", "target", "alignment", "remark", "from")
    kept = {name: cells for name, cells in columns.items() if name not in optional or any(cells)}
    for name in answers[0].asides if answers else ():
        is_ours = name in columns or name.startswith(("prediction ", "probability "))
        kept |= {} if is_ours else {name: [a.asides[name] for a in answers]}
    return [list(kept), *map(list, zip(*kept.values(), strict=True))]
