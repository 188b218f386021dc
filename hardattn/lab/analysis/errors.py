"""A model's predictions on labelled data, each with a verdict, and the tables that sum them up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError
from hardattn.lab.analysis.checks import require_lattice, require_targets
from hardattn.lab.analysis.edits import Edit, EditStep, edit_steps, expected_edits, first_divergence
from hardattn.lab.analysis.lattices import each_lattice
from hardattn.lab.analysis.precedents import Precedents
from hardattn.lattice.lattice import Lattice
from hardattn.metrics import _questions
from hardattn.transducer import Transducer

VERDICTS = "correct", "search error", "model error", "unreachable"
_CONFIDENCE_BINS = 10


class Reading(NamedTuple):
    """One string, and how the model explains it."""

    symbols: list[str]
    log_prob: float
    steps: list[EditStep]  # of the best path; none if the string is unreachable
    expected: Counter[Edit]  # over all paths


class Case(NamedTuple):
    """One row of the data and what the model made of it."""

    source: list[str]
    tags: list[str] | None
    target: Reading
    prediction: Reading
    verdict: str

    @property
    def divergence(self) -> tuple[EditStep, EditStep] | None:
        return first_divergence(self.target.steps, self.prediction.steps)

    @property
    def edits(self) -> list[str]:
        """The changes that either best path makes."""
        steps = self.target.steps + self.prediction.steps
        return list(dict.fromkeys(str(step.edit) for step in steps if step.edit.changes))


def analyse_errors(
    model: Transducer, data: RawDataset, *, train: RawDataset | None = None
) -> "ErrorAnalysis":
    """Predict every row of `data` and judge it. `train` lets errors be traced to training pairs."""
    model = require_lattice(model, "analyse_errors")
    require_targets(data, "data")
    if train is not None:
        require_targets(train, "train")
    return ErrorAnalysis(model, data, _cases(model, data), train)


def _readings(model: Transducer, pairs: RawDataset) -> list[Reading]:
    found = {}
    for row, lattice in each_lattice(model, pairs):
        path = lattice.best_path()
        steps = edit_steps(path.alignment) if path else []
        symbols = (pairs.targets or [])[row]
        found[row] = Reading(symbols, lattice.log_prob, steps, expected_edits(lattice))
    return [found[row] for row in range(len(pairs))]


def _cases(model: Transducer, data: RawDataset) -> list[Case]:
    sources, targets, features = data.sources, data.targets or [], data.features
    predictions = [each.prediction for each in model.predict(sources, features)]
    differing = [row for row, target in enumerate(targets) if predictions[row] != target]
    wrong = select_rows(RawDataset(sources, predictions, features), differing)
    unlike_target = dict(zip(differing, _readings(model, wrong), strict=True))

    questions = _questions(targets, sources, features)
    accepted = defaultdict(list)
    for question, target in zip(questions, targets, strict=True):
        accepted[question].append(target)
    cases = []
    for row, gold in enumerate(_readings(model, data)):
        predicted = unlike_target.get(row, gold)
        if predicted.symbols in accepted[questions[row]]:
            verdict = "correct"
        elif gold.log_prob == -np.inf:
            verdict = "unreachable"
        else:
            verdict = "search error" if gold.log_prob > predicted.log_prob else "model error"
        tags = features[row] if features else None
        cases.append(Case(sources[row], tags, gold, predicted, verdict))
    return cases


class ErrorAnalysis:
    """What `analyse_errors` returns. Every table is a DataFrame."""

    def __init__(
        self, model: Transducer, data: RawDataset, cases: list[Case], train: RawDataset | None
    ) -> None:
        self._model, self._data, self._cases, self._train = model, data, cases, train

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.verdicts.items())
        return f"<ErrorAnalysis of {len(self._cases):,} rows: {counts}>"

    @property
    def verdicts(self) -> dict[str, int]:
        return {name: sum(case.verdict == name for case in self._cases) for name in VERDICTS}

    @property
    def rows(self) -> pd.DataFrame:
        """One line per row of the data."""
        layout = self._model._layout

        def line(case: Case) -> dict[str, object]:
            wanted, made = map(str, case.divergence or ("", ""))
            return {
                "source": layout.source_sep.join(case.source),
                "tags": ";".join(case.tags or []),
                "target": layout.target_sep.join(case.target.symbols),
                "prediction": layout.target_sep.join(case.prediction.symbols),
                "verdict": case.verdict,
                "target_edit": wanted,
                "prediction_edit": made,
                "target_log_prob": case.target.log_prob,
                "prediction_log_prob": case.prediction.log_prob,
                "edits": case.edits,
            }

        table = pd.DataFrame(map(line, self._cases)).rename_axis("row")
        return table.drop(columns="tags") if self._data.features is None else table

    def compare(self, baseline: "ErrorAnalysis") -> pd.DataFrame:
        """`rows`, with what `baseline` predicted and the change: fixed, broken or unchanged."""
        if not isinstance(baseline, ErrorAnalysis) or baseline._data != self._data:
            raise DataError("The baseline must come from analyse_errors, on the same data.")
        table, before = self.rows, baseline.rows
        is_right, was_right = table["verdict"] == "correct", before["verdict"] == "correct"
        return table.assign(
            baseline_prediction=before["prediction"],
            baseline_verdict=before["verdict"],
            change=np.select([is_right == was_right, is_right], ["unchanged", "fixed"], "broken"),
        )

    @property
    def edit_counts(self) -> pd.DataFrame:
        """How often each edit is expected in the gold pairs, the commonest first."""
        totals: Counter[Edit] = Counter()
        for case in self._cases:
            totals.update(case.target.expected)
        lines = [(str(edit), *edit, count) for edit, count in totals.most_common()]
        return pd.DataFrame(lines, columns=["edit", "reads", "writes", "count"])

    @property
    def edits_by_tag(self) -> pd.DataFrame:
        """The expected count of each change in the rows with a tag, in all and per row."""
        totals: Counter[tuple[str, Edit]] = Counter()
        rows: Counter[str] = Counter()
        for case in self._cases:
            counts = case.target.expected
            for tag in dict.fromkeys(case.tags or []):
                rows[tag] += 1
                totals.update({(tag, edit): n for edit, n in counts.items() if edit.changes})
        lines = [(tag, str(edit), n, n / rows[tag]) for (tag, edit), n in totals.most_common()]
        return pd.DataFrame(lines, columns=["tag", "edit", "count", "per_row"])

    @property
    def accuracy_by_tag(self) -> pd.DataFrame:
        return self._accuracy("tag", [set(case.tags or []) for case in self._cases])

    @property
    def accuracy_by_length(self) -> pd.DataFrame:
        """By the number of source symbols."""
        return self._accuracy("length", [{len(case.source)} for case in self._cases])

    @property
    def calibration(self) -> pd.DataFrame:
        """Rows in tenths of P(prediction), with their mean confidence and their accuracy."""
        confidence = np.exp([case.prediction.log_prob for case in self._cases])
        bins = np.minimum(np.floor(confidence * _CONFIDENCE_BINS), _CONFIDENCE_BINS - 1)
        right = [case.verdict == "correct" for case in self._cases]
        table = pd.DataFrame({"from": bins / _CONFIDENCE_BINS, "p": confidence, "right": right})
        groups = table.groupby("from", as_index=False)
        return groups.agg(rows=("p", "size"), confidence=("p", "mean"), accuracy=("right", "mean"))

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over the rows of `calibration`."""
        table = self.calibration
        gaps = (table["confidence"] - table["accuracy"]).abs()
        return float(np.average(gaps, weights=table["rows"]))

    def _accuracy(self, name: str, groups: Sequence[Iterable[str | int]]) -> pd.DataFrame:
        lines = [
            (group, case.verdict == "correct")
            for case, own in zip(self._cases, groups, strict=True)
            for group in own
        ]
        table = pd.DataFrame(lines, columns=[name, "right"]).groupby(name, as_index=False)
        return table.agg(rows=("right", "size"), accuracy=("right", "mean"))

    def _lattices(self, rows: list[int]) -> list[dict[str, Lattice]]:
        """For each row, the lattice of the "target" and, if that differs, of the "prediction"."""
        asked = [
            (index, name, case, getattr(case, name).symbols)
            for index, case in enumerate(self._cases[row] for row in rows)
            for name in ("target", "prediction")[: 1 + (case.prediction is not case.target)]
        ]
        indices, names, cases, strings = zip(*asked, strict=True)
        tags = None if self._data.features is None else [case.tags for case in cases]
        pairs = RawDataset([case.source for case in cases], strings, tags)
        found: list[dict[str, Lattice]] = [{} for _ in rows]
        for place, lattice in sorted(each_lattice(self._model, pairs), key=lambda item: item[0]):
            found[indices[place]][names[place]] = lattice
        return found

    @cached_property
    def _precedents(self) -> Precedents | None:
        return Precedents(self._model, self._train) if self._train else None
