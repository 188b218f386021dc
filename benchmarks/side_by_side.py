"""Time a training with default settings alone, and two such trainings at once."""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

from hardattn import Transducer, load_corpus, make_settings
from hardattn.dataset import select_rows


def train(pairs: int, threads: int | None) -> float:
    """Return the seconds that `fit` takes on a sample of cmudict."""
    train_data = load_corpus("cmudict").train
    sample = select_rows(train_data, range(0, len(train_data), len(train_data) // pairs)[:pairs])
    Transducer(make_settings(epochs=1, verbose=False)).fit(select_rows(sample, [0]))  # Warm up.
    started = time.perf_counter()
    Transducer(make_settings(threads=threads, verbose=False)).fit(sample)
    return time.perf_counter() - started


def slowest_of(jobs: int, pairs: int, threads: int | None) -> float:
    """Run the training in this many processes at once, and return the longest time."""
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        return max(pool.map(train, [pairs] * jobs, [threads] * jobs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=800)
    parser.add_argument("--threads", type=int, help="by default, the setting is left open")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    os.environ.pop("OMP_NUM_THREADS", None)
    rounds = [[slowest_of(n, args.pairs, args.threads) for n in (1, 2)] for _ in range(args.rounds)]
    alone, together = map(median, zip(*rounds, strict=True))
    print("| `threads` | alone, s | two at once, s | ratio |\n|---|---|---|---|")
    print(
        f"| {args.threads or 'default'} | {alone:.1f} | {together:.1f} | {together / alone:.2f} |"
    )


if __name__ == "__main__":
    main()
