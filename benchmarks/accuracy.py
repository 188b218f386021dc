"""Train on one core; report the time, the dev and test scores, and the peak memory so far.

With several decoders or seeds, each corpus also gets a line for the ensemble of them all.
For a corpus with tags, the test accuracy is also split by whether training showed a row's bundle.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from scaling import peak_megabytes

from hardattn import Ensemble, RawDataset, Transducer, evaluate, load_corpus, make_settings
from hardattn.dataset import select_rows


def trained(train: RawDataset, dev: RawDataset | None = None, **changes: Any) -> Transducer:
    return Transducer(make_settings(verbose=False, **changes)).fit(train, dev)


def accuracy(model: Transducer | Ensemble, data: RawDataset) -> float:
    """Against each row's own target, with no alternatives, as the shared tasks score."""
    assert data.targets is not None
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return evaluate(model.predict(data.sources, data.features), data.targets).accuracy


def by_bundle(model: Transducer | Ensemble, train: RawDataset, test: RawDataset) -> str:
    """Return the accuracies on the seen and on the unseen bundles of tags, as two cells."""
    bundles = set(map(frozenset, train.features or []))
    rows: dict[bool, list[int]] = {True: [], False: []}
    for row, tags in enumerate(test.features or []):
        rows[frozenset(tags) in bundles].append(row)
    return " | ".join(
        f"{accuracy(model, select_rows(test, own)):.1%}" if own else "" for own in rows.values()
    )


def timed_model(name: str, keep: Path | None, **settings: Any) -> tuple[Transducer, str]:
    """Return a model and its seconds of training, which are empty if an earlier run kept it."""
    asked = make_settings(**settings)
    stem = f"{name}-{asked.decoder}-{asked.seed}-{asked.effort}".replace("/", "-")
    stem += "" if asked.teachers is None else f"-{asked.teachers}-teachers"
    file = keep and keep / f"{stem}.safetensors"
    if file and file.exists():
        return Transducer.load(file), ""
    corpus, started = load_corpus(name), time.perf_counter()
    model = trained(corpus.train, corpus.dev, **settings)
    seconds = time.perf_counter() - started
    if file:
        model.save(file)
    return model, f"{seconds:.0f}"


def measure(
    name: str, decoders: list[str], seeds: list[int], keep: Path | None, **settings: Any
) -> Iterator[str]:
    corpus, models = load_corpus(name), []

    def line(model: Transducer | Ensemble, what: str) -> str:
        dev, test = accuracy(model, corpus.dev), accuracy(model, corpus.test)
        scores = f"{dev:.1%} | {test:.1%} | {1 - test:.1%}"
        scores += f" | {by_bundle(model, corpus.train, corpus.test)}"
        return f"| `{name}` | {what} | {scores} | {peak_megabytes():.0f} |"

    for decoder, seed in product(decoders, seeds):
        model, seconds = timed_model(name, keep, decoder=decoder, seed=seed, **settings)
        models.append(model)
        yield line(model, f"`{decoder}` | {seed} | {seconds}")
    if len(models) > 1:
        yield line(Ensemble(models), f"ensemble of {len(models)} | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--teachers", type=int)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--decoders", nargs="+", default=["autoregressive"])
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="where to keep and reuse models"
    )
    args = parser.parse_args()
    scores = "dev accuracy | test accuracy | test WER | seen bundles | unseen bundles"
    print(f"| corpus | decoder | seed | seconds | {scores} | MB |")
    print("|---" * 10 + "|")
    settings = {"effort": args.effort, "teachers": args.teachers, "device": args.device}
    for name in args.corpora:
        for line in measure(name, args.decoders, args.seeds, args.keep, **settings):
            print(line, flush=True)


if __name__ == "__main__":
    main()
