"""A choice file says which file is the user's data, and how to read it."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardattn.data.formats import file_content
from hardattn.data.outputs import unused
from hardattn.errors import DataError
from hardattn.storage.files import locked, write_atomically

FOLDER = Path("my-data")  # Uploads and choice files are kept here, beside the notebooks.
SUFFIX = ".choice.json"
_PICKED = FOLDER / ".picked"
Choices = dict[Path, tuple[Path, dict[str, Any]]]  # The file and the options of each choice file.


def read_choice(path: Path) -> tuple[Path, dict[str, Any]]:
    """Return the file that a choice file names, and the arguments of `read_dataset` for it."""
    try:
        choice = json.loads(file_content(path))
        return Path(os.path.normpath(path.parent / choice["file"])), {**choice["read_options"]}
    except (KeyError, TypeError, ValueError):
        raise DataError(
            f"{path} is no choice file. 01_prepare_data saves those, with names that end in "
            f"{SUFFIX}. A file of data goes in train_file."
        ) from None


def write_choice(path: Path, file: Path, options: dict[str, Any]) -> None:
    """Write a choice file."""
    # The path is relative, so that the two files can be moved or sent together.
    choice = {"file": Path(os.path.relpath(file, path.parent)).as_posix(), "read_options": options}
    write_atomically(path, f"{json.dumps(choice, ensure_ascii=False, indent=2)}\n".encode())


def choice_path(file: Path, options: dict[str, Any]) -> Path:
    """Return the choice file that a file or one of its sheets has, or else a name for a new one."""
    sheet = options.get("sheet")
    for path, (own_file, own) in readable_choices().items():
        if own_file.resolve() == file.resolve() and own.get("sheet") == sheet:
            return path
    name = file.stem if sheet is None else f"{file.stem}-{sheet}"
    stem = "".join(c if c.isprintable() and c not in '/\\:*?"<>|' else "-" for c in name)
    return unused(FOLDER / f"{stem}{SUFFIX}", SUFFIX)


def save_choice(file: Path, options: dict[str, Any]) -> Path:
    """Write the choice file of a file or of one of its sheets, and return its path."""
    with locked(_PICKED):
        write_choice(path := choice_path(file, options), file, options)
    return path


def name_of(choice: Path) -> str:
    """Return the name of the project that a choice file stands for."""
    return choice.name.removesuffix(SUFFIX)


def readable_choices() -> Choices:
    """Return what the saved choice files say. The one that was picked comes first."""
    found = {}
    for path in filter(None, [picked_choice(), *saved_choices()]):
        with suppress(OSError, ValueError):
            found[path] = read_choice(path)
    return found


def saved_choices() -> list[Path]:
    """Return the choice files beside the notebooks."""
    return sorted(FOLDER.glob(f"*{SUFFIX}"))


def picked_choice() -> Path | None:
    """Return the choice file that the user last saved or picked in JupyterLab, if any."""
    name = _PICKED.read_text("utf-8") if _PICKED.exists() else ""
    return next((path for path in saved_choices() if path.name == name), None)


def pick(choice: Path | None) -> None:
    """Remember a choice file for the other notebooks. None stands for their own corpus."""
    write_atomically(_PICKED, (choice.name if choice else "").encode())
