"""Measure how well a few given alignments or corrected targets teach a model."""

import argparse
import time
from dataclasses import replace

import numpy as np
from accuracy import accuracy, trained

from hardattn import RawDataset, Transducer, load_corpus
from hardattn.data.split import Corpus
from hardattn.dataset import Links, input_keys, select_rows

# These are the phones that each doubled letter can stand for.
_PHONES = {letter: [letter.upper()] for letter in "bdfglmnprtz"} | {
    "c": ["K"],
    "s": ["S", "Z", "SH"],
}
_GIVEN, _CORRECTED = 50, 10


def doubled_consonants(data: RawDataset, links: list[Links | None]) -> dict[int, list[int]]:
    """Find, by row, the first letter of each doubled consonant that is spoken as one phone."""
    found = {}
    for row, (word, phones) in enumerate(zip(data.sources, data.targets or [], strict=True)):
        phone_of = {s: phones[t] for s, t in links[row] or []}
        if places := [
            s
            for s in range(len(word) - 1)
            if word[s] == word[s + 1]
            if sum(phone_of.get(at) in _PHONES.get(word[s], []) for at in (s, s + 1)) == 1
        ]:
            found[row] = places
    return found


def with_convention(
    word: list[str], phones: list[str], links: Links, places: list[int], side: int
) -> Links:
    """Give each doubled consonant's phone to its first letter (side 0) or its second (side 1)."""
    for place in places:
        [t] = (t for s, t in links if s - place in (0, 1) and phones[t] in _PHONES[word[place]])
        links = sorted(
            [link for link in links if link[0] - place not in (0, 1)] + [(place + side, t)]
        )
    return links


def teach_conventions(plain: Transducer, corpus: Corpus, training_time: float) -> None:
    """Print how many dev words follow each convention, after `fit` and after `fine_tune`."""
    train, dev = corpus.train, corpus.dev
    train_links, dev_links = (plain.links(d.sources, d.targets or []) for d in (train, dev))
    candidates, judged = doubled_consonants(train, train_links), doubled_consonants(dev, dev_links)
    rows = (
        np.random.default_rng(plain.settings.seed).permutation(list(candidates))[:_GIVEN].tolist()
    )

    def report(name: str, model: Transducer, side: int, seconds: float) -> None:
        found, follow = model.links(dev.sources, dev.targets or []), 0
        for row, places in judged.items():
            phone_of = {s: (dev.targets or [])[row][t] for s, t in found[row] or []}
            follow += all(phone_of.get(s + side) in _PHONES[dev.sources[row][s]] for s in places)
        print(
            f"| {name} | {('first', 'second')[side]} | {follow / len(judged):.1%} of {len(judged)} "
            f"| {accuracy(model, dev):.1%} | {seconds / training_time:.2f} |",
            flush=True,
        )

    print("| method | letter | dev words that follow | dev accuracy | × the time of training |")
    print("|---" * 5 + "|")
    for side in (0, 1):
        links: list[Links | None] = [None] * len(train)
        for row in rows:
            pair = train.sources[row], (train.targets or [])[row]
            links[row] = with_convention(*pair, train_links[row] or [], candidates[row], side)
        given = replace(train, links=links)
        report("no links given", plain, side, training_time)
        started = time.perf_counter()
        tuned = plain.fine_tune(select_rows(given, rows), replay=train)
        report("`fine_tune`", tuned, side, time.perf_counter() - started)
        started = time.perf_counter()
        fitted = trained(given, dev, effort=plain.settings.effort, seed=plain.settings.seed)
        report("`fit`", fitted, side, time.perf_counter() - started)


def teach_targets(model: Transducer, corpus: Corpus) -> None:
    """Correct some wrong dev predictions, and print the accuracy on the other dev rows."""
    train, dev = corpus.train, corpus.dev
    answers = model.predict(dev.sources, dev.features)
    inputs = input_keys(dev)
    wrong = [
        row
        for row, (answer, target) in enumerate(zip(answers, dev.targets or [], strict=True))
        if answer.prediction != target and inputs.count(inputs[row]) == 1
    ]
    rows = np.random.default_rng(model.settings.seed).permutation(wrong)[:_CORRECTED].tolist()
    corrections = select_rows(dev, rows)
    others = select_rows(dev, [row for row in range(len(dev)) if row not in rows])
    for name, replay in {"With replay": train, "Without replay": None}.items():
        tuned = model.fine_tune(corrections, replay)
        right = round(len(rows) * accuracy(tuned, corrections))
        before, after = (f"{accuracy(each, others):.1%}" for each in (model, tuned))
        print(f"{name}, {right} of {len(rows)} are right. The other dev rows: {before} → {after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["cmudict", "german-nouns"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", default="standard")
    args = parser.parse_args()
    for name in args.corpora:
        corpus, started = load_corpus(name), time.perf_counter()
        model = trained(corpus.train, corpus.dev, effort=args.effort, seed=args.seed)
        seconds = time.perf_counter() - started
        print(f"\n{name}, trained in {seconds:.0f} s")
        teach_targets(model, corpus)
        if name == "cmudict":  # The conventions are about English spelling.
            teach_conventions(model, corpus, seconds)


if __name__ == "__main__":
    main()
