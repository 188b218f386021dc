"""Beam search of width 5 against greedy decoding on one core, and how much of it is certified."""

import argparse
import time
from dataclasses import replace
from functools import partial

import numpy as np

from hardattn import RawDataset, Transducer, evaluate, load_corpus

_WIDTH, _ROUNDS = 5, 7


def measure(path: str, data: RawDataset) -> str:
    assert data.targets is not None
    # A model's settings are fixed, so build it twice from its checkpoint.
    saved = Transducer.load(path).checkpoint
    greedy, beam = (
        Transducer.from_checkpoint(
            saved._replace(settings=replace(saved.settings, beam_search=flag, num_beams=_WIDTH))
        )
        for flag in (False, True)
    )
    methods = greedy.predict, beam.predict, partial(beam.nbest, n=_WIDTH)
    seconds = np.empty((1 + _ROUNDS, len(methods)))
    for turn, index in np.ndindex(seconds.shape):
        started = time.perf_counter()
        methods[index](data.sources, data.features)
        seconds[turn, index] = time.perf_counter() - started
    fast, best, five = np.median(seconds[1:], axis=0)  # the first round compiles
    tops = [top for [top] in beam.nbest(data.sources, data.features, n=1)]
    errors = [
        evaluate(p, data.targets).wer for p in (greedy.predict(data.sources, data.features), tops)
    ]
    return (
        f"| `{saved.settings.decoder}` | {len(data) / fast:,.0f} | {best / fast:.1f} "
        f"| {five / fast:.1f} | {np.mean([top.certified for top in tops]):.1%} "
        f"| {errors[0]:.1%} | {errors[1]:.1%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="its dev set is decoded")
    parser.add_argument("models", nargs="+", help="files, as from accuracy.py --keep")
    args = parser.parse_args()
    data = load_corpus(args.corpus).dev
    print(
        "| decoder | greedy words/s | best string, × greedy's time | 5 best, × greedy's time "
        "| certified | greedy WER | beam WER |\n" + "|---" * 7 + "|"
    )
    for path in args.models:
        print(measure(path, data), flush=True)


if __name__ == "__main__":
    main()
