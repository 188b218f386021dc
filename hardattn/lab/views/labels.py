"""How actions, symbols and probabilities look, the same in every view."""

import math
import unicodedata
from collections.abc import Sequence

from hardattn.lattice.actions import Action

# From the Okabe-Ito palette, which colour-blind readers can tell apart.
COLOURS = {
    Action.DELETE: "#777777",
    Action.COPY_SHIFT: "#0072B2",
    Action.SUBSTITUTION: "#D55E00",
    Action.COPY: "#009E73",
    Action.INSERTION: "#CC79A7",
}
LETTERS = dict(zip(Action, ["D", "CS", "S", "C", "I"], strict=True))


def visible(symbol: str) -> str:
    """`symbol`, with a stand-in for whatever would otherwise not show."""
    shown = "".join(
        "␣" if c == " " else f"U+{ord(c):04X}" if unicodedata.category(c)[0] in "CZ" else c
        for c in symbol
    )
    return f"◌{shown}" if unicodedata.category(shown[0])[0] == "M" else shown


def source_labels(source: Sequence[str]) -> list[str]:
    return ["SOS", *map(visible, source), "EOS"]


def joiner(rows: Sequence[Sequence[str]]) -> str:
    """What to put between symbols: a space if any of them is longer than a character."""
    return " " if any(len(symbol) > 1 for row in rows for symbol in row) else ""


def spelt(symbols: Sequence[str], separator: str | None = None) -> str:
    """A whole word, in which marks combine and letters join; only what cannot show is replaced."""
    text = (joiner([symbols]) if separator is None else separator).join(symbols)
    return "".join(visible(c) if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def probability(log_prob: float) -> str:
    """Three digits, also for probabilities too small for a float."""
    if log_prob == -math.inf:
        return "0"
    if log_prob > math.log(1e-3):
        return f"{math.exp(log_prob):.3g}"
    exponent, rest = divmod(log_prob / math.log(10), 1)
    digits, carry = f"{10**rest:.2e}".split("e")
    return f"{digits}e{int(exponent) + int(carry)}"


def tag_labels(tags: Sequence[str | None]) -> list[str]:
    """None is the slot that attention can always turn to in place of a tag."""
    return ["no tag" if tag is None else visible(tag) for tag in tags]
