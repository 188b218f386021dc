"""A simulated user checks 100 of a sheet's 500 gaps in rounds of 20, and relearns after each."""

import argparse
import random
import time
import warnings
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import pandas as pd
from confidence_trials import TRIALS, Trial

from hardattn.analysis.live_project import LiveProject
from hardattn.analysis.review import Review
from hardattn.data.corrections import CorrectionsFile
from hardattn.dataset import concatenate
from hardattn.runs import predict_file

_ROUNDS, _CHECKS_PER_ROUND = 5, 20


def simulate(trial: Trial, keep: Path, at_random: bool) -> tuple[int, int, list[float]]:
    """Return the errors before and after checking, and the CPU seconds of each relearning."""
    known, gaps = trial.data.train, concatenate(trial.data.dev, trial.data.test)
    rows = concatenate(known, gaps)
    forms = ["".join(form) for form in rows.gold_targets]
    sheet = pd.DataFrame({"lemma": ["".join(lemma) for lemma in rows.sources]})
    sheet["form"] = forms[: len(known)] + [""] * len(gaps)
    sheet["tags"] = [";".join(tags) for tags in rows.features or []]
    truth, rng, seconds = forms[len(known) :], random.Random(0), []
    with TemporaryDirectory() as folder:
        corrections = CorrectionsFile(Path(folder, "corrections.tsv"), has_tags=True)
        project = LiveProject(trial.model(keep), known, corrections)
        predictions = predict_file(project, sheet)
        review = Review(project, predictions.reading, predictions.guesses)

        def errors() -> int:
            return sum(
                a.prediction() != form for a, form in zip(review.answers, truth, strict=True)
            )

        before = errors()
        for _ in range(_ROUNDS):
            for _ in range(_CHECKS_PER_ROUND):
                index = rng.choice(sorted(review.queue)) if at_random else review.queue[0]
                review.decide(index, truth[index])
            started = time.process_time()
            project.relearn()
            review.refill()
            seconds.append(time.process_time() - started)
        return before, errors(), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keep", type=Path, help="where to keep and reuse models")
    keep, shares = parser.parse_args().keep, []
    warnings.simplefilter("ignore", UserWarning)
    print("| sheet | at first | random checks | Check next | fewer | median s | longest s |")
    print("|---" * 7 + "|")
    for trial in (trial for trial in TRIALS if trial.group == "sheets"):
        before, randomly, _ = simulate(trial, keep, at_random=True)
        _, left, seconds = simulate(trial, keep, at_random=False)
        shares.append(1 - left / max(randomly, 1))
        cells = f"{before} | {randomly} | {left} | {shares[-1]:.0%} | {median(seconds):.1f}"
        cells += f" | {max(seconds):.1f}"
        print(f"| `{trial.corpus}` | {cells} |", flush=True)
    print(f"| mean | | | | {mean(shares):.0%} | | |")


if __name__ == "__main__":
    main()
