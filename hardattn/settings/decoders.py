"""What the settings know about each decoder. models/registry.py has their networks."""

from typing import Any, Literal, NamedTuple

from hardattn.errors import SettingsError
from hardattn.settings.validation import Flag, PositiveCount, checked


class DecoderEntry(NamedTuple):
    """What settings and training must know about a decoder before its network exists."""

    slot_setting: str | None = None  # The setting with its number of slots; None if it has none.
    has_lattice: bool = True  # False for a decoder that writes symbols without edit actions.
    has_heads: bool = False  # True if it uses multi-head attention.
    can_point: bool = False  # True if it can have a pointer.
    max_lr: float = 1.0  # The highest learning rate that the recipe may choose.


DECODERS = {
    "autoregressive": DecoderEntry(can_point=True),
    "fixed": DecoderEntry(slot_setting="tau"),
    "position": DecoderEntry(slot_setting="max_targets_per_symbol"),
    "lstm": DecoderEntry(slot_setting="max_targets_per_symbol"),
    # Above this learning rate, attention locks onto wrong positions before it has learnt to align.
    "soft": DecoderEntry(has_lattice=False, has_heads=True, max_lr=0.005),
}
# This maps each non-autoregressive decoder to the setting that gives its number of slots.
SLOT_SETTING = {name: entry.slot_setting for name, entry in DECODERS.items() if entry.slot_setting}
_SLOT_NAMES = sorted(set(SLOT_SETTING.values()))

# The manual has these five settings for what `Settings` holds as `decoder` and `slots`.
SPELLINGS: dict[str, Any] = {
    "decoder": Literal[*DECODERS],
    "autoregressive": Flag,
    "non_autoregressive_decoder": Literal[*SLOT_SETTING],
    **dict.fromkeys(_SLOT_NAMES, PositiveCount),
}


def in_every_spelling(decoder: str, slots: int | None) -> dict[str, Any]:
    """Return the values of the `SPELLINGS` for a decoder with this many slots."""
    own = SLOT_SETTING.get(decoder)
    return {
        "decoder": decoder,
        "autoregressive": own is None,
        "non_autoregressive_decoder": decoder if own else None,
        **{name: slots if name == own else None for name in _SLOT_NAMES},
    }


def in_one_spelling(values: dict[str, Any]) -> dict[str, Any]:
    """Replace the `SPELLINGS` by `decoder` and `slots`. Raise `SettingsError` if they disagree."""
    given = {name: checked(name, values.get(name), kind | None) for name, kind in SPELLINGS.items()}
    named, autoregressive = given["non_autoregressive_decoder"], given["autoregressive"]
    default = "position" if autoregressive is False else "autoregressive"
    decoder = given["decoder"] or named or default
    own = SLOT_SETTING.get(decoder)
    if named not in (None, decoder):
        raise SettingsError(
            f"decoder={decoder!r} and non_autoregressive_decoder={named!r} name different "
            "decoders: give only one of them."
        )
    if autoregressive not in (None, own is None):
        raise SettingsError(
            f"autoregressive={autoregressive} contradicts the {decoder!r} decoder, which needs "
            f"autoregressive={own is None}."
        )
    for name in _SLOT_NAMES:
        if name != own and given[name] is not None:
            users = " or ".join(repr(user) for user, its in SLOT_SETTING.items() if its == name)
            reason = f"is bounded by {own}" if own else "has no slots"
            raise SettingsError(
                f"{name} is set, but the {decoder!r} decoder {reason}. Leave {name} as None, or "
                f"use decoder={users}."
            )
    others = {name: value for name, value in values.items() if name not in SPELLINGS}
    return others | {"decoder": decoder, "slots": given[own] if own else None}


def settings_for(decoder: str, values: dict[str, Any]) -> dict[str, Any]:
    """Return the settings without those of other decoders, which this one does not accept."""
    foreign = set(_SLOT_NAMES) - {SLOT_SETTING.get(decoder)}
    if decoder in DECODERS and not DECODERS[decoder].can_point:
        foreign.add("pointer")
    return {name: value for name, value in values.items() if name not in foreign}
