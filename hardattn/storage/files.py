"""Write a file so that no crash or rival process can leave half of it, or lose a change."""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from stat import S_IRWXG, S_IRWXO
from typing import BinaryIO

from hardattn.errors import warn, without_traceback

_DRAFT_SUFFIX = ".hardattn-draft"
_LOCK_SUFFIX = ".hardattn-lock"
_SECONDS_UNTIL_ABANDONED = 600
_SECONDS_OF_SILENT_WAITING = 5


def write_atomically(
    path: Path, content: bytes, *, replace: bool = True, like: Path | None = None
) -> None:
    """Write `content` to a hidden draft, and then give the draft the name `path`.

    Afterwards `path` holds either all of `content` or what it held before. The file gets the
    permissions of `like` if that exists, and otherwise keeps its own. A symbolic link stays, and
    the file that it points to is replaced. Drafts that a killed process left are removed.

    Raises:
        FileExistsError: `replace` is False and `path` exists. When several processes create the
            same path at once, exactly one of them succeeds.
    """
    require_regular_file(path)
    target, original = path.resolve(), like if like and like.exists() else path
    prefix = "." + hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]
    target.parent.mkdir(parents=True, exist_ok=True)
    with naming(path):
        while True:
            draft = target.with_name(f"{prefix}{uuid.uuid4().hex}{_DRAFT_SUFFIX}")
            try:
                with _create(draft, original) as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                try:
                    (os.replace if replace else _rename_unless_taken)(draft, target)
                    break
                except FileNotFoundError:
                    # Another writer has removed this draft as abandoned, so write it again.
                    if draft.exists():
                        raise
            finally:
                draft.unlink(missing_ok=True)
    _remove_abandoned_drafts(target.parent, prefix)


def require_regular_file(path: Path) -> None:
    """Raise `OSError` if `path` is a folder, a device or a pipe, which no file may replace."""
    if path.is_dir():
        raise without_traceback(IsADirectoryError(f"{path} is a folder: name a file."))
    if path.exists() and not path.is_file():
        raise OSError(f"{path} is a device or a pipe: name a file.")


@contextmanager
def naming(name: Path | str) -> Iterator[None]:
    """Put `name` into a system error that names no file, or only one of our hidden helpers."""
    try:
        yield
    except OSError as error:
        helpers = _DRAFT_SUFFIX, _LOCK_SUFFIX
        if error.errno and (error.filename is None or str(error.filename).endswith(helpers)):
            raise OSError(error.errno, error.strerror, str(name)) from None
        raise


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Run a block that reads and changes `path`, once no other thread or process is in one."""
    from filelock import FileLock, Timeout  # Most commands lock nothing, and start sooner so.

    path.parent.mkdir(parents=True, exist_ok=True)
    # The lock's file is empty, and everyone who shares the folder must be able to open it.
    lock = FileLock(path.with_name(f".{path.name.lstrip('.')}{_LOCK_SUFFIX}"), mode=0o666)
    try:
        held = lock.acquire(timeout=_SECONDS_OF_SILENT_WAITING)
    except Timeout:
        warn(f"Waiting for another program, which is changing {path}.")
        held = lock.acquire()
    with held:
        yield


def _create(draft: Path, original: Path) -> BinaryIO:
    """Open a new file that is never readable to anyone who cannot read `original`."""
    if not original.exists():
        return draft.open("xb")
    # Whoever opens a file keeps that access, so the draft must start as a private one.
    file = open(draft, "xb", opener=partial(os.open, mode=0o600))  # noqa: SIM115
    with suppress(OSError):  # Some file systems have no permissions.
        old = original.stat()
        if hasattr(os, "chown"):
            for owner in (-1, old.st_uid):  # Only root may give a file to another user.
                with suppress(OSError):
                    os.chown(draft, owner, old.st_gid)
        if draft.stat().st_gid == old.st_gid:
            shutil.copystat(original, draft)  # On Linux, this includes any access control list.
        else:
            # The draft's group is another one, so it gets only the rights that everyone has.
            draft.chmod(old.st_mode & ~S_IRWXG | (old.st_mode & S_IRWXO) << 3)
    return file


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
