"""Do the unfinished runs of a grid, and print their progress."""

import warnings
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from hardattn.runs.sweeps.grid import read_grid
from hardattn.runs.sweeps.languages import read_languages
from hardattn.runs.sweeps.ledger import Ledger
from hardattn.runs.sweeps.plan import SweepRun
from hardattn.runs.sweeps.table import TABLE, sweep_means
from hardattn.runs.sweeps.workers import JobResult, Workers, dask_workers, local_workers
from hardattn.storage.files import locked

_HOW_TO_GO_ON = "Finished runs are kept, and the same command does the others."


def run_sweep(
    grid_file: Path, *, scheduler: str | None, workers: int | None, overwrite: bool, dry_run: bool
) -> int:
    """Do what `hardattn sweep` does with these options, and return the number of failed runs."""
    grid, home = read_grid(grid_file), grid_file.parent.resolve()
    folder = home / Path(grid.output_dir or f"results/{grid_file.stem}").expanduser()
    languages = read_languages(grid, home)
    # A second sweep of this folder waits here, and then finds the runs of the first.
    with nullcontext() if dry_run else locked(folder / TABLE):
        ledger = Ledger(grid, languages, folder, overwrite)
        runs, done = ledger.runs, len(ledger.finished)
        print(f"{len(runs)} run(s): {done} finished before, {len(runs) - done} to do.", flush=True)
        if runs[0].version != ledger.installed_version:
            print("Another version of hardattn trained them. A new output_dir trains them afresh.")
        if dry_run:
            for run in runs:
                print("finished" if run in ledger.finished else "to do   ", run)
            return 0
        if kept := ledger.keep_earlier_results():
            print(
                "The results so far are from another version of hardattn, so they are not "
                f"mixed with the new ones. They are kept in {kept}.",
                flush=True,
            )
        if ledger.waiting:
            with dask_workers(scheduler) if scheduler else local_workers(workers) as pool:
                _do_runs(ledger, pool)
        else:
            ledger.write_results()
    _summarise(ledger)
    return len(ledger.errors)


def _do_runs(ledger: Ledger, workers: Workers) -> None:
    """Save and print each run as it ends. The results are written even if the sweep is stopped."""
    ledger.write_table()
    try:
        # With disable=None the bar shows only in a terminal, so a log has just a line per run.
        ended = _ended_runs(ledger, workers)
        for run, result in tqdm(ended, total=len(ledger.waiting), disable=None, smoothing=0):
            ledger.keep(run, result)
            if result.error:
                outcome = f"FAILED {result.error}"
            elif (accuracy := ledger.dev_accuracy(run)) is None:
                outcome = "no dev rows to score"
            else:
                outcome = f"dev accuracy {accuracy:.1%}"
            done = len(ledger.finished) + len(ledger.errors)
            with tqdm.external_write_mode():
                print(f"[{done}/{len(ledger.runs)}] {run}: {outcome}", flush=True)
            ledger.write_table()
    except KeyboardInterrupt:
        print(f"\nStopping. {_HOW_TO_GO_ON}", flush=True)
        raise
    finally:
        ledger.write_results()


def _ended_runs(ledger: Ledger, workers: Workers) -> Iterator[tuple[SweepRun, JobResult]]:
    """Start each waiting run once its members have ended, and yield the runs as they end."""
    queue, tried_again = ledger.waiting, set()
    running: dict[Future[JobResult], SweepRun] = {}
    while queue or running:
        unfinished = set(ledger.waiting)
        for run in [run for run in queue if unfinished.isdisjoint(run.members)]:
            if len(running) >= workers.capacity:
                break
            queue.remove(run)
            if lost := [member for member in run.members if member in ledger.errors]:
                yield run, JobResult({}, f"Its member failed ({lost[0]}).")
            else:
                running[workers.submit(ledger.job(run))] = run
        # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            run = running.pop(future)
            if future.cancelled() or isinstance(error := future.exception(), CancelledError):
                raise OSError(f"The scheduler was lost. {_HOW_TO_GO_ON}")
            if error is None:
                yield run, future.result()
            elif run in tried_again:
                yield run, JobResult({}, f"{type(error).__name__}: {error}")
            else:  # Its worker or its kernel may have been killed.
                tried_again.add(run)
                queue.insert(0, run)


def _summarise(ledger: Ledger) -> None:
    results = pd.DataFrame(ledger.rows())
    if results["accuracy"].notna().any():
        with warnings.catch_warnings(action="ignore"):  # The failures are listed below.
            means = sweep_means(results)
        print(f"\n{means.T.to_string(float_format='{:.1f}'.format, na_rep='-')}")
    for run, error in ledger.errors.items():
        print(f"\nFAILED {run}\n  {error}")
        if (folder := ledger.folder / run.folder).exists():
            print(f"  Its notebook is in {folder}")
    print(f"\nTable: {ledger.folder / TABLE}")
    if ledger.finished:
        print(f"Predictions: {ledger.folder / 'predictions'}")
