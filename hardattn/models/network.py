"""What every network has: the encoders, and a forward pass that scores pairs."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from hardattn.errors import SettingsError
from hardattn.models.encoders import FeatureEncoder, SourceEncoder, Tags
from hardattn.models.inputs import Batch, Example, collate, cut_into_batches
from hardattn.models.vocabulary import Vocabularies
from hardattn.settings import Settings

_INFERENCE_BATCH = 256


class Network(nn.Module):
    """The attribute names of a network, and those of its parts, are the keys of the model file."""

    def __init__(self, vocabularies: Vocabularies, settings: Settings) -> None:
        super().__init__()
        self.vocabularies = vocabularies
        self.features = (
            FeatureEncoder(len(vocabularies.features), settings) if settings.use_features else None
        )
        self.encoder = SourceEncoder(len(vocabularies.source), settings)

    @property
    def device(self) -> torch.device:
        return self.encoder.embedding.weight.device

    def encode(self, batch: Batch) -> tuple[Tensor, Tags | None]:
        """The source states, (batch, source, 2 * hidden), and the encoded tags."""
        tags = None if self.features is None else self.features(batch.tag_ids)
        return self.encoder(batch.source_ids, tags), tags

    def forward(self, batch: Batch) -> Tensor:
        """(pairs,): log P(target | source); -inf for an unreachable target."""
        raise NotImplementedError

    def load(self, rows: int, columns: int | None) -> float:
        """The memory that m+2 rows and n+1 columns take, in ordinary lattice cells.

        Without columns, it is that of one step of decoding.
        """
        raise NotImplementedError

    def loads(self, examples: Sequence[Example]) -> list[float]:
        return [self.load(*example.copyable.shape) for example in examples]

    def batches(
        self, examples: Sequence[Example], *, decoding: bool = False
    ) -> Iterator[tuple[list[int], Batch]]:
        """Batches of similar length for inference, each with the numbers of its rows."""
        loads = (
            [self.load(len(example.source_ids), None) for example in examples]
            if decoding
            else self.loads(examples)
        )
        for rows in similar_rows(examples, loads):
            yield rows, collate([examples[row] for row in rows], self.device)


def similar_rows(examples: Sequence[Example], loads: Sequence[float]) -> Iterator[list[int]]:
    order = sorted(range(len(examples)), key=lambda row: examples[row].copyable.shape)
    return cut_into_batches(loads, order, _INFERENCE_BATCH)


def available_device(name: str) -> torch.device:
    device = torch.device(name)
    present = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": torch.mps.device_count()}
    if (device.index or 0) >= present[device.type]:
        raise SettingsError(f"PyTorch finds no device {name!r} here: use device='cpu'.")
    return device
