"""The rule for every output: it may replace its own earlier version, but no other file.

Each folder has a hidden log with the checksum of every output that was written there. A file that
the user has edited no longer matches its checksum, so it counts as the user's.
"""

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hardattn.errors import without_traceback
from hardattn.storage.files import locked, naming, require_regular_file, write_atomically

LOG = ".hardattn-outputs"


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

    def check(self, content: bytes = b"") -> None:
        """Find out whether `content` may be written. Call this before long work, to fail early.

        Raises:
            FileExistsError: Writing would replace an input or a file of the user's.
        """
        if not self.path.exists():
            return
        require_regular_file(self.path)
        if any(file.exists() and file.samefile(self.path) for file in self.inputs):
            raise without_traceback(
                FileExistsError(f"{self.path} is one of your input files: write somewhere else.")
            )
        if self.overwrite or (old := self.path.read_bytes()) in (b"", content):
            return
        # Another writer changes the log before the file, so we read the log after the file.
        log = self._read_log()
        if self._log_line(old) in log:
            return
        if self._kind_and_name in log:
            problem = f"has been changed since hardattn wrote its {self.kind} there"
        else:
            problem = f"exists, and hardattn does not recognise it as its own {self.kind}"
        raise without_traceback(
            FileExistsError(
                f"{self.path} {problem}. Move that file or write somewhere else. To replace it, "
                "pass overwrite=True, or --overwrite to the hardattn command."
            )
        )

    def write(self, content: bytes) -> None:
        """Check the path again, and write `content` atomically."""
        with naming(self.path), locked(self._log):
            self.check(content)
            # Log the checksum first, so that the file is still ours if a crash follows the write.
            if (line := self._log_line(content)) not in self._read_log():
                # If the log belongs to another user, the output is written without being logged.
                with suppress(PermissionError), self._log.open("ab") as log:
                    log.write(line)
            write_atomically(self.path, content)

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
