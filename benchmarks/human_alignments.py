"""Compare our links with those of linguists, on the families of BDPA.

Every model trains on the words of both files, and sees at most the links of `train`. LingPy's SCA
runs beside it if LingPy is installed.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from fit_prior import FAMILIES, read_family, start_table

from hardattn import RawDataset, Transducer, make_settings
from hardattn.dataset import LinkRows, concatenate

_ROWS: dict[str, dict] = {"default": {}, "links": {}, "no-prior": {"alignment_prior": None}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds FAMILY_train.tsv and FAMILY_test.tsv")
    parser.add_argument("--split", default="test", choices=["train", "test"], help="what to score")
    parser.add_argument("--rows", nargs="+", default=["default"], choices=list(_ROWS))
    parser.add_argument("--families", nargs="+", default=FAMILIES)
    parser.add_argument("--effort", default="standard")
    args = parser.parse_args()

    def ours(family: str, scored: RawDataset) -> LinkRows:
        train, test = (read_family(args.folder, family, split) for split in ("train", "test"))
        train = train if row == "links" else replace(train, links=None)
        settings = make_settings(effort=args.effort, verbose=False, **_ROWS[row])
        model = Transducer(settings).fit(concatenate(train, replace(test, links=None)))
        return model.links(scored.sources, scored.targets or [])

    print_row = start_table(args.folder, args.families, args.split)
    for row in args.rows:
        print_row(row, ours)


if __name__ == "__main__":
    main()
