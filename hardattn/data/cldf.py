"""Find the tables of a CLDF data set (Forkel et al. 2018), and join them into one word list."""

import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any, cast

from hardattn.data.options import ReadOptions
from hardattn.data.table import Table, cell_at
from hardattn.errors import DataError
from hardattn.settings.limits import MAX_FILE_BYTES

ZIP = b"PK\x03\x04"
_MAIN_FILES = "[!.]*-metadata.json", "forms.csv"  # Either of these stands for its data set.
_TABLES = {"FormTable": "forms", "LanguageTable": "languages", "CognateTable": "cognates"}
# The metadata may give any heading to the columns that have these properties.
_HEADINGS = {
    "id": "ID",
    "name": "Name",
    "form": "Form",
    "segments": "Segments",
    "formReference": "Form_ID",
    "languageReference": "Language_ID",
    "parameterReference": "Parameter_ID",
    "cognatesetReference": "Cognateset_ID",
}
File = Path | zipfile.Path


def file_at(path: Path) -> Path:
    """Return the file that stands for a data set if `path` is its folder, and otherwise `path`."""
    folders = (path / "cldf", path) if path.is_dir() else ()
    return next((f for at in folders for name in _MAIN_FILES for f in sorted(at.glob(name))), path)


def cldf_table(file: Table, read: Callable[[Table], Table]) -> Table | None:
    """Return the forms of the data set that this file is, or belongs to. Other files give None.

    The forms gain the columns Language_Name and Cognateset_ID from the tables beside them.
    `read` opens each of those tables.
    """
    path, tables = Path(file.name), {}
    as_text = ReadOptions(encoding=file.options.encoding, delimiter=file.options.delimiter)
    try:
        if (main := _main_file(file.content, path)) is None:
            return None
        for kind, (name, headings) in _described(main).items():
            if (part := cast(File, main.parent) / name).is_file():
                tables[kind] = table = read(Table(str(part), as_text, content=_content(part)))
                header = next(iter(table.rows.values()))
                header[:] = [headings.get(cell, cell) for cell in header]
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise DataError(f"{path} cannot be unpacked ({error}). Download it again.") from None
    if (forms := tables.get("FormTable")) is None:
        raise DataError(
            f"{path} describes a CLDF data set, but its table of forms is not beside it. Give the "
            "data set's whole folder, or a zip file of that folder."
        )
    _join(forms, "Language_ID", tables.get("LanguageTable"), "ID", "Name", "Language_Name")
    _join(forms, "ID", tables.get("CognateTable"), "Form_ID", "Cognateset_ID", "Cognateset_ID")
    forms.format, forms.options, forms.training = "a CLDF data set", file.options, file.training
    return replace(forms, path=path, content=file.content)


def _main_file(content: bytes, path: Path) -> File | None:
    if not content.startswith(ZIP):
        is_forms = path.name == _MAIN_FILES[1] and b"Language_ID" in content[:1000]
        is_metadata = path.suffix == ".json" and b"cldf.clld.org" in content
        return path if (is_forms or is_metadata) and path.is_file() else None
    with suppress(zipfile.BadZipFile):  # The reader of workbooks reports such a file.
        archive = zipfile.ZipFile(io.BytesIO(content))
        archive.filename = str(path)
        members = list(map(PurePosixPath, sorted(archive.namelist())))
        found = [file for name in _MAIN_FILES for file in members if fnmatch(file.name, name)]
        # A repository has its data in cldf/, and may have other such files among its sources.
        for file in sorted(found, key=lambda file: file.parent.name != "cldf"):
            return zipfile.Path(archive, str(file))
    return None


def _described(main: File) -> dict[str, tuple[str, dict[str, str]]]:
    """Return each kind of table with the name of its file, and the usual names of its headings."""
    if not main.name.endswith(".json"):
        return {kind: (f"{name}.csv", {}) for kind, name in _TABLES.items()}
    try:
        tables = {_term(t, "dc:conformsTo"): t for t in json.loads(_content(main))["tables"]}
        return {kind: _file_and_headings(tables[kind]) for kind in _TABLES if kind in tables}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataError(f"{main} is no CLDF metadata ({error!r}). Give forms.csv.") from None


def _file_and_headings(table: dict[str, Any]) -> tuple[str, dict[str, str]]:
    terms = {c["name"]: _term(c, "propertyUrl") for c in table["tableSchema"]["columns"]}
    headings = {name: _HEADINGS.get(term, name) for name, term in terms.items()}
    return PurePosixPath(table["url"]).name, headings  # Nothing outside the folder is ever opened.


def _term(description: dict[str, Any], key: str) -> str:
    """Return the term of CLDF's ontology that a table or a column names under this key."""
    return description.get(key, "").rpartition("#")[2]


def _content(file: File) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_FILE_BYTES + 1)  # The reader refuses a file over the limit.


def _join(forms: Table, by: str, other: Table | None, key: str, value: str, heading: str) -> None:
    """Give each form a column with the values of those rows of `other` that refer to it."""
    if other is None:
        return
    (header, *rows), (other_header, *other_rows) = forms.rows.values(), other.rows.values()
    if by in header and {key, value} <= set(other_header):
        values, at = defaultdict(list), header.index(by)
        for row in other_rows:
            own_key, own_value = (cell_at(row, other_header.index(name)) for name in (key, value))
            values[own_key].append(own_value)
        for row in (header, *rows):
            added = heading if row is header else " ".join(values[cell_at(row, at)])
            row[:] = [*(cell_at(row, position) for position in range(forms.width)), added]
        forms.width += 1
