"""Find out what a model does on a dataset, where it doubts, and what teaching has changed."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from hardattn.alignment.guidance import adjusted_prior, check_guidance
from hardattn.analysis.alignments import each_lattice, with_links
from hardattn.analysis.correspondences import tabulate
from hardattn.dataset import RawDataset, linked_rows, select_rows
from hardattn.lattice import kernel
from hardattn.lattice.links import link_mask, links_of_path
from hardattn.lattice.paths import ranked_paths
from hardattn.models.devices import keeping_random_state, using_threads
from hardattn.models.inputs import encode_rows
from hardattn.training.fine_tuning.stage import grown
from hardattn.transducer import Transducer

_CANDIDATES = 400  # Only this many of the most doubtful pairs are searched for a rival alignment.
_PATHS_SEARCHED = 30


class Doubt(NamedTuple):
    """The most doubtful of the pairs whose alignment is uncertain at the same source symbols."""

    row: int
    probability: float  # P(its links | source, target)
    symbols: tuple[str, ...]  # The source symbols that the next best alignment links differently.
    alike: int  # The number of other doubtful pairs with those symbols.


@dataclass(frozen=True)
class Survey:
    """One model's view of its training and dev data. Each part is computed once, when needed."""

    model: Transducer
    data: RawDataset
    dev: RawDataset | None

    @cached_property
    def aligned(self) -> RawDataset:
        """The training rows with the model's own links."""
        return with_links(self.model, replace(self.data, links=None))

    @cached_property
    def doubts(self) -> list[Doubt]:
        """The uncertain alignments among the rows that have no given links, one of each kind.

        The kinds with the most doubt in total come first.
        """
        links, doubt, kinds = linked_rows(self.aligned), {}, defaultdict(list)
        open_rows = sorted(links.keys() - linked_rows(self.data).keys())
        for row, arcs in self._deciding_arcs(open_rows):
            own = arcs + link_mask(links[row], len(arcs) - 2, arcs.shape[1] - 1)[:, :, None]
            log_own, log_all = (kernel.backward(each, False)[0, 0, 0] for each in (own, arcs))
            doubt[row] = 1 - math.exp(log_own - log_all)
        for row, arcs in self._deciding_arcs(nlargest(_CANDIDATES, open_rows, doubt.__getitem__)):
            found = map(links_of_path, islice(ranked_paths(arcs), _PATHS_SEARCHED))
            if rival := next((each for each in found if each != links[row]), None):
                moved = sorted({s for s, _ in set(links[row]) ^ set(rival)})
                kinds[tuple(self.aligned.sources[row][s] for s in moved)].append(row)
        ranked = sorted(kinds, key=lambda symbols: -sum(doubt[row] for row in kinds[symbols]))
        worst = {symbols: max(kinds[symbols], key=doubt.__getitem__) for symbols in ranked}
        return [Doubt(row, 1 - doubt[row], key, len(kinds[key]) - 1) for key, row in worst.items()]

    def _deciding_arcs(self, rows: list[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each row with the arcs that choose its links: the prior's, or else the model's."""
        model, pairs = self.model, select_rows(self.aligned, rows)
        if not model.settings.alignment_prior:
            yield from ((rows[at], lattice.arcs) for at, lattice in each_lattice(model, pairs))
            return
        for at, example in enumerate(encode_rows(pairs, model.network.vocabularies)):
            source, target = pairs.sources[at], pairs.gold_targets[at]
            yield rows[at], adjusted_prior(source, target, example, model.checkpoint.conventions)

    @cached_property
    def correspondences(self) -> pd.DataFrame:
        """The table of `correspondences` for the model's own links."""
        return tabulate(self.aligned)

    @cached_property
    def dev_accuracy(self) -> float | None:
        """The share of dev rows that the model predicts, or None without dev rows."""
        with warnings.catch_warnings(action="ignore"):  # Unseen dev symbols are no news here.
            return self.model.metrics_on(self.dev).accuracy if self.dev else None

    def rows_moved_in(self, other: "Survey") -> list[int]:
        """Return the training rows that another model links differently."""
        pairs = zip(self.aligned.links or [], other.aligned.links or [], strict=True)
        return [row for row, (own, theirs) in enumerate(pairs) if own != theirs]


def check_links(model: Transducer, data: RawDataset) -> None:
    """Raise `DataError` if `fine_tune` would refuse the links of these prepared rows."""
    settings = replace(model.checkpoint.settings, alignment_prior=None)
    with using_threads(model.settings.threads), keeping_random_state(model.network.device):
        check_guidance(data, grown(model.network, settings, data), settings)
