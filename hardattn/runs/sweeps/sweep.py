"""Run the unfinished runs of a grid, and print their progress."""

import warnings
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from functools import cached_property
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from hardattn.runs.sweeps.cluster import Workers, dask_workers, local_workers
from hardattn.runs.sweeps.grid import Grid
from hardattn.runs.sweeps.languages import read_languages
from hardattn.runs.sweeps.ledger import Ledger
from hardattn.runs.sweeps.plan import SweepRun, plan_runs
from hardattn.runs.sweeps.recipes import current_recipe
from hardattn.runs.sweeps.table import TABLE, sweep_means
from hardattn.runs.sweeps.worker import Job, JobResult
from hardattn.storage.files import locked

_HOW_TO_GO_ON = "Finished runs are kept, and the same command does the others."
_QUIET = {"verbose": False, "snapshots": 0}


class Sweep:
    """A grid with its data read. Paths start from `grid_file`'s folder."""

    def __init__(self, grid: Grid, grid_file: Path, *, overwrite: bool = False) -> None:
        self.grid, self.overwrite, home = grid, overwrite, grid_file.parent.resolve()
        self.folder = home / Path(grid.output_dir or f"results/{grid_file.stem}").expanduser()
        self.languages, self.recipe = read_languages(grid, home), current_recipe()

    @cached_property
    def ledger(self) -> Ledger:
        """The planned runs, and what the output folder held of them when this was first read."""
        planned = plan_runs(self.grid, self.languages, self.folder, self.recipe)
        return Ledger(
            self.folder, *planned, score_test=self.grid.score_test, overwrite=self.overwrite
        )

    def list_runs(self) -> None:
        """Print each run, and whether it has finished."""
        for run in self.ledger.runs:
            print("finished" if run in self.ledger.finished else "to do   ", run)
        self._announce()

    def run(self, scheduler: str | None, workers: int | None) -> int:
        """Do the unfinished runs, write the results, and return the number of failed runs."""
        # A second sweep of this folder waits here, and then finds the runs of the first.
        with locked(self.folder / TABLE):
            ledger = self.ledger
            self._announce()
            if kept := ledger.keep_earlier_results():
                print(
                    "The results so far are from another version of hardattn, so they are not "
                    f"mixed with the new ones. They are kept in {kept}.",
                    flush=True,
                )
            if ledger.waiting:
                with dask_workers(scheduler) if scheduler else local_workers(workers) as pool:
                    ledger.write_table()
                    try:
                        self._run_on(pool)
                    except KeyboardInterrupt:
                        print(f"\nStopping. {_HOW_TO_GO_ON}", flush=True)
                        raise
                    finally:
                        self._write()
            else:
                self._write()
        self._summarise()
        return len(ledger.errors)

    def _write(self) -> None:
        self.ledger.write_predictions()
        self.ledger.write_table()

    def _announce(self) -> None:
        runs, finished = len(self.ledger.runs), len(self.ledger.finished)
        print(f"{runs} run(s): {finished} finished before, {runs - finished} to do.", flush=True)
        if self.ledger.recipe != self.recipe:
            print("Another version of hardattn trained them. A new output_dir trains them afresh.")

    def _run_on(self, workers: Workers) -> None:
        ledger, tried_again = self.ledger, set()
        held_back = ledger.waiting
        running: dict[Future[JobResult], SweepRun] = {}
        # With disable=None the bar shows only in a terminal, so a log has just a line per run.
        with tqdm(total=len(held_back), unit="run", disable=None, smoothing=0) as bar:
            while held_back or running:
                unfinished = set(ledger.waiting)
                for run in [run for run in held_back if unfinished.isdisjoint(run.members)]:
                    if len(running) >= workers.capacity:
                        break
                    held_back.remove(run)
                    if lost := [member for member in run.members if member in ledger.errors]:
                        self._keep(run, JobResult({}, f"Its member failed ({lost[0]})."), bar)
                    else:
                        running[workers.submit(self._job(run))] = run
                # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    run = running.pop(future)
                    if not future.cancelled() and future.exception() and run not in tried_again:
                        tried_again.add(run)  # Its worker or its kernel may have been killed.
                        held_back.insert(0, run)
                    else:
                        self._keep(run, _result_of(future), bar)

    def _job(self, run: SweepRun) -> Job:
        models = [self.ledger.model_file(member) for member in run.members]
        if not models and self.ledger.model_file(run).exists():  # Only the test rows are new.
            models = [self.ledger.model_file(run)]
        parameters = {
            "decoder": run.decoder,
            "settings": _QUIET | run.settings | {"seed": run.seed},
            "full_training": self.grid.full_training,
        }
        return Job(self.recipe, parameters, run.language.packed, [m.read_bytes() for m in models])

    def _keep(self, run: SweepRun, outcome: JobResult, bar: tqdm) -> None:
        ledger = self.ledger
        ledger.keep(run, outcome)
        if outcome.error:
            result = "FAILED"
        elif (accuracy := ledger.dev_accuracy(run)) is None:
            result = "no dev rows to score"
        else:
            result = f"dev accuracy {accuracy:.1%}"
        done = len(ledger.finished) + len(ledger.errors)
        bar.update()
        with bar.external_write_mode():
            print(
                f"[{done}/{len(ledger.runs)}] {run}: {result} {outcome.error}".strip(), flush=True
            )
        ledger.write_table()

    def _summarise(self) -> None:
        ledger = self.ledger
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


def _result_of(future: Future[JobResult]) -> JobResult:
    try:
        return future.result()
    except CancelledError as error:
        raise OSError(f"The scheduler was lost. {_HOW_TO_GO_ON}") from error
    except Exception as error:  # Whatever went wrong in this run, the others go on.
        return JobResult({}, f"{type(error).__name__}: {error}")
