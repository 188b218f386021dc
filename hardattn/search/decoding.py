"""Find one answer per source, greedily or by beam search."""

from collections.abc import Sequence

import torch

from hardattn.models.inputs import Example
from hardattn.models.network import Decoded, Network
from hardattn.search.beam import Member, beam_search, length_limits


@torch.no_grad()
def decode_greedily(
    network: Network,
    examples: Sequence[Example],
    sources: Sequence[Sequence[str]],
    max_length: int | None,
) -> list[Decoded]:
    """Decode in batches, always taking the most probable action."""
    decoded: dict[int, Decoded] = {}
    for rows, batch in network.batches(examples, decoding=True):
        limits = length_limits(batch.shapes[:, 0] - 2, max_length)
        answers = network.decode_greedily(batch, [sources[row] for row in rows], limits)
        decoded.update(zip(rows, answers, strict=True))
    return [decoded[row] for row in range(len(examples))]


def decode_with_beam(
    members: Sequence[Member], sources: Sequence[Sequence[str]], width: int, max_length: int | None
) -> list[Decoded]:
    """Return the most probable string that a beam of `width` prefixes finds for each source."""
    found = beam_search(members, sources, n=1, width=width, max_length=max_length)
    return [Decoded(best.symbols, best.actions, best.truncated) for [best] in found]
