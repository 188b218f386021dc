"""Compute what the views show of one pair: its surprisals, decoding steps and attention."""

from collections.abc import Sequence

import numpy as np

from hardattn.dataset import RawDataset
from hardattn.lattice.actions import WRITING
from hardattn.lattice.lattice import Lattice, lattice_of_policy
from hardattn.models.devices import using_threads
from hardattn.models.edit_network import as_edit_network
from hardattn.models.inputs import Batch, collate, encode_rows
from hardattn.search import inspection
from hardattn.search.decoding import decode_greedily
from hardattn.transducer import Transducer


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


def encode_pair(
    model: Transducer, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None
) -> tuple[RawDataset, Batch]:
    """Return one pair as the symbols and as the tensors that the model's network reads."""
    tags = None if features is None else [features]
    data, [(network, examples)] = model.encode([source], [target], tags)
    return data, collate(examples, network.device)


def decode_steps(
    model: Transducer, source: Sequence[str], features: Sequence[str] | None = None, top: int = 5
) -> list[inspection.DecodeStep]:
    """Return the steps of greedy decoding, each with the `top` actions of its state."""
    network, limit = as_edit_network(model.network), model.settings.max_decoding_length
    data, [(_, examples)] = model.encode([source], None, None if features is None else [features])
    with using_threads(model.settings.threads):
        [(symbols, actions, _)] = decode_greedily(network, examples, data.sources, limit)
        pair = RawDataset(data.sources, [symbols], data.features)
        batch = collate(encode_rows(pair, network.vocabularies), network.device)
        return inspection.decode_steps(network, batch, data.sources[0], symbols, actions or [], top)


def tag_attention(
    model: Transducer, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None
) -> tuple[list[str | None], np.ndarray] | None:
    """Return a pair's known tags and each cell's (m+2, n+1, tags) attention on them.

    The first tag is None, which stands for "no tag". The result is None if the model does not
    pool tags by attention.
    """
    network = as_edit_network(model.network)
    data, batch = encode_pair(model, source, target, features)
    with using_threads(model.settings.threads):
        weights = inspection.tag_attention(network, batch)
    if weights is None or not data.features:
        return None
    return [None, *(t for t in data.features[0] if t in network.vocabularies.features)], weights


def pointer_shares(
    model: Transducer, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None
) -> np.ndarray | None:
    """Return each source position's (m+2, n+1, m+2) share of each cell's Insertion.

    The result is None if the model has no pointer.
    """
    _, batch = encode_pair(model, source, target, features)
    with using_threads(model.settings.threads):
        return inspection.pointer_shares(as_edit_network(model.network), batch)


def attention_by_row(lattice: Lattice, weights: np.ndarray) -> np.ndarray:
    """Average (m+2, n+1, tags) weights over j, by how probable it is that a path visits (i, j)."""
    occupancy = lattice.posterior.sum(axis=2, keepdims=True)
    return (occupancy * weights).sum(axis=1) / occupancy.sum(axis=1).clip(min=1e-300)
