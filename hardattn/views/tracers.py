"""Tracers compute what the explorer shows for a model, a hand-set policy or a given lattice."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hardattn.analysis.alignments import with_prior
from hardattn.analysis.checks import require_edit_model
from hardattn.analysis.quantities import decode_steps, pointer_shares, tag_attention
from hardattn.dataset import RawDataset, checked_sequence
from hardattn.errors import DataError, warn
from hardattn.lattice.actions import Action, checked_action
from hardattn.lattice.lattice import Lattice
from hardattn.search.beam import length_limits
from hardattn.text.notation import split_symbols
from hardattn.transducer import Transducer
from hardattn.views.labels import separator_for, tag_labels, word_label
from hardattn.views.link_editing import best_links
from hardattn.views.messages import collecting
from hardattn.views.page_model import pack_model, runs_in_page
from hardattn.views.trace import Trace, pack_array, trace_hypothesis, trace_lattice, trace_step

# A list of symbols is used as it is. Text is split anew for each model, in that model's way.
TextOrSymbols = str | Sequence[str] | None
_MAX_TYPED_SYMBOLS, _MAX_TYPED_CHARACTERS = 200, 2000
_HYPOTHESES = 5
# If a pair's snapshots hold more numbers than this in total, some of them are skipped.
_MAX_SNAPSHOT_NUMBERS = 1_000_000
# If a lattice has more arcs than this, its n-best list is saved without snapshots.
_MAX_ARCS_WITH_SNAPSHOTS = 10_000


class PairInput(NamedTuple):
    """The contents of the explorer's text fields, or the arguments that first filled them."""

    source: TextOrSymbols
    target: TextOrSymbols
    tags: TextOrSymbols

    @classmethod
    def of_row(cls, data: RawDataset, row: int) -> "PairInput":
        """Return the input that shows one row of a dataset."""
        tags = data.features[row] if data.features else None
        return cls(data.sources[row], data.gold_targets[row], tags)


class ShownPair(NamedTuple):
    """The pair that the explorer shows.

    Attributes:
        source: The source symbols.
        target: The target symbols, or the model's prediction if the target field is empty.
        tags: The tags, or None.
        lattice: The whole lattice, without pins and bans.
        constraints: The pins and bans, each as ("pin" or "ban", i, j, action).
    """

    source: list[str]
    target: list[str]
    tags: list[str] | None
    lattice: Lattice
    constraints: list[tuple[str, int, int, Action]]


Traced = tuple[ShownPair | None, Trace]


class Tracer:
    """The base class of the three tracers, each of which supplies `_compute`."""

    fields: tuple[str, ...] = ()  # The text fields that it reads.
    separators = "", ""  # These go between source symbols, and between target symbols.
    policy: list[float] | None = None  # The probabilities of the actions, if they are set by hand.
    model: Transducer | None = None

    def _compute(self, given: PairInput, with_snapshots: bool) -> Traced:
        raise NotImplementedError

    def trace(self, given: PairInput, with_snapshots: bool, *, raises: bool = False) -> Traced:
        """Compute everything that the explorer shows for one input.

        Unless this `raises` errors, a bad input gives no pair and a trace that holds the message.
        """
        with collecting(*[] if raises else [Exception]) as said:
            pair, trace = self._compute(given, with_snapshots)
        if said.error:
            return None, {"error": said.error}
        return pair, trace | {"notes": said.notes}

    def saved(self, given: PairInput, scripts: dict[str, str] | None) -> Trace:
        """Return what a saved page needs: the trace of one input, and the means to trace others.

        Those means are the model, whose script is added to `scripts`. If `scripts` is None, or a
        page cannot run the model, they are the finished traces of the n-best list.
        """
        pair, trace = self.trace(given, with_snapshots=True)
        saved: Trace = {"separators": self.separators, "trace": trace, "model": None, "nbest": []}
        if scripts is not None and self.model and runs_in_page(self.model):
            return saved | {"model": pack_model(self.model, scripts)}
        is_small = pair is not None and pair.lattice.arcs.size <= _MAX_ARCS_WITH_SNAPSHOTS
        for hypothesis in trace.get("nbest", []):
            _, own = self.trace(given._replace(target=hypothesis["symbols"]), is_small)
            saved["nbest"].append(own | {"isSaved": True})
        return saved

    def _split_pair(self, given: PairInput) -> tuple[list[str], list[str] | None]:
        source, target = map(_split, given[:2], self.separators, ("source", "target"))
        if source is None:
            raise DataError("The explorer needs a source word.")
        return source, target


class LatticeTracer(Tracer):
    """A tracer that always shows the same lattice."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice

    def _compute(self, given: PairInput, with_snapshots: bool) -> Traced:
        if any(value is not None for value in given):
            raise DataError("A Lattice has its own source and target: call explore(lattice).")
        return _without_model(self.lattice)


class PolicyTracer(Tracer):
    """A tracer that uses the same five hand-set probabilities in every state."""

    fields = "source", "target"
    policy: list[float]

    def __init__(self, policy: Mapping[Action, float], given: PairInput) -> None:
        by_action = {checked_action(action): float(value) for action, value in policy.items()}
        self.policy = [by_action.get(action, 0.0) for action in Action]
        source, target = ([] if isinstance(each, str | None) else list(each) for each in given[:2])
        self.separators = separator_for([source]), separator_for([target])

    def _compute(self, given: PairInput, with_snapshots: bool) -> Traced:
        source, target = self._split_pair(given)
        if target is None:
            raise DataError("Hand-set probabilities predict nothing, so they need a target.")
        return _without_model(Lattice.from_policy(source, target, self.policy))


class ModelTracer(Tracer):
    """A tracer that runs a trained model. Without a target, it traces the model's prediction."""

    model: Transducer

    def __init__(self, model: Transducer) -> None:
        self.model = require_edit_model(model, "explore")
        self.fields = PairInput._fields if model.settings.use_features else ("source", "target")
        self.separators = model.spelling.notation.source_sep, model.spelling.notation.target_sep

    @cached_property
    def _snapshots(self) -> list[tuple[int, Transducer]]:
        return list(self.model.snapshots.items())

    def _split_tags(self, given: TextOrSymbols) -> list[str] | None:
        if given is None or "tags" not in self.fields:
            return None
        if not isinstance(given, str):
            return checked_sequence(given, "features")
        [tags] = self.model.spelling.read([[]], None, [_typed(given, "tags")]).features or [[]]
        if not tags:
            known = ", ".join(self.model.checkpoint.vocabularies.features.symbols[:12])
            raise DataError(f"This model needs tags, with ; between them. It knows {known}.")
        return tags

    def _compute(self, given: PairInput, with_snapshots: bool) -> Traced:
        tags = self._split_tags(given.tags)
        source, typed = self._split_pair(given)
        model, settings, separator = self.model, self.model.settings, self.separators[1]
        features = None if tags is None else [tags]
        steps = decode_steps(model, source, tags)
        written = [step.symbol for step in steps if step.symbol is not None]
        prediction = greedy = model.spelling.for_user(written)
        if settings.beam_search:
            prediction = model.predict([source], features)[0].prediction
        target = prediction if typed is None else typed
        lattice = model.lattice(source, target, tags)
        [hypotheses] = model.nbest([source], features, n=_HYPOTHESES)
        limit = length_limits(np.array(len(lattice.source)), settings.max_decoding_length)
        if len(written) >= limit:
            warn("Greedy decoding was cut off at max_decoding_length.")
        guided = with_prior(model, lattice)
        if guided is not lattice and best_links(guided) != best_links(lattice):
            warn(
                "The lattice shows the model alone. Here its best path has other links than "
                "model.links and the two rows of symbols, which follow the phonetic prior."
            )

        # Decoding needs a lattice of its own only if it does not write the target.
        decode: Trace = {"text": word_label(greedy, separator), "lattice": None}
        decode["steps"] = [trace_step(step) for step in steps]
        if tuple(written) != lattice.target:
            decode["lattice"] = _with_attention(model, model.lattice(source, written, tags), tags)
        trace: Trace = {
            "source": word_label(source),
            "target": word_label(target, separator),
            "tags": [word_label([tag]) for tag in tags or []],
            "isPrediction": typed is None,
            "sharesRows": settings.slots is not None,
            "lattice": _with_attention(model, lattice, tags),
            "nbest": [trace_hypothesis(each, separator, target) for each in hypotheses],
            "decode": decode,
            "snapshots": None,  # None means that they have not been computed yet.
        }
        if target == prediction:
            chances = model.confidence_in([source], features, [target], [lattice.log_prob])
            trace["confidence"] = chances.item()
        if with_snapshots:
            stride = math.ceil(len(self._snapshots) * lattice.arcs.size / _MAX_SNAPSHOT_NUMBERS)
            trace["snapshots"] = []
            for step, old in self._snapshots[:: stride or 1]:
                earlier = _with_attention(old, old.lattice(source, target, tags), tags)
                trace["snapshots"].append({"step": step, "lattice": earlier})
        return ShownPair(source, target, tags, lattice, []), trace


def _typed(text: str, name: str) -> str:
    """Return a field's text without the white space around it, and refuse a very long text."""
    if len(text) > _MAX_TYPED_CHARACTERS:
        raise DataError(
            f"The {name} field has more than {_MAX_TYPED_CHARACTERS:,} characters. Shorten it."
        )
    return text.strip()


def _split(value: TextOrSymbols, separator: str, name: str) -> list[str] | None:
    """Return the symbols in a field, or None if it is empty."""
    if not isinstance(value, str):
        return None if value is None else checked_sequence(value, name)
    symbols = split_symbols(_typed(value, name), separator)
    if len(symbols) > _MAX_TYPED_SYMBOLS:
        raise DataError(
            f"The {name} has {len(symbols):,} symbols, but the limit for text is "
            f"{_MAX_TYPED_SYMBOLS}. Shorten it, or pass it to explore as a list of symbols."
        )
    return symbols or None


def _with_attention(model: Transducer, lattice: Lattice, tags: list[str] | None) -> Trace:
    """Trace one of a model's lattices, with its attention on the tags and its pointer, if any."""
    trace = trace_lattice(lattice)
    if attention := tag_attention(model, lattice.source, lattice.target, tags):
        labels, weights = attention
        trace["attention"] = {"labels": tag_labels(labels), "weights": pack_array(weights)}
    if (shares := pointer_shares(model, lattice.source, lattice.target, tags)) is not None:
        places = shares.argmax(axis=2).astype(np.float32)
        trace["pointer"] = {"places": pack_array(places), "shares": pack_array(shares.max(axis=2))}
    return trace


def _without_model(lattice: Lattice) -> Traced:
    """Trace a lattice that has no n-best list, decoding steps or snapshots."""
    source, target = word_label(lattice.source), word_label(lattice.target)
    empty: Trace = {"tags": [], "nbest": [], "decode": None, "snapshots": []}
    trace = {"source": source, "target": target, "lattice": trace_lattice(lattice), **empty}
    return ShownPair(list(lattice.source), list(lattice.target), None, lattice, []), trace
