"""Quantities that the views compute from a lattice."""

import numpy as np

from hardattn.lattice.actions import WRITING
from hardattn.lattice.lattice import Lattice, lattice_of_policy


def probability_name(lattice: Lattice) -> str:
    """Return what to call the sum over a lattice's paths, which pins and bans may have reduced."""
    whole = lattice_of_policy(lattice.source, lattice.target, lattice.log_policy)
    return "P(target | source)" if np.array_equal(whole.arcs, lattice.arcs) else "P(paths left)"


def surprisal(lattice: Lattice) -> np.ndarray:
    """Return −log P(symbol | source, earlier symbols) for each target symbol, then for stopping.

    The n+1 values sum to −log P(target | source). The first symbol that cannot be written gets
    infinity, and those after it get 0.
    """
    taken = lattice.log_forward[:-1, :-1, :, None] + lattice.arcs[:, :-1][..., WRITING]
    prefixes = np.logaddexp.reduce(taken, axis=(0, 2, 3))  # (n,): log P of each prefix.
    masses = np.array([0.0, *prefixes, lattice.log_prob])
    possible = masses[:-1] > -np.inf
    drops = np.subtract(masses[:-1], masses[1:], out=np.zeros(len(possible)), where=possible)
    return drops.clip(min=0)


def attention_by_row(lattice: Lattice, weights: np.ndarray) -> np.ndarray:
    """Average (m+2, n+1, tags) weights over j, by how probable it is that a path visits (i, j)."""
    occupancy = lattice.posterior.sum(axis=2, keepdims=True)
    return (occupancy * weights).sum(axis=1) / occupancy.sum(axis=1).clip(min=1e-300)
