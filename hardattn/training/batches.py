"""Which rows train together."""

from collections.abc import Sequence

import numpy as np

from hardattn.models.inputs import Example, cut_into_batches

# Lengths are blurred by this many symbols, so that batches differ from epoch to epoch.
_LENGTH_NOISE = 3.0


def plan_epoch(
    examples: Sequence[Example], loads: Sequence[float], size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Every row once, in shuffled batches of similar length."""
    lengths = np.array([len(example.source_ids) for example in examples])
    order = np.argsort(lengths + rng.uniform(0, _LENGTH_NOISE, len(lengths)))
    batches = [np.array(rows) for rows in cut_into_batches(loads, order.tolist(), size)]
    return [batches[index] for index in rng.permutation(len(batches))]
