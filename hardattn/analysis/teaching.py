"""Find out what a model does on a dataset, and what teaching it has changed."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from hardattn.alignment.guidance import check_guidance
from hardattn.analysis.alignments import Doubt, with_links, worth_a_look
from hardattn.analysis.correspondences import tabulate
from hardattn.dataset import RawDataset, linked_rows
from hardattn.metrics import evaluate
from hardattn.models.devices import keeping_random_state, using_threads
from hardattn.training.fine_tuning.stage import grown
from hardattn.transducer import Transducer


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
        """The uncertain alignments among the rows that have no given links, one of each kind."""
        open_rows = sorted(linked_rows(self.aligned).keys() - linked_rows(self.data).keys())
        return worth_a_look(self.model, self.aligned, open_rows)

    @cached_property
    def correspondences(self) -> pd.DataFrame:
        """The table of `correspondences` for the model's own links."""
        return tabulate(self.aligned)

    @cached_property
    def dev_accuracy(self) -> float | None:
        """The share of dev rows that the model predicts, or None without dev rows."""
        if not (dev := self.dev):
            return None
        with warnings.catch_warnings(action="ignore"):  # Unseen dev symbols are no news here.
            answers = self.model.predict(dev.sources, dev.features)
        return evaluate(answers, dev.gold_targets, dev.sources, dev.features).accuracy

    def rows_moved_in(self, other: "Survey") -> list[int]:
        """Return the training rows that another model links differently."""
        pairs = zip(self.aligned.links or [], other.aligned.links or [], strict=True)
        return [row for row, (own, theirs) in enumerate(pairs) if own != theirs]


def check_links(model: Transducer, data: RawDataset) -> None:
    """Raise `DataError` if `fine_tune` would refuse the links of these prepared rows."""
    settings = replace(model.checkpoint.settings, alignment_prior=None)
    with using_threads(model.settings.threads), keeping_random_state(model.network.device):
        check_guidance(data, grown(model.network, settings, data), settings)
