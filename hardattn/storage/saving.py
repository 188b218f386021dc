"""Write a model file without losing the file that is already at its path."""

import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardattn.errors import ModelError, without_traceback
from hardattn.storage.files import keep_a_copy, write_atomically
from hardattn.storage.identity import same_call
from hardattn.storage.model_file import RELEASE, ModelFile, read_file, read_metadata


def save_model(file: ModelFile, path: Path, *, overwrite: bool) -> None:
    """Write `file` to `path`. A model of the same call from another release is kept beside it.

    Raises:
        FileExistsError: `overwrite` is False, and `path` holds anything else but the same run.
    """
    if path.is_dir():
        raise without_traceback(
            IsADirectoryError(f"{path} is a folder: name a file, such as model.safetensors.")
        )
    content = file.to_bytes()
    if not overwrite:
        if not path.exists():
            # If another process creates the file first, it is judged below like any other.
            with suppress(FileExistsError):
                return write_atomically(path, content, replace=False)
        old = check_replaceable(path, file.metadata)
        same_run = old["run_id"] == file.metadata["run_id"]
        if not same_run or not (RELEASE.items() <= old.items() or _has_weights(path, file)):
            _keep_a_copy(path)
    write_atomically(path, content)


def check_replaceable(path: Path, new: dict[str, Any]) -> dict[str, Any]:
    """Return the metadata at `path`, or raise `FileExistsError` if `new` may not replace it."""
    advice = "Choose another name, or pass overwrite=True to replace it."
    with suppress(ModelError, FileNotFoundError, AttributeError, KeyError, TypeError):
        old = read_metadata(path)
        if old["run_id"] == new["run_id"] and _finished(old) and not _finished(new):
            raise without_traceback(
                FileExistsError(
                    f"{path} holds the finished model of this run, and this one is only partly "
                    f"trained. {advice}"
                )
            )
        if old["run_id"] == new["run_id"] or same_call(old, new):
            return old
    raise without_traceback(
        FileExistsError(
            f"{path} exists and is not from this run (its data or settings differ). {advice}"
        )
    )


def holds_finished_run(path: Path, run_id: str) -> bool:
    """Return whether `path` holds the finished model of this run."""
    with suppress(ModelError, OSError):
        metadata = read_metadata(path)
        return metadata.get("run_id") == run_id and _finished(metadata)
    return False


def _finished(metadata: dict[str, Any]) -> bool:
    return all(model.get("finished", True) for model in metadata.get("members", [metadata]))


def _has_weights(path: Path, file: ModelFile) -> bool:
    old, new = read_file(path).tensors, file.tensors
    return old.keys() == new.keys() and all(old[name].equal(new[name]) for name in old)


def _keep_a_copy(path: Path) -> None:
    copy = keep_a_copy(path)
    warnings.warn(
        f"{path} held a model that another release of hardattn trained on the same data. "
        f"The new model takes its place, and the older one is kept as {copy}.",
        stacklevel=4,
    )
