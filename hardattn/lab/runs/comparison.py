"""Scoring models, and holding them against each other."""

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

from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError, SettingsError
from hardattn.lab.runs.data import RunData
from hardattn.lab.runs.parameters import require
from hardattn.lab.runs.results import train_or_reuse, write_metrics
from hardattn.metrics import Metrics, edit_distances, evaluate
from hardattn.predictor import Predictor
from hardattn.settings import settings_for
from hardattn.training.loop import Trainer, take_step
from hardattn.training.recipe import short_epochs
from hardattn.transducer import Transducer

_RESAMPLES = 5000
_TIMED_STEPS, _TIMED_WORDS = 20, 500
# A point on a short learning curve stops after about this many pairs.
_SHORT_CURVE_PAIRS = 6000


def train_decoder(
    data: RunData,
    decoder: str,
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
) -> tuple[Transducer, Path]:
    """`train_or_reuse` for one decoder, less the settings that only other decoders have."""
    require("a dict", settings=settings)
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
    return evaluate(predictions, data.targets or [], data.sources, data.features)


def report_model(
    model: Transducer, model_file: Path, data: RunData, *, output_dir: str | Path, notebook: str
) -> None:
    """Print the dev and test scores, and write them and the history to the notebook's JSON."""
    scores = {}
    for name, split in {"dev": data.dev, "test": data.test}.items():
        scores[name] = _score(model, split) if split else None
        print(f"{name}: {scores[name] or 'no rows to score'}")
    write_metrics(
        output_dir,
        notebook,
        data=data.name,
        model_file=model_file,
        **scores,
        best_epoch=model.best_epoch,
        history=model.history,
        settings=model.settings,
    )


def compare_accuracy(
    models: Mapping[str, Predictor], data: RawDataset
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each model's accuracy with a 95% bootstrap interval, and a paired test for every two.

    Forms of one lemma tend to fail together, so both resample sources rather than rows.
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
            _permutation_p(hits[a] - hits[b], rng),
        )
        for (a, one), (b, other) in combinations(enumerate(right), 2)
    ]
    columns = ["A", "B", "only A right", "only B right", "p"]
    return pd.DataFrame(accuracy, index=list(right)), pd.DataFrame(tests, columns=columns)


def _permutation_p(leads: np.ndarray, rng: np.random.Generator) -> float:
    """How often a lead this large arises when each source's two results are swapped at random."""
    leads = leads[leads != 0]
    by_chance = rng.choice([-1, 1], size=(_RESAMPLES, len(leads))) @ leads
    return float((1 + (abs(by_chance) >= abs(leads.sum())).sum()) / (1 + _RESAMPLES))


def compare_cost(models: Mapping[str, Transducer], data: RawDataset) -> pd.DataFrame:
    """Parameters, and a quick timing on `data` of training (a copy) and of both searches."""
    sample = select_rows(data, range(0, len(data), max(1, len(data) // _TIMED_WORDS)))

    def cost(model: Transducer) -> dict[str, int]:
        def words_per_second(method: Any) -> int:
            method(sample.sources[:1], sample.features and sample.features[:1])  # compiles
            seconds = timeit(lambda: method(sample.sources, sample.features), number=1)
            return round(len(sample) / seconds)

        return {
            "parameters": sum(p.numel() for p in model._network.parameters()),
            "training pairs/s": _training_rate(model, sample),
            "predict words/s": words_per_second(model.predict),
            "5-best words/s": words_per_second(model.nbest),
        }

    return pd.DataFrame.from_dict({name: cost(m) for name, m in models.items()}, orient="index")


def _training_rate(model: Transducer, data: RawDataset) -> int:
    encoded, _ = model._encode(data.sources, data.targets, data.features)
    settings = replace(model.settings, epochs=1)
    trainer = Trainer(deepcopy(model._network).train(), settings, encoded, None)
    batches = [[trainer.examples[row] for row in rows] for rows in trainer.plan[0][:_TIMED_STEPS]]
    with torch.random.fork_rng([]):
        for _ in range(2):  # the first round warms up
            started = time.perf_counter()
            for batch in batches:
                take_step(trainer.network, trainer.optimizer, batch, settings.grad_clip)
    return round(sum(map(len, batches)) / (time.perf_counter() - started))


def learning_curves(
    data: RunData,
    decoders: Sequence[str],
    sizes: Sequence[int],
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
) -> pd.DataFrame:
    """Each decoder's accuracy after training on nested samples of `sizes` pairs, and on all.

    It is measured on test, or failing that on dev; without either the table is empty.
    """
    if not isinstance(sizes, list | tuple) or not all(type(n) is int and n > 0 for n in sizes):
        raise SettingsError(f"sizes must be a list of positive whole numbers, not {sizes!r}.")
    require("a dict", settings=settings)
    order = np.random.default_rng(0).permutation(len(data.train)).tolist()
    points = []
    held_out = data.test or data.dev
    for size in sorted({min(n, len(order)) for n in [*sizes, len(order)]}) if held_out else []:
        part, chosen = data, settings | {"verbose": False}
        if size < len(order):
            # Without dev data the last epoch is kept, and small runs are not mostly evaluation.
            nothing = select_rows(data.dev, [])
            part = replace(data, train=select_rows(data.train, order[:size]), dev=nothing)
            short = short_epochs(size, _SHORT_CURVE_PAIRS)
            # Short runs take equally many steps, and made-up words would blur what size does.
            brief = {"epochs": short, "batch": 10, "scheduler": "one_cycle"}
            recipe: dict[str, Any] = {"hallucination": 0.0, "teachers": 0}
            recipe |= {} if full_training else brief
            chosen = recipe | chosen | {"patience": None, "snapshots": 0}
        for decoder in decoders:
            model, _ = train_decoder(
                part, decoder, chosen, output_dir=output_dir, full_training=full_training
            )
            with warnings.catch_warnings():
                # Models of small samples lack symbols and ramble; the accuracy says so.
                warnings.filterwarnings("ignore", "Training never showed|.* were cut at")
                accuracy = _score(model, held_out).accuracy
            points.append((decoder, size, model.settings.epochs, accuracy))
    return pd.DataFrame(points, columns=["decoder", "pairs", "epochs", "accuracy"])
