"""Fit the weights of `confidence` to dev sets, and test them on each language that is left out."""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from confidence_trials import TRIALS, Trial

from hardattn import Ensemble, RawDataset, Transducer
from hardattn.answering.confidence import Calibrator, best_shift, sigmoid
from hardattn.dataset import select_rows
from hardattn.ensemble import members_of
from hardattn.metrics import calibration_error

_MOST_ROWS, _RIDGE = 1000, 0.003
_ALIASES = {"ara": "arabic", "german-nouns": "german", "hun": "hungarian", "kat": "georgian"}
_ALIASES |= {"tur": "turkish", "cmudict": "english", "eng_us": "english"}


class Judged(NamedTuple):
    """A model's answers to some rows. Each array has a line for each row."""

    probability: np.ndarray
    right: np.ndarray
    terms: np.ndarray  # (rows, weights)
    old_terms: np.ndarray  # The same for a file that records no experience.


def answered(model: Transducer | Ensemble, data: RawDataset) -> tuple[list[list[str]], np.ndarray]:
    answers = [answer.prediction for answer in model.predict(data.sources, data.features)]
    return answers, model.score(data.sources, answers, data.features)


def judge(model: Transducer | Ensemble, data: RawDataset) -> Judged:
    rows = np.random.default_rng(0).permutation(len(data))[:_MOST_ROWS]
    data = select_rows(data, rows.tolist())
    answers, log_probs = answered(model, data)

    def terms(calibrator: Calibrator) -> np.ndarray:
        of_answer, of_model = calibrator.answer_features(data, log_probs), calibrator.model_features
        names = ((a, m) for a, own in calibrator.terms.items() for m in own)
        return np.stack([of_answer[a] * of_model[m] for a, m in names], axis=1)

    checkpoints = [member.checkpoint for member in members_of(model)]
    new, old = (
        np.mean([terms(each.calibrator(len(own))) for each in own], axis=0)
        for own in (checkpoints, [each._replace(experience=None) for each in checkpoints])
    )
    right = [answer == target for answer, target in zip(answers, data.gold_targets, strict=True)]
    return Judged(np.exp(log_probs), np.array(right), new, old)


def fit(devs: list[Judged], field: str) -> np.ndarray:
    """Fit a logistic regression by Newton's method. Models with 300 rows or more count alike."""
    x = np.concatenate([getattr(dev, field) for dev in devs])
    y = np.concatenate([dev.right for dev in devs])
    share = np.concatenate([np.full(len(d.right), 1 / max(len(d.right), 300)) for d in devs])
    weights = np.zeros(x.shape[1])
    for _ in range(8):
        p = sigmoid(x @ weights)
        hessian = (x.T * share * p * (1 - p)) @ x + _RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, x.T @ (share * (p - y)) + _RIDGE * weights)
    return weights


def language(trial: Trial) -> str:
    name = trial.corpus.split("/")[:2][-1]
    return _ALIASES.get(name, name)


def scores(dev: Judged, test: Judged, fitted: Callable[[str], np.ndarray]) -> list[float]:
    """Return one model's figures, in the order of the table's columns."""
    right, weights, rng = test.right, fitted("terms"), np.random.default_rng(0)
    sure, errors = sigmoid(test.terms @ weights), max(1, np.sum(~right))
    shift = best_shift(dev.terms[:100] @ weights, dev.right[:100])
    others = sigmoid(test.terms @ weights + shift), sigmoid(test.old_terms @ fitted("old_terms"))
    # Even a perfect estimate has this error on so few rows.
    floor = np.mean([calibration_error(sure, rng.random(len(sure)) < sure) for _ in range(50)])
    return [
        *(calibration_error(each, right) for each in (test.probability, sure, *others)),
        float(floor),
        abs(np.sum(1 - sure) / errors - 1),
        *(
            np.sum(~right[np.argsort(each, kind="stable")[: len(right) // 5]]) / errors
            for each in (test.probability, sure)
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keep", type=Path, help="where to keep and reuse models")
    keep, devs, tests = parser.parse_args().keep, {}, {}
    warnings.simplefilter("ignore", UserWarning)
    for trial in TRIALS:
        model, data = trial.model(keep), trial.data
        devs[trial], tests[trial] = judge(model, data.dev), judge(model, data.test)

    print(
        "| models | count | probability | confidence | with 100 dev rows | old file | floor "
        "| miscount | fifth by probability | fifth by confidence |\n" + "|---" * 10 + "|"
    )
    figures = {}
    for left_out in {language(trial) for trial in TRIALS}:
        others = [dev for trial, dev in devs.items() if language(trial) != left_out]
        fitted = {field: fit(others, field) for field in ("terms", "old_terms")}
        for trial in (trial for trial in TRIALS if language(trial) == left_out):
            figures[trial] = scores(devs[trial], tests[trial], fitted.__getitem__)
    for group in dict.fromkeys(trial.group for trial in TRIALS):
        own = 100 * np.array([figures[trial] for trial in TRIALS if trial.group == group])
        means = [*own.mean(axis=0)[:5], np.median(own[:, 5]), *own.mean(axis=0)[6:]]
        print(f"| {group} | {len(own)} | {' | '.join(f'{each:.1f}' for each in means)} |")

    checkpoint = members_of(model)[0].checkpoint
    for name, field, example in [
        ("WEIGHTS", "terms", checkpoint),
        ("WEIGHTS_WITHOUT_EXPERIENCE", "old_terms", checkpoint._replace(experience=None)),
    ]:
        values = iter(fit(list(devs.values()), field).round(3).tolist())
        terms = example.calibrator().terms.items()
        print(name, "=", {answer: {of: next(values) for of in own} for answer, own in terms})


if __name__ == "__main__":
    main()
