"""Compare models by their accuracy, their cost and their need for data."""

import time
import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd
import torch

from hardattn.analysis.significance import permutation_p
from hardattn.answering.predictor import Predictor
from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError
from hardattn.metrics import edit_distances
from hardattn.models.devices import using_threads
from hardattn.runs.parameters import require
from hardattn.runs.project import Project
from hardattn.runs.results import train_decoder
from hardattn.training.optimizer import Optimizer, take_step
from hardattn.training.recipe import short_epochs
from hardattn.training.stages import Stage
from hardattn.transducer import Transducer

_RESAMPLES = 5000
_TIMED_STEPS, _TIMED_WORDS = 20, 500
# A point on a short learning curve stops after about this many pairs.
_SHORT_CURVE_PAIRS = 6000


def compare_accuracy(
    models: Mapping[str, Predictor], data: RawDataset
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure each model's accuracy, and test the difference between every two models.

    The forms of one lemma tend to fail together, so sources are resampled and not rows.

    Args:
        models: Trained models or ensembles, by name.
        data: The pairs to score them on.

    Returns:
        A table of accuracies with 95% intervals from 5,000 bootstrap samples, and a table of exact
        paired permutation tests, whose column `ahead` names the model with more right answers.

    Raises:
        DataError: `data` has no rows with targets.
    """
    if not data.targets:
        raise DataError("Comparing models needs rows with targets.")
    right = pd.DataFrame(index=range(len(data)))  # It says which rows each model gets right.
    for name, model in models.items():
        predictions = model.predict(data.sources, data.features)
        distances = edit_distances(predictions, data.targets, data.sources, data.features)
        right[name] = [int(distance == 0) for distance, _ in distances]
    by_source = right.groupby(pd.Series(map(tuple, data.sources)), sort=False)
    hits, sizes = by_source.sum(), by_source.size().to_numpy()  # hits is (sources, models).

    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    resampled = [hits.to_numpy()[draw].sum(axis=0) / sizes[draw].sum() for draw in draws]
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0)
    accuracies = pd.DataFrame({"accuracy": right.mean(), "low": low, "high": high})

    tests = []
    for one, other in combinations(models, 2):
        only_one, only_other = (right[one] > right[other]).sum(), (right[other] > right[one]).sum()
        p = permutation_p((hits[one] - hits[other]).to_numpy())
        ahead = "neither" if only_one == only_other else one if only_one > only_other else other
        tests.append((one, other, only_one, only_other, p, ahead))
    columns = ["A", "B", "only A right", "only B right", "p", "ahead"]
    return accuracies, pd.DataFrame(tests, columns=columns)


def compare_cost(models: Mapping[str, Transducer], data: RawDataset) -> pd.DataFrame:
    """Count each model's parameters, and roughly time its training and its searches.

    Args:
        models: Trained models, by name. Training is timed on a copy, so they do not change.
        data: Pairs, of which about 500 are used.

    Returns:
        A table with a row for each model.

    Raises:
        DataError: `data` lacks targets, or lacks tags that a model needs.
    """
    sample = select_rows(data, range(0, len(data), max(1, len(data) // _TIMED_WORDS)))

    def cost(name: str, model: Transducer) -> dict[str, int]:
        print(f"Timing {name} ...")

        def words_per_second(method: Any) -> int:
            # The first call compiles the kernels, so it is not timed.
            method(sample.sources[:1], sample.features and sample.features[:1])
            seconds = timeit(lambda: method(sample.sources, sample.features), number=1)
            return round(len(sample) / seconds)

        return {
            "parameters": sum(p.numel() for p in model.networks[0].parameters()),
            "training pairs/s": _training_rate(model, sample),
            "predict words/s": words_per_second(model.predict),
            "5-best words/s": words_per_second(model.nbest),
        }

    return pd.DataFrame.from_dict({n: cost(n, m) for n, m in models.items()}, orient="index")


def _training_rate(model: Transducer, data: RawDataset) -> int:
    rows = model.spelling.read(data.sources, data.targets, data.features)
    settings = replace(model.checkpoint.settings, epochs=1)
    with using_threads(model.settings.threads), torch.random.fork_rng([]):
        network = deepcopy(model.networks[0]).train()
        stage, optimizer = Stage(network, settings, rows), Optimizer(network, settings)
        batches = [[stage.real_examples[row] for row in b] for b in stage.epochs[0][:_TIMED_STEPS]]
        for _ in range(2):  # The first round warms up.
            started = time.perf_counter()
            for batch in batches:
                take_step(network, optimizer, batch, settings.grad_clip)
    return round(sum(map(len, batches)) / (time.perf_counter() - started))


def learning_curves(
    data: Project,
    decoders: Sequence[str],
    sizes: Sequence[int],
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
) -> pd.DataFrame:
    """Measure each decoder's accuracy after training on nested samples, and on all pairs.

    The samples are trained without hallucination and teachers. Unless `full_training` is set,
    training on a sample stops after about 6,000 pairs have been seen.

    Args:
        data, settings, output_dir, full_training: As for `train_or_reuse`.
        decoders: The names of the decoders.
        sizes: The number of pairs in each sample.

    Returns:
        A table with the columns decoder, pairs, epochs and accuracy. Accuracy is measured on the
        test set, or else on the dev set. Without either, the table is empty.

    Raises:
        SettingsError: A setting is wrong, or a size is not a positive whole number.
    """
    require(sizes=sizes, settings=settings)
    order = np.random.default_rng(0).permutation(len(data.train)).tolist()
    run: dict[str, Any] = {"output_dir": output_dir, "full_training": full_training}
    points, held_out = [], data.test or data.dev
    for size in sorted({min(n, len(order)) for n in [*sizes, len(order)]}) if held_out else []:
        part, chosen = data, settings | {"verbose": False}
        if size < len(order):
            # Leave out the dev set, or a small run would spend most of its time on evaluation.
            nothing = select_rows(data.dev, [])
            part = replace(data, train=select_rows(data.train, order[:size]), dev=nothing)
            short = short_epochs(size, _SHORT_CURVE_PAIRS)
            # All short runs take equally many steps. Data hallucination and teachers are off,
            # because they would hide the effect of the size.
            brief = {"epochs": short, "batch": 10, "scheduler": "one_cycle"}
            recipe: dict[str, Any] = {"effort": "standard", "hallucination": 0.0, "teachers": 0}
            recipe |= {} if full_training else brief
            chosen = recipe | chosen | {"patience": None, "snapshots": 0}
        for decoder in decoders:
            print(f"{decoder}, {size:,} pairs")
            model, _ = train_decoder(part, decoder, chosen, **run)
            with warnings.catch_warnings():
                # A small sample lacks symbols, and its model may not stop. The accuracy shows both.
                warnings.filterwarnings("ignore", "Training never showed|.* were cut at")
                accuracy = model.metrics_on(held_out).accuracy
            points.append((decoder, size, model.settings.epochs, accuracy))
    return pd.DataFrame(points, columns=["decoder", "pairs", "epochs", "accuracy"])
