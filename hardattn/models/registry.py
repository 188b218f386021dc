"""Build the network that the setting `decoder` names."""

from collections.abc import Callable
from functools import partial

import torch

from hardattn.errors import ModelError
from hardattn.models.autoregressive import AutoregressiveNetwork
from hardattn.models.devices import available_device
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


def trained_network(
    vocabularies: Vocabularies, settings: ResolvedSettings, weights: dict[str, torch.Tensor]
) -> Network:
    """Return a network with these weights on the settings' device, ready to predict."""
    # The initial weights are thrown away, so they must not use up the caller's random numbers.
    with torch.random.fork_rng([]):
        network = make_network(vocabularies, settings)
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise ModelError(f"The saved weights do not fit the settings: {error}") from error
    return network.to(available_device(settings.device)).eval()
