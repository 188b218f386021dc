"""Control the device, the threads and the random generators that PyTorch uses for a network."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch

from hardattn.errors import SettingsError
from hardattn.settings.limits import MAX_THREADS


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


def available_device(name: str) -> torch.device:
    """Return the device with this name, or raise `SettingsError` if this machine lacks it."""
    device = torch.device(name)
    present = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": torch.mps.device_count()}
    if (device.index or 0) >= present[device.type]:
        raise SettingsError(f"PyTorch finds no device {name!r} here: use device='cpu'.")
    return device


def keeping_random_state(device: torch.device) -> AbstractContextManager[None]:
    """Return a context that restores torch's random generators for the CPU and `device`."""
    return torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type)


def random_state(device: torch.device) -> torch.Tensor:
    """Return the state of the generator from which dropout draws on `device`."""
    if device.type == "cpu":
        return torch.get_rng_state()
    return torch.get_device_module(device).get_rng_state(device)


def set_random_state(state: torch.Tensor, device: torch.device) -> None:
    """Restore what `random_state` returned."""
    if device.type == "cpu":
        torch.set_rng_state(state)
    else:
        torch.get_device_module(device).set_rng_state(state, device)
