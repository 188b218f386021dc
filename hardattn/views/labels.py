"""The colours and labels that every view uses for actions, symbols and probabilities."""

import math
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from hardattn.lattice.actions import Action

# These colours are from the Okabe-Ito palette, which colour-blind readers can tell apart.
GREY, BLUE, ORANGE, GREEN, PINK = "#777777", "#0072B2", "#D55E00", "#009E73", "#CC79A7"
COLOURS = dict(zip(Action, [GREY, BLUE, ORANGE, GREEN, PINK], strict=True))
LETTERS = dict(zip(Action, ["D", "CS", "S", "C", "I"], strict=True))


def visible(symbol: str) -> str:
    """Return `symbol` with its spaces, control characters and lone marks made visible."""
    shown = "".join(
        "␣" if c == " " else f"U+{ord(c):04X}" if unicodedata.category(c)[0] in "CZ" else c
        for c in symbol
    )
    return f"◌{shown}" if unicodedata.category(shown[0])[0] == "M" else shown


def source_labels(source: Sequence[str]) -> list[str]:
    """Return the label of each source position, from SOS to EOS."""
    return ["SOS", *map(visible, source), "EOS"]


def separator_for(rows: Sequence[Sequence[str]]) -> str:
    """Return a space if any symbol is longer than one character, and otherwise ""."""
    return " " if any(len(symbol) > 1 for row in rows for symbol in row) else ""


def word_label(symbols: Sequence[str], separator: str | None = None) -> str:
    """Join symbols into a word. Unlike `visible`, this leaves spaces and combining marks alone."""
    text = (separator_for([symbols]) if separator is None else separator).join(symbols)
    return "".join(visible(c) if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def pair_label(source: str, target: str) -> str:
    """Join two words by an arrow. Each is isolated, so a right-to-left script cannot swap them."""
    return " → ".join(
        f"\N{FIRST STRONG ISOLATE}{word}\N{POP DIRECTIONAL ISOLATE}" for word in (source, target)
    )


def probability(log_prob: float) -> str:
    """Format a probability with three digits, even if it is too small for a float."""
    if log_prob == -math.inf:
        return "0"
    if log_prob > math.log(0.0009995):  # This rounds to 0.001.
        return f"{math.exp(log_prob):.3g}"
    return f"{Decimal(float(log_prob)).exp():.2e}"


def tag_labels(tags: Sequence[str | None]) -> list[str]:
    """Return a label for each tag. None stands for the option of attending to no tag at all."""
    return ["no tag" if tag is None else visible(tag) for tag in tags]
