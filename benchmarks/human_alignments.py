"""Compare our links with those of linguists, on the families of BDPA.

Every model trains on the words of both files, and sees at most the links of `train`. LingPy's SCA
runs beside it if LingPy is installed.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from fit_prior import FAMILIES, read_family

from hardattn import RawDataset, Transducer, evaluate_links, make_settings
from hardattn.data.aligned import links_between
from hardattn.dataset import LinkRows, concatenate

_ROWS: dict[str, dict] = {"default": {}, "links": {}, "no-prior": {"alignment_prior": None}}


def sca_links(data: RawDataset) -> LinkRows:
    """Align with LingPy's sound-class algorithm (List 2012)."""
    from lingpy import Pairwise

    rows = zip(data.sources, data.targets or [], strict=True)
    pairs = Pairwise([(" ".join(source), " ".join(target)) for source, target in rows])
    pairs.align(method="sca", mode="global")
    return [links_between(source, target, "SCA") for source, target, _ in pairs.alignments]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds FAMILY_train.tsv and FAMILY_test.tsv")
    parser.add_argument("--split", default="test", choices=["train", "test"], help="what to score")
    parser.add_argument("--rows", nargs="+", default=["default"], choices=list(_ROWS))
    parser.add_argument("--families", nargs="+", default=FAMILIES)
    parser.add_argument("--effort", default="standard")
    args = parser.parse_args()

    def print_row(name: str, align: Callable[[str, RawDataset], LinkRows]) -> None:
        scored = [read_family(args.folder, family, args.split) for family in args.families]
        found = map(align, args.families, scored)
        exact = [evaluate_links(f, s.links or []).exact for f, s in zip(found, scored, strict=True)]
        cells = " | ".join(f"{100 * value:.1f}" for value in [*exact, fmean(exact)])
        print(f"| {name} | {cells} |", flush=True)

    def ours(family: str, scored: RawDataset) -> LinkRows:
        train, test = (read_family(args.folder, family, split) for split in ("train", "test"))
        train = train if row == "links" else replace(train, links=None)
        settings = make_settings(effort=args.effort, verbose=False, **_ROWS[row])
        model = Transducer(settings).fit(concatenate(train, replace(test, links=None)))
        return model.links(scored.sources, scored.targets or [])

    print(f"| | {' | '.join(args.families)} | mean |\n" + "|---" * (len(args.families) + 2) + "|")
    if find_spec("lingpy"):
        print_row("SCA", lambda _, scored: sca_links(scored))
    else:
        print("| SCA is left out, because LingPy is not installed |")
    for row in args.rows:
        print_row(row, ours)


if __name__ == "__main__":
    main()
