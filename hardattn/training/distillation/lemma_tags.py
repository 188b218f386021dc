"""Let teachers remember which inflection class each lemma of a sheet belongs to.

Hallucination redraws a stem, so it keeps a network from learning that one lemma takes another
affix than the rest. A teacher therefore gets one more tag, which names the lemma and is never
redrawn. The model has no such tags, and learns the classes from the teachers' answers.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hardattn.dataset import RawDataset
from hardattn.models.inputs import Example
from hardattn.models.vocabulary import Vocabularies
from hardattn.training.stages import Stage

_FEWEST_ROWS_PER_LEMMA = 2
_HIDDEN_SHARE = 0.25


def with_lemma_tags(data: RawDataset) -> RawDataset:
    """Add each row's lemma tag, if the data has tags. A network ignores those that it lacks."""
    if data.features is None:
        return data
    rows = zip(data.sources, data.features, strict=True)
    return replace(data, features=[[*tags, repr(source)] for source, tags in rows])


def knowing_lemmas(vocabularies: Vocabularies, data: RawDataset) -> Vocabularies:
    """Add the lemma tags of `data` to the vocabularies, if its lemmas have several rows each."""
    if len(data) < _FEWEST_ROWS_PER_LEMMA * len(set(map(tuple, data.sources))):
        return vocabularies
    return vocabularies.extended(Vocabularies.of(with_lemma_tags(data)))


class LemmaTagStage(Stage):
    """Train on rows from `with_lemma_tags`, and hide some of those tags to allow for new words."""

    def examples(self, epoch: int) -> Sequence[Example]:
        examples = list(super().examples(epoch))
        if self.data.features and self.data.features[0][-1] in self.network.vocabularies.features:
            rng = np.random.default_rng([self.settings.seed, epoch, 1])
            for row in np.flatnonzero(rng.random(len(examples)) < _HIDDEN_SHARE):
                examples[row] = examples[row]._replace(tag_ids=examples[row].tag_ids[:-1])
        return examples
