"""The inner interface: what the workbench in lab/ may know about a model beyond its public methods.

These functions are not public, and may change in any release.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import numpy as np

from hardattn.dataset import RawDataset
from hardattn.ensemble import Ensemble
from hardattn.errors import ModelError
from hardattn.lattice.lattice import Lattice, lattice_of_policy
from hardattn.models.inputs import Batch, collate, encode_rows
from hardattn.models.network import Network
from hardattn.predictor import Predictor
from hardattn.running_text import Hypothesis
from hardattn.search import inspection
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import log_policies, score_pairs
from hardattn.spelling import Spelling
from hardattn.threads import using_threads
from hardattn.training import fine_tuning
from hardattn.training.guidance import check_guidance
from hardattn.training.history import Progress
from hardattn.training.model_file import Checkpoint, read_members, read_metadata
from hardattn.training.plan import Plan
from hardattn.training.saving import holds_finished_run
from hardattn.training.trainer import keeping_random_state
from hardattn.transducer import Transducer


def spelling_of(model: Predictor) -> Spelling:
    """Return how a model cuts and normalises text. Its `layout` has the separators."""
    return model._spelling


def networks_of(model: Predictor) -> list[Network]:
    """Return a model's network, or those of an ensemble's members."""
    return model._networks


def checkpoint_of(model: Transducer) -> Checkpoint:
    """Return a trained model as plain data, with its resolved settings."""
    return model._checkpoint


def snapshot_step(model: Transducer) -> int | None:
    """Return the training step of a model from `snapshots`, and None for any other model."""
    _, separator, step = model._checkpoint.identity.run_id.rpartition("@")
    return int(step) if separator and step.isdecimal() else None


def threads_of(model: Predictor) -> AbstractContextManager[None]:
    """Return the context in which to run a model's network directly."""
    return using_threads(model._decoding.threads)


def best_answers(
    model: Predictor, sources: list[list[str]], features: list[list[str]] | None
) -> list[list[Hypothesis]]:
    """Return what `predict` gives for each source, as a list of one with a log_prob of NaN."""
    return model._best(sources, features)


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
    data, [(network, examples)] = model._encode([source], [target], tags)
    return data, collate(examples, network.device)


def each_lattice(model: Transducer, pairs: RawDataset) -> Iterator[tuple[int, Lattice]]:
    """Yield each row's index and lattice. Rows are computed in batches, shorter pairs first."""
    network = model._network.as_edit_network()
    data = model._spelling.read(pairs.sources, pairs.targets, pairs.features)
    with threads_of(model):
        for row, log_policy in log_policies(network, encode_rows(data, network.vocabularies)):
            yield row, lattice_of_policy(data.sources[row], (data.targets or [])[row], log_policy)


def prepared(model: Transducer, data: RawDataset) -> RawDataset:
    """Return labelled rows with the symbols and the columns that the model's network reads."""
    return model._prepare(data, "data")


def with_prior(model: Transducer, lattice: Lattice) -> Lattice:
    """Return the lattice from which `links` reads, which includes any alignment prior."""
    [example] = model._guided(RawDataset([lattice.source], [lattice.target]))
    if example.guidance is None:
        return lattice
    return replace(lattice, arcs=lattice.arcs + example.guidance[:, :, None])


def link_probabilities(model: Transducer, aligned: RawDataset) -> np.ndarray:
    """Return (rows,) P(links | source, target) under the model and any alignment prior."""
    network, every = model._network, model._guided(replace(aligned, links=None))
    given = [
        own._replace(guidance=own.guidance + prior) if (prior := free.guidance) is not None else own
        for own, free in zip(model._guided(aligned), every, strict=True)
    ]
    with threads_of(model):
        return np.exp(score_pairs(network, given) - score_pairs(network, every))


def check_links(model: Transducer, data: RawDataset) -> None:
    """Raise `DataError` if `fine_tune` would refuse the links of these prepared rows."""
    settings = replace(model._checkpoint.settings, alignment_prior=None)
    with threads_of(model), keeping_random_state(model._network.device):
        check_guidance(data, fine_tuning.grown(model._network, settings, data), settings)


def fine_tune(
    model: Transducer, data: RawDataset, replay: RawDataset, show: Callable[[Progress], None]
) -> Transducer:
    """Run `model.fine_tune`, but report its progress to `show`."""
    return model._fine_tune(data, replay, show)


def decode_steps(
    model: Transducer, source: Sequence[str], features: Sequence[str] | None = None, top: int = 5
) -> list[inspection.DecodeStep]:
    """Return the steps of greedy decoding, each with the `top` actions of its state."""
    network, limit = model._network.as_edit_network(), model._decoding.max_decoding_length
    data, [(_, examples)] = model._encode([source], None, None if features is None else [features])
    with threads_of(model):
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
    network = model._network.as_edit_network()
    data, batch = encode_pair(model, source, target, features)
    with threads_of(model):
        weights = inspection.tag_attention(network, batch)
    if weights is None or not data.features:
        return None
    return [None, *(t for t in data.features[0] if t in network.vocabularies.features)], weights
