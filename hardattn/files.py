"""Write a file so that no crash or rival process can leave half of it."""

import hashlib
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

_DRAFT_SUFFIX = ".hardattn-draft"
_SECONDS_UNTIL_ABANDONED = 600


def write_atomically(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Write `content` to a hidden draft, and then give the draft the name `path`.

    Afterwards `path` holds either all of `content` or what it held before. Drafts that a killed
    process left in the folder are removed.

    Raises:
        FileExistsError: `replace` is False and `path` exists. When several processes create the
            same path at once, exactly one of them succeeds.
    """
    prefix = "." + hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        draft = path.with_name(f"{prefix}{uuid.uuid4().hex}{_DRAFT_SUFFIX}")
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            try:
                (os.replace if replace else _rename_unless_taken)(draft, path)
                break
            except FileNotFoundError:
                # Another writer has removed this draft as abandoned, so write it again.
                if draft.exists():
                    raise
        finally:
            draft.unlink(missing_ok=True)
    _remove_abandoned_drafts(path.parent, prefix)


def _rename_unless_taken(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:
        # Some file systems, such as FAT, have no hard links. There we reserve the name first.
        path.touch(exist_ok=False)
        os.replace(draft, path)


def _remove_abandoned_drafts(folder: Path, prefix: str) -> None:
    """Remove the other drafts of the file that was just written, and old drafts of any file."""
    for draft in folder.glob(f".*{_DRAFT_SUFFIX}"):
        with suppress(OSError):
            age = time.time() - draft.stat().st_mtime
            if draft.name.startswith(prefix) or age > _SECONDS_UNTIL_ABANDONED:
                draft.unlink()
