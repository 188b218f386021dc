"""Measure how close predictions are to their targets, and links to given links."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import Levenshtein

from hardattn.dataset import LinkRows, RawDataset, Rows, checked_links, checked_rows, input_keys
from hardattn.errors import DataError


@dataclass(frozen=True)
class Metrics:
    """Scores of predictions. The rates are fractions, and `str` prints them as percentages.

    Attributes:
        accuracy: The share of rows that are exactly right.
        wer: The word error rate, 1 - accuracy.
        symbol_error_rate: All edits divided by all target symbols.
        edit_distance: The mean number of edits per row.
        count: The number of rows.
    """

    accuracy: float
    wer: float
    symbol_error_rate: float
    edit_distance: float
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


@dataclass(frozen=True)
class LinkMetrics:
    """Scores of alignments. The rates are fractions, and `str` prints them as percentages.

    Attributes:
        exact: The share of rows whose links are exactly the gold ones.
        precision: The share of the found links that are gold.
        recall: The share of the gold links that were found.
        f1: The harmonic mean of precision and recall.
        count: The number of rows.
    """

    exact: float
    precision: float
    recall: float
    f1: float
    count: int

    def __str__(self) -> str:
        return (
            f"exact {self.exact:.1%}, precision {self.precision:.1%}, recall {self.recall:.1%}, "
            f"F1 {self.f1:.1%} ({self.count:,} rows)"
        )


def evaluate_links(found: LinkRows, gold: LinkRows) -> LinkMetrics:
    """Score alignments against given ones.

    Args:
        found: The links of each row, as `links` returns them. None counts as a wrong row.
        gold: The right links of each row. A row with None is left out.

    Returns:
        The share of exactly right rows, and the precision, recall and F1 over all their links.

    Raises:
        DataError: The lists differ in length, hold something other than links, or `gold` has none.
    """
    found, gold = (list(rows) if isinstance(rows, Iterable) else [] for rows in (found, gold))
    if all(links is None for links in gold):
        raise DataError("gold has no links to compare with. Read its file with layout='aligned'.")
    if len(found) != len(gold):
        raise DataError(f"There are {len(found)} rows of found links but {len(gold)} gold rows.")
    count = exact = shared = proposed = wanted = 0
    for row, (guess, right) in enumerate(zip(found, gold, strict=True)):
        if right is not None:
            ours = set(checked_links(() if guess is None else guess, f"found[{row}]"))
            theirs = set(checked_links(right, f"gold[{row}]"))
            count, exact = count + 1, exact + (guess is not None and ours == theirs)
            shared += len(ours & theirs)
            proposed, wanted = proposed + len(ours), wanted + len(theirs)

    def share(part: int, whole: int) -> float:
        return part / whole if whole else float(exact == count)

    f1 = share(2 * shared, proposed + wanted)
    return LinkMetrics(exact / count, share(shared, proposed), share(shared, wanted), f1, count)


def tenths(chances: ArrayLike) -> np.ndarray:
    """Return the bin of each chance: 0 for those below 0.1, up to 9 for those from 0.9."""
    return np.minimum(np.multiply(chances, 10), 9).astype(int)


def calibration_error(chances: ArrayLike, right: ArrayLike) -> float:
    """Return the gap between the mean chance and the accuracy in a row's bin, averaged over rows.

    This is the expected calibration error (Guo et al. 2017), with ten bins of equal width.
    """
    gaps = np.bincount(tenths(chances), weights=np.subtract(chances, right, dtype=float))
    return float(np.abs(gaps).sum() / np.size(chances))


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

    if sources is None and features is not None:
        raise DataError("features only help to find alternatives: pass sources as well.")
    keys: Sequence[Hashable] = range(len(gold))
    if sources is not None:
        keys = input_keys(RawDataset(sources, gold, features))
    alternatives = defaultdict(set)
    for key, target in zip(keys, gold, strict=True):
        alternatives[key].add(tuple(target))
    return [
        min((Levenshtein.distance(guess, target), len(target)) for target in alternatives[key])
        for guess, key in zip(guesses, keys, strict=True)
    ]
