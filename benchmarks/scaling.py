"""Time and peak memory against the number of pairs, from the file to the predictions."""

import argparse
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from hardattn import RawDataset, Transducer, load_corpus, make_settings, read_dataset

_SYMBOLS, _LONGEST = 2000, 512
_SHORT_PAIRS, _SHORT = 200, 20


def peak_megabytes() -> float:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def fit(data: RawDataset, decoder: str = "autoregressive") -> Transducer:
    # Train one epoch at one batch size, since the default recipe changes with the number of pairs.
    return Transducer(make_settings(decoder=decoder, epochs=1, batch=32, verbose=False)).fit(data)


def on_pronunciations(pairs: int) -> str:
    """Rows of cmudict, drawn with replacement."""
    sample = load_corpus("cmudict").train
    assert sample.targets is not None
    lines = [
        f"{''.join(s)}\t{' '.join(t)}\n"
        for s, t in zip(sample.sources, sample.targets, strict=True)
    ]
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "pairs.tsv")
        path.write_text("".join(random.Random(0).choices(lines, k=pairs)), encoding="utf-8")
        fit(RawDataset(sample.sources[:64], sample.targets[:64]))
        before, marks = peak_megabytes(), [time.perf_counter()]
        data = read_dataset(path)
        marks.append(time.perf_counter())
        model = fit(data)
        marks.append(time.perf_counter())
        model.predict(data.sources)
        marks.append(time.perf_counter())
    seconds = " | ".join(f"{marks[n + 1] - marks[n]:.1f}" for n in range(3))
    return f"| {pairs:,} | {seconds} | {peak_megabytes():.0f} | {peak_megabytes() - before:.0f} |"


def on_the_worst_case(decoder: str) -> str:
    """A large alphabet, and one pair of the greatest length among many short ones."""
    alphabet = [f"s{n}" for n in range(_SYMBOLS)]
    starts = (pair * _SHORT % _SYMBOLS for pair in range(_SHORT_PAIRS))
    rows = [alphabet[start : start + _SHORT] for start in starts] + [alphabet[:_LONGEST]]
    started = time.perf_counter()
    fit(RawDataset(rows, rows), decoder).score(rows, rows)
    return f"| `{decoder}` | {time.perf_counter() - started:.0f} | {peak_megabytes():.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000])
    # Each measurement gets a new process, because a process cannot reset its peak memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print("| pairs | read, s | one epoch, s | predict, s | peak MB | over start-up |")
        print("|---" * 6 + "|", *pool.map(on_pronunciations, parser.parse_args().sizes), sep="\n")
        print("\n| decoder | one epoch and scoring, s | peak MB |\n|---|---|---|")
        print(
            *pool.map(on_the_worst_case, ["autoregressive", "position", "lstm", "soft"]), sep="\n"
        )


if __name__ == "__main__":
    main()
