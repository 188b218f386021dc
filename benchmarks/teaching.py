"""Measure how well a few given alignments or corrected targets teach a model."""

import argparse
import time
from dataclasses import replace

import numpy as np
from accuracy import accuracy

from hardattn import RawDataset, Transducer, load_corpus, make_settings
from hardattn.dataset import Links, select_rows
from hardattn.metrics import input_keys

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


def teach_conventions(train: RawDataset, dev: RawDataset, **settings: object) -> None:
    """Print how many dev words follow each convention, after `fit` and after `fine_tune`."""
    started = time.perf_counter()
    plain = Transducer(make_settings(**settings)).fit(train, dev)
    training_time = time.perf_counter() - started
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
        fitted = Transducer(make_settings(**settings)).fit(given, dev)
        report("`fit`", fitted, side, time.perf_counter() - started)


def teach_targets(name: str, **settings: object) -> None:
    """Correct some wrong dev predictions, and print the accuracy on the other dev rows."""
    corpus = load_corpus(name)
    train, dev = corpus.train, corpus.dev
    model = Transducer(make_settings(**settings)).fit(train, dev)
    answers = model.predict(dev.sources, dev.features)
    inputs = input_keys(dev.targets or [], dev.sources, dev.features)
    wrong = [
        row
        for row, (answer, target) in enumerate(zip(answers, dev.targets or [], strict=True))
        if answer.prediction != target and inputs.count(inputs[row]) == 1
    ]
    rows = np.random.default_rng(model.settings.seed).permutation(wrong)[:_CORRECTED].tolist()
    corrections = select_rows(dev, rows)
    others = select_rows(dev, [row for row in range(len(dev)) if row not in rows])
    tuned = model.fine_tune(corrections, replay=train)
    right = round(len(rows) * accuracy(tuned, corrections))
    before, after = (f"{accuracy(each, others):.1%}" for each in (model, tuned))
    print(f"| `{name}` | {right} of {len(rows)} | {before} | {after} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help="correct targets in these, and teach no links")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", default="standard")
    args = parser.parse_args()
    settings = {"seed": args.seed, "effort": args.effort, "verbose": False}
    if not args.corpora:
        corpus = load_corpus("cmudict")
        return teach_conventions(corpus.train, corpus.dev, **settings)
    print("| corpus | corrections right | other dev rows, before | after |\n" + "|---" * 4 + "|")
    for name in args.corpora:
        teach_targets(name, **settings)


if __name__ == "__main__":
    main()
