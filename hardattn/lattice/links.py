"""Links, which are an alignment as linguists write it, and how they relate to paths.

A link (s, t) says that source symbol s corresponds to target symbol t, both counted from 0. A path
links a source symbol to the first symbol that it copies or substitutes there. Whatever else it
writes stands against a gap. Several paths can spell the same links, such as CopyShift and Copy
followed by Delete.
"""

from collections.abc import Sequence

import numpy as np

from hardattn.dataset import Links
from hardattn.lattice.actions import ADVANCING, WRITING, Action

LINKING = [Action.COPY_SHIFT, Action.SUBSTITUTION, Action.COPY]


def links_of_path(actions: Sequence[Action]) -> Links:
    """Return the links that a complete path spells."""
    links: Links = []
    source_length = sum(action.advances for action in actions) - 2
    s, t = -1, 0  # SOS comes before source symbol 0.
    for action in actions:
        if action in LINKING and 0 <= s < source_length and not (links and links[-1][0] == s):
            links.append((s, t))
        s, t = s + action.advances, t + action.writes
    return links


def link_mask(links: Links, m: int, n: int) -> np.ndarray:
    """Return the (m+2, n+1, 5) log-weights that keep exactly the paths that spell `links`.

    An arc has weight 0 if such a path may take it, and -inf otherwise.
    """
    mask = np.zeros((m + 2, n + 1, len(Action)), dtype=np.float32)
    mask[1:-1, :, LINKING] = -np.inf
    for s, t in links:
        mask[s + 1, t + 1 :] = 0  # After its link, a source symbol may write anything.
        mask[s + 1, : t + 1, Action.DELETE] = -np.inf
    for s, t in links:
        mask[:, t, WRITING] = -np.inf
        mask[s + 1, t, LINKING] = 0
    return mask


def link_bonus(scores: np.ndarray) -> np.ndarray:
    """Turn (m, n) link scores into (m+2, n+1, 5) log-weights that add up a path's link scores.

    A path that goes on to substitute after a Copy also collects that second score.
    """
    m, n = scores.shape
    bonus = np.zeros((m + 2, n + 1, len(Action)), dtype=np.float32)
    bonus[1:-1, :-1, LINKING] = scores[..., None]
    # Every path leaves each row once, so this shifts all paths alike, and keeps the loss positive.
    bonus[..., ADVANCING] -= bonus.max(axis=(1, 2), keepdims=True)
    return bonus


def aligned_columns(links: Links, m: int, n: int) -> list[tuple[int | None, int | None]]:
    """Lay out an alignment as columns (s, t), with None for a gap. Deletions precede insertions."""
    columns: list[tuple[int | None, int | None]] = []
    next_s = next_t = 0
    for s, t in [*links, (m, n)]:
        columns += [(deleted, None) for deleted in range(next_s, s)]
        columns += [(None, inserted) for inserted in range(next_t, t)]
        columns.append((s, t))
        next_s, next_t = s + 1, t + 1
    return columns[:-1]
