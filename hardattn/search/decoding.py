"""One answer per source, by the search that the settings choose."""

from collections.abc import Sequence

from hardattn.models.inputs import Example
from hardattn.models.network import Network
from hardattn.search.beam import search
from hardattn.search.greedy import Decoded, decode_greedily
from hardattn.settings import Settings


def decode(
    members: Sequence[tuple[Network, Sequence[Example]]],
    sources: Sequence[Sequence[str]],
    settings: Settings,
) -> list[Decoded]:
    limit = settings.max_decoding_length
    if not settings.beam_search:
        [(network, examples)] = members
        return decode_greedily(network, sources, examples, limit)
    found = search(members, sources, n=1, width=settings.num_beams, max_decoding_length=limit)
    return [Decoded(best.symbols, best.actions, best.truncated) for [best] in found]
