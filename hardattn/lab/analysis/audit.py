"""Finding likely annotation errors, by asking models that never saw the row."""

import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import pandas as pd

from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError, SettingsError
from hardattn.lab.analysis.checks import quietly, require_targets
from hardattn.metrics import _questions
from hardattn.settings import make_settings
from hardattn.training.recipe import short_epochs
from hardattn.transducer import Transducer

# Typos stand out long before a model is at its best, so each trains for only this many epochs,
# or on little data for this many pairs.
_EPOCHS, _LEAST_PAIRS = 3, 4000
_SMALL_AND_SILENT = {"embedding_size": 32, "hidden_size": 64, "hidden_layers": 1, "verbose": False}
_RARE_ROWS, _RARE_SHARE = 3, 0.001


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `audit` returns."""

    rows: pd.DataFrame  # the most suspect first
    rare: pd.DataFrame  # tags and symbols that few rows have

    def __repr__(self) -> str:
        return f"{self.rows.head(10)}\n\nRare tags and symbols:\n{self.rare.head(10)}"


def audit(
    data: RawDataset,
    *,
    folds: int = 3,
    sample: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> Audit:
    """Rank rows by how much likelier another form is, under a model trained on the other folds.

    A `sample` above 0 trains on and scores only that many rows; rare items are counted in all.
    `settings` are those of the models, one for each fold, which are not kept.
    """
    require_targets(data, "data")
    for name, value, least in (("folds", folds, 2), ("sample", sample, 0)):
        if not isinstance(value, Integral) or isinstance(value, bool) or value < least:
            raise SettingsError(
                f"{name} must be a whole number of at least {least}, not {value!r}."
            )
    if not isinstance(settings, Mapping | None):
        raise SettingsError(f"settings must be a dict such as {{'seed': 1}}, not {settings!r}.")
    parts = _folds(data, _sampled(data, sample), folds)
    lines: list[dict[str, object]] = []
    for held in parts:
        others = sorted(row for part in parts if part is not held for row in part)
        with quietly():  # a held-out row with an unseen symbol is just what is being looked for
            model = _trained(select_rows(data, others), settings or {})
            lines += _judged(model, data, held)
    table = pd.DataFrame(lines).sort_values(["log_odds", "row"], ascending=[False, True])
    table = table.drop(columns="tags") if data.features is None else table
    return Audit(table.reset_index(drop=True), _rare(data))


def _sampled(data: RawDataset, most: int) -> list[int]:
    """Whole sources at a time, since a word's other forms are the best evidence on each."""
    sources = sorted(set(map(tuple, data.sources)))
    random.Random(0).shuffle(sources)
    rank = {source: place for place, source in enumerate(sources)}
    rows = sorted(range(len(data)), key=lambda row: rank[tuple(data.sources[row])])
    return rows[: most or None]


def _folds(data: RawDataset, rows: list[int], count: int) -> list[list[int]]:
    """Rows that ask the same question share a fold, or a repeated error would vouch for itself."""
    questions = _questions(data.targets or [], data.sources, data.features)
    groups = defaultdict(list)
    for row in rows:
        groups[questions[row]].append(row)
    if len(groups) < 2:
        raise DataError("An audit needs at least two different rows: one is judged by the others.")
    # Dealt out in turn, so that the forms of one source fall into different folds.
    dealt = list(groups.values())
    hands = (dealt[fold::count] for fold in range(min(count, len(dealt))))
    return [[row for group in hand for row in group] for hand in hands]


def _trained(data: RawDataset, settings: Mapping[str, Any]) -> Transducer:
    epochs = short_epochs(len(data), _LEAST_PAIRS, least=_EPOCHS)
    usual = {"use_features": data.features is not None, "epochs": epochs, **_SMALL_AND_SILENT}
    if not (settings.get("decoder") or settings.get("non_autoregressive_decoder")):
        usual["autoregressive"] = True
    with tempfile.TemporaryDirectory() as folder:
        fixed = {"name": "audit", "save_path": folder, "patience": None, "snapshots": 0}
        return Transducer(make_settings(**{**usual, **settings, **fixed})).fit(data)


def _judged(model: Transducer, data: RawDataset, rows: list[int]) -> Iterator[dict[str, object]]:
    held, layout = select_rows(data, rows), model._layout
    targets = held.targets or []
    given = model.score(held.sources, targets, held.features)
    ranked = model.nbest(held.sources, held.features, n=1)
    for index, row in enumerate(rows):
        best, target = ranked[index][0], targets[index]
        stands = best.prediction == target or given[index] >= best.log_prob
        yield {
            "row": row,
            "source": layout.source_sep.join(held.sources[index]),
            "tags": ";".join(held.features[index]) if held.features else "",
            "target": layout.target_sep.join(target),
            "suggestion": layout.target_sep.join(target if stands else best.prediction),
            "log_odds": 0.0 if stands else best.log_prob - given[index],
        }


def _rare(data: RawDataset) -> pd.DataFrame:
    limit = min(max(_RARE_ROWS, _RARE_SHARE * len(data)), len(data) / 10)
    columns = {"tag": data.features, "source symbol": data.sources, "target symbol": data.targets}
    lines = []
    for kind, column in columns.items():
        found = [(item, row) for row, items in enumerate(column or []) for item in set(items)]
        counts = Counter(item for item, _ in found)
        places = defaultdict(list)
        for item, row in found:
            if counts[item] <= limit:
                places[item].append(row)
        lines += [(kind, item, len(rows), rows) for item, rows in places.items()]
    table = pd.DataFrame(lines, columns=["kind", "item", "count", "rows"])
    return table.sort_values(["count", "kind", "item"]).reset_index(drop=True)
