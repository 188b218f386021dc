"""Tracers compute what the explorer shows for a model, a hand-set policy or a given lattice."""

import math
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from hardattn.analysis.alignments import with_prior
from hardattn.analysis.checks import require_edit_model
from hardattn.analysis.quantities import decode_steps, tag_attention
from hardattn.dataset import checked_sequence
from hardattn.errors import DataError
from hardattn.lattice.actions import Action, checked_action
from hardattn.lattice.lattice import Lattice
from hardattn.search.beam import length_limits
from hardattn.text.layout import split_symbols
from hardattn.transducer import Transducer
from hardattn.views.alignment_editor import best_links
from hardattn.views.labels import separator_for, tag_labels, word_label
from hardattn.views.trace import Trace, finite, pack_array, trace_lattice, trace_step

# A list of symbols is used as it is. Text is split anew for each model, in that model's way.
TextOrSymbols = str | Sequence[str] | None
_MAX_TYPED_SYMBOLS, _MAX_TYPED_CHARACTERS = 200, 2000
_HYPOTHESES = 5
# If a pair's snapshots hold more numbers than this in total, some of them are skipped.
_MAX_SNAPSHOT_NUMBERS = 1_000_000


class PairInput(NamedTuple):
    """The contents of the explorer's text fields, or the arguments that first filled them."""

    source: TextOrSymbols
    target: TextOrSymbols
    tags: TextOrSymbols


class TracedPair(NamedTuple):
    """A pair's lattice, the JSON that draws it, and its symbols and tags as the user gave them."""

    lattice: Lattice
    trace: Trace
    source: list[str]
    target: list[str]
    tags: list[str] | None = None


class Tracer:
    """The base class of the three tracers."""

    takes_tags = False
    separators = "", ""  # These go between source symbols, and between target symbols.

    def trace(self, given: PairInput, with_snapshots: bool) -> TracedPair:
        """Compute everything that the explorer shows for one input."""
        raise NotImplementedError

    def _split_pair(self, given: PairInput) -> tuple[list[str], list[str] | None]:
        source, target = map(_split, given[:2], self.separators, ("source", "target"))
        if source is None:
            raise DataError("The explorer needs a source word.")
        return source, target


class LatticeTracer(Tracer):
    """A tracer that always shows the same lattice."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice

    def trace(self, given: PairInput, with_snapshots: bool) -> TracedPair:
        if any(value is not None for value in given):
            raise DataError("A Lattice has its own source and target: call explore(lattice).")
        return _without_model(self.lattice)


class PolicyTracer(Tracer):
    """A tracer that uses the same five hand-set probabilities in every state."""

    def __init__(self, policy: Mapping[Action, float], given: PairInput) -> None:
        self.policy = {checked_action(action): value for action, value in policy.items()}
        source, target = ([] if isinstance(each, str | None) else list(each) for each in given[:2])
        self.separators = separator_for([source]), separator_for([target])

    def trace(self, given: PairInput, with_snapshots: bool) -> TracedPair:
        source, target = self._split_pair(given)
        if target is None:
            raise DataError("Hand-set probabilities predict nothing, so they need a target.")
        return _without_model(Lattice.from_policy(source, target, self.policy))

    @property
    def probabilities(self) -> list[float]:
        """The probability of each action, in the order of `Action`."""
        return [float(self.policy.get(action, 0)) for action in Action]


class ModelTracer(Tracer):
    """A tracer that runs a trained model. Without a target, it traces the model's prediction."""

    def __init__(self, model: Transducer) -> None:
        self.model = require_edit_model(model, "explore")
        self.takes_tags = bool(model.settings.use_features)
        layout = model.spelling.layout
        self.separators = layout.source_sep, layout.target_sep

    def trace(self, given: PairInput, with_snapshots: bool) -> TracedPair:
        tags = self._split_tags(given.tags)
        # A warning in a widget's callback goes to a log that nobody reads, so show it as a note.
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            pair = self._run_model(*self._split_pair(given), tags, with_snapshots)
        notes = (str(each.message) for each in caught if issubclass(each.category, UserWarning))
        pair.trace["notes"] = list(dict.fromkeys(notes))
        return pair

    @cached_property
    def _snapshots(self) -> list[tuple[int, Transducer]]:
        return list(self.model.snapshots.items())

    def _split_tags(self, given: TextOrSymbols) -> list[str] | None:
        if given is None or not self.takes_tags:
            return None
        if not isinstance(given, str):
            return checked_sequence(given, "features")
        row = self.model.spelling.read([[]], None, [_typed(given, "tags")])
        [tags] = row.features or [[]]
        if not tags:
            known = ", ".join(self.model.checkpoint.vocabularies.features.symbols[:12])
            raise DataError(f"This model needs tags, with ; between them. It knows {known}.")
        return tags

    def _run_model(
        self, source: list[str], given: list[str] | None, tags: list[str] | None, snapshots: bool
    ) -> TracedPair:
        model, settings, separator = self.model, self.model.settings, self.separators[1]
        features = None if tags is None else [tags]
        steps = decode_steps(model, source, tags)
        written = [step.symbol for step in steps if step.symbol is not None]
        target = greedy = model.spelling.for_user(written)
        if given is not None:
            target = given
        elif settings.beam_search:
            target = model.predict([source], features)[0].prediction
        lattice = model.lattice(source, target, tags)
        [hypotheses] = model.nbest([source], features, n=_HYPOTHESES)
        if len(written) >= length_limits(
            np.array(len(lattice.source)), settings.max_decoding_length
        ):
            warnings.warn("Greedy decoding was cut off at max_decoding_length.", stacklevel=1)
        guided = with_prior(model, lattice) if settings.alignment_prior else None
        if guided and best_links(guided) != best_links(lattice):
            warnings.warn(
                "The lattice shows the model alone. Here its best path has other links than "
                "model.links and the two rows of symbols, which also use the phonetic prior.",
                stacklevel=1,
            )

        def with_attention(by: Transducer, lattice: Lattice) -> Trace:
            trace = trace_lattice(lattice)
            if attention := tag_attention(by, lattice.source, lattice.target, tags):
                labels, weights = attention
                trace["attention"] = {"labels": tag_labels(labels), "weights": pack_array(weights)}
            return trace

        trace: Trace = {
            "source": word_label(source),
            "target": word_label(target, separator),
            "tags": [word_label([tag]) for tag in tags or []],
            "isPrediction": given is None,
            "sharesRows": not settings.autoregressive,
            "lattice": with_attention(model, lattice),
            "nbest": [
                {
                    "symbols": each.prediction,
                    "text": word_label(each.prediction, separator),
                    "logProb": finite(each.log_prob),
                    "certified": bool(each.certified),
                    "truncated": bool(each.truncated),
                    "isShown": each.prediction == target,
                }
                for each in hypotheses
            ],
            "decode": {
                "text": word_label(greedy, separator),
                "steps": [trace_step(step) for step in steps],
                "lattice": None,  # None means that greedy decoding writes the target.
            },
            "snapshots": None,  # None means that they have not been computed yet.
        }
        if tuple(written) != lattice.target:
            trace["decode"]["lattice"] = with_attention(model, model.lattice(source, written, tags))
        if snapshots:
            stride = math.ceil(len(self._snapshots) * lattice.arcs.size / _MAX_SNAPSHOT_NUMBERS)
            trace["snapshots"] = [
                {"step": step, "lattice": with_attention(old, old.lattice(source, target, tags))}
                for step, old in self._snapshots[:: stride or 1]
            ]
        return TracedPair(lattice, trace, source, target, tags)


def make_tracers(model: Any, given: PairInput) -> dict[str, Tracer]:
    """Return the tracers for the first argument of `explore`, by their names in the model menu."""
    if isinstance(model, Lattice):
        return {"": LatticeTracer(model)}
    if not (isinstance(model, Mapping) and model):
        return {"": ModelTracer(model)}
    if all(isinstance(value, Real) for value in model.values()):
        return {"": PolicyTracer(model, given)}
    return {str(name): ModelTracer(each) for name, each in model.items()}


def try_trace(
    tracer: Tracer, given: PairInput, with_snapshots: bool
) -> tuple[TracedPair | None, Trace]:
    """Return the traced pair and its trace, or None and a trace that holds the error message."""
    try:
        pair = tracer.trace(given, with_snapshots)
    # Catch everything, or ipywidgets would hide the error and keep showing the previous pair.
    except Exception as error:
        return None, {"error": str(error) if isinstance(error, ValueError) else repr(error)}
    return pair, pair.trace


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


def _without_model(lattice: Lattice) -> TracedPair:
    """Trace a lattice that has no n-best list, decoding steps or snapshots."""
    source, target = word_label(lattice.source), word_label(lattice.target)
    empty: Trace = {"tags": [], "nbest": [], "decode": None, "snapshots": [], "notes": []}
    trace = {"source": source, "target": target, "lattice": trace_lattice(lattice), **empty}
    return TracedPair(lattice, trace, list(lattice.source), list(lattice.target))
