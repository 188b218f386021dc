"""The rule for every output: it may replace its own earlier version, but no other file.

Each folder has a hidden log with the checksum of every output that was written there. A file that
the user has edited no longer matches its checksum, so it counts as the user's. Release 0.2.0 kept
no log, so each kind of output also says how to recognise its files by their content.
"""

import hashlib
import os
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hardattn.errors import plain
from hardattn.storage.files import (
    keep_a_copy,
    locked,
    naming,
    require_regular_file,
    write_atomically,
)

LOG = ".hardattn-outputs"
# A file that is "ours" is replaced, one that is "unsure" is copied first, and "theirs" is refused.
Owner = Literal["ours", "unsure", "theirs"]


@dataclass(frozen=True)
class Output:
    """A file that hardattn is going to write.

    Args:
        path: Where to write it.
        kind: What it holds, such as "report". It may replace only an output of the same kind.
        recognise: Given the content of a file that the log does not know, says who wrote it.
            If it raises an exception, the file is the user's.
        overwrite: Whether to replace the user's file too.
        inputs: The files that were read to make the output. It never replaces one of them.
        log_folder: A folder above the output that holds the log, in place of the output's own.
    """

    path: Path
    kind: str
    recognise: Callable[[bytes], Owner]
    overwrite: bool = False
    inputs: Collection[Path] = ()
    log_folder: Path | None = None

    def check(self, content: bytes = b"") -> Owner:
        """Return who owns the file at the path. Call this before long work, to fail early.

        Raises:
            FileExistsError: Writing would replace an input or a file of the user's.
        """
        if not self.path.exists():
            return "ours"
        require_regular_file(self.path)
        if any(file.exists() and file.samefile(self.path) for file in self.inputs):
            raise plain(
                FileExistsError(f"{self.path} is one of your input files: write somewhere else.")
            )
        if self.overwrite or (old := self.path.read_bytes()) in (b"", content):
            return "ours"
        log = self._read_log()  # Read it after the file, since a rival writes it before the file.
        if self._checksum_line(old) in log:
            return "ours"
        if self._written_line() in log:
            problem = f"has been changed since hardattn wrote its {self.kind} there"
        else:
            problem = f"exists, and hardattn does not recognise it as its own {self.kind}"
            with suppress(Exception):  # A file in an unknown format can fail in any way.
                if (owner := self.recognise(old)) != "theirs":
                    return owner
        raise plain(
            FileExistsError(
                f"{self.path} {problem}. Move that file or write somewhere else. To replace it, "
                "pass overwrite=True, or --overwrite to the hardattn command."
            )
        )

    def write(self, content: bytes) -> None:
        """Check the path again, and write `content` atomically."""
        with naming(self.path), locked(self._log):
            if self.check(content) == "unsure":
                warnings.warn(
                    f"{self.path} looked like an earlier output of hardattn, and is replaced. "
                    f"In case it held work of yours, it is kept as {keep_a_copy(self.path)}.",
                    stacklevel=3,
                )
            # Log the checksum first, so that the file is still ours if a crash follows the write.
            self._add_to_log(self._checksum_line(content))
            write_atomically(self.path, content)
            self._add_to_log(self._written_line())

    @property
    def _log(self) -> Path:
        return (self.log_folder or self.path.parent) / LOG

    def _checksum_line(self, content: bytes) -> bytes:
        checksum = hashlib.sha256(content).hexdigest()
        return os.fsencode(f"{checksum}\t{self.kind}\t{self.path.name}\n")

    def _written_line(self) -> bytes:
        return os.fsencode(f"written\t{self.kind}\t{self.path.name}\n")

    def _read_log(self) -> bytes:
        with suppress(OSError):
            return self._log.read_bytes()
        return b""

    def _add_to_log(self, line: bytes) -> None:
        if line not in self._read_log():
            # If the log belongs to another user, the output is written all the same, and is
            # later recognised by its content.
            with suppress(PermissionError), self._log.open("ab") as log:
                log.write(line)
