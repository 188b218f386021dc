"""Fit the weights of the phonetic prior to the `train` alignments of BDPA, and print them.

To show how well the prior carries over to other languages, each family is also aligned with weights
that were fitted to the other five. LingPy's SCA runs beside it if LingPy is installed.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from hardattn import Action, RawDataset, evaluate_links, read_dataset
from hardattn.alignment.link_features import gap_features, link_features
from hardattn.alignment.phonetic_prior import prior_arcs
from hardattn.data.aligned import links_between
from hardattn.dataset import LinkRows, Links
from hardattn.lattice import kernel
from hardattn.lattice.actions import as_actions
from hardattn.lattice.links import link_mask, links_of_path

FAMILIES = "bulgarian", "germanic", "french", "romance", "dutch", "sinitic"
NAMES = [*link_features([], []), *gap_features([])]
# The penalty draws each weight toward what phonetics expects, or toward 0 if it is not listed. So a
# kind of sound that the data lacks is still aligned sensibly.
_EXPECTED = {
    **dict.fromkeys([name for name in NAMES if "class" in name or "shared" in name], 1.0),
    **dict.fromkeys([name for name in NAMES if "one place" in name], 1.0),
    **dict.fromkeys(["any link", "vowels", "obstruents"], 1.0),
    **dict.fromkeys(["gap between morphemes", "gap inside a morpheme"], -1.0),
    "gap before a syllabic consonant": 1.0,
    "distance in sonority": -1.0,
    "vowel and consonant": -3.0,
    "of one kind, but no sounds": 4.0,
    "tone, boundary or mark with another kind": -30.0,
}
_L2_PENALTY = 1.0
_COMPOUND_WEIGHT = 0.05  # A made-up compound counts this much beside a real pair.
# Some alignments rest on a word's history, which its sounds do not show. Adding this to each pair's
# probability keeps those few from distorting the weights.
_UNEXPLAINED = 0.1
Row = tuple[list[str], list[str], Links]


def read_family(folder: Path, family: str, split: str) -> RawDataset:
    """Read one file of BDPA."""
    return read_dataset(folder / f"{family}_{split}.tsv", layout="aligned", normalize=None)


def as_compound(row: Row, other: list[str], rng: random.Random) -> Row:
    """Join an unrelated word to one word of a pair. The real data has too few compounds."""
    source, target, links = row
    if rng.random() < 0.5:
        source, target, links = target, source, [(t, s) for s, t in links]
    if rng.random() < 0.5:
        return source + other, target, links
    return other + source, target, [(len(other) + s, t) for s, t in links]


class Family:
    """The lattices of one family's pairs and made-up compounds, laid end to end."""

    def __init__(self, data: RawDataset) -> None:
        rng, links = random.Random(0), [each or [] for each in data.links or []]
        rows = list(zip(data.sources, data.gold_targets, links, strict=True))
        rows += [as_compound(row, rng.choice(data.sources), rng) for row in rows]
        self.size, self.counts = len(data), np.repeat([1, _COMPOUND_WEIGHT], len(data))
        self.shapes = np.array([(len(a) + 2, len(b) + 1, 1) for a, b, _ in rows])
        self.given = np.concatenate([link_mask(c, len(a), len(b)).ravel() for a, b, c in rows])
        # Arcs are linear in the weights, so a weight of 1 for one feature gives its values.
        units = dict(zip(NAMES, np.eye(len(NAMES)), strict=True))
        lattices = (np.moveaxis(prior_arcs(a, b, units), 2, 0) for a, b, _ in rows)
        values = np.hstack([each.reshape(len(NAMES), -1) for each in lattices])
        self.open = np.isfinite(values[0])
        self.features = values[:, self.open]  # (features, open arcs)

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss of the given links, and its gradient."""
        arcs = np.full(len(self.open), -np.inf)
        arcs[self.open] = weights @ self.features
        (log_all, expected), (log_given, observed) = (
            kernel.score_batch(each.reshape(-1, len(Action)), self.shapes, True)
            for each in (arcs, arcs + self.given)
        )
        probabilities = np.exp(log_given - log_all)
        shares = self.counts * probabilities / (probabilities + _UNEXPLAINED)
        excess = (expected - observed) * shares.repeat(self.shapes.prod(axis=1))[:, None]
        loss = -self.counts @ np.log(probabilities + _UNEXPLAINED)
        return loss, self.features @ excess.ravel()[self.open]


def fit(families: list[Family]) -> dict[str, float]:
    """Return the most probable weights. A family counts by the square root of its size."""
    start = np.array([_EXPECTED.get(name, 0.0) for name in NAMES])
    weights, mean_size = torch.tensor(start), fmean(family.size for family in families)

    def loss() -> float:
        change = weights.numpy() - start
        total, gradient = _L2_PENALTY * change @ change, 2 * _L2_PENALTY * change
        for family in families:
            (own, own_gradient), share = family.loss(weights.numpy()), mean_size / family.size
            total, gradient = total + share**0.5 * own, gradient + share**0.5 * own_gradient
        weights.grad = torch.from_numpy(gradient)
        return total

    torch.optim.LBFGS(
        [weights], max_iter=100, tolerance_change=1e-2, line_search_fn="strong_wolfe"
    ).step(loss)
    return {name: round(value, 2) + 0 for name, value in zip(NAMES, weights.tolist(), strict=True)}


def prior_links(data: RawDataset, weights: dict[str, float]) -> LinkRows:
    """Align by the prior alone."""
    pairs = zip(data.sources, data.gold_targets, strict=True)
    return [links_of_path(as_actions(kernel.best_path(prior_arcs(*p, weights)))) for p in pairs]


def sca_links(data: RawDataset) -> LinkRows:
    """Align with LingPy's sound-class algorithm (List 2012)."""
    from lingpy import Pairwise

    rows = zip(data.sources, data.gold_targets, strict=True)
    pairs = Pairwise([(" ".join(source), " ".join(target)) for source, target in rows])
    pairs.align(method="sca", mode="global")
    return [links_between(source, target, "SCA") for source, target, _ in pairs.alignments]


def start_table(folder: Path, families: Sequence[str], split: str) -> Callable[..., None]:
    """Print a table's header and the row of SCA, and return a function that prints another row."""
    scored = [read_family(folder, family, split) for family in families]

    def print_row(name: str, align: Callable[[str, RawDataset], LinkRows]) -> None:
        found = map(align, families, scored)
        exact = [evaluate_links(f, s.links or []).exact for f, s in zip(found, scored, strict=True)]
        cells = " | ".join(f"{100 * value:.1f}" for value in [*exact, fmean(exact)])
        print(f"| {name} | {cells} |", flush=True)

    print(f"| | {' | '.join(families)} | mean |\n" + "|---" * (len(families) + 2) + "|")
    if find_spec("lingpy"):
        print_row("SCA", lambda _, data: sca_links(data))
    else:
        print("| SCA is left out, because LingPy is not installed |")
    return print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds FAMILY_train.tsv and FAMILY_test.tsv")
    parser.add_argument("--split", default="train", choices=["train", "test"], help="what to score")
    args = parser.parse_args()
    train = {family: Family(read_family(args.folder, family, "train")) for family in FAMILIES}
    without = {out: fit([train[f] for f in FAMILIES if f != out]) for out in FAMILIES}
    weights = fit(list(train.values()))
    print_row = start_table(args.folder, FAMILIES, args.split)
    print_row("left out of the fit", lambda family, data: prior_links(data, without[family]))
    print_row("fitted to all", lambda _, data: prior_links(data, weights))
    print("WEIGHTS =", weights)


if __name__ == "__main__":
    main()
