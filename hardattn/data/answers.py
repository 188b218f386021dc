"""A model's answer to one entry of a table, ready to be shown or written."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardattn.answering.running_text import Hypothesis
from hardattn.data.entries import Entry
from hardattn.data.guesses import BETWEEN, Cell, record
from hardattn.data.reading import Reading


class Answer(NamedTuple):
    """The hypotheses for one entry, of which there are none if the answer is withheld."""

    entry: Entry
    ranked: list[Hypothesis]  # The best comes first. A log_prob of NaN was never computed.
    separator: str = ""  # This joins the symbols of a hypothesis into text.
    remarks: Sequence[str] = ()
    asides: Mapping[str, str] = {}  # The row's cells that were not read, by their heading.
    guessed: bool | None = None  # If there is a lexicon, this says whether it lacked the word.
    confidence: float | None = None  # The chance that a guess is right. It is 0 if it is withheld.
    checked: bool = False  # If this is True, `ranked` has only the text that the user decided on.

    def prediction(self, rank: int = 0) -> str:
        """Return the text of the hypothesis of this rank, or "" if there is none."""
        return self.separator.join(self.ranked[rank].prediction) if rank < len(self.ranked) else ""

    def probability(self, rank: int = 0) -> float | None:
        """Return the probability of the hypothesis of this rank, if it is known."""
        is_known = rank < len(self.ranked) and not math.isnan(self.ranked[rank].log_prob)
        return math.exp(self.ranked[rank].log_prob) if is_known else None

    @property
    def basis(self) -> str:
        """What the answer rests on, or "" if there is no lexicon and it was not checked."""
        by_guessed = {True: "guessed", False: "lexicon", None: ""}
        return "checked" if self.checked else by_guessed[self.guessed]

    def decided(self, text: str) -> "Answer":
        """Return the answer as checked, with the user's text in place of the model's guesses."""
        guessed = None if self.guessed is None else False
        ranked = [plain_hypothesis([text])]
        return Answer(self.entry, ranked, self.separator, (), self.asides, guessed, checked=True)

    @property
    def remark(self) -> str:
        return "; ".join(self.remarks)

    @property
    def alignment_text(self) -> str:
        """The alignment as in "H a→ä u s +ern". A copied symbol stands alone, and ∅ is nothing."""
        parts = []
        for symbol, _, written in (self.ranked and self.ranked[0].alignment) or []:
            text = ("" if all(len(s) == 1 for s in written) else "·").join(written)
            if symbol is not None:
                parts.append(symbol if written == [symbol] else f"{symbol}→{text or '∅'}")
            elif written:
                parts.append(f"+{text}")
        return " ".join(part.replace(" ", "␣") for part in parts)


def plain_hypothesis(symbols: Sequence[str]) -> Hypothesis:
    """Return a hypothesis that no search found, and that has no probability."""
    return Hypothesis(list(symbols), math.nan, None, certified=False, truncated=False)


def answers_by_cell(reading: Reading, answers: list[Answer]) -> dict[Cell, Answer]:
    """Return what goes into a sheet: the answers, and what was checked in an earlier copy."""
    checked = {
        cell: Answer(Entry(cell[0], "", "", "", cell[1]), []).decided(form)
        for cell, form in reading.guessed_cells.items()
        if form
    }
    return checked | {(a.entry.number, a.entry.position or 0): a for a in answers}


def records_by_row(reading: Reading, answers: Mapping[Cell, Answer]) -> dict[int, str]:
    """Return the text that records the guesses of each row, by which `Guesses` knows them again."""
    records: dict[int, list[str]] = defaultdict(list)
    for (number, position), answer in sorted(answers.items()):
        own = record(reading.schema, position, answer.prediction(), answer.confidence or 0.0)
        records[number] += [own] if answer.prediction() and not answer.checked else []
    return {number: BETWEEN.join(own) for number, own in records.items()}


def answer_rows(answers: list[Answer], alternatives: bool = True) -> list[list[str | float | None]]:
    """Return a header and a row for each answer: our columns that have text, then the user's."""
    columns: dict[str, list[str | float | None]] = {
        "source": [a.entry.source.strip(" ") for a in answers],
        "tags": [a.entry.tags.strip(" ") for a in answers],
        "target": [a.entry.target.strip(" ") for a in answers],
        "prediction": [a.prediction() for a in answers],
        "probability": [a.probability() for a in answers],
        "confidence": [a.confidence for a in answers],
        "alignment": [a.alignment_text for a in answers],
        "remark": [a.remark for a in answers],
        "from": [a.basis for a in answers],
    }
    for rank in range(1, max((len(a.ranked) for a in answers), default=0) * alternatives):
        columns[f"prediction {rank + 1}"] = [a.prediction(rank) or None for a in answers]
        columns[f"probability {rank + 1}"] = [a.probability(rank) for a in answers]
    optional = ("tags", "target", "alignment", "remark", "from")
    kept = {name: cells for name, cells in columns.items() if name not in optional or any(cells)}
    for name in answers[0].asides if answers else ():
        is_ours = name in columns or name.startswith(("prediction ", "probability "))
        kept |= {} if is_ours else {name: [a.asides[name] for a in answers]}
    return [list(kept), *map(list, zip(*kept.values(), strict=True))]
