"""Tell a new version of a user's file from another file that has the same name."""

import re
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from hardattn.data import choices
from hardattn.data.formats import open_table, safe_name, sheet_names
from hardattn.data.headings import heading_key
from hardattn.data.options import ReadOptions
from hardattn.data.outputs import numbered, unused
from hardattn.data.reader import read_file
from hardattn.data.training_file import training_on
from hardattn.dataset import RawDataset
from hardattn.storage.files import locked, write_atomically

EARLIER = choices.FOLDER / "earlier-versions"
# A version has this share of the earlier cells. Two lexicons of the same words share only half.
_SHARE_KEPT = 0.6
# A filled copy has the first of these endings, and a browser adds the second to a repeated name.
_COPY = re.compile(r"(-predictions(-\d+)?)?( ?\(\d+\))?$")
_OWNER = f"data{choices.SUFFIX}"  # This file in a project's folder says whose the folder is.


class Upload(NamedTuple):
    """Where an upload was saved, and what the user should know about that."""

    path: Path
    note: str = ""


def keep_upload(name: str, content: bytes) -> Upload:
    """Save an upload as a new version of the file that it was made from, or else as a new file.

    The earlier version is kept, and its choice files follow to the new one.
    """
    path = choices.FOLDER / Path(name).name
    with locked(choices.FOLDER / "uploads"), TemporaryDirectory() as scratch:
        saved = choices.readable_choices()
        (draft := Path(scratch, path.name)).write_bytes(content)
        namesakes = _namesakes(path, saved)
        cells = _cells(draft) if namesakes else set()
        shares = {file: _share_kept(_cells(file), cells) for file in namesakes}
        old = max(shares, key=shares.__getitem__, default=path)
        if shares.get(old, 0) < _SHARE_KEPT:
            write_atomically(new := unused(path), content)
            note = f"{path.name} is unlike the earlier file of that name, so it is now {new.name}."
            return Upload(new, note * (new != path))
        if old.read_bytes() == content:
            return Upload(old)
        # A file outside the folder of uploads is the user's own, and stays as it is.
        new = (choices.FOLDER / old.name).with_suffix(path.suffix)
        new, earlier = new if new == old else unused(new), old
        if old.parent == choices.FOLDER:
            write_atomically(earlier := unused(EARLIER / old.name), old.read_bytes(), like=old)
        write_atomically(new, content)
        for choice, (file, options) in saved.items():
            if file == old:
                choices.write_choice(choice, new, _carried_over(options, earlier, new))
    return Upload(
        new,
        f"This is a new version of {old.name}, so your choices and corrections stay. The earlier "
        f"version is {earlier}. To learn from the new one, choose Run ▸ Run All Cells.",
    )


def project_folder(wanted: Path, data: RawDataset | None) -> Path:
    """Return `wanted` with the first number, or none, that no other file's project has taken."""
    if not (data and (origin := data.origin) and origin.path):
        return wanted
    for folder in numbered(wanted, ""):
        if not (folder / _OWNER).exists():
            break
        file, options = choices.read_choice(folder / _OWNER)
        if (file.resolve(), options.get("sheet")) == (origin.path.resolve(), origin.sheet):
            break
        theirs, ours = _cells(file, options.get("sheet")), _cells(origin.path, origin.sheet)
        if _share_kept(theirs, ours) >= _SHARE_KEPT:
            break
    return folder


def claim_folder(folder: Path, data: RawDataset) -> None:
    """Record that a folder holds the project of the file that `data` was read from."""
    if (origin := data.origin) and origin.path:
        choices.write_choice(folder / _OWNER, origin.path, {"sheet": origin.sheet})


def _namesakes(path: Path, saved: choices.Choices) -> list[Path]:
    """Return the files of which an upload may be a version by its name, those of projects first."""
    stem = _COPY.sub("", path.stem, count=1)
    stems = f"({re.escape(stem)}|{re.escape(path.stem)})"
    names = re.compile(rf"{stems}(-\d)?{re.escape(path.suffix)}")
    copied = {c for c in saved if path.stem != stem == safe_name(choices.name_of(c))}
    found = [file for c, (file, _) in saved.items() if c in copied or names.fullmatch(file.name)]
    found += sorted(file for file in path.parent.glob("*") if names.fullmatch(file.name))
    return [file for file in found if file.is_file()]


def _share_kept(old: set[str], new: set[str]) -> float:
    """Return the share of the old cells that are among the new. An unreadable file loses none."""
    return len(old & new) / len(old) if old else 1.0


def _cells(path: Path, sheet: str | int | None = None) -> set[str]:
    """Return the texts of the cells of one sheet or of all, or none if they cannot be read."""
    cells: set[str] = set()
    with suppress(OSError, ValueError):
        names: list[str | int | None] = [*sheet_names(path)]
        for name in [sheet] if sheet in names else names or [None]:
            with suppress(ValueError):  # A sheet may be empty.
                rows = open_table(path, ReadOptions(sheet=name)).rows.values()
                cells.update(cell.strip() for row in rows for cell in row)
    return cells - {""}


def _carried_over(options: dict[str, Any], old: Path, new: Path) -> dict[str, Any]:
    """Return the options that read a new version as the old one: the same sheet and headings."""
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        before = read_file(old, given := ReadOptions(**options))
        if before.table.sheet not in (sheets := sheet_names(new)):
            options = {name: value for name, value in options.items() if name != "sheet"}
        elif len(sheets) > 1:
            options = options | {"sheet": before.table.sheet}
        if given.positions and before.schema.header:
            free = replace(ReadOptions(**options), columns=None)
            after = read_file(new, free, training_on(before.dataset()))
            keys = [heading_key(heading) for heading in before.schema.headings]
            roles = {key: before.schema.roles.get(at) for at, key in enumerate(keys) if key}
            if after.schema.headings != before.schema.headings:
                keys = [heading_key(after.schema.heading(at)) for at in range(after.table.width)]
                columns = [roles.get(k, after.schema.roles.get(at)) for at, k in enumerate(keys)]
                options = options | {"columns": columns}
    return options
