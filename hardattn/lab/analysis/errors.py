"""Judge a model's prediction for each labelled row, and sum up the results in tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, InstanceOf

from hardattn import inner
from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError
from hardattn.lab.analysis.checks import require_edit_model, require_targets
from hardattn.lab.analysis.edits import Edit, EditStep, edit_steps, expected_edits, first_divergence
from hardattn.lab.analysis.precedents import Precedents
from hardattn.lattice.lattice import Lattice
from hardattn.metrics import input_keys
from hardattn.transducer import Transducer
from hardattn.validation import checked

_VERDICTS = "correct", "search error", "model error", "unreachable"
_CONFIDENCE_BINS = 10


class ScoredString(NamedTuple):
    """A target or a prediction, with its probability and its edits under the model."""

    symbols: list[str]
    log_prob: float
    steps: list[EditStep]  # The best path. It is empty if the string is unreachable.
    expected_edits: Counter[Edit]  # The count of each edit, averaged over all paths.


class JudgedRow(NamedTuple):
    """One row of the data, with the model's prediction and the verdict on it."""

    source: list[str]
    tags: list[str]  # This is empty if the data has no tags.
    target: ScoredString
    prediction: ScoredString
    verdict: str

    @property
    def divergence(self) -> tuple[EditStep, EditStep] | None:
        """The steps of the two best paths at which target and prediction first differ."""
        return first_divergence(self.target.steps, self.prediction.steps)

    @property
    def edits(self) -> list[str]:
        """The changes that either best path makes."""
        steps = self.target.steps + self.prediction.steps
        return list(dict.fromkeys(str(step.edit) for step in steps if step.edit.changes))


def analyse_errors(
    model: Transducer, data: RawDataset, *, train: RawDataset | None = None
) -> "ErrorAnalysis":
    """Predict every row, and judge it as correct, a search error, a model error or unreachable.

    Args:
        model: A trained model with one of the four edit decoders.
        data: The rows to judge. Rows with the same source and tags are alternatives.
        train: The training data. With it, the error browser lists pairs that use the same edits.

    Returns:
        The analysis. Read its tables, or pass it to `browse_errors` or to a plotting function.

    Raises:
        DataError: The model has no lattice, or a dataset is empty or lacks targets or tags.
        ModelError: The model is untrained.
    """
    model = require_edit_model(model, "analyse_errors")
    require_targets(data, "data")
    if train is not None:
        require_targets(train, "train")
    return ErrorAnalysis(model, data, train)


def _score_targets(model: Transducer, pairs: RawDataset) -> list[ScoredString]:
    scored, targets = {}, pairs.targets or []
    for row, lattice in inner.each_lattice(model, pairs):
        path = lattice.best_path()
        steps = edit_steps(path.alignment) if path else []
        scored[row] = ScoredString(targets[row], lattice.log_prob, steps, expected_edits(lattice))
    return [scored[row] for row in range(len(pairs))]


def _judge_rows(model: Transducer, data: RawDataset) -> list[JudgedRow]:
    sources, targets, features = data.sources, data.targets or [], data.features
    predictions = [each.prediction for each in model.predict(sources, features)]
    # A prediction that equals its target shares that target's lattice, so it is not scored again.
    differing = [row for row, target in enumerate(targets) if predictions[row] != target]
    wrong = select_rows(RawDataset(sources, predictions, features), differing)
    scored_predictions = dict(zip(differing, _score_targets(model, wrong), strict=True))

    keys, accepted = input_keys(targets, sources, features), defaultdict(list)
    for key, symbols in zip(keys, targets, strict=True):
        accepted[key].append(symbols)
    judged = []
    for row, target in enumerate(_score_targets(model, data)):
        prediction = scored_predictions.get(row, target)
        if prediction.symbols in accepted[keys[row]]:
            verdict = "correct"
        elif target.log_prob == -np.inf:
            verdict = "unreachable"
        else:
            verdict = "search error" if target.log_prob > prediction.log_prob else "model error"
        tags = features[row] if features else []
        judged.append(JudgedRow(sources[row], tags, target, prediction, verdict))
    return judged


class ErrorAnalysis:
    """The result of `analyse_errors`. Each of its tables is a DataFrame.

    The members `layout`, `judged`, `detail_cache`, `precedents` and `lattices` are the interface
    for the error browser. They are not public, and may change in any release.
    """

    def __init__(self, model: Transducer, data: RawDataset, train: RawDataset | None) -> None:
        self._model, self._data, self._train = model, data, train
        self.judged = _judge_rows(model, data)
        self.layout = inner.spelling_of(model).layout
        # Error browsers keep each row's JSON here, because a notebook saves one analysis several
        # times: alone, in a comparison, and as a file.
        self.detail_cache: dict[int, dict[str, Any]] = {}

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.verdicts.items())
        return f"<ErrorAnalysis of {len(self.judged):,} rows: {counts}>"

    @property
    def verdicts(self) -> dict[str, int]:
        """The number of rows with each verdict."""
        return {name: sum(row.verdict == name for row in self.judged) for name in _VERDICTS}

    @property
    def rows(self) -> pd.DataFrame:
        """Each row of the data with its prediction, verdict, log-probabilities and edits."""

        def line(row: JudgedRow) -> dict[str, object]:
            target_edit, prediction_edit = map(str, row.divergence or ("", ""))
            return {
                "source": self.layout.source_sep.join(row.source),
                "tags": ";".join(row.tags),
                "target": self.layout.target_sep.join(row.target.symbols),
                "prediction": self.layout.target_sep.join(row.prediction.symbols),
                "verdict": row.verdict,
                "target_edit": target_edit,
                "prediction_edit": prediction_edit,
                "target_log_prob": row.target.log_prob,
                "prediction_log_prob": row.prediction.log_prob,
                "edits": row.edits,
            }

        table = pd.DataFrame(map(line, self.judged)).rename_axis("row")
        return table.drop(columns="tags") if self._data.features is None else table

    def compare(self, baseline: "ErrorAnalysis") -> pd.DataFrame:
        """Find the rows that this model fixed or broke, relative to another model.

        Args:
            baseline: The other model's analysis of the same data.

        Returns:
            The table `rows`, with the columns `baseline_prediction`, `baseline_verdict` and
            `change`. A change is "fixed", "broken" or "unchanged".

        Raises:
            DataError: `baseline` is not an analysis of the same data.
        """
        if checked("baseline", baseline, AnalysisArgument, DataError)._data != self._data:
            raise DataError("The baseline has other rows: run analyse_errors on the same data.")
        table, before = self.rows, baseline.rows
        is_right, was_right = table["verdict"] == "correct", before["verdict"] == "correct"
        return table.assign(
            baseline_prediction=before["prediction"],
            baseline_verdict=before["verdict"],
            change=np.select([is_right == was_right, is_right], ["unchanged", "fixed"], "broken"),
        )

    @property
    def edit_counts(self) -> pd.DataFrame:
        """The expected count of each edit in the gold pairs, with the commonest first."""
        totals: Counter[Edit] = Counter()
        for row in self.judged:
            totals.update(row.target.expected_edits)
        lines = [(str(edit), *edit, count) for edit, count in totals.most_common()]
        return pd.DataFrame(lines, columns=["edit", "reads", "writes", "count"])

    @property
    def edits_by_tag(self) -> pd.DataFrame:
        """The expected count of each change in the rows that have a tag, in total and per row."""
        totals: Counter[tuple[str, Edit]] = Counter()
        rows: Counter[str] = Counter()
        for row in self.judged:
            counts = row.target.expected_edits
            for tag in dict.fromkeys(row.tags):
                rows[tag] += 1
                totals.update({(tag, edit): n for edit, n in counts.items() if edit.changes})
        lines = [(tag, str(edit), n, n / rows[tag]) for (tag, edit), n in totals.most_common()]
        return pd.DataFrame(lines, columns=["tag", "edit", "count", "per_row"])

    @property
    def accuracy_by_tag(self) -> pd.DataFrame:
        """The number of rows that have each tag, and the accuracy on them."""
        return self._accuracy_by("tag", [set(row.tags) for row in self.judged])

    @property
    def accuracy_by_length(self) -> pd.DataFrame:
        """The number of rows with each source length, and the accuracy on them."""
        return self._accuracy_by("length", [{len(row.source)} for row in self.judged])

    @property
    def calibration(self) -> pd.DataFrame:
        """The mean confidence and the accuracy of the rows in each tenth of P(prediction)."""
        confidence = np.exp([row.prediction.log_prob for row in self.judged])
        bins = np.minimum(np.floor(confidence * _CONFIDENCE_BINS), _CONFIDENCE_BINS - 1)
        right = [row.verdict == "correct" for row in self.judged]
        table = pd.DataFrame({"from": bins / _CONFIDENCE_BINS, "p": confidence, "right": right})
        groups = table.groupby("from", as_index=False)
        return groups.agg(rows=("p", "size"), confidence=("p", "mean"), accuracy=("right", "mean"))

    @property
    def calibration_error(self) -> float:
        """The expected calibration error: the mean gap between confidence and accuracy."""
        table = self.calibration
        gaps = (table["confidence"] - table["accuracy"]).abs()
        return float(np.average(gaps, weights=table["rows"]))

    @cached_property
    def precedents(self) -> Precedents | None:
        """The search for training pairs with a given edit, or None if `train` was not given."""
        return Precedents(self._model, self._train) if self._train else None

    def lattices(self, rows: list[int]) -> list[dict[str, Lattice]]:
        """Return each row's "target" lattice, and its "prediction" lattice if that differs."""
        judged, pairs = [self.judged[row] for row in rows], select_rows(self._data, rows)
        wrong = [index for index, row in enumerate(judged) if row.prediction is not row.target]
        predictions = [row.prediction.symbols for row in judged]
        predicted = select_rows(RawDataset(pairs.sources, predictions, pairs.features), wrong)
        found = {index: {"target": each} for index, each in inner.each_lattice(self._model, pairs)}
        for index, lattice in inner.each_lattice(self._model, predicted):
            found[wrong[index]]["prediction"] = lattice
        return [found[index] for index in range(len(rows))]

    def _accuracy_by(self, name: str, groups: Sequence[Iterable[str | int]]) -> pd.DataFrame:
        """Return the size and accuracy of each group. `groups` lists the groups of each row."""
        lines = [
            (group, row.verdict == "correct")
            for row, own in zip(self.judged, groups, strict=True)
            for group in own
        ]
        table = pd.DataFrame(lines, columns=[name, "right"]).groupby(name, as_index=False)
        return table.agg(rows=("right", "size"), accuracy=("right", "mean"))


AnalysisArgument = Annotated[
    InstanceOf[ErrorAnalysis], Field(description="the result of analyse_errors")
]
