"""`hardattn sweep`: do the unfinished runs of a grid, and print their means."""

import sys
import warnings
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from hardattn.errors import SettingsError
from hardattn.runs.sweeps.grid import read_grid
from hardattn.runs.sweeps.languages import read_languages
from hardattn.runs.sweeps.sweep import Sweep
from hardattn.runs.sweeps.table import TABLE, sweep_means
from hardattn.runs.sweeps.workers import dask_workers, local_workers
from hardattn.storage.files import locked


def run(flags: Namespace) -> None:
    """Do the runs, or only list them. The command fails if any run does."""
    if flags.workers is not None and flags.workers < 1:
        raise SettingsError(f"--workers is {flags.workers}, but must be 1 or more.")
    grid = read_grid(path := Path(flags.grid).expanduser())
    languages = read_languages(grid, path.parent.resolve())
    # A second sweep of this folder waits here, and then finds the runs of the first.
    with nullcontext() if flags.dry_run else locked(grid.folder / TABLE):
        sweep = Sweep(grid, languages, flags.overwrite)
        runs, left = sweep.runs, len(sweep.waiting)
        print(f"{len(runs)} run(s): {len(runs) - left} finished before, {left} to do.", flush=True)
        if runs[0].version != sweep.installed_version:
            print("Another version of hardattn trained them. A new output_dir trains them afresh.")
        if flags.dry_run:
            print(*(f"{'finished' if run.scores else 'to do':8} {run}" for run in runs), sep="\n")
            return
        sweep.keep_earlier_results()
        workers = dask_workers(flags.scheduler) if flags.scheduler else local_workers(flags.workers)
        sweep.do_runs(workers)
    _summarise(sweep)


def _summarise(sweep: Sweep) -> None:
    if (table := sweep.table())["accuracy"].notna().any():
        with warnings.catch_warnings(action="ignore"):  # The failures are listed below.
            means = sweep_means(table.astype({"accuracy": float}))
        print(f"\n{means.T.to_string(float_format='{:.1f}'.format, na_rep='-')}")
    for run in (failed := [run for run in sweep.runs if run.error]):
        print(f"\nFAILED {run}\n  {run.error}")
        if (folder := sweep.folder / run.folder).exists():
            print(f"  Its notebook is in {folder}")
    print(f"\nTable: {sweep.folder / TABLE}")
    if len(failed) < len(sweep.runs):
        print(f"Predictions: {sweep.folder / 'predictions'}")
    if failed:
        sys.exit(f"hardattn: {len(failed)} run(s) failed. The same command tries them again.")
