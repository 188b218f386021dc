"""A choice file says which file is the user's data, and how to read it."""

import json
import os
from pathlib import Path
from typing import Any

from hardattn.data.formats import file_content
from hardattn.errors import DataError
from hardattn.storage.files import locked, write_atomically

FOLDER = Path("my-data")  # Uploads and choice files are kept here, beside the notebooks.
SUFFIX = ".choice.json"
_PICKED = FOLDER / ".picked"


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


def save_choice(file: Path, options: dict[str, Any]) -> Path:
    """Write the choice file of a file or of one of its sheets, and return its path."""
    sheet = f"-{options['sheet']}" if options.get("sheet") is not None else ""
    stem = "".join(
        c if c.isprintable() and c not in '/\\:*?"<>|' else "-" for c in file.stem + sheet
    )
    # The path is relative, so that the two files can be moved or sent together.
    choice = {"file": Path(os.path.relpath(file, FOLDER)).as_posix(), "read_options": options}
    path, number = FOLDER / f"{stem}{SUFFIX}", 1
    with locked(_PICKED):
        while path.exists() and read_choice(path)[0].resolve() != file.resolve():
            path = FOLDER / f"{stem}-{(number := number + 1)}{SUFFIX}"
        write_atomically(path, f"{json.dumps(choice, ensure_ascii=False, indent=2)}\n".encode())
    return path


def keep_upload(name: str, content: bytes) -> Path:
    """Save an uploaded file. If another file has its name, the name gets a number."""
    path = first = FOLDER / Path(name).name
    number = 1
    with locked(_PICKED):  # One lock serves the whole folder.
        while path.exists() and path.read_bytes() != content:
            path = first.with_stem(f"{first.stem}-{(number := number + 1)}")
        write_atomically(path, content)
    return path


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
