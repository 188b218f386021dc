"""Encoders, decoder and policy head, joined to give a lattice its arc weights."""

import math

import torch
from torch import Tensor, nn

from hardattn.errors import SettingsError
from hardattn.lattice.actions import Action
from hardattn.models.autoregressive import AutoregressiveDecoder
from hardattn.models.encoders import FeatureEncoder, SourceEncoder, Tags
from hardattn.models.inputs import Batch
from hardattn.models.policy import PolicyHead
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import Settings

DECODERS = {"autoregressive": AutoregressiveDecoder}


class Network(nn.Module):
    """The attribute names below, and those of the parts, are the keys of the model file."""

    def __init__(self, vocabularies: Vocabularies, settings: Settings) -> None:
        super().__init__()
        self.vocabularies = vocabularies
        self.features = (
            FeatureEncoder(len(vocabularies.features), settings) if settings.use_features else None
        )
        self.encoder = SourceEncoder(len(vocabularies.source), settings)
        self.decoder = DECODERS[settings.decoder](len(vocabularies.target), settings)
        self.head = PolicyHead(vocabularies.target, settings)

    @property
    def device(self) -> torch.device:
        return self.head.output.weight.device

    def encode(self, batch: Batch) -> tuple[Tensor, Tags | None]:
        """The source states, (batch, source, 2 * hidden), and the encoded tags."""
        tags = None if self.features is None else self.features(batch.tag_ids)
        return self.encoder(batch.source_ids, tags), tags

    def log_policy(self, batch: Batch) -> Tensor:
        """(states, 5): each state's log-probabilities, as `Lattice.policy` defines them."""
        hidden = self.decoder(*self.encode(batch), batch)
        masks = self.head.masks(batch.copy_ids.flatten()).index_select(0, batch.cells.source)
        return self.head.toward(self.head(hidden, masks), batch.cells.next_id)

    def forward(self, batch: Batch) -> Tensor:
        """(states, 5): arc log-weights, which is the policy less copies of the wrong symbol."""
        copies = torch.tensor([action.copies for action in Action], device=self.device)
        wrong_copies = copies & ~batch.cells.copyable[:, None]
        return self.log_policy(batch).masked_fill(wrong_copies, -math.inf)


def available_device(name: str) -> torch.device:
    device = torch.device(name)
    present = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": torch.mps.device_count()}
    if (device.index or 0) >= present[device.type]:
        raise SettingsError(f"PyTorch finds no device {name!r} here: use device='cpu'.")
    return device
