"""How close predictions are to their targets."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from hardattn.dataset import RawDataset, Rows, checked_rows
from hardattn.errors import DataError


@dataclass(frozen=True)
class Metrics:
    """Scores over `count` rows. The rates are fractions; `str` prints percentages."""

    accuracy: float  # share of rows that are exactly right
    wer: float  # word error rate: 1 - accuracy
    symbol_error_rate: float  # all edits over all target symbols
    edit_distance: float  # mean edits per row
    count: int

    def __str__(self) -> str:
        return (
            f"accuracy {self.accuracy:.1%}, WER {self.wer:.1%}, "
            f"symbol error rate {self.symbol_error_rate:.1%}, "
            f"edit distance {self.edit_distance:.2f} ({self.count:,} rows)"
        )


def evaluate(
    predictions: Iterable[object],
    targets: Rows,
    sources: Rows | None = None,
    features: Rows | None = None,
) -> Metrics:
    """Score sequences, or the objects that `predict` returns, against `targets`.

    When `sources` is given, rows that share source and features are alternatives,
    and each prediction is held against the nearest of them.
    """
    nearest = edit_distances(predictions, targets, sources, features)
    wrong = sum(distance > 0 for distance, _ in nearest)
    edits = sum(distance for distance, _ in nearest)
    return Metrics(
        accuracy=(len(nearest) - wrong) / len(nearest),
        wer=wrong / len(nearest),
        symbol_error_rate=edits / max(1, sum(length for _, length in nearest)),
        edit_distance=edits / len(nearest),
        count=len(nearest),
    )


def edit_distances(
    predictions: Iterable[object], targets: Rows, sources: Rows | None, features: Rows | None
) -> list[tuple[int, int]]:
    """Each prediction's distance to its nearest target, and that target's length."""
    guesses = checked_rows([getattr(p, "prediction", p) for p in predictions], "predictions")
    gold = checked_rows(targets, "targets")
    if len(guesses) != len(gold):
        raise DataError(f"There are {len(guesses)} predictions but {len(gold)} targets.")
    if not gold:
        raise DataError("There is nothing to evaluate: the list of targets is empty.")

    questions = _questions(gold, sources, features)
    alternatives = defaultdict(set)
    for question, target in zip(questions, gold, strict=True):
        alternatives[question].add(tuple(target))
    return [
        min((Levenshtein.distance(guess, target), len(target)) for target in alternatives[question])
        for guess, question in zip(guesses, questions, strict=True)
    ]


def _questions(targets: Rows, sources: Rows | None, features: Rows | None) -> list[Hashable]:
    """A key per row that is equal for rows which ask for the same thing."""
    if sources is None:
        if features is not None:
            raise DataError("features only help to find alternatives: pass sources as well.")
        return [row for row, _ in enumerate(targets)]
    data = RawDataset(sources, targets, features)
    tags = data.features or [[]] * len(data)
    return [(tuple(s), tuple(sorted(t))) for s, t in zip(data.sources, tags, strict=True)]
