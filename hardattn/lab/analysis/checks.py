"""Checks on the models and the data that are to be looked into."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from hardattn.dataset import RawDataset
from hardattn.ensemble import Ensemble
from hardattn.errors import DataError
from hardattn.transducer import Transducer, _labelled


def require_lattice(model: object, user: str) -> Transducer:
    """`model`, if it has a lattice. `user` is the function that needs one."""
    if isinstance(model, Ensemble):
        raise DataError(f"An ensemble has no lattice of its own: give {user} one of its members.")
    if not isinstance(model, Transducer):
        raise DataError(f"{user} takes a Transducer, not {model!r}.")
    if model.settings.decoder == "soft":
        raise DataError(
            f"A soft-attention model takes no edit actions, so it has no lattice for {user}."
        )
    return model


def require_targets(data: RawDataset, name: str) -> None:
    if not _labelled(data, name):
        raise DataError(f"{name} is empty, so there is nothing to look into.")


@contextmanager
def quietly() -> Iterator[None]:
    """Without a model's remarks on its input, for when they are expected or were already made."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        yield
