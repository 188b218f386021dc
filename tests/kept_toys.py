"""Train each of the course's toy models once in a run of the tests, for all workers and kernels."""

import os
from contextlib import suppress
from pathlib import Path

from hardattn import Transducer, course

FOLDER_VARIABLE = "HARDATTN_TEST_TOYS"
_train_toy = course.train_toy


def train_toy(task, decoder, *, pointer=False):
    """Stand in for `course.train_toy`, whose result depends only on these arguments."""
    file = Path(os.environ[FOLDER_VARIABLE], f"{task}-{decoder}-{pointer}.safetensors")
    if file.exists():
        return Transducer.load(file)
    model = _train_toy(task, decoder, pointer=pointer)
    with suppress(FileExistsError):  # Another worker has trained it in the meantime.
        model.save(file)
    return model


def install():
    course.train_toy = train_toy
