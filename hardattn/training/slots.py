"""How many slots a data set needs.

Each slot writes at most one symbol, and SOS and EOS have slots too. So a pair is covered exactly
when n <= (m+2) * slots.
"""

import warnings

import numpy as np

from hardattn.dataset import RawDataset
from hardattn.errors import DataError
from hardattn.settings import SLOT_SETTING, Settings

_MOST_ROWS_NAMED = 10
_FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT = 3, 32


def _lengths(data: RawDataset) -> tuple[np.ndarray, np.ndarray]:
    if data.targets is None:
        raise DataError("The data has no targets, so it needs no number of slots.")
    return np.array(list(map(len, data.sources))), np.array(list(map(len, data.targets)))


def slots_needed(data: RawDataset) -> np.ndarray:
    """(pairs,): the fewest slots with which each target can be written at all."""
    m, n = _lengths(data)
    return np.ceil(n / (m + 2)).clip(min=1).astype(int)


def default_slots(data: RawDataset) -> int:
    """Enough for every pair, and for nearly every pair to write its whole affix in one place."""
    m, n = _lengths(data)
    roomy = np.clip(np.ceil(np.quantile(n - m, 0.99)) + 1, _FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT)
    return int(max(roomy, slots_needed(data).max()))


def report_unreachable(data: RawDataset, settings: Settings) -> None:
    """Warn of the pairs that have too few slots, or refuse if that is all of them."""
    if settings.slots is None:
        return
    assert data.targets is not None
    needed = slots_needed(data)
    rows = np.flatnonzero(needed > settings.slots)
    if not len(rows):
        return
    name = SLOT_SETTING[str(settings.decoder)]
    named = [f"row {r}: {data.sources[r]} -> {data.targets[r]}" for r in rows[:_MOST_ROWS_NAMED]]
    if len(rows) > len(named):
        named.append(f"and all others whose target is longer than {settings.slots} × (source + 2)")
    details = (
        f"with {name}={settings.slots}; {name}={needed.max()} is the smallest that covers them all."
    )
    if len(rows) == len(data):
        raise DataError(f"No training target can be reached {details}")
    warnings.warn(
        f"{len(rows)} of {len(data)} training targets cannot be reached {details} "
        f"They are left out ({'; '.join(named)}).",
        stacklevel=4,
    )
