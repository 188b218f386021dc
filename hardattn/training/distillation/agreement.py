"""How teachers agree on the answer to a synthetic source."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from hardattn.dataset import RawDataset, select_rows
from hardattn.search.scoring import log_mean
from hardattn.training.analogy import Bundle, NewBundles, Symbols, Votes, votes
from hardattn.training.distillation.teachers import Teacher

# These are added to an answer's probability and to its votes, so that neither alone rules it out.
_LEAST_PROBABILITY, _LEAST_VOTES = 0.003, 0.03


def agreed_answers(
    teachers: Sequence[Teacher], data: RawDataset, limit: int, new: NewBundles
) -> list[Symbols | None]:
    """Return the teachers' answer to each row, or None if none of them ends within `limit`.

    An answer wins if more than half of them give it and, under a `new` bundle, analogy agrees.
    Otherwise they score every answer that was given. Its mean probability and its votes decide.
    """
    chosen: list[Symbols | None] = [None] * len(data)
    rows: list[int] = []
    candidates: list[Symbols] = []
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
    teachers: Sequence[Teacher], data: RawDataset, limit: int, new: NewBundles
) -> list[Votes]:
    """Let the teachers inflect each word under known bundles, and solve its row's proportions."""
    proportions = [new.get(tuple(tags), []) for tags in data.features or []]
    rows = list(zip(map(tuple, data.sources), proportions, strict=True))
    cells = list(dict.fromkeys((word, b) for word, own in rows for each in own for b in each[1:]))
    asked = RawDataset([word for word, _ in cells], None, [bundle for _, bundle in cells])
    forms: dict[Symbols, dict[Bundle, Symbols | None]] = defaultdict(dict)
    for (word, bundle), form in zip(cells, agreed_answers(teachers, asked, limit, {}), strict=True):
        forms[word][bundle] = form
    return [votes(own, forms[word]) for word, own in rows]
