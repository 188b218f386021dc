"""Judge a model's prediction for each labelled row, and sum up the results in tables."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hardattn.analysis.alignments import each_lattice
from hardattn.analysis.checks import require_edit_models, require_instance, require_targets
from hardattn.analysis.edits import Edit, EditStep, edit_steps, expected_edits, first_divergence
from hardattn.analysis.precedents import Precedents
from hardattn.analysis.rows import text_table
from hardattn.dataset import RawDataset, input_keys, place_of, select_rows
from hardattn.ensemble import Ensemble
from hardattn.errors import DataError
from hardattn.lattice.lattice import Lattice
from hardattn.metrics import calibration_error, tenths
from hardattn.settings.validation import checked
from hardattn.transducer import Transducer

Model = Transducer | Ensemble
WIDE_BEAM = 32
_VERDICTS = "correct", "search error", "model error", "unreachable"


class ScoredString(NamedTuple):
    """A target or a prediction, with its probability and its edits under the model."""

    symbols: list[str]
    log_prob: float
    steps: list[EditStep]  # The best path. It is empty if the string is unreachable.
    expected_edits: Counter[Edit]  # The count of each edit, averaged over all paths.
    member: int = 0  # In an ensemble, the index in `members` of the model whose path `steps` is.


class JudgedRow(NamedTuple):
    """One row of the data, with the model's prediction and the verdict on it."""

    source: list[str]
    tags: list[str]  # This is empty if the data has no tags.
    target: ScoredString
    prediction: ScoredString
    verdict: str
    confidence: float

    @property
    def strings(self) -> dict[str, ScoredString]:
        """The "target", and the "prediction" if it differs."""
        differing = {} if self.prediction is self.target else {"prediction": self.prediction}
        return {"target": self.target, **differing}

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
    model: Transducer | Ensemble,
    data: RawDataset,
    *,
    train: RawDataset | None = None,
    name: str | None = None,
) -> "ErrorAnalysis":
    """Predict every row, and judge it as correct, a search error, a model error or unreachable.

    Args:
        model: A trained model with one of the four edit decoders, or an ensemble that has such a
            member. An ensemble's edits are those of the member that scores each string highest.
        data: The rows to judge. Rows with the same source and tags are alternatives.
        train: The training data. With it, the error browser lists pairs that use the same edits.
        name: What the error browser calls the model. By default, that is its name and its decoder.

    Returns:
        The analysis. Read its tables, or pass it to `browse_errors` or to a plotting function.

    Raises:
        DataError: The model has no lattice, or a dataset is empty or lacks targets or tags.
        ModelError: The model is untrained.
    """
    require_targets(data, "data")
    if train is not None:
        require_targets(train, "train")
    return ErrorAnalysis(model, data, train, checked("name", name, str | None, DataError))


def _name_of(model: Model) -> str:
    if isinstance(model, Ensemble):
        return f"ensemble of {len(model.models)}"
    name, details = model.settings.name, model.settings.decoder
    if (step := model.checkpoint.run.snapshot_step) is not None:
        details += f", at step {step:,}"
    return f"{name} ({details})" if name else details


class ErrorAnalysis:
    """The result of `analyse_errors`. Each of its tables is a DataFrame.

    The attributes `name`, `data`, `members`, `notation`, `judged`, `precedents`, `lattice` and
    `search_widely` serve the error browser. They are not public, and may change in any release.
    """

    def __init__(
        self, model: Model, data: RawDataset, train: RawDataset | None, name: str | None
    ) -> None:
        # The members are the model itself, or those of an ensemble's models that have a lattice.
        self._model, self.members = model, require_edit_models(model, "analyse_errors")
        self.name, self.notation = name or _name_of(model), model.spelling.notation
        self.data, self.judged = data, list(self._judge(data))
        self.precedents = Precedents(self.members[0], train) if train else None

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.verdicts.items())
        return f"<ErrorAnalysis of {len(self.judged):,} rows: {counts}>"

    @property
    def verdicts(self) -> dict[str, int]:
        """The number of rows with each verdict."""
        return {name: sum(row.verdict == name for row in self.judged) for name in _VERDICTS}

    @property
    def rows(self) -> pd.DataFrame:
        """Each row of the data with its prediction, verdict, scores, confidence and edits.

        If the data was read from a file, the column `place` says where each row stands in it.
        """
        rows, notation = self.judged, self.notation
        table = text_table(self.data, notation.source_sep, notation.target_sep).rename_axis("row")
        table["prediction"] = [notation.target_sep.join(row.prediction.symbols) for row in rows]
        table["verdict"] = [row.verdict for row in rows]
        edits = [list(map(str, row.divergence or ("", ""))) for row in rows]
        table[["target_edit", "prediction_edit"]] = edits
        table["target_log_prob"] = [row.target.log_prob for row in rows]
        table["prediction_log_prob"] = [row.prediction.log_prob for row in rows]
        table["confidence"] = [row.confidence for row in rows]
        table["edits"] = [row.edits for row in rows]
        if self.data.origin:
            table["place"] = [place_of(self.data, row) for row in table.index]
        return table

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
        require_analysis(baseline, "baseline")
        if baseline.data != self.data:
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
        for row in self.judged:
            changes = [(edit, n) for edit, n in row.target.expected_edits.items() if edit.changes]
            totals.update({(tag, edit): n for tag in row.tags for edit, n in changes})
        rows = Counter(tag for row in self.judged for tag in set(row.tags))
        lines = [(tag, str(edit), n, n / rows[tag]) for (tag, edit), n in totals.most_common()]
        return pd.DataFrame(lines, columns=["tag", "edit", "count", "per_row"])

    @property
    def accuracy_by_tag(self) -> pd.DataFrame:
        """The number of rows that have each tag, and the accuracy on them."""
        return self._accuracy_by("tag", [list(set(row.tags)) for row in self.judged])

    @property
    def accuracy_by_length(self) -> pd.DataFrame:
        """The number of rows with each source length, and the accuracy on them."""
        return self._accuracy_by("length", [len(row.source) for row in self.judged])

    @property
    def reliability(self) -> pd.DataFrame:
        """The `stated` chance and the accuracy in each tenth of the probability and the confidence.

        The column `estimate` says which of the two a line is about.
        """
        tables = []
        for name, chances in self._estimates.items():
            table = self._accuracy_by("from", list(tenths(chances) / 10))
            table.insert(2, "stated", pd.Series(chances).groupby(tenths(chances)).mean().to_numpy())
            tables.append(table.assign(estimate=name))
        return pd.concat(tables, ignore_index=True)

    @property
    def calibration_errors(self) -> dict[str, float]:
        """The expected calibration error of the "probability" and of the "confidence"."""
        right = [row.verdict == "correct" for row in self.judged]
        return {name: calibration_error(each, right) for name, each in self._estimates.items()}

    @property
    def calibration(self) -> pd.DataFrame:
        """The lines of `reliability` about the probability, whose mean is named `confidence`."""
        table = self.reliability.query("estimate == 'probability'")
        return table.drop(columns="estimate").rename(columns={"stated": "confidence"})

    @property
    def calibration_error(self) -> float:
        """The expected calibration error of the probability: its mean gap to the accuracy."""
        return self.calibration_errors["probability"]

    @property
    def _estimates(self) -> dict[str, np.ndarray]:
        return {
            "probability": np.exp([row.prediction.log_prob for row in self.judged]),
            "confidence": np.array([row.confidence for row in self.judged]),
        }

    def lattice(self, row: JudgedRow, string: ScoredString) -> Lattice:
        """Return the lattice of a row's target or prediction."""
        # Judging the row has already warned about any symbols that training never showed.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return self.members[string.member].lattice(row.source, string.symbols, row.tags)

    def search_widely(self, row: JudgedRow) -> tuple[list[str], bool]:
        """Return the best string that a wide beam finds for a row, and whether it is right."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            [[best]] = self._model.nbest([row.source], [row.tags], n=1, num_beams=WIDE_BEAM)
        question = row.source, set(row.tags)
        right = [r.target.symbols for r in self.judged if (r.source, set(r.tags)) == question]
        return best.prediction, best.prediction in right

    def _judge(self, data: RawDataset) -> Iterator[JudgedRow]:
        sources, targets, features = data.sources, data.gold_targets, data.features
        answers = [each.prediction for each in self._model.predict(sources, features)]
        # A prediction that equals its target has that target's lattice, so it is not scored again.
        differing = [row for row, target in enumerate(targets) if answers[row] != target]
        wrong = select_rows(RawDataset(sources, answers, features), differing)
        predictions = dict(zip(differing, self._score(wrong), strict=True))
        gold = self._score(data)
        made = [predictions.get(row, target) for row, target in enumerate(gold)]
        log_probs = [each.log_prob for each in made]
        confidences = self._model.confidence_in(sources, features, answers, log_probs).tolist()
        keys = input_keys(RawDataset(sources, targets, features))
        accepted = set(zip(keys, map(tuple, targets), strict=True))
        for row, (target, prediction) in enumerate(zip(gold, made, strict=True)):
            if (keys[row], tuple(prediction.symbols)) in accepted:
                verdict = "correct"
            elif target.log_prob == -np.inf:
                verdict = "unreachable"
            else:
                verdict = "search error" if target.log_prob > prediction.log_prob else "model error"
            tags = features[row] if features else []
            yield JudgedRow(sources[row], tags, target, prediction, verdict, confidences[row])

    def _score(self, pairs: RawDataset) -> list[ScoredString]:
        """Score each target, and take its edits from the member that scores it highest."""
        best: dict[int, ScoredString] = {}
        targets = pairs.gold_targets
        for member, model in enumerate(self.members):
            for row, lattice in each_lattice(model, pairs):
                if row not in best or lattice.log_prob > best[row].log_prob:
                    edits = edit_steps(lattice), expected_edits(lattice)
                    best[row] = ScoredString(targets[row], lattice.log_prob, *edits, member)
        if isinstance(self._model, Ensemble) and targets:
            log_probs = self._model.score(pairs.sources, targets, pairs.features).tolist()
            return [best[row]._replace(log_prob=log_prob) for row, log_prob in enumerate(log_probs)]
        return [best[row] for row in range(len(pairs))]

    def _accuracy_by(self, name: str, groups: Sequence[object]) -> pd.DataFrame:
        """Return the size and accuracy of each group. Each row has a group, or a list of them."""
        right = [row.verdict == "correct" for row in self.judged]
        table = pd.DataFrame({name: groups, "right": right}).explode(name)
        grouped = table.groupby(name, as_index=False)
        return grouped.agg(rows=("right", "size"), accuracy=("right", "mean"))


def require_analysis(analysis: object, name: str = "analysis") -> None:
    """Raise `DataError` unless the argument `name` is an `ErrorAnalysis`."""
    require_instance(name, analysis, ErrorAnalysis, "the result of analyse_errors")
