"""The network for each value of the setting `decoder`."""

import pkgutil

from hardattn.decoders import DECODERS
from hardattn.models.edit_networks import SlotNetwork
from hardattn.models.network import Network
from hardattn.models.non_autoregressive import SlotDecoder
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import Settings


def make_network(vocabularies: Vocabularies, settings: Settings) -> Network:
    """A network with fresh weights, under resolved settings."""
    assert settings.decoder
    kind = pkgutil.resolve_name(f"hardattn.models.{DECODERS[settings.decoder].made_by}")
    if issubclass(kind, SlotDecoder):
        return SlotNetwork(kind, vocabularies, settings)
    return kind(vocabularies, settings)
