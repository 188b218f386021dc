"""Write a model file, replacing only an earlier model of the same run."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from hardattn.errors import without_traceback
from hardattn.storage.files import require_regular_file, write_atomically
from hardattn.storage.migrations import resolved_id, run_in
from hardattn.storage.model_file import ModelFile, members_in, read_metadata


def save_model(file: ModelFile, path: Path, *, overwrite: bool) -> None:
    """Write `file` to `path`. Unless `overwrite` is True, `check_replaceable` must allow that."""
    require_regular_file(path)
    content = file.to_bytes()
    if not overwrite:
        if not path.exists():
            # If another process creates the file first, it is judged below like any other.
            with suppress(FileExistsError):
                return write_atomically(path, content, replace=False)
        check_replaceable(path, file.metadata)
    write_atomically(path, content)


def check_replaceable(path: Path, new: dict[str, Any]) -> None:
    """Raise `FileExistsError` unless a model with the metadata `new` may replace `path`."""
    if not holds_run(path, new):
        problem = "exists and is not from this run (its data or settings differ)"
    elif is_finished(read_metadata(path)) and not is_finished(new):
        problem = "holds the finished model of this run, and this one is only partly trained"
    else:
        return
    advice = "Choose another name, or pass overwrite=True to replace it."
    raise without_traceback(FileExistsError(f"{path} {problem}. {advice}"))


def holds_run(path: Path, new: dict[str, Any]) -> bool:
    """Return whether `path` holds a model, or an ensemble, of the same run as the metadata.

    Another call that resolves to the same settings counts too, since it trains the same model.
    """
    with suppress(FileNotFoundError, AttributeError, KeyError, TypeError, ValueError):
        old = read_metadata(path)
        return ("members" in old) == ("members" in new) and all(
            run_in(saved) == run_in(model) or resolved_id(saved) == resolved_id(model)
            for saved, model in zip(members_in(old), members_in(new), strict=True)
        )
    return False


def is_finished(metadata: dict[str, Any]) -> bool:
    """Return whether every model that the metadata describes was trained to its end."""
    return all(model.get("finished", True) for model in members_in(metadata))
