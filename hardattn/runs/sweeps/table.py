"""Read a sweep's table, and average its scores."""

import io
from pathlib import Path

import pandas as pd

from hardattn.data.formats import file_content
from hardattn.errors import DataError, SettingsError, suggestion, warn
from hardattn.runs.parameters import require
from hardattn.runs.sweeps.export import unguarded

TABLE = "results.csv"
_RATES = {"accuracy": "accuracy", "wer": "WER", "symbol_error_rate": "symbol error rate"}
SCORES = (*_RATES, "edit_distance")
_NUMBERS = [*SCORES, "seconds", "seed", "models", "count"]
_NEEDED = ("language", "system", "split", "status", *SCORES)


def read_sweep(sweep_file: str | Path) -> pd.DataFrame:
    """Read the table that `hardattn sweep` wrote.

    Args:
        sweep_file: Its results.csv, or the folder that holds that file.

    Returns:
        A row for each run and scored split. docs/sweeps.md lists the columns.

    Raises:
        FileNotFoundError: There is no such table.
        DataError: The file is some other table.
    """
    require(sweep_file=sweep_file)
    path = Path(sweep_file).expanduser()
    path = path / TABLE if path.is_dir() else path
    try:
        # Read every cell as text, because "nan" is the code of a language.
        results = pd.read_csv(io.BytesIO(file_content(path)), dtype=str, keep_default_na=False)
        if missing := [name for name in _NEEDED if name not in results]:
            raise ValueError(f"it has no column {missing[0]!r}")
        results = results.fillna("").map(unguarded)
        results = results[(results != "").any(axis="columns")].reset_index(drop=True)
        for name in results.columns.intersection(_NUMBERS):
            results[name] = pd.to_numeric(results[name])
    except ValueError as error:
        raise DataError(
            f"{path} is not a table as `hardattn sweep` writes it: {str(error).strip()}. If a "
            f"spreadsheet has saved it, run the sweep with --overwrite to write {TABLE} afresh."
        ) from error
    if "chosen" in results:
        results["chosen"] = results["chosen"].str.lower() == "true"
    return results


def sweep_means(
    results: pd.DataFrame, metric: str = "accuracy", *, split: str | None = None
) -> pd.DataFrame:
    """Average a sweep's scores over its seeds, and then over its languages.

    Args:
        results: The result of `read_sweep`.
        metric: "accuracy", "wer", "symbol_error_rate" or "edit_distance".
        split: "dev" or "test". The default is test if that was scored, and otherwise dev.

    Returns:
        A row for each language and a column for each system, with rates in percent. The last row
        is the mean over the languages. It is empty for a system that lacks a language.

    Raises:
        SettingsError: The metric is unknown.
        DataError: The sweep did not score this split.
    """
    if metric not in SCORES:
        hint = suggestion(metric, SCORES)
        raise SettingsError(f"metric must be one of {', '.join(SCORES)}, not {metric!r}.{hint}")
    scored = list(results["split"].unique())
    split = split or ("test" if "test" in scored else "dev")
    if split not in scored:
        raise DataError(
            f"The table has scores for {scored}, not for {split!r}. "
            "Test scores need score_test: true in the grid."
        )
    rows = results[results["split"] == split]
    if lacking := int(rows[metric].isna().sum()):
        warn(
            f"{lacking} of {len(rows)} runs have no {split} score and are left out of the means. "
            "The column 'status' says which failed or are waiting."
        )
    means = rows.groupby(["language", "system"])[metric].mean().unstack()
    means = means.reindex(index=rows["language"].unique(), columns=rows["system"].unique())
    means = pd.concat([means, means.mean(skipna=False).to_frame("mean").T])
    scale, label = (100, f"{_RATES[metric]} (%)") if metric in _RATES else (1, "edit distance")
    return (scale * means).rename_axis(index=None, columns=f"{split} {label}")
