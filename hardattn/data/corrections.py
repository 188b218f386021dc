"""A user's corrections, as a text file of aligned rows that they may also edit by hand."""

import os
from collections.abc import Callable
from pathlib import Path

from hardattn.data.aligned import aligned_header, aligned_line
from hardattn.data.delimited import text_table
from hardattn.data.encoding import decode
from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_table
from hardattn.data.table import check_bytes
from hardattn.data.training_file import TrainingFile
from hardattn.dataset import RawDataset, linked_rows
from hardattn.errors import DataError
from hardattn.storage.files import locked, naming, write_atomically

# A row of one symbol has no space in it, so the separators cannot be left to detection.
_OPTIONS = ReadOptions(layout="aligned", source_sep=" ", target_sep=" ", normalize=None)


class CorrectionsFile:
    """Add and remove single lines, and leave the others as the user wrote them.

    Every change locks the file and reads it again, so that edits made elsewhere are never lost.
    """

    def __init__(self, path: str | os.PathLike[str], *, has_tags: bool) -> None:
        self.path, self.has_tags = Path(path).expanduser().resolve(), has_tags
        self._changes: list[tuple[list[str], list[str]]] = []  # The lines before and after each.

    @property
    def can_undo(self) -> bool:
        """Whether this object has made a change that it has not undone."""
        return bool(self._changes)

    def read(self) -> RawDataset:
        """Return the corrections. A file that does not exist yet has none."""
        return self._parse(self._lines())

    def keep(self, correction: RawDataset) -> None:
        """Add a dataset's only row, in place of any earlier alignment of the same pair."""
        self._change(lambda lines: self._with(lines, correction))

    def remove(self, correction: RawDataset) -> None:
        """Remove the lines that have the pair and tags of a dataset's only row."""
        self._change(lambda lines: self._without(lines, correction))

    def undo(self) -> None:
        """Take back the latest change."""
        before, after = self._changes[-1]
        with naming(self.path), locked(self.path):
            if self._lines() != after:
                self._changes.clear()
                raise DataError(f"{self.path} has been edited elsewhere, so nothing was undone.")
            self._write(before)
        self._changes.pop()

    def _with(self, before: list[str], correction: RawDataset) -> list[str]:
        lines = self._without(before, correction) or [aligned_header(self.has_tags)]
        lines.append(aligned_line(correction, 0, linked_rows(correction)[0]))
        try:
            reads_back = rows_equal_to(self._parse(lines), correction)
        except DataError:
            reads_back = []
        if not reads_back:
            raise DataError(
                f"Cannot add a line to {self.path}. It must be text with tabs between its columns, "
                f"of which the first are {', '.join(aligned_header(self.has_tags).split())}."
            )
        return lines

    def _without(self, lines: list[str], correction: RawDataset) -> list[str]:
        kept = self._parse(lines)
        numbers = kept.origin.numbers if kept.origin else []
        dropped = {numbers[row] for row in rows_equal_to(kept, correction)}
        return [line for number, line in enumerate(lines, 1) if number not in dropped]

    def _change(self, edit: Callable[[list[str]], list[str]]) -> None:
        with naming(self.path), locked(self.path):
            before = self._lines()
            self._write(after := edit(before))
        self._changes.append((before, after))

    def _write(self, lines: list[str]) -> None:
        write_atomically(self.path, "".join(f"{line}\n" for line in lines).encode())

    def _lines(self) -> list[str]:
        if not self.path.exists():
            return []
        check_bytes(str(self.path), self.path.stat().st_size)
        text = decode(self.path.read_bytes(), str(self.path), _OPTIONS)[0].rstrip("\r\n")
        return text.replace("\r\n", "\n").replace("\r", "\n").split("\n") if text.strip() else []

    def _parse(self, lines: list[str]) -> RawDataset:
        header = aligned_header(self.has_tags).split()
        if [line.lower().split()[: len(header)] for line in lines if line.strip()] in (
            [],
            [header],
        ):
            return RawDataset([], [], [] if self.has_tags else None)
        table = text_table("\n".join(lines), str(self.path), _OPTIONS, TrainingFile())
        data = read_table(table, _OPTIONS).dataset()
        if data.targets is None or (self.has_tags and data.features is None):
            raise DataError(f"{self.path} needs these columns, between tabs: {', '.join(header)}.")
        return data


def rows_equal_to(data: RawDataset, pair: RawDataset) -> list[int]:
    """Return the rows of `data` that have the source, target and any tags of `pair`'s only row."""
    return [
        row
        for row, (source, target) in enumerate(zip(data.sources, data.gold_targets, strict=True))
        if ([source], [target]) == (pair.sources, pair.targets)
        if not (pair.features and data.features)
        or sorted(pair.features[0]) == sorted(data.features[row])
    ]
