"""Build the network that the setting `decoder` names."""

from collections.abc import Callable
from functools import partial

from hardattn.models.autoregressive import AutoregressiveNetwork
from hardattn.models.fixed import FixedDecoder
from hardattn.models.network import Network
from hardattn.models.non_autoregressive import SlotNetwork
from hardattn.models.position import PositionDecoder
from hardattn.models.slot_lstm import LstmDecoder
from hardattn.models.soft import SoftNetwork
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import ResolvedSettings

NETWORKS: dict[str, Callable[[Vocabularies, ResolvedSettings], Network]] = {
    "autoregressive": AutoregressiveNetwork,
    "fixed": partial(SlotNetwork, FixedDecoder),
    "position": partial(SlotNetwork, PositionDecoder),
    "lstm": partial(SlotNetwork, LstmDecoder),
    "soft": SoftNetwork,
}


def make_network(vocabularies: Vocabularies, settings: ResolvedSettings) -> Network:
    """Return a network with fresh random weights."""
    return NETWORKS[settings.decoder](vocabularies, settings)
