"""Start a Dask cluster on this machine, or connect to a running scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardattn.errors import SettingsError

try:
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster
except ModuleNotFoundError as error:
    raise SettingsError(
        f"Sweeps need Dask, which is not installed ({error}). Run: pip install distributed"
    ) from error

_LOOPBACK = "127.0.0.1"


def local_cluster(workers: int) -> LocalCluster:
    """Start a cluster that listens only on loopback, since anyone who connects can run code."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=0,  # Dask cannot see the kernels, which use most of the memory.
        host=_LOOPBACK,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
    )


@contextmanager
def connect(scheduler: str | None, workers: int | None, runs: int) -> Iterator[Client]:
    """Yield a client of `scheduler`, or else of a local cluster with at most a worker per run."""
    if scheduler is None:
        with local_cluster(min(workers or CPU_COUNT, runs)) as cluster, Client(cluster) as client:
            yield client
        return
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise OSError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that "
            "`dask scheduler` printed, or leave out --scheduler to use this machine."
        ) from error
    with client:
        yield client
