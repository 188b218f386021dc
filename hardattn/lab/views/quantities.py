"""What the views derive from a lattice."""

import numpy as np

from hardattn.lattice.actions import WRITING
from hardattn.lattice.lattice import Lattice


def surprisal(lattice: Lattice) -> np.ndarray:
    """(n+1,): −log P(symbol | source, the symbols before it), and last that of ending.

    They sum to −log P. The first symbol that cannot be written has infinity, and later ones 0.
    """
    taken = lattice.log_forward[:-1, :-1, :, None] + lattice._arcs[:, :-1][..., WRITING]
    prefixes = np.logaddexp.reduce(taken, axis=(0, 2, 3))  # (n,): the mass of each prefix
    masses = np.array([0.0, *prefixes, lattice.log_prob])
    before = masses[:-1] > -np.inf
    drops = np.subtract(masses[:-1], masses[1:], out=np.zeros(len(before)), where=before)
    return drops.clip(min=0)


def attention_by_row(lattice: Lattice, weights: np.ndarray) -> np.ndarray:
    """(m+2, n+1, tags) -> (m+2, tags): the mean over a row's cells, weighted by their occupancy."""
    occupancy = lattice.posterior.sum(axis=2, keepdims=True)
    return (occupancy * weights).sum(axis=1) / occupancy.sum(axis=1).clip(min=1e-300)
