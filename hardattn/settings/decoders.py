"""What the settings know about each decoder. models/registry.py has their networks."""

from typing import NamedTuple


class DecoderEntry(NamedTuple):
    """What settings and training must know about a decoder before its network exists."""

    slot_setting: str | None = None  # The setting with its number of slots; None if it has none.
    has_lattice: bool = True  # False for a decoder that writes symbols without edit actions.
    has_heads: bool = False  # True if it uses multi-head attention.
    max_lr: float = 1.0  # The highest learning rate that the recipe may choose.


DECODERS = {
    "autoregressive": DecoderEntry(),
    "fixed": DecoderEntry(slot_setting="tau"),
    "position": DecoderEntry(slot_setting="max_targets_per_symbol"),
    "lstm": DecoderEntry(slot_setting="max_targets_per_symbol"),
    # Above this learning rate, attention locks onto wrong positions before it has learnt to align.
    "soft": DecoderEntry(has_lattice=False, has_heads=True, max_lr=0.005),
}
