"""A sweep's tidy table, and its means."""

import io
import warnings
from pathlib import Path

import pandas as pd

from hardattn.errors import DataError, SettingsError, suggestion
from hardattn.files import write_atomically
from hardattn.lab.runs.parameters import require
from hardattn.lab.runs.sweeps.export import as_csv, unguarded

TABLE = "results.csv"
FINISHED, FAILED = "finished", "failed"
_RATES = {"accuracy": "accuracy", "wer": "WER", "symbol_error_rate": "symbol error rate"}
SCORES = (*_RATES, "edit_distance")
_NUMBERS = [*SCORES, "seconds", "seed", "models", "count"]
_NEEDED = ("language", "system", "split", "status", *SCORES)


def write_sweep(results: pd.DataFrame, path: Path) -> None:
    write_atomically(path, as_csv(results))


def read_sweep(sweep_file: str | Path) -> pd.DataFrame:
    """The table of `hardattn sweep`, from its results.csv or from the folder that holds that."""
    require("a path", sweep_file=sweep_file)
    path = Path(sweep_file).expanduser()
    path = path / TABLE if path.is_dir() else path
    if not path.is_file():
        raise FileNotFoundError(f"There is no sweep table {path} (looked for {path.resolve()}).")
    try:
        # As text, since "nan" is a language.
        results = pd.read_csv(io.BytesIO(path.read_bytes()), dtype=str, keep_default_na=False)
        if missing := [name for name in _NEEDED if name not in results]:
            raise ValueError(f"it has no column {missing[0]!r}")
        results = results.fillna("").map(unguarded)
        results = results[(results != "").any(axis="columns")].reset_index(drop=True)
        for name in results.columns.intersection(_NUMBERS):
            results[name] = pd.to_numeric(results[name])
    except ValueError as error:
        raise DataError(
            f"{path} is not a table as `hardattn sweep` writes it: {str(error).strip()}. If a "
            f"spreadsheet has saved it, run the sweep again, which writes {TABLE} afresh."
        ) from error
    if "chosen" in results:
        results["chosen"] = results["chosen"].str.lower() == "true"
    return results


def sweep_means(
    results: pd.DataFrame, metric: str = "accuracy", *, split: str | None = None
) -> pd.DataFrame:
    """Language by system, averaged over seeds; the last row is the mean over the languages.

    Rates are in percent. `split` is by default test if that was scored, and otherwise dev.
    A system that lacks a language has no mean, as that could not be compared with the others.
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
        warnings.warn(
            f"{lacking} of {len(rows)} runs have no {split} score and are left out of the means. "
            "The column 'status' says which failed or are waiting.",
            stacklevel=2,
        )
    means = rows.groupby(["language", "system"])[metric].mean().unstack()
    means = means.reindex(index=rows["language"].unique(), columns=rows["system"].unique())
    means = pd.concat([means, means.mean(skipna=False).to_frame("mean").T])
    if metric in _RATES:
        return (100 * means).rename_axis(index=None, columns=f"{split} {_RATES[metric]} (%)")
    return means.rename_axis(index=None, columns=f"{split} edit distance")
