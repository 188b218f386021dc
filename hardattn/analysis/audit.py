"""Find likely annotation errors by cross-validation."""

import hashlib
import math
import os
import random
import warnings
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from hardattn.analysis.checks import require_targets
from hardattn.analysis.rows import text_table
from hardattn.data.options import ReadOptions
from hardattn.data.outputs import Output
from hardattn.data.reader import read_file
from hardattn.dataset import Origin, RawDataset, column_letters, input_keys, place_of, select_rows
from hardattn.errors import DataError
from hardattn.models.devices import thread_count
from hardattn.settings import make_settings
from hardattn.settings.validation import Count, checked
from hardattn.training.parallel import side_by_side
from hardattn.training.progress import in_notebook
from hardattn.training.recipe import short_epochs
from hardattn.transducer import Transducer

# Typos stand out long before a model is at its best, so each model trains for only a few epochs.
# On little data it trains for more, until it has seen about _MIN_PAIRS_SEEN pairs.
_EPOCHS, _MIN_PAIRS_SEEN = 3, 4000
_SMALL_MODEL = {"embedding_size": 32, "hidden_size": 64, "hidden_layers": 1, "verbose": False}
# A tag or symbol is rare if it occurs in at most this many rows, or in this share of all rows.
_RARE_ROWS, _RARE_SHARE = 3, 0.001
_SUSPECT = math.log(10)

_Folds = Annotated[int, Field(ge=2, description="a whole number of at least 2")]
_SettingValues = Annotated[Mapping[str, Any], Field(description="a dict such as {'seed': 1}")]


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """The result of `audit`.

    Attributes:
        rows: Each audited row with the model's `suggestion`, and the `log_odds` of that suggestion
            against the given target. The most suspect row is first. `row` is its index in the
            data. If that was read from a file, `sheet`, `file_row` and `file_column` say where the
            target stands there.
        rare: The tags and symbols that few rows have, with those rows and their places.
    """

    rows: pd.DataFrame
    rare: pd.DataFrame
    _origin: Origin | None = None

    def write(
        self, path: str | os.PathLike[str], *, most: int = 100, overwrite: bool = False
    ) -> Path:
        """Write a copy of the audited file in which the suspects are marked, as a workbook.

        A suspect is a target whose suggestion is at least ten times as probable. The suggestions
        stand in new columns to the right, and the sheet "suspects" lists them by rank.

        Args:
            path: The file to write, whose name ends in .xlsx, or in .xlsm to keep macros.
            most: How many suspects to mark at most.
            overwrite: Whether to replace a file that the user made or edited, except the data.

        Returns:
            The file that was written.

        Raises:
            DataError: The name has another suffix, or the data's file has changed.
            FileExistsError: The path holds a file that may not be replaced.
        """
        from hardattn.data.sheets import marked_suspects

        path, origin, reading, cells = Path(path).expanduser(), self._origin, None, []
        if path.suffix.lower() not in (".xlsx", ".xlsm"):
            raise DataError(f"Cannot write {path}: its name must end in .xlsx or .xlsm.")
        table = self.rows[self.rows["log_odds"] >= _SUSPECT].head(checked("most", most, Count))
        if origin and origin.path:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                reading = read_file(origin.path, ReadOptions(**origin.options))
            if hashlib.sha256(reading.table.content).hexdigest() != origin.sha256:
                raise DataError(f"{origin.path} has changed since it was read: audit it again.")
            found = zip(table["row"], table["suggestion"], strict=True)
            cells = [(origin.numbers[r], origin.positions[r] or 0, text) for r, text in found]
            cells = [cell for cell in cells if cell[0]]  # Row 0 is a correction with no cell.
        # A target that the model cannot write has infinite log-odds, which a sheet cannot hold.
        listed = table.drop(columns="row" if origin else []).replace(math.inf, "infinite")
        rows = [list(listed.columns), *listed.to_dict("split")["data"]]
        inputs = [origin.path] if origin and origin.path else []
        output = Output(path, "audit", overwrite, inputs)
        return output.write(marked_suspects(reading, cells, rows, path.suffix.lower()))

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
        settings: Settings for the models, which are small by default and are never saved. With
            `threads` above 1, that many folds are audited at once.

    Returns:
        The ranked rows, and the rare tags and symbols.

    Raises:
        DataError: The data has no targets, or fewer than two different rows.
        SettingsError: `folds`, `sample` or a setting is out of range.
    """
    require_targets(data, "data")
    folds, sample = checked("folds", folds, _Folds), checked("sample", sample, Count)
    settings = checked("settings", settings, _SettingValues | None) or {}
    parts = _split_into_folds(data, rows := _sample_rows(data, sample), folds)
    threads = thread_count(make_settings(**{**_SMALL_MODEL, **settings}).threads)
    jobs, tables = [partial(_audit_fold, data, settings, rows, fold) for fold in parts], []
    for _, own in side_by_side(jobs, threads):
        tables.append(own)
        if in_notebook():
            print(f"Audited fold {len(tables)} of {len(parts)}.")
    table = pd.concat(tables).sort_values(["log_odds", "row"], ascending=[False, True])
    if origin := data.origin:
        table = table.assign(**{"sheet": origin.sheet} if origin.sheet else {})
        table["file_row"] = [origin.numbers[row] for row in table["row"]]
        table["file_column"] = [column_letters(origin.positions[row]) for row in table["row"]]
    return Audit(table.reset_index(drop=True), _rare_items(data), origin)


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
    keys = input_keys(data)
    rows_by_input = defaultdict(list)
    for row in rows:
        rows_by_input[keys[row]].append(row)
    groups = list(rows_by_input.values())
    if len(groups) < 2:
        raise DataError("An audit needs at least two different rows: pass more data or sample=0.")
    # The groups go to the folds in turn, so that the forms of one source fall into different folds.
    folds = (groups[fold::count] for fold in range(min(count, len(groups))))
    return [[row for group in fold for row in group] for fold in folds]


def _audit_fold(
    data: RawDataset, settings: Mapping[str, Any], rows: list[int], fold: list[int], _: object
) -> pd.DataFrame:
    """Train on those of `rows` that lie outside `fold`, and return the fold's `Audit.rows`."""
    train, own = select_rows(data, sorted(set(rows) - set(fold))), select_rows(data, fold)
    defaults = {"epochs": short_epochs(len(train), _MIN_PAIRS_SEEN, least=_EPOCHS), "teachers": 0}
    forced = {"name": None, "save_path": None, "patience": None, "snapshots": 0, "threads": 1}
    model = Transducer(make_settings(**{**defaults, **_SMALL_MODEL, **settings, **forced}))
    # Held-out rows often have unseen symbols, so warnings about those would only be noise.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        log_probs = model.fit(train).score(own.sources, own.gold_targets, own.features)
        answers = [best for [best] in model.nbest(own.sources, own.features, n=1)]
    notation = model.spelling.notation
    table = text_table(own, notation.source_sep, notation.target_sep)
    table.insert(0, "row", fold)
    suggestions = np.array([notation.target_sep.join(best.prediction) for best in answers], object)
    log_odds = np.array([best.log_prob for best in answers]) - log_probs
    is_better = (log_odds > 0) & (suggestions != table["target"])
    table["suggestion"] = np.where(is_better, suggestions, table["target"])
    return table.assign(log_odds=np.where(is_better, log_odds, 0.0))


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
    if data.origin:
        start = len(data.origin.name) + 2
        places = ([place_of(data, row)[start:] for row in own] for own in table["rows"])
        table["places"] = ["; ".join(dict.fromkeys(own)) for own in places]
    return table.sort_values(["count", "kind", "item"]).reset_index(drop=True)
