"""Train with default settings on one core; report the time and the dev and test scores."""

import argparse
import tempfile
import time
from itertools import product

import torch

from hardattn import RawDataset, Transducer, evaluate, load_corpus, make_settings


def accuracy(model: Transducer, data: RawDataset) -> float:
    """Against each row's own target, with no alternatives, as the shared tasks score."""
    assert data.targets is not None
    return evaluate(model.predict(data.sources, data.features), data.targets).accuracy


def measure(name: str, decoder: str, seed: int, keep: str | None) -> str:
    corpus = load_corpus(name)
    with tempfile.TemporaryDirectory() as folder:
        settings = make_settings(
            use_features=corpus.train.features is not None,
            decoder=decoder,
            name=f"{name}-{decoder}-{seed}".replace("/", "-"),
            save_path=keep or folder,
            seed=seed,
            verbose=False,
        )
        started = time.perf_counter()
        model = Transducer(settings).fit(corpus.train, corpus.dev)
        seconds = time.perf_counter() - started
    dev, test = accuracy(model, corpus.dev), accuracy(model, corpus.test)
    return (
        f"| `{name}` | `{decoder}` | {len(corpus.train):,} | {seed} | {seconds:.0f} "
        f"| {dev:.1%} | {test:.1%} | {1 - test:.1%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--decoders", nargs="+", default=["autoregressive"])
    parser.add_argument("--keep", metavar="FOLDER", help="where to leave the models")
    args = parser.parse_args()
    torch.set_num_threads(1)
    print("| corpus | decoder | pairs | seed | seconds | dev accuracy | test accuracy | test WER |")
    print("|---" * 8 + "|")
    for run in product(args.corpora, args.decoders, args.seeds):
        print(measure(*run, args.keep), flush=True)


if __name__ == "__main__":
    main()
