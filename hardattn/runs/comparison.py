"""Score models, and compare them with each other."""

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
from hardattn.errors import DataError, SettingsError
from hardattn.metrics import Metrics, edit_distances, evaluate
from hardattn.models.devices import using_threads
from hardattn.runs.parameters import require
from hardattn.runs.project import Project
from hardattn.runs.record import UNFINISHED, write_metrics
from hardattn.runs.results import train_or_reuse
from hardattn.settings import settings_for
from hardattn.training.optimizer import Optimizer, take_step
from hardattn.training.recipe import short_epochs
from hardattn.training.stages import Stage
from hardattn.transducer import Transducer

_RESAMPLES = 5000
_TIMED_STEPS, _TIMED_WORDS = 20, 500
# A point on a short learning curve stops after about this many pairs.
_SHORT_CURVE_PAIRS = 6000


def train_decoder(
    data: Project,
    decoder: str,
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
) -> tuple[Transducer, Path]:
    """Call `train_or_reuse` for one decoder, without the slot settings of other decoders.

    Args:
        data, settings, output_dir, full_training: As for `train_or_reuse`.
        decoder: The name of the decoder, such as "fixed".

    Returns:
        The model and its file.

    Raises:
        SettingsError: A setting is wrong, or `settings` names another decoder.
    """
    require(settings=settings)
    for name in ("decoder", "non_autoregressive_decoder"):
        if settings.get(name) not in (None, decoder):
            raise SettingsError(
                f"This notebook trains the {decoder!r} decoder, so {name}={settings[name]!r} "
                "cannot be in its settings."
            )
    own = settings_for(decoder, settings) | {"decoder": decoder}
    return train_or_reuse(data, own, output_dir=output_dir, full_training=full_training)


def _score(model: Predictor, data: RawDataset) -> Metrics:
    predictions = model.predict(data.sources, data.features)
    return evaluate(predictions, data.gold_targets, data.sources, data.features)


def train_to_fill(
    data: Project, settings: dict[str, Any], *, output_dir: str | Path, full_training: bool = False
) -> tuple[Transducer, Path, Metrics | None]:
    """Estimate the accuracy on the held-out lemmas, and then train on all the forms of the file.

    Args:
        data, settings, output_dir, full_training: As for `train_or_reuse`.

    Returns:
        The model that has learnt all forms, its file, and the estimate. If the file is too small
        for any lemma to be held out, the estimate is None.
    """
    run: dict[str, Any] = {"output_dir": output_dir, "full_training": full_training}
    whole, held_out, estimate = data.whole, data.test or data.dev, None
    if held_out:
        # A model in the user's own folder must be the final one.
        unplaced = {key: value for key, value in settings.items() if key != "save_path"}
        trial, _ = train_or_reuse(
            data, unplaced if len(whole) > len(data.train) else settings, **run
        )
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            estimate = _score(trial, held_out)
        print(f"{data.name}, estimate from lemmas that a first model never saw: {estimate}")
    else:
        print(f"{data.name} has too few lemmas to estimate the accuracy.")
    print(f"The model that fills the gaps learns from all {len(whole):,} forms of {data.name}.")
    if len(whole) > len(data.train):
        data = replace(data, train=whole, dev=select_rows(data.dev, []), held_out=())
        settings = settings | {"patience": None}
    return *train_or_reuse(data, settings, **run), estimate


def report_model(
    model: Transducer,
    model_file: Path,
    data: Project,
    *,
    output_dir: str | Path,
    notebook: str,
    overwrite: bool = False,
) -> None:
    """Print the dev and test scores, and write them and the history to the notebook's JSON.

    If training was interrupted, each printed score says so, and `finished` is false in the JSON.

    Args:
        model, model_file: The results of `train_or_reuse`.
        data: The result of `load_data`.
        output_dir, notebook, overwrite: As for `write_metrics`.

    Raises:
        FileExistsError: The JSON would replace a file of the user's, and `overwrite` is False.
    """
    finished, scores = model.checkpoint.finished, {}
    for name, split in {"dev": data.dev, "test": data.test}.items():
        scores[name] = _score(model, split) if split else None
        label = f"{data.name}, {name}{'' if finished else UNFINISHED}"
        print(f"{label}: {scores[name] or 'no rows to score'}")
    write_metrics(
        output_dir,
        notebook,
        overwrite=overwrite,
        data=data,
        finished=finished,
        model_file=model_file,
        **scores,
        best_epoch=model.best_epoch,
        history=model.history,
        settings=model.settings,
    )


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
    numbers: dict[tuple[str, ...], int] = {}
    group = [numbers.setdefault(tuple(source), len(numbers)) for source in data.sources]
    right = {}
    for name, model in models.items():
        predictions = model.predict(data.sources, data.features)
        distances = edit_distances(predictions, data.targets, data.sources, data.features)
        right[name] = np.array([distance == 0 for distance, _ in distances])

    rng, sizes = np.random.default_rng(0), np.bincount(group)
    hits = np.array([np.bincount(group, weights=row) for row in right.values()])  # (models, groups)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    resampled = [hits[:, draw].sum(axis=1) / sizes[draw].sum() for draw in draws]
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0)
    accuracy = {"accuracy": hits.sum(axis=1) / len(data), "low": low, "high": high}

    tests = [
        (
            one,
            other,
            int((right[one] & ~right[other]).sum()),
            int((right[other] & ~right[one]).sum()),
            permutation_p(hits[a] - hits[b]),
            {1: one, 0: "neither", -1: other}[np.sign(hits[a].sum() - hits[b].sum())],
        )
        for (a, one), (b, other) in combinations(enumerate(right), 2)
    ]
    columns = ["A", "B", "only A right", "only B right", "p", "ahead"]
    return pd.DataFrame(accuracy, index=list(right)), pd.DataFrame(tests, columns=columns)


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
    points = []
    held_out = data.test or data.dev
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
            model, _ = train_decoder(
                part, decoder, chosen, output_dir=output_dir, full_training=full_training
            )
            with warnings.catch_warnings():
                # A small sample lacks symbols, and its model may not stop. The accuracy shows both.
                warnings.filterwarnings("ignore", "Training never showed|.* were cut at")
                accuracy = _score(model, held_out).accuracy
            points.append((decoder, size, model.settings.epochs, accuracy))
    return pd.DataFrame(points, columns=["decoder", "pairs", "epochs", "accuracy"])
