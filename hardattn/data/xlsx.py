"""Read the cells that an xlsx file stores, in its usual format or in Strict Open XML.

openpyxl's own worksheets make an object for every empty cell of a merged range, so a file of 5 kB
can take a gigabyte. They also hold either a formula or its value, but never both.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import BadZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from hardattn.data.table import check_bytes
from hardattn.data.xlsx_package import ROOT, Package, Xml
from hardattn.errors import DataError


class StoredCell(NamedTuple):
    """A cell as the file stores it."""

    kind: str  # "str" is text, "n" a number, "b" a truth value, "d" a date and "e" an error.
    value: str
    formula: str | None
    number_format: str


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Raise `DataError` in place of whatever a malformed workbook causes."""
    try:
        yield
    except DataError:
        raise
    except (
        *(BadZipFile, EOFError, OSError, RuntimeError, zlib.error),
        *(AttributeError, LookupError, SyntaxError, TypeError, ValueError),
    ) as error:
        raise DataError(
            f"{name} is damaged, or is no xlsx workbook ({error}). Save it as .xlsx or as CSV."
        ) from error


def sheet_parts(package: Package, workbook: str) -> dict[str, str]:
    """Return the part of each worksheet by its title. A sheet that is only a chart is left out."""
    parts = package.linked(workbook, "worksheet")
    sheets = package.xml(workbook).iterfind("{*}sheets/{*}sheet")
    return {s.get("name"): parts[link] for s in sheets if (link := s.get(package.link_id)) in parts}


def row_number(row: Xml, previous: int) -> int:
    """Return the number of a <row>. One that states none follows the previous row."""
    return int(float(row.get("r", previous + 1)))


def cells_of(row: Xml) -> Iterator[tuple[int, Xml]]:
    """Yield each cell of a <row> with its position from 0."""
    column = 0
    for cell in row:
        address = cell.get("r")
        column = coordinate_to_tuple(address)[1] if address else column + 1
        yield column - 1, cell


class XlsxFile:
    """The worksheets of an xlsx file, which are parsed only when their rows are asked for."""

    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self.merged: dict[str, list[CellRange]] = {}  # `rows` finds these at the end of a sheet.
        with reporting_damage(name):
            self._package = package = Package(content)
            # zipfile never unpacks more than the size that a member declares.
            check_bytes(f"{name}, unpacked,", sum(m.file_size for m in package.archive.infolist()))
            workbook = package.find(ROOT, "officeDocument")
            if not workbook or not (root := package.xml(workbook)).tag.endswith("}workbook"):
                raise LookupError("it has no sheets")
            self._namespace = root.tag.removesuffix("workbook")
            self.members = sheet_parts(package, workbook)
            sheets = root.iterfind("{*}sheets/{*}sheet")
            hidden = {s.get("name") for s in sheets if s.get("state", "visible") != "visible"}
            self.visible = [title for title in self.members if title not in hidden]
            strings = package.find(workbook, "sharedStrings")
            self._strings = list(map(self._text, self._elements(strings, "si"))) if strings else []
            styles = package.find(workbook, "styles")
            self._formats = _number_formats(package.xml(styles)) if styles else {}

    def rows(self, title: str) -> Iterator[tuple[int, dict[int, StoredCell]]]:
        """Yield the number of each row, and its cells that have content by position from 0."""
        number, self.merged[title] = 0, []
        with reporting_damage(self.name):
            for found in self._elements(self.members[title], "row", "mergeCell"):
                if found.tag.endswith("mergeCell"):
                    self.merged[title].append(CellRange(found.attrib["ref"]))
                else:
                    number = row_number(found, number)
                    yield number, {at: self._stored(c) for at, c in cells_of(found) if len(c)}

    def pivot_tables(self, title: str) -> list[CellRange]:
        """Return the ranges that the pivot tables of a sheet cover."""
        with reporting_damage(self.name):
            parts = self._package.linked(self.members[title], "pivotTable").values()
            found = (place for part in parts for place in self._elements(part, "location"))
            return [CellRange(place.attrib["ref"]) for place in found]

    def _elements(self, part: str, *names: str) -> Iterator[Element]:
        """Yield the elements with these names, and keep only one at a time in memory."""
        tags = {self._namespace + name for name in names}
        with self._package.archive.open(part) as file:
            for _, found in iterparse(file):
                if found.tag in tags:
                    yield found
                    found.clear()

    def _text(self, string: Element) -> str:
        # An rPh element is a reading aid above Japanese text, and not part of the text.
        runs = (string, *string.findall(f"{self._namespace}r"))
        return "".join(run.findtext(f"{self._namespace}t", "") for run in runs)

    def _stored(self, cell: Element) -> StoredCell:
        kind, value = cell.get("t", "n"), cell.findtext(f"{self._namespace}v", "")
        if kind == "s":
            kind, value = "str", value and self._strings[int(value)]
        elif kind == "inlineStr":
            kind, value = "str", "".join(map(self._text, cell.findall(f"{self._namespace}is")))
        elif kind == "n" and value:
            float(value)  # Only a damaged file has anything but a number here.
        formula = cell.findtext(f"{self._namespace}f")
        return StoredCell(kind, value, formula, self._formats.get(int(cell.get("s") or 0), ""))


def _number_formats(styles: Xml) -> dict[int, str]:
    """Return the number format of each cell style, by the style's index."""
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILTIN_FORMATS | {int(each.get("numFmtId")): each.get("formatCode") for each in own}
    used = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {index: codes.get(number) or "" for index, number in enumerate(used)}
