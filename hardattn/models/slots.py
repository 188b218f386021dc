"""How many slots a data set needs.

Each slot writes at most one symbol, and SOS and EOS have slots too. So a pair is covered exactly
when n <= (m+2) * slots.
"""

from itertools import pairwise

import numpy as np

from hardattn.dataset import RawDataset, linked_rows
from hardattn.errors import DataError, warn
from hardattn.settings import Settings

_MOST_ROWS_NAMED = 10
_FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT = 3, 32


def _lengths(data: RawDataset) -> tuple[np.ndarray, np.ndarray]:
    return np.array(list(map(len, data.sources))), np.array(list(map(len, data.gold_targets)))


def slots_needed(data: RawDataset) -> np.ndarray:
    """Return the fewest slots with which each pair's target can be written at all."""
    m, n = _lengths(data)
    return np.ceil(n / (m + 2)).clip(min=1).astype(int)


def default_slots(data: RawDataset) -> int:
    """Return enough slots for every pair, and for nearly all to write an affix in one place."""
    m, n = _lengths(data)
    roomy = np.clip(np.ceil(np.quantile(n - m, 0.99)) + 1, _FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT)
    return int(max(roomy, slots_needed(data).max(), slots_for_links(data)))


def slots_for_links(data: RawDataset) -> int:
    """Return enough slots to insert, at one position, all that lies between two given links."""
    _, n = _lengths(data)
    linked = ([-1, *(t for _, t in links), n[row]] for row, links in linked_rows(data).items())
    return int(max((after - t for places in linked for t, after in pairwise(places)), default=1))


def report_unreachable(data: RawDataset, settings: Settings) -> None:
    """Warn about the pairs that need more slots, or raise `DataError` if all of them do."""
    if settings.slots is None:
        return
    needed = slots_needed(data)
    rows = np.flatnonzero(needed > settings.slots)
    if not len(rows):
        return
    name = settings.decoder_entry.slot_setting
    named = [
        f"row {r}: {data.sources[r]} -> {data.gold_targets[r]}" for r in rows[:_MOST_ROWS_NAMED]
    ]
    if len(rows) > len(named):
        named.append(f"and all others whose target is longer than {settings.slots} × (source + 2)")
    details = (
        f"with {name}={settings.slots}; {name}={needed.max()} is the smallest that covers them all."
    )
    if len(rows) == len(data):
        raise DataError(f"No training target can be reached {details}")
    warn(
        f"{len(rows)} of {len(data)} training targets cannot be reached {details} "
        f"They are left out ({'; '.join(named)})."
    )
