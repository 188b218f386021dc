"""Measure how close predictions are to their targets."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from hardattn.dataset import RawDataset, Rows, checked_rows
from hardattn.errors import DataError


@dataclass(frozen=True)
class Metrics:
    """Scores over `count` rows. The rates are fractions; `str` prints percentages."""

    accuracy: float  # The share of rows that are exactly right.
    wer: float  # The word error rate, 1 - accuracy.
    symbol_error_rate: float  # All edits divided by all target symbols.
    edit_distance: float  # The mean number of edits per row.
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
    """Score predictions against their targets.

    Args:
        predictions: One sequence per row, or the objects that `predict` returns.
        targets: The right sequence for each row.
        sources, features: If these are given, rows with the same source and features count as
            alternative answers, and each prediction is compared with the nearest of them.

    Returns:
        The accuracy, the word and symbol error rates, and the mean edit distance.

    Raises:
        DataError: The lists are empty, differ in length, or hold something other than sequences.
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
    """Return each prediction's edit distance to its nearest target, and that target's length."""
    guesses = checked_rows([getattr(p, "prediction", p) for p in predictions], "predictions")
    gold = checked_rows(targets, "targets")
    if len(guesses) != len(gold):
        raise DataError(f"There are {len(guesses)} predictions but {len(gold)} targets.")
    if not gold:
        raise DataError("There is nothing to evaluate: the list of targets is empty.")

    keys = input_keys(gold, sources, features)
    alternatives = defaultdict(set)
    for key, target in zip(keys, gold, strict=True):
        alternatives[key].add(tuple(target))
    return [
        min((Levenshtein.distance(guess, target), len(target)) for target in alternatives[key])
        for guess, key in zip(guesses, keys, strict=True)
    ]


def input_keys(targets: Rows, sources: Rows | None, features: Rows | None) -> list[Hashable]:
    """Return a key per row. Rows with the same source and the same tags get equal keys."""
    if sources is None:
        if features is not None:
            raise DataError("features only help to find alternatives: pass sources as well.")
        return [row for row, _ in enumerate(targets)]
    data = RawDataset(sources, targets, features)
    tags = data.features or [[]] * len(data)
    return [(tuple(s), tuple(sorted(t))) for s, t in zip(data.sources, tags, strict=True)]
