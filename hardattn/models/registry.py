"""The network for each value of the setting `decoder`."""

from collections.abc import Callable
from functools import partial

from hardattn.models.edit_networks import AutoregressiveNetwork, SlotNetwork
from hardattn.models.fixed import FixedDecoder
from hardattn.models.network import Network
from hardattn.models.position import PositionDecoder
from hardattn.models.slot_lstm import LstmDecoder
from hardattn.models.soft import SoftNetwork
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import Settings

NETWORKS: dict[str, Callable[[Vocabularies, Settings], Network]] = {
    "autoregressive": AutoregressiveNetwork,
    "fixed": partial(SlotNetwork, FixedDecoder),
    "position": partial(SlotNetwork, PositionDecoder),
    "lstm": partial(SlotNetwork, LstmDecoder),
    "soft": SoftNetwork,
}


def make_network(vocabularies: Vocabularies, settings: Settings) -> Network:
    """A network with fresh weights, under resolved settings."""
    assert settings.decoder
    return NETWORKS[settings.decoder](vocabularies, settings)
