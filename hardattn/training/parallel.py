"""Run independent jobs side by side, each in a process of its own and on one thread."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Any, TypeVar

from hardattn.models.devices import using_threads

Result = TypeVar("Result")
# A job is given a function to call after each of its steps.
Job = Callable[[Callable[[], None]], Result]

_SECONDS_BETWEEN_REPORTS = 0.25
_IDLE_SECONDS = 10  # A worker whose parent was killed ends after waiting this long for a job.
_steps: Any = None  # In a worker, this semaphore counts the steps that are not yet reported.


def side_by_side(
    jobs: Sequence[Job[Result]], workers: int, on_step: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, Result]]:
    """Yield each job's index and result as soon as it ends. At most `workers` jobs run at once.

    The results do not depend on `workers`. `on_step` is called in this process for every step.
    """
    workers = min(workers, len(jobs))
    # A worker of the caller's own pool may not start processes.
    if workers < 2 or multiprocessing.current_process().daemon:
        for index, job in enumerate(jobs):
            with using_threads(1):
                result = job(on_step)
            yield index, result
        return
    # Unlike the standard library's pool, loky's does not run the user's script again in a worker.
    from loky import ProcessPoolExecutor
    from loky.backend import get_context

    steps = get_context().Semaphore(0)
    pool = ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, initializer=_join, initargs=(steps,))
    try:
        running = {pool.submit(_work, job): index for index, job in enumerate(jobs)}
        while running:
            ended, _ = wait(running, _SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED)
            while steps.acquire(False):
                on_step()
            yield from ((running.pop(future), future.result()) for future in ended)
    finally:
        pool.shutdown(kill_workers=True)


def _join(steps: Any) -> None:
    global _steps
    _steps = steps
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # After Ctrl-C, the parent ends its workers.


def _work(job: Job[Result]) -> Result:
    with using_threads(1):
        return job(_steps.release)
