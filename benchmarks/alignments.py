"""Whether the best paths of the bundled dev sets read as a person would align them."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from accuracy import accuracy, timed_model
from rapidfuzz.distance import Prefix

from hardattn import load_corpus
from hardattn.lattice.actions import Alignment

_PLAIN_PHONES = "BDFLMPTV"


def phones_at_their_letters(alignment: Alignment) -> Iterator[bool]:
    """For each plain phone that occurs once, in a word that has its letter once."""
    letters = [position.symbol for position in alignment]
    phones = [phone for position in alignment for phone in position.predictions]
    for phone in _PLAIN_PHONES:
        if letters.count(phone.lower()) == phones.count(phone) == 1:
            yield phone in alignment[letters.index(phone.lower())].predictions


def prefix_is_copied(alignment: Alignment) -> Iterator[bool]:
    """For each symbol with which lemma and form both begin."""
    lemma = [position.symbol or "" for position in alignment[1:-1]]
    form = [symbol for position in alignment for symbol in position.predictions]
    copies = [a.copies for position in alignment for a in position.actions if a.writes]
    yield from copies[: Prefix.similarity(lemma, form)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--decoders", nargs="+", default=["autoregressive", "fixed", "position", "lstm"]
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="where to keep and reuse models"
    )
    args = parser.parse_args()
    print("| corpus | decoder | dev accuracy | symbols | readable |\n" + "|---" * 5 + "|")
    for name, rule in {
        "cmudict": phones_at_their_letters,
        "german-nouns": prefix_is_copied,
    }.items():
        dev = load_corpus(name).dev
        for decoder in args.decoders:
            model = timed_model(name, args.keep, decoder=decoder)[0]
            alignments = model.align(dev.sources, dev.targets or [], dev.features)
            marks = [mark for alignment in alignments if alignment for mark in rule(alignment)]
            print(
                f"| `{name}` | `{decoder}` | {accuracy(model, dev):.1%} | {len(marks):,} "
                f"| {np.mean(marks):.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
