"""The decoders by name. A new one is a file in models/ and a line here."""

from typing import NamedTuple


class Decoder(NamedTuple):
    # A `Network` or a `SlotDecoder` in models/; by name, since models need the settings.
    made_by: str
    slot_setting: str | None = None  # gives the number of slots; None if autoregressive
    highest_lr: float = 1.0  # a cap on the recipe's learning rate


DECODERS = {
    "autoregressive": Decoder("edit_networks:AutoregressiveNetwork"),
    "fixed": Decoder("fixed:FixedDecoder", "tau"),
    "position": Decoder("position:PositionDecoder", "max_targets_per_symbol"),
    "lstm": Decoder("slot_lstm:LstmDecoder", "max_targets_per_symbol"),
    # Above this rate, attention locks onto wrong positions before it has learnt to align.
    "soft": Decoder("soft:SoftNetwork", highest_lr=0.005),
}
