"""Fit the weights of the phonetic prior to the `train` alignments of BDPA, and print them.

The prior is a conditional random field over the edit lattice. To estimate how well it carries over
to other languages, each family is also aligned with weights that were fitted to the other three.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from hardattn import Action, RawDataset, evaluate_links, log_likelihood, read_dataset
from hardattn.alignment.link_features import MANNERS, link_features
from hardattn.dataset import Links
from hardattn.lattice import kernel
from hardattn.lattice.actions import as_actions
from hardattn.lattice.links import link_mask, links_of_path

FAMILIES = "bulgarian", "germanic", "french", "romance"
_L2_PENALTY = 1.0
_MANNER_SCALE = 0.7  # Scaling these many rare features down penalises their weights more.
_MANNER_PAIRS = len(MANNERS) * (len(MANNERS) + 1) // 2
_NAMES = list(link_features([], [])[0])


def read_family(folder: Path, family: str, split: str) -> RawDataset:
    """Read one file of BDPA."""
    return read_dataset(folder / f"{family}_{split}.tsv", layout="aligned", normalize=None)


class Pairs:
    """Aligned pairs as padded tensors. Substitution stands for a link, so there are no copies."""

    def __init__(self, datasets: list[RawDataset]) -> None:
        rows = [
            row
            for data in datasets
            for row in zip(data.sources, data.targets or [], data.links or [], strict=True)
        ]
        self.gold = [links for *_, links in rows]
        self.m, self.n = torch.tensor([(len(source), len(target)) for source, target, _ in rows]).T
        shape = len(rows), int(self.m.max()) + 2, int(self.n.max()) + 1
        self.features = torch.zeros(*shape, len(_NAMES) + _MANNER_PAIRS)
        self.open, self.given = torch.zeros(2, *shape, len(Action))
        self.open[..., [Action.COPY, Action.COPY_SHIFT]] = self.open[:, 0, :, 1:] = -torch.inf
        for row, (source, target, links) in enumerate(rows):
            m, n = len(source), len(target)
            features, manners = link_features(source, target)
            one_hot = _MANNER_SCALE * (manners[..., None] == np.arange(_MANNER_PAIRS))
            self.features[row, 1 : m + 1, :n] = torch.tensor(
                np.dstack([*features.values(), one_hot])
            )
            self.given[row, : m + 2, : n + 1] = torch.tensor(link_mask(links or [], m, n))
            self.open[row, m + 1, :, Action.SUBSTITUTION] = -torch.inf

    def arcs(self, weights: torch.Tensor) -> torch.Tensor:
        """Return the (pairs, m+2, n+1, 5) log-weights."""
        is_link = torch.arange(len(Action)) == Action.SUBSTITUTION
        return self.open + (self.features @ weights)[..., None] * is_link

    def fit(self) -> torch.Tensor:
        """Return the weights under which the given links are most probable."""
        weights = torch.zeros(self.features.shape[-1], requires_grad=True)
        optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimizer.zero_grad()
            arcs = self.arcs(weights)
            every, given = (log_likelihood(a, self.m, self.n) for a in (arcs, arcs + self.given))
            total = (every - given).sum() + _L2_PENALTY * weights.square().sum()
            total.backward()
            return total

        optimizer.step(loss)
        return weights.detach()

    def links(self, weights: torch.Tensor) -> list[Links]:
        """Align each pair by the prior alone."""
        return [
            links_of_path(as_actions(kernel.best_path(arcs[: m + 2, : n + 1, None].copy())))
            for arcs, m, n in zip(self.arcs(weights).double().numpy(), self.m, self.n, strict=True)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds FAMILY_train.tsv for each family")
    folder = parser.parse_args().folder
    train = {family: read_family(folder, family, "train") for family in FAMILIES}
    for family, data in train.items():
        weights = Pairs([other for other in train.values() if other is not data]).fit()
        own = Pairs([data])
        print(f"{family}, left out of the fit: {evaluate_links(own.links(weights), own.gold)}")
    weights = Pairs(list(train.values())).fit()
    weights[len(_NAMES) :] *= _MANNER_SCALE
    values = [round(value, 2) + 0 for value in weights.tolist()]
    print("FEATURE_WEIGHTS =", dict(zip(_NAMES, values, strict=False)))
    rest = iter(values[len(_NAMES) :])
    print("MANNER_WEIGHTS =", [[next(rest) for _ in range(k + 1)] for k in range(len(MANNERS))])


if __name__ == "__main__":
    main()
