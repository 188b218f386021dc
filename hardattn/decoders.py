"""The decoders by name. A new one is a file in models/ and a line here."""

from typing import NamedTuple


class Decoder(NamedTuple):
    # A `Network` or a `SlotDecoder` in models/; by name, since models need the settings.
    made_by: str
    slot_setting: str | None = None  # gives the number of slots; None if autoregressive


DECODERS = {
    "autoregressive": Decoder("edit_networks:AutoregressiveNetwork"),
    "fixed": Decoder("fixed:FixedDecoder", "tau"),
    "position": Decoder("position:PositionDecoder", "max_targets_per_symbol"),
    "lstm": Decoder("slot_lstm:LstmDecoder", "max_targets_per_symbol"),
    "soft": Decoder("soft:SoftNetwork"),
}
