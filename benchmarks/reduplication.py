"""Measure the pointer on three made-up kinds of reduplication, and on files of real languages.

A made-up language has 60 training stems. Its test stems begin and end with syllables that no
training stem has, so a model cannot pass by remembering which syllables were repeated.
"""

import argparse
import random
from collections.abc import Callable
from itertools import product
from pathlib import Path

from accuracy import accuracy, trained

from hardattn import RawDataset, read_dataset
from hardattn.dataset import select_rows

KINDS: dict[str, Callable[[list[str]], list[str]]] = {
    "first syllable": lambda stem: stem[:1] + stem,
    "last syllable": lambda stem: stem + stem[-1:],
    "whole stem": lambda stem: stem + stem,
}
SYLLABLES = [consonant + vowel for consonant, vowel in product("bdgklmnprst", "aeiou")]
TRAINING_STEMS, TEST_STEMS, NEW_SYLLABLES = 60, 100, 15


def made_up(kind: str, seed: int) -> tuple[RawDataset, RawDataset]:
    """Return the singulars and plurals of the training stems, and the plurals of the test stems."""
    rng = random.Random(seed)
    shuffled = rng.sample(SYLLABLES, len(SYLLABLES))
    new, old = shuffled[:NEW_SYLLABLES], shuffled[NEW_SYLLABLES:]

    def rows(edges: list[str], count: int, numbers: list[str]) -> RawDataset:
        stems = [
            [rng.choice(edges), *rng.choices(old, k=rng.randint(0, 2)), rng.choice(edges)]
            for _ in range(count)
        ]
        cells = list(product(stems, numbers))
        forms = [KINDS[kind](stem) if number == "PL" else stem for stem, number in cells]
        return RawDataset(
            [list("".join(stem)) for stem, _ in cells],
            [list("".join(form)) for form in forms],
            [["N", number] for _, number in cells],
        )

    return rows(old, TRAINING_STEMS, ["SG", "PL"]), rows(new, TEST_STEMS, ["PL"])


def real(stem: Path, rows: int | None) -> tuple[RawDataset, RawDataset]:
    """Return the first rows of a language's training file, and its test file."""
    train, test = (read_dataset(stem.with_suffix(suffix)) for suffix in (".trn", ".tst"))
    return select_rows(train, range(len(train))[:rows]), test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="NAME for NAME.trn and NAME.tst")
    parser.add_argument("--rows", type=int, help="train on only the first rows of each file")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--no-pointer", dest="pointer", action="store_const", const=False)
    args = parser.parse_args()
    print("| language | seed | pointer | test accuracy |\n" + "|---" * 4 + "|")
    for language, seed in product(args.files or KINDS, args.seeds):
        train, test = real(language, args.rows) if args.files else made_up(language, seed)
        model = trained(train, seed=seed, effort=args.effort, pointer=args.pointer)
        scores = f"{model.settings.pointer} | {accuracy(model, test):.1%}"
        print(f"| {Path(language).name} | {seed} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
