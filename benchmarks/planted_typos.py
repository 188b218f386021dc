"""Plant typos in 2% of a training set's forms; report how many the audit ranks in its top 5%."""

import argparse
import random
import time
from collections import Counter

from hardattn import RawDataset, audit, load_corpus

_PLANTED, _TOP = 0.02, 0.05
_KINDS = "omitted", "added", "replaced", "swapped"


def mistyped(form: list[str], kind: str, alphabet: list[str], rng: random.Random) -> list[str]:
    """One slip at a random place. It can come out the same, as when swapping a double letter."""
    at, stray = rng.randrange(len(form)), [rng.choice(alphabet)]
    head, tail = form[:at], form[at:]
    return {
        "omitted": head + tail[1:],
        "added": head + stray + tail,
        "replaced": head + stray + tail[1:],
        "swapped": head + tail[1::-1] + tail[2:],
    }[kind]


def planted(data: RawDataset, seed: int) -> tuple[RawDataset, dict[int, str]]:
    """The data with typos, and the kind of typo by row."""
    assert data.targets is not None
    rng, targets = random.Random(seed), list(data.targets)
    # As often as they occur, so that a typo does not give itself away by a rare symbol.
    alphabet = [symbol for form in targets for symbol in form]
    kinds = {}
    for row in rng.sample(range(len(data)), round(_PLANTED * len(data))):
        while not targets[row] or targets[row] == data.targets[row]:
            kinds[row] = rng.choice(_KINDS)
            targets[row] = mistyped(data.targets[row], kinds[row], alphabet, rng)
    return RawDataset(data.sources, targets, data.features), kinds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="german-nouns")
    parser.add_argument("--seed", type=int, default=0, help="chooses the rows and their typos")
    args = parser.parse_args()
    data, kinds = planted(load_corpus(args.corpus).train, args.seed)
    started = time.process_time()
    ranked = audit(data).rows["row"]
    seconds = time.process_time() - started
    top = ranked.head(round(_TOP * len(data)))
    found, total = Counter(kinds[row] for row in top if row in kinds), Counter(kinds.values())
    print(f"Audited {len(data):,} rows in {seconds:.0f} s of CPU time.\n")
    print(f"| typo | planted | in the top {_TOP:.0%} |\n|---|---|---|")
    for kind in _KINDS:
        print(f"| symbol {kind} | {total[kind]} | {found[kind] / max(1, total[kind]):.1%} |")
    print(f"| all | {total.total()} | {found.total() / total.total():.1%} |")


if __name__ == "__main__":
    main()
