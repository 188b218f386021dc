"""Find likely annotation errors by cross-validation."""

import random
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from hardattn import inner
from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError
from hardattn.lab.analysis.checks import require_targets
from hardattn.metrics import input_keys
from hardattn.settings import make_settings
from hardattn.training.recipe import short_epochs
from hardattn.transducer import Transducer
from hardattn.validation import Count, checked

# Typos stand out long before a model is at its best, so each model trains for only a few epochs.
# On little data it trains for more, until it has seen about _MIN_PAIRS_SEEN pairs.
_EPOCHS, _MIN_PAIRS_SEEN = 3, 4000
_SMALL_MODEL = {"embedding_size": 32, "hidden_size": 64, "hidden_layers": 1, "verbose": False}
# A tag or symbol is rare if it occurs in at most this many rows, or in this share of all rows.
_RARE_ROWS, _RARE_SHARE = 3, 0.001

_Folds = Annotated[int, Field(ge=2, description="a whole number of at least 2")]
_SettingValues = Annotated[Mapping[str, Any], Field(description="a dict such as {'seed': 1}")]


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """The result of `audit`.

    Attributes:
        rows: Each audited row with the model's `suggestion`, and the `log_odds` of that suggestion
            against the given target. The most suspect row is first.
        rare: The tags and symbols that few rows have, with the numbers of those rows.
    """

    rows: pd.DataFrame
    rare: pd.DataFrame

    def __repr__(self) -> str:
        return f"{self.rows.head(10)}\n\nRare tags and symbols:\n{self.rare.head(10)}"


def audit(
    data: RawDataset,
    *,
    folds: int = 3,
    sample: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> Audit:
    """Rank rows by how strongly a model that never saw them prefers another target.

    Args:
        data: The rows to audit, with their targets.
        folds: The number of parts into which the rows are split. Each part is scored by a model
            that was trained on the other parts.
        sample: If above 0, only this many rows are trained on and scored. Rare tags and symbols
            are still counted in all rows.
        settings: Settings for the models, which are small by default and are never saved.

    Returns:
        The ranked rows, and the rare tags and symbols.

    Raises:
        DataError: The data has no targets, or fewer than two different rows.
        SettingsError: `folds`, `sample` or a setting is out of range.
    """
    require_targets(data, "data")
    folds, sample = checked("folds", folds, _Folds), checked("sample", sample, Count)
    settings = checked("settings", settings, _SettingValues | None) or {}
    parts = _split_into_folds(data, _sample_rows(data, sample), folds)
    lines: list[dict[str, object]] = []
    for held_out in parts:
        others = sorted(row for part in parts if part is not held_out for row in part)
        # Held-out rows often have unseen symbols, so warnings about those would only be noise.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = _train(select_rows(data, others), settings)
            lines += _score_rows(model, data, held_out)
    table = pd.DataFrame(lines).sort_values(["log_odds", "row"], ascending=[False, True])
    table = table.drop(columns="tags") if data.features is None else table
    return Audit(table.reset_index(drop=True), _rare_items(data))


def _sample_rows(data: RawDataset, count: int) -> list[int]:
    """Return `count` random rows, or all rows if it is 0, with those of one source together."""
    # The other forms of a word are the best evidence about each form, so sample whole sources.
    sources = sorted(set(map(tuple, data.sources)))
    random.Random(0).shuffle(sources)
    rank = {source: place for place, source in enumerate(sources)}
    rows = sorted(range(len(data)), key=lambda row: rank[tuple(data.sources[row])])
    return rows[: count or None]


def _split_into_folds(data: RawDataset, rows: list[int], count: int) -> list[list[int]]:
    """Split `rows` into at most `count` folds."""
    # Rows with the same source and tags share a fold, or a repeated error would confirm itself.
    keys = input_keys(data.targets or [], data.sources, data.features)
    rows_by_input = defaultdict(list)
    for row in rows:
        rows_by_input[keys[row]].append(row)
    groups = list(rows_by_input.values())
    if len(groups) < 2:
        raise DataError("An audit needs at least two different rows: pass more data or sample=0.")
    # The groups go to the folds in turn, so that the forms of one source fall into different folds.
    folds = (groups[fold::count] for fold in range(min(count, len(groups))))
    return [[row for group in fold for row in group] for fold in folds]


def _train(data: RawDataset, settings: Mapping[str, Any]) -> Transducer:
    epochs = short_epochs(len(data), _MIN_PAIRS_SEEN, least=_EPOCHS)
    defaults = {"epochs": epochs, "teachers": 0, **_SMALL_MODEL}
    forced = {"name": None, "save_path": None, "patience": None, "snapshots": 0}
    return Transducer(make_settings(**{**defaults, **settings, **forced})).fit(data)


def _score_rows(model: Transducer, data: RawDataset, rows: list[int]) -> Iterator[dict[str, Any]]:
    """Yield the line of `Audit.rows` for each of these rows."""
    held_out, layout = select_rows(data, rows), inner.spelling_of(model).layout
    sources, targets, features = held_out.sources, held_out.targets or [], held_out.features
    log_probs = model.score(sources, targets, features)
    for index, [best] in enumerate(model.nbest(sources, features, n=1)):
        target = targets[index]
        target_is_best = best.prediction == target or log_probs[index] >= best.log_prob
        yield {
            "row": rows[index],
            "source": layout.source_sep.join(sources[index]),
            "tags": ";".join(features[index]) if features else "",
            "target": layout.target_sep.join(target),
            "suggestion": layout.target_sep.join(target if target_is_best else best.prediction),
            "log_odds": 0.0 if target_is_best else best.log_prob - log_probs[index],
        }


def _rare_items(data: RawDataset) -> pd.DataFrame:
    limit = min(max(_RARE_ROWS, _RARE_SHARE * len(data)), len(data) / 10)
    columns = {"tag": data.features, "source symbol": data.sources, "target symbol": data.targets}
    rows_with = defaultdict(list)
    for kind, column in columns.items():
        for row, items in enumerate(column or []):
            for item in set(items):
                rows_with[kind, item].append(row)
    lines = [(*key, len(rows), rows) for key, rows in rows_with.items() if len(rows) <= limit]
    table = pd.DataFrame(lines, columns=["kind", "item", "count", "rows"])
    return table.sort_values(["count", "kind", "item"]).reset_index(drop=True)
