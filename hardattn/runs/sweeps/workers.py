"""A sweep's workers: processes on this machine, or those of a Dask scheduler.

A run's files travel as bytes, so the workers need no shared disk.
"""

import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from loky import ProcessPoolExecutor, cpu_count
from papermill.exceptions import PapermillExecutionError

from hardattn.errors import SettingsError
from hardattn.runs.execution import execute, shareable
from hardattn.runs.sweeps.code_version import installed_version
from hardattn.settings.limits import MAX_SWEEP_RUNS
from hardattn.storage.files import write_atomically

# These are the files of a run. The answers come last, because they mark the run as finished.
RUN_FILES = "run.ipynb", "training.json", "model.safetensors", "answers.json"
NOTEBOOK, TRAINING, MODEL, ANSWERS = RUN_FILES
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")}


class Job(NamedTuple):
    """Everything that a worker needs for one run."""

    version: str
    parameters: dict[str, Any]
    files: dict[str, bytes]  # The notebook finds these in its `output_dir`.


class JobResult(NamedTuple):
    """The files that a run wrote, by name, and its error if it failed."""

    files: dict[str, bytes]
    error: str = ""


def run_job(job: Job, scratch: str) -> JobResult:
    """Run the notebook. A cell's error is returned, and any other is raised, to be tried again.

    The job works inside the folder `scratch`, which is removed even if the worker is killed.
    """
    if job.version != installed_version():
        return JobResult({}, "The worker's hardattn differs from the one that started the sweep.")
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        folder = Path(temporary).resolve()
        for name, content in job.files.items():
            write_atomically(folder / name, content)
        parameters = job.parameters | {"output_dir": str(folder)}
        try:
            execute(Path(__file__).with_name(NOTEBOOK), folder / NOTEBOOK, parameters)
        except PapermillExecutionError as error:
            files, failure = {}, f"{error.ename}: {error.evalue}"
        else:
            paths = (folder / name for name in RUN_FILES[1:])
            files, failure = {path.name: path.read_bytes() for path in paths if path.exists()}, ""
        executed = shareable(folder / NOTEBOOK, keep_code=False)
        return JobResult({NOTEBOOK: executed} | files, failure)


class Workers(NamedTuple):
    """A way to start jobs."""

    submit: Callable[[Job], Future[JobResult]]
    capacity: int  # The most jobs that may be under way at once.


@contextmanager
def local_workers(count: int | None) -> Iterator[Workers]:
    """Yield workers that are reached through pipes, since any user could connect to a port."""
    pools: dict[Future[JobResult], ProcessPoolExecutor] = {}

    def submit(job: Job) -> Future[JobResult]:
        for ended in [future for future in pools if future.done()]:
            pools.pop(ended).shutdown()
        # A killed process breaks its whole pool, so each job has a pool of its own.
        pool = ProcessPoolExecutor(1, initializer=_follow_the_command, env=_ONE_THREAD)
        pools[future := pool.submit(run_job, job, scratch)] = pool
        return future

    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Workers(submit, count or cpu_count())
        finally:
            for pool in pools.values():
                pool.shutdown(kill_workers=True)


def _follow_the_command() -> None:
    """Make this worker end with the command, even if that is killed."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # After Ctrl-C, the command ends its workers.
    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()


@contextmanager
def dask_workers(scheduler: str) -> Iterator[Workers]:
    """Yield the workers of the scheduler at this address."""
    try:
        from distributed import Client

        client = Client(scheduler)
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"--scheduler needs Dask, which is missing ({error}). Run: pip install distributed"
        ) from error
    except (OSError, ValueError) as error:
        raise OSError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that "
            "`dask scheduler` printed, or leave out --scheduler to use this machine."
        ) from error
    with client, warnings.catch_warnings():
        # Scattered data would be lost with a killed worker, so it travels in the task.
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            print("The scheduler has no workers yet: waiting for them.", flush=True)
        executor = client.get_executor(pure=False)
        yield Workers(lambda job: executor.submit(_run_on_dask, job), MAX_SWEEP_RUNS)


def _run_on_dask(job: Job) -> JobResult:
    from distributed import get_worker

    return run_job(job, get_worker().local_directory)
