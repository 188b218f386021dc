"""A user's corrections, as a text file of aligned rows that they may also edit by hand."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from hardattn.data.aligned import aligned_header, aligned_line
from hardattn.data.delimited import text_table
from hardattn.data.encoding import decode
from hardattn.data.formats import file_content
from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_table
from hardattn.data.reading import Reading
from hardattn.data.table import Table, check_bytes, split_lines
from hardattn.dataset import RawDataset, concatenate, linked_rows, rows_by_input, select_rows
from hardattn.errors import DataError
from hardattn.storage.files import locked, naming, write_atomically

# A row of one symbol has no space in it, so the separators cannot be left to detection.
_OPTIONS = ReadOptions(layout="aligned", source_sep=" ", target_sep=" ", normalize=None)
# A line whose alignment is not the user's says so in a column of notes.
_NOTE, _FORM_ONLY = "note", "form only"


def corrected(data: RawDataset, corrections: RawDataset) -> RawDataset:
    """Return `data` with the corrections in place of the rows that have their source and tags.

    If the corrections give fewer forms than `data` has for an input, the other forms stay. An
    empty target means that there is no such form. The corrections of new inputs come last.
    """
    if not corrections:
        return data
    both, rows_of = concatenate(data, corrections), rows_by_input(data)
    targets, linked = both.gold_targets, linked_rows(both)
    in_place_of = {row: [row] for row in range(len(data))}
    for key, lines in rows_by_input(corrections).items():
        old, new = rows_of.get(key, []), [len(data) + line for line in lines]
        stay = old if len(new) < len(old) and all(targets[row] for row in new) else []
        forms = {tuple(targets[row]): row for row in stay + new if targets[row]}
        for row in old:
            in_place_of[row] = []
            # A form that the file has keeps its place, and its links unless it gets new ones.
            if (same := forms.pop(tuple(targets[row]), None)) is not None:
                in_place_of[row] = [same if same in linked else row]
        place = min(old or new, key=lambda row: len(in_place_of.get(row, [])))
        in_place_of.setdefault(place, []).extend(forms.values())
    places = [place for place, rows in in_place_of.items() for _ in rows]
    order = [row for rows in in_place_of.values() for row in rows]
    if origin := data.origin:  # A correction that the file has no row for gets the number 0.
        numbers = [origin.numbers[at] if at < len(data) else 0 for at in places]
        positions = [origin.positions[at] if at < len(data) else None for at in places]
        origin = origin._replace(numbers=numbers, positions=positions)
    return replace(select_rows(both, order), origin=origin)


def corrections_in(reading: Reading) -> RawDataset:
    """Return the forms of a table. A cell which says that there is no form gives an empty one."""
    absent = [entry for entry in reading.stored if not entry.exists]
    rows = reading.dataset([*reading.given, *(entry._replace(exists=True) for entry in absent)])
    targets = rows.gold_targets[: len(reading.given)] + [[]] * len(absent)
    return replace(rows, targets=targets, links=None)


class CorrectionsFile:
    """Add and remove single lines, and leave the others as the user wrote them.

    Every change locks the file and reads it again, so that edits made elsewhere are never lost.
    If `has_tags` is None, the file is only read, and has tags if it has a column of them.
    """

    def __init__(self, path: str | os.PathLike[str], *, has_tags: bool | None) -> None:
        self.path, self.has_tags = Path(path).expanduser().resolve(), has_tags
        self._changes: list[tuple[bytes, bytes]] = []  # The content before and after each.

    @property
    def changes(self) -> int:
        """The number of changes that this object has made and has not undone."""
        return len(self._changes)

    def read(self) -> RawDataset:
        """Return the corrections. A file that does not exist yet has none."""
        return _parsed(self._content(), str(self.path), self.has_tags)

    def keep(self, rows: RawDataset) -> None:
        """Make these rows, which share their source and tags, the only lines of that input.

        A row without links leaves an earlier line of the same form as it is.
        """
        targets, given = rows.gold_targets, linked_rows(rows)
        unlinked = [form for row, form in enumerate(targets) if row not in given]
        with self._editing() as lines:
            earlier = self._forms_on(lines, rows)
            _delete(lines, {number for number, form in earlier.items() if form not in unlinked})
            for row, form in enumerate(targets):
                if row in given or form not in earlier.values():
                    self._append(lines, select_rows(rows, [row]))

    def remove(self, correction: RawDataset) -> None:
        """Remove the lines that have the pair and tags of a dataset's only row."""
        with self._editing() as lines:
            own = self._forms_on(lines, correction).items()
            _delete(lines, {number for number, form in own if [form] == correction.targets})

    def undo(self) -> None:
        """Take back the latest change."""
        before, after = self._changes[-1]
        with naming(self.path), locked(self.path):
            if self._content() != after:
                self._changes.clear()
                raise DataError(f"{self.path} has been edited elsewhere, so nothing was undone.")
            write_atomically(self.path, before)
        self._changes.pop()

    @contextmanager
    def _editing(self) -> Iterator[list[str]]:
        """Lock the file and yield its lines. Whatever is done to them is saved as one change."""
        with naming(self.path), locked(self.path):
            before = _lines(content := self._content(), str(self.path))
            yield (after := list(before))
            # Keeping the same thing twice is no change, so one Undo takes it back.
            if sorted(after) != sorted(before):
                write_atomically(self.path, _joined(after))
                self._changes.append((content, _joined(after)))

    def _append(self, lines: list[str], correction: RawDataset) -> None:
        """Add the line of a dataset's only row, and check that it reads back."""
        [source], [target] = correction.sources, correction.gold_targets
        header, given = aligned_header(bool(self.has_tags)), linked_rows(correction)
        in_order = [(at, at) for at in range(min(len(source), len(target)))]
        line = aligned_line(correction, 0, given.get(0, in_order))
        if not lines or not (given or _is_header(lines[0])):
            lines.insert(0, header)
        if not given:
            lines[0] += f"\t{_NOTE}" * (_NOTE not in lines[0].split("\t"))
            line += "\t" * (lines[0].split("\t").index(_NOTE) - line.count("\t")) + _FORM_ONLY
        lines.append(line)
        with suppress(DataError):
            if target in self._forms_on(lines, correction).values():
                return
        raise DataError(
            f"Cannot add a line to {self.path}. It must be text with tabs between its columns, "
            f"of which the first are {', '.join(header.split())}."
        )

    def _forms_on(self, lines: list[str], rows: RawDataset) -> dict[int, list[str]]:
        """Return the form on each line, by its number, that has the source and tags of `rows`."""
        kept, [key] = _parsed(_joined(lines), str(self.path), self.has_tags), rows_by_input(rows)
        own = select_rows(kept, rows_by_input(kept).get(key, []))
        return dict(zip(own.origin.numbers if own.origin else [], own.gold_targets, strict=True))

    def _content(self) -> bytes:
        return file_content(self.path) if self.path.exists() else b""


def _is_header(line: str) -> bool:
    return line.lower().split()[:2] == aligned_header(has_tags=False).split()


def _delete(lines: list[str], numbers: set[int]) -> None:
    lines[:] = [line for number, line in enumerate(lines, 1) if number not in numbers]


def _joined(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _lines(content: bytes, name: str) -> list[str]:
    check_bytes(name, len(content))
    text = decode(Table(name, _OPTIONS, content=content)).rstrip("\r\n")
    return split_lines(text) if text.strip() else []


@lru_cache(maxsize=4)  # Views ask often, and only a file that has changed is decoded and parsed.
def _parsed(content: bytes, name: str, has_tags: bool | None) -> RawDataset:
    if all(map(_is_header, filter(str.strip, lines := _lines(content, name)))):
        return RawDataset([], [], [] if has_tags else None)
    table = text_table(Table(name, _OPTIONS), "\n".join(lines))
    data = read_table(table).dataset()
    if data.targets is None or (has_tags and data.features is None):
        columns = ", ".join(aligned_header(bool(has_tags)).split())
        raise DataError(f"{name} needs these columns, between tabs: {columns}.")
    rows = zip(data.origin.numbers if data.origin else [], data.links or [], strict=True)
    links = [None if _FORM_ONLY in table.rows[number] else own for number, own in rows]
    return replace(data, links=links, features=None if has_tags is False else data.features)
