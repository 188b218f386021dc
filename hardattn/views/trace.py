"""Convert lattices and decoding steps to *traces*: the JSON that the scripts in web/ draw.

web/types.js describes each key. JSON has no NaN or infinity, so null stands for those.
"""

import base64
import math
from typing import Any

import numpy as np

from hardattn.answering.running_text import Hypothesis
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.search.inspection import DecodeStep
from hardattn.views.labels import visible, word_label

Trace = dict[str, Any]


def finite(value: float) -> float | None:
    """Return `value`, or None if it is NaN or infinite."""
    return float(value) if math.isfinite(value) else None


def pack_array(array: np.ndarray) -> dict[str, str]:
    """Return an array's bytes as base64, in the smallest type that holds its values exactly."""
    kind = "u1" if array.dtype == np.uint8 else "f4"
    if not np.array_equal(array.astype(kind), array):
        kind = "f8"
    return {"type": kind, "base64": base64.b64encode(array.astype(f"<{kind}").tobytes()).decode()}


def trace_lattice(lattice: Lattice) -> Trace:
    """Return a lattice's symbols, policy and open arcs. The script computes the rest from those."""
    return {
        "source": [visible(symbol) for symbol in lattice.source],
        "target": [visible(symbol) for symbol in lattice.target],
        "slots": lattice.arcs.shape[2],
        "logPolicy": pack_array(lattice.log_policy),
        "open": pack_array(np.packbits(lattice.arcs > -np.inf, axis=-1, bitorder="little")),
    }


def trace_hypothesis(entry: Hypothesis, separator: str, target: list[str]) -> Trace:
    """Return one entry of the n-best list of an explorer that shows this target."""
    marks = {"certified": bool(entry.certified), "truncated": bool(entry.truncated)}
    word = {"symbols": entry.prediction, "text": word_label(entry.prediction, separator)}
    return word | marks | {"logProb": finite(entry.log_prob), "isShown": entry.prediction == target}


def trace_step(step: DecodeStep) -> Trace:
    """Return one step of greedy decoding, with the most probable actions of its state."""

    def choice(action: Action, symbol: str | None, probability: float) -> Trace:
        label = symbol and visible(symbol)
        return {"action": int(action), "symbol": label, "probability": float(probability)}

    probabilities = {(action, symbol): probability for action, symbol, probability in step.top}
    taken = choice(step.action, step.symbol, probabilities.get((step.action, step.symbol), 0.0))
    return {"i": step.i, "j": step.j, "q": step.q, **taken, "top": [choice(*c) for c in step.top]}
