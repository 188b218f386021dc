"""Check the models, lattices and datasets that users pass to the analyses and views."""

from typing import Any

from hardattn.dataset import RawDataset, targets_of
from hardattn.ensemble import Ensemble
from hardattn.errors import DataError
from hardattn.lattice.lattice import Lattice
from hardattn.transducer import Transducer


def require_instance(name: str, value: object, kind: type, description: str) -> None:
    """Raise a `DataError` that describes what `name` must be, unless `value` is of this kind."""
    if not isinstance(value, kind):
        raise DataError(f"{name} must be {description}, not {value!r}.")


def require_lattice(lattice: object) -> None:
    """Raise `DataError` unless the argument `lattice` is one."""
    require_instance("lattice", lattice, Lattice, "a Lattice, such as model.lattice(...) returns")


def require_edit_model(model: Any, caller: str) -> Transducer:
    """Return `model` if it has a lattice, or raise a `DataError` that names the `caller`."""
    if isinstance(model, Ensemble):
        raise DataError(f"An ensemble has no lattice: give {caller} one of its members (.models).")
    require_instance(f"The model for {caller}", model, Transducer, "a Transducer")
    if not model.settings.decoder_entry.has_lattice:
        raise DataError(
            f"A soft-attention model takes no edit actions, so it has no lattice for {caller}. "
            "Train a model with one of the other decoders."
        )
    return model


def require_edit_models(model: object, caller: str) -> list[Transducer]:
    """Return an ensemble's members that have a lattice, or a model that has one as a list."""
    if not isinstance(model, Ensemble):
        return [require_edit_model(model, caller)]
    members = [each for each in model.models if each.settings.decoder_entry.has_lattice]
    return members or [require_edit_model(model.models[0], caller)]


def require_targets(data: RawDataset, name: str) -> list[list[str]]:
    """Return the targets of the argument `name`, or raise `DataError` if it has none."""
    if not (targets := targets_of(data, name)):
        raise DataError(f"{name} is empty: pass a dataset with at least one row.")
    return targets
