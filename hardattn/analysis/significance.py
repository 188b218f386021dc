"""Test whether one model's lead over another is more than chance."""

import numpy as np


def permutation_p(leads: np.ndarray) -> float:
    """Return the probability of so large a total lead, for either side, if coins chose each sign.

    `leads` is (sources,): for each source, the rows that A gets right minus those that B does.
    """
    sizes = abs(leads[leads != 0]).astype(int)
    won = np.ones(1)  # won[k] is the probability that the leads which fall to A add up to k.
    for size in sizes:
        won = (np.pad(won, (0, size)) + np.pad(won, (size, 0))) / 2
    total_leads = 2 * np.arange(len(won)) - sizes.sum()
    return min(1.0, float(won[abs(total_leads) >= abs(leads.sum())].sum()))
