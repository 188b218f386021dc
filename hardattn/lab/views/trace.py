"""The JSON that the explorer draws. It holds no NaN or infinity: null stands for those."""

import base64
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from hardattn.lab.views.labels import spelt, tag_labels, visible
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.search.greedy import length_limits
from hardattn.search.inspection import DecodeStep
from hardattn.transducer import Transducer

Trace = dict[str, Any]
_HYPOTHESES = 5
# Beyond this many numbers in all, a long pair's snapshots are thinned out.
_SNAPSHOT_NUMBERS = 1_000_000


class Question(NamedTuple):
    source: Sequence[str]
    target: Sequence[str] | None  # None asks for the model's prediction
    features: Sequence[str] | None


class Answer(NamedTuple):
    lattice: Lattice
    trace: Trace
    hypotheses: Sequence[Sequence[str]] = ()


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _packed(array: np.ndarray) -> dict[str, str]:
    """The array's bytes, in the smallest type that loses nothing."""
    kind = "u1" if array.dtype == np.uint8 else "f4"
    if not np.array_equal(array.astype(kind), array):
        kind = "f8"
    return {"type": kind, "base64": base64.b64encode(array.astype(f"<{kind}").tobytes()).decode()}


def traced_lattice(lattice: Lattice) -> Trace:
    is_open = lattice._arcs > -np.inf
    return {
        "source": [visible(symbol) for symbol in lattice.source],
        "target": [visible(symbol) for symbol in lattice.target],
        "slots": lattice._arcs.shape[2],
        "logPolicy": _packed(lattice._log_policy),
        "open": _packed(np.packbits(is_open, axis=-1, bitorder="little")),
    }


def answer_of_lattice(lattice: Lattice) -> Answer:
    trace: Trace = {
        "source": spelt(lattice.source),
        "target": spelt(lattice.target),
        "tags": [],
        "lattice": traced_lattice(lattice),
        "nbest": [],
        "decode": None,
        "snapshots": [],
        "notes": [],
    }
    return Answer(lattice, trace)


@contextmanager
def _noting_warnings(notes: list[str]) -> Iterator[None]:
    """A warning in a widget's callback would go to a log that nobody reads."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    notes += dict.fromkeys(str(w.message) for w in caught if issubclass(w.category, UserWarning))


def answer_of_model(
    model: Transducer,
    snapshots: Mapping[int, Transducer] | None,
    question: Question,
    separator: str,
) -> Answer:
    """`separator` goes between target symbols. Without `snapshots`, the trace has null."""
    source, target, features = question
    tags = None if features is None else [features]
    limit = model.settings.max_decoding_length

    def traced(by: Transducer, lattice: Lattice) -> Trace:
        trace = traced_lattice(lattice)
        if attention := by._tag_attention(lattice.source, lattice.target, features):
            labels, weights = attention
            trace["attention"] = {"labels": tag_labels(labels), "weights": _packed(weights)}
        return trace

    notes: list[str] = []
    with _noting_warnings(notes):
        steps = model._decode_steps(source, features)
        written = tuple(step.symbol for step in steps if step.symbol is not None)
        greedy = model._spelling.outside(list(written))
        if target is None:
            searches = model.settings.beam_search
            target = model.predict([source], tags)[0].prediction if searches else greedy
        lattice = model.lattice(source, target, features)
        [hypotheses] = model.nbest([source], tags, n=_HYPOTHESES)
        is_target = written == lattice.target
        trace = {
            "source": spelt(source),
            "target": spelt(target, separator),
            "tags": [spelt([tag]) for tag in features or []],
            "isPrediction": question.target is None,
            "sharesRows": not model.settings.autoregressive,
            "lattice": traced(model, lattice),
            "nbest": [
                {
                    "text": spelt(each.prediction, separator),
                    "logProb": finite(each.log_prob),
                    "certified": bool(each.certified),
                    "truncated": bool(each.truncated),
                    "isShown": list(each.prediction) == list(target),
                }
                for each in hypotheses
            ],
            "decode": {
                "text": spelt(greedy, separator),
                "steps": [_traced_step(step) for step in steps],
                "lattice": (
                    None if is_target else traced(model, model.lattice(source, written, features))
                ),
            },
            "snapshots": None,
            "notes": notes,
        }
        if snapshots is not None:
            stride = max(1, math.ceil(len(snapshots) * lattice._arcs.size / _SNAPSHOT_NUMBERS))
            trace["snapshots"] = [
                {"step": step, "lattice": traced(then, then.lattice(source, target, features))}
                for step, then in list(snapshots.items())[::stride]
            ]
    if len(written) >= length_limits(np.array(len(lattice.source)), limit):
        notes.append("Greedy decoding reached max_decoding_length, where its output is cut.")
    return Answer(lattice, trace, [each.prediction for each in hypotheses])


def _traced_step(step: DecodeStep) -> Trace:
    def choice(action: Action, symbol: str | None, chance: float) -> Trace:
        shown = None if symbol is None else visible(symbol)
        return {"action": int(action), "symbol": shown, "chance": float(chance)}

    chances = {(action, symbol): chance for action, symbol, chance in step.top}
    taken = choice(step.action, step.symbol, chances.get((step.action, step.symbol), 0.0))
    return {"i": step.i, "j": step.j, "q": step.q, **taken, "top": [choice(*c) for c in step.top]}
