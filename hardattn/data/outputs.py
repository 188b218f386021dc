"""The rule for every output: it may replace its own earlier version, but no other file.

Each folder has a hidden log with the checksum of every output that was written there. A file that
the user has edited no longer matches its checksum, so it counts as the user's.
"""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from hardattn.errors import warn, without_traceback
from hardattn.storage.files import locked, naming, require_regular_file, write_atomically
from hardattn.training.progress import in_notebook

LOG = ".hardattn-outputs"


def numbered(path: Path, suffix: str | None = None) -> Iterator[Path]:
    """Yield `path`, and then the same with -2, -3 and so on before its suffix."""
    yield path
    stem = path.name.removesuffix(suffix := path.suffix if suffix is None else suffix)
    yield from (path.with_name(f"{stem}-{number}{suffix}") for number in count(2))


def unused(path: Path, suffix: str | None = None) -> Path:
    """Return the first of the `numbered` paths at which there is nothing yet."""
    return next(each for each in numbered(path, suffix) if not each.exists())


@dataclass(frozen=True)
class Output:
    """A file that hardattn is going to write.

    Args:
        path: Where to write it.
        kind: What it holds, such as "report". It may replace only an output of the same kind.
        overwrite: Whether to replace the user's file too.
        inputs: The files that were read to make the output. It never replaces one of them.
        log_folder: A folder above the output that holds the log, in place of the output's own.
    """

    path: Path
    kind: str
    overwrite: bool = False
    inputs: Collection[Path] = ()
    log_folder: Path | None = None

    def check(self, content: bytes = b"") -> Path:
        """Return where `content` may be written. Call this before long work, to fail early.

        In a notebook, an output that the user has edited stays, and the new one gets a number.

        Raises:
            FileExistsError: Writing would replace an input or a file of the user's.
        """
        if self._is_free(content):
            return self.path
        log = self._read_log()
        if self._kind_and_name in log and in_notebook():
            others = (replace(self, path=path) for path in numbered(self.path))
            return next(other.path for other in others if other._is_free(content))
        if self._kind_and_name in log:
            problem = f"has been changed since hardattn wrote its {self.kind} there"
        else:
            problem = f"exists, and hardattn does not recognise it as its own {self.kind}"
        hint = "To replace it, pass overwrite=True, or --overwrite to the hardattn command."
        message = f"{self.path} {problem}. Move that file or write somewhere else. {hint}"
        raise without_traceback(FileExistsError(message))

    def write(self, content: bytes) -> Path:
        """Check the path again, write `content` atomically, and return the file."""
        with naming(self.path), locked(self._log):
            path = self.check(content)
            # Log the checksum first, so that the file is still ours if a crash follows the write.
            if (line := replace(self, path=path)._log_line(content)) not in self._read_log():
                # If the log belongs to another user, the output is written without being logged.
                with suppress(PermissionError), self._log.open("ab") as log:
                    log.write(line)
            write_atomically(path, content)
        if path != self.path:
            message = f"You have edited {self.path}, so it stays. The new file is {path.name}."
            warn(message)
        return path

    def _is_free(self, content: bytes) -> bool:
        """Return whether the path holds nothing of the user's. An input raises an error."""
        if not self.path.exists():
            return True
        require_regular_file(self.path)
        if any(file.exists() and file.samefile(self.path) for file in self.inputs):
            message = f"{self.path} is one of your input files: write somewhere else."
            raise without_traceback(FileExistsError(message))
        if self.overwrite or (old := self.path.read_bytes()) in (b"", content):
            return True
        # Another writer changes the log before the file, so we read the log after the file.
        return self._log_line(old) in self._read_log()

    @property
    def _log(self) -> Path:
        return (self.log_folder or self.path.parent) / LOG

    @property
    def _kind_and_name(self) -> bytes:
        return os.fsencode(f"\t{self.kind}\t{self.path.name}\n")

    def _log_line(self, content: bytes) -> bytes:
        return hashlib.sha256(content).hexdigest().encode() + self._kind_and_name

    def _read_log(self) -> bytes:
        with suppress(OSError):
            return self._log.read_bytes()
        return b""
