"""Train without one tag or symbol, teach it by `fine_tune` alone, and see what is forgotten."""

import argparse
import random

from accuracy import accuracy, trained

from hardattn import RawDataset, load_corpus
from hardattn.dataset import select_rows


def divided(data: RawDataset, new: set[str]) -> tuple[RawDataset, RawDataset]:
    """Return the rows that have none of the new tags and symbols, and the rows that have some."""
    rows = zip(data.sources, data.targets or [], data.features or [[]] * len(data), strict=True)
    is_new = [bool(new & {*source, *target, *tags}) for source, target, tags in rows]
    without, having = ([k for k, its in enumerate(is_new) if its == side] for side in (False, True))
    return select_rows(data, without), select_rows(data, having)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("new", nargs="+", help="the tags or symbols that training does not show")
    parser.add_argument("--rows", type=int, default=40, help="how many new rows to teach")
    parser.add_argument("--effort", default="standard")
    args = parser.parse_args()
    corpus = load_corpus(args.corpus)
    train, new = divided(corpus.train, set(args.new))
    old_dev, new_dev = divided(corpus.dev, set(args.new))
    new = select_rows(new, random.Random(0).sample(range(len(new)), min(len(new), args.rows)))
    model = trained(train, effort=args.effort)
    tuned = model.fine_tune(new)
    for name, data in {"old dev rows": old_dev, "taught": new, "new dev rows": new_dev}.items():
        print(f"{name}: {accuracy(model, data):.1%} → {accuracy(tuned, data):.1%}")


if __name__ == "__main__":
    main()
