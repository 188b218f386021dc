"""Look inside a trained model: its lattices, its decoding steps and its attention."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hardattn.alignment.guidance import check_guidance
from hardattn.dataset import RawDataset
from hardattn.ensemble import Ensemble
from hardattn.errors import ModelError
from hardattn.lattice.lattice import Lattice, lattice_of_policy
from hardattn.models.inputs import Batch, collate, encode_rows
from hardattn.search import inspection as steps
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import log_policies, score_pairs
from hardattn.storage.model_file import read_members, read_metadata
from hardattn.storage.saving import holds_finished_run
from hardattn.support.threads import using_threads
from hardattn.training import fine_tuning
from hardattn.training.plan import Plan
from hardattn.training.trainer import keeping_random_state
from hardattn.transducer import Transducer


def snapshot_step(model: Transducer) -> int | None:
    """Return the training step of a model from `snapshots`, and None for any other model."""
    _, separator, step = model.checkpoint.identity.run_id.rpartition("@")
    return int(step) if separator and step.isdecimal() else None


def load_any(path: str | os.PathLike[str], *, device: str = "cpu") -> Transducer | Ensemble:
    """Open a file as a model or as an ensemble, whichever it holds."""
    is_ensemble = "members" in read_metadata(Path(path).expanduser())
    return (Ensemble if is_ensemble else Transducer).load(path, device=device)


def reuse(plan: Plan, path: Path) -> Transducer | None:
    """Return the finished model of a plan if `path` holds it undamaged, and otherwise None.

    The model takes the plan's layout and the settings that do not affect training, and its file
    is brought up to date.
    """
    if not holds_finished_run(path, plan.identity.run_id):
        return None
    try:
        [saved] = read_members(path)
    except ModelError:
        return None
    model = Transducer._restore(saved._replace(settings=plan.settings, layout=plan.layout))
    own = {name: getattr(saved.settings, name) for name in ("save_path", "verbose", "threads")}
    if (saved.layout, saved.settings) != (plan.layout, replace(plan.settings, **own)):
        model.save(path)
    return model


def encode_pair(
    model: Transducer, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None
) -> tuple[RawDataset, Batch]:
    """Return one pair as the symbols and as the tensors that the model's network reads."""
    tags = None if features is None else [features]
    data, [(network, examples)] = model.encode([source], [target], tags)
    return data, collate(examples, network.device)


def each_lattice(model: Transducer, pairs: RawDataset) -> Iterator[tuple[int, Lattice]]:
    """Yield each row's index and lattice. Rows are computed in batches, shorter pairs first."""
    network = model.network.as_edit_network()
    data = model.spelling.read(pairs.sources, pairs.targets, pairs.features)
    with using_threads(model.decoding.threads):
        for row, log_policy in log_policies(network, encode_rows(data, network.vocabularies)):
            yield row, lattice_of_policy(data.sources[row], (data.targets or [])[row], log_policy)


def with_prior(model: Transducer, lattice: Lattice) -> Lattice:
    """Return the lattice from which `links` reads, which includes any alignment prior."""
    [example] = model.guided(RawDataset([lattice.source], [lattice.target]))
    if example.guidance is None:
        return lattice
    return replace(lattice, arcs=lattice.arcs + example.guidance[:, :, None])


def link_probabilities(model: Transducer, aligned: RawDataset) -> np.ndarray:
    """Return (rows,) P(links | source, target) under the model and any alignment prior."""
    network, every = model.network, model.guided(replace(aligned, links=None))
    given = [
        own._replace(guidance=own.guidance + prior) if (prior := free.guidance) is not None else own
        for own, free in zip(model.guided(aligned), every, strict=True)
    ]
    with using_threads(model.decoding.threads):
        return np.exp(score_pairs(network, given) - score_pairs(network, every))


def check_links(model: Transducer, data: RawDataset) -> None:
    """Raise `DataError` if `fine_tune` would refuse the links of these prepared rows."""
    settings = replace(model.checkpoint.settings, alignment_prior=None)
    with using_threads(model.decoding.threads), keeping_random_state(model.network.device):
        check_guidance(data, fine_tuning.grown(model.network, settings, data), settings)


def decode_steps(
    model: Transducer, source: Sequence[str], features: Sequence[str] | None = None, top: int = 5
) -> list[steps.DecodeStep]:
    """Return the steps of greedy decoding, each with the `top` actions of its state."""
    network, limit = model.network.as_edit_network(), model.decoding.max_decoding_length
    data, [(_, examples)] = model.encode([source], None, None if features is None else [features])
    with using_threads(model.decoding.threads):
        [(symbols, actions, _)] = decode_greedily(network, examples, data.sources, limit)
        pair = RawDataset(data.sources, [symbols], data.features)
        batch = collate(encode_rows(pair, network.vocabularies), network.device)
        return steps.decode_steps(network, batch, data.sources[0], symbols, actions or [], top)


def tag_attention(
    model: Transducer, source: Sequence[str], target: Sequence[str], features: Sequence[str] | None
) -> tuple[list[str | None], np.ndarray] | None:
    """Return a pair's known tags and each cell's (m+2, n+1, tags) attention on them.

    The first tag is None, which stands for "no tag". The result is None if the model does not
    pool tags by attention.
    """
    network = model.network.as_edit_network()
    data, batch = encode_pair(model, source, target, features)
    with using_threads(model.decoding.threads):
        weights = steps.tag_attention(network, batch)
    if weights is None or not data.features:
        return None
    return [None, *(t for t in data.features[0] if t in network.vocabularies.features)], weights
