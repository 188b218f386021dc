"""The teachers of distillation: how one is trained, and how they agree on an answer.

Models that read in opposite directions make different errors (Liu et al. 2016), so every second
teacher reads and writes its words from right to left.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from hardattn.dataset import RawDataset, select_rows
from hardattn.models.devices import keeping_random_state
from hardattn.models.inputs import Example, encode_rows
from hardattn.models.network import Network
from hardattn.models.vocabulary import Vocabularies
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import log_mean, score_pairs
from hardattn.settings import ResolvedSettings
from hardattn.storage.checkpoint import Weights
from hardattn.training.analogy import Bundle, Proportion, Votes, Word, votes
from hardattn.training.recipe import tier_for, untrained_network
from hardattn.training.stages import Stage
from hardattn.training.trainer import Trainer

# These are added to an answer's probability and to its votes, so that neither alone rules it out.
_LEAST_PROBABILITY, _LEAST_VOTES = 0.003, 0.03


def mirrored(data: RawDataset) -> RawDataset:
    """Return the rows with their sources and targets reversed."""
    targets = data.targets and [target[::-1] for target in data.targets]
    return RawDataset([source[::-1] for source in data.sources], targets, data.features)


class _RightToLeftStage(Stage):
    def encode(self, data: RawDataset) -> list[Example]:
        return super().encode(mirrored(data))


def teacher_settings(settings: ResolvedSettings, pairs: int) -> ResolvedSettings:
    """Return the settings of an extra teacher. On little data, narrow teachers do better."""
    width, heads = tier_for(settings, pairs).teacher_width, settings.num_heads or 1
    size = heads * max(1, round(width * settings.hidden_size / heads))
    return replace(settings, hidden_size=size, lr=settings.lr / width)


def train_teacher(
    vocabularies: Vocabularies,
    settings: ResolvedSettings,
    data: RawDataset,
    right_to_left: bool,
    on_step: Callable[[], None],
) -> Weights:
    """Train a teacher from the seed in `settings`, and return its weights."""
    # A teacher passes on only its strings, so its alignments need no guidance.
    settings, data = replace(settings, alignment_prior=None), replace(data, links=None)
    with keeping_random_state(device := torch.device(settings.device)):
        torch.manual_seed(settings.seed)
        network = untrained_network(vocabularies, settings, len(data)).to(device)
        stage = (_RightToLeftStage if right_to_left else Stage)(network, settings, data)
        trainer = Trainer([stage], show=lambda progress: None if progress.finished else on_step())
        trainer.train()
    return trainer.result().weights


class Teacher(NamedTuple):
    """A trained network. Its methods take and return words in their usual direction."""

    network: Network
    right_to_left: bool

    def answers(self, data: RawDataset, limit: int) -> list[Word | None]:
        """Decode each row greedily. An answer of more than `limit` symbols is None."""
        data, step = (mirrored(data), -1) if self.right_to_left else (data, 1)
        examples = encode_rows(data, self.network.vocabularies)
        decoded = decode_greedily(self.network, examples, data.sources, limit)
        return [None if each.truncated else tuple(each.symbols[::step]) for each in decoded]

    def scores(self, data: RawDataset) -> np.ndarray:
        """Return (pairs,) log P(target | source)."""
        data = mirrored(data) if self.right_to_left else data
        return score_pairs(self.network, encode_rows(data, self.network.vocabularies))


def agreed_answers(
    teachers: Sequence[Teacher], data: RawDataset, limit: int, new: dict[Bundle, list[Proportion]]
) -> list[Word | None]:
    """Return the teachers' answer to each row, or None if none of them ends within `limit`.

    An answer wins if more than half of them give it and, under a `new` bundle, analogy agrees.
    Otherwise they score every answer that was given. Its mean probability and its votes decide.
    """
    chosen: list[Word | None] = [None] * len(data)
    rows: list[int] = []
    candidates: list[Word] = []
    by_analogy = _votes_by_analogy(teachers, data, limit, new) if new else [{}] * len(data)
    for row, given in enumerate(zip(*(t.answers(data, limit) for t in teachers), strict=True)):
        counts = Counter(answer for answer in given if answer is not None)
        majority = [answer for answer in counts if 2 * counts[answer] > len(teachers)]
        if majority and list(by_analogy[row])[:1] in ([], majority):
            [chosen[row]] = majority
        else:
            own = dict.fromkeys([*counts, *by_analogy[row]])
            rows += [row] * len(own)
            candidates += own
    disputed = select_rows(data, rows)
    pairs = RawDataset(disputed.sources, candidates, disputed.features)
    probabilities = np.exp(log_mean(np.array([teacher.scores(pairs) for teacher in teachers])))
    weights = np.array([by_analogy[r].get(c, 0) for r, c in zip(rows, candidates, strict=True)])
    scores = np.sqrt(probabilities + _LEAST_PROBABILITY) * (weights + _LEAST_VOTES)
    for index in np.argsort(scores, kind="stable"):  # Each row's best candidate comes last.
        chosen[rows[index]] = candidates[index]
    return chosen


def _votes_by_analogy(
    teachers: Sequence[Teacher], data: RawDataset, limit: int, new: dict[Bundle, list[Proportion]]
) -> list[Votes]:
    """Let the teachers inflect each word under known bundles, and solve its row's proportions."""
    proportions = [new.get(tuple(tags), []) for tags in data.features or []]
    rows = list(zip(map(tuple, data.sources), proportions, strict=True))
    cells = list(dict.fromkeys((word, b) for word, own in rows for each in own for b in each[1:]))
    asked = RawDataset([word for word, _ in cells], None, [bundle for _, bundle in cells])
    forms: dict[Word, dict[Bundle, Word | None]] = defaultdict(dict)
    for (word, bundle), form in zip(cells, agreed_answers(teachers, asked, limit, {}), strict=True):
        forms[word][bundle] = form
    return [votes(own, forms[word]) for word, own in rows]
