"""Build the network that the setting `decoder` names."""

import pkgutil

from hardattn.models.network import Network
from hardattn.models.non_autoregressive import SlotDecoder, SlotNetwork
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings


def make_network(vocabularies: Vocabularies, settings: ResolvedSettings) -> Network:
    """Return a network with fresh random weights."""
    kind = pkgutil.resolve_name(f"hardattn.models.{settings.decoder_entry.class_name}")
    if issubclass(kind, SlotDecoder):
        return SlotNetwork(kind, vocabularies, settings)
    return kind(vocabularies, settings)
