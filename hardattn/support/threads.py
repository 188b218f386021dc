"""Control how many threads PyTorch uses while hardattn works."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from hardattn.support.limits import MAX_THREADS


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """Run a block on this many threads, and then restore the caller's thread count.

    PyTorch's own default is a thread per core. That gains little on networks this small, and when
    another program needs a core too, the threads wait for each other and training becomes many
    times slower.
    """
    wanted, before = thread_count(threads), torch.get_num_threads()
    if wanted != before:
        torch.set_num_threads(wanted)
    try:
        yield
    finally:
        if wanted != before:
            torch.set_num_threads(before)


def thread_count(threads: int | None) -> int:
    """Return `threads`. None means the count in OMP_NUM_THREADS, or else one."""
    # OpenMP allows a list such as "4,2", whose first number is for the outermost level.
    first = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return threads or (min(max(1, int(first)), MAX_THREADS) if first.isdecimal() else 1)
