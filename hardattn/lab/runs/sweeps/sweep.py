"""Run the unfinished runs of a grid, and print their progress."""

import uuid
import warnings
from concurrent.futures import CancelledError
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from tqdm import tqdm

from hardattn.lab.runs.sweeps.grid import Grid
from hardattn.lab.runs.sweeps.languages import read_languages
from hardattn.lab.runs.sweeps.ledger import Ledger
from hardattn.lab.runs.sweeps.plan import SweepRun, plan_runs
from hardattn.lab.runs.sweeps.table import TABLE, sweep_means
from hardattn.lab.runs.sweeps.worker import Job, JobResult, run_job
from hardattn.version import __version__

if TYPE_CHECKING:
    from distributed import Client, Future

_HOW_TO_GO_ON = "Finished runs are kept, and the same command does the others."
_QUIET = {"verbose": False, "snapshots": 0}


class Sweep:
    """A grid with its data read and its runs planned. Paths start from `grid_file`'s folder."""

    def __init__(self, grid: Grid, grid_file: Path, *, overwrite: bool = False) -> None:
        self.grid, home = grid, grid_file.parent.resolve()
        folder = home / Path(grid.output_dir or f"results/{grid_file.stem}").expanduser()
        runs = plan_runs(grid, read_languages(grid, home), folder)
        self.ledger = Ledger(folder, runs, score_test=grid.score_test, overwrite=overwrite)

    def list_runs(self) -> None:
        """Print each run, and whether it has finished."""
        for run in self.ledger.runs:
            print("finished" if run in self.ledger.finished else "to do   ", run)
        self._announce()

    def run(self, scheduler: str | None, workers: int | None) -> int:
        """Do the unfinished runs, write the results, and return the number of failed runs."""
        ledger = self.ledger
        self._announce()
        if waiting := ledger.waiting:
            from hardattn.lab.runs.sweeps.cluster import connect

            with connect(scheduler, workers, len(waiting)) as client:
                ledger.write_table()
                try:
                    self._run_on(client)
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

    def _run_on(self, client: "Client") -> None:
        from distributed import as_completed

        ledger = self.ledger
        if not client.nthreads():
            print("The scheduler has no workers yet: waiting for them.", flush=True)
        held_back, completed = ledger.waiting, as_completed(loop=client.loop)
        running: dict[Future, SweepRun] = {}
        # With disable=None the bar shows only in a terminal, so a log has just a line per run.
        with tqdm(total=len(held_back), unit="run", disable=None, smoothing=0) as bar:
            while held_back or running:
                unfinished = set(ledger.waiting)
                for run in [run for run in held_back if unfinished.isdisjoint(run.members)]:
                    held_back.remove(run)
                    if lost := [member for member in run.members if member in ledger.errors]:
                        self._keep(run, JobResult({}, f"Its member failed ({lost[0]})."), bar)
                    else:
                        running[future := self._submit(client, run)] = run
                        completed.add(future)
                if running:
                    future = next(completed)
                    self._keep(running.pop(future), _result_of(future), bar)
                    future.release()

    def _submit(self, client: "Client", run: SweepRun) -> "Future":
        models = [self.ledger.model_file(member) for member in run.members]
        if not models and self.ledger.model_file(run).exists():  # Only the test rows are new.
            models = [self.ledger.model_file(run)]
        parameters = {
            "decoder": run.decoder,
            "settings": _QUIET | run.settings | {"seed": run.seed},
            "full_training": self.grid.full_training,
        }
        job = Job(__version__, parameters, run.language.packed, [m.read_bytes() for m in models])
        with warnings.catch_warnings():
            # Scattered data would be lost with a killed worker, so it travels in the task.
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(
                run_job, job, key=f"run-{uuid.uuid4().hex}", retries=1, priority=len(models)
            )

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


def _result_of(future: "Future") -> JobResult:
    try:
        return future.result()
    except CancelledError as error:
        raise OSError(f"The scheduler was lost. {_HOW_TO_GO_ON}") from error
    except Exception as error:  # Whatever went wrong in this run, the others go on.
        return JobResult({}, f"{type(error).__name__}: {error}")
