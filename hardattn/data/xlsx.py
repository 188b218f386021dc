"""Read the cells that an xlsx file stores, and make a copy that keeps the values of formulas.

openpyxl's own worksheets make an object for every empty cell of a merged range, so a file of 5 kB
can take a gigabyte. They also hold either a formula or its value, but never both.
"""

import io
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.xml.constants import SHEET_MAIN_NS

from hardattn.data.table import check_bytes
from hardattn.errors import DataError

_XML = f"{{{SHEET_MAIN_NS}}}"
_MERGES = re.compile(rb"<(?:\w+:)?mergeCell [^>]*(?:/>|></(?:\w+:)?mergeCell>)")
# This is how openpyxl writes a formula: <c r="B2" s="1"><f>A2</f><v /></c>.
_SAVED_FORMULA = re.compile(rb'(<c r="(\w+)"[^>]*)>(<f[^>]*>(?:[^<]*</f>)?)<v ?(?:/>|></v>)')


class StoredCell(NamedTuple):
    """A cell as the file stores it."""

    kind: str  # "str" is text, "n" a number, "b" a truth value, "d" a date and "e" an error.
    value: str
    formula: str | None
    number_format: str


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (
        *(BadZipFile, EOFError, OSError, RuntimeError, zlib.error),
        *(LookupError, ParseError, TypeError, ValueError),
    ) as error:
        raise DataError(
            f"{name} is damaged, or is no xlsx workbook ({error}). Save it as .xlsx or as CSV."
        ) from error


class XlsxFile:
    """The worksheets of an xlsx file, which are parsed only when their rows are asked for."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content, self.name = content, name
        with _reporting_damage(name), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns about styles, which are not read.
            reader = ExcelReader(io.BytesIO(content), keep_links=False)
            # zipfile never unpacks more than the size that a member declares.
            check_bytes(f"{name}, unpacked,", sum(m.file_size for m in reader.archive.infolist()))
            reader.read_manifest()
            reader.read_strings()
            reader.read_workbook()
            apply_stylesheet(reader.archive, reader.wb)
            found = [pair for pair in reader.parser.find_sheets() if "worksheet" in pair[1].Type]
        self.members = {sheet.name: link.target for sheet, link in found}
        self.visible = [sheet.name for sheet, _ in found if sheet.state == "visible"]
        self.merged: dict[str, list[CellRange]] = {}  # `rows` finds these at the end of a sheet.
        self._archive, self._strings = reader.archive, reader.shared_strings
        blank = reader.wb.create_sheet()
        self._format = cache(lambda style: ReadOnlyCell(blank, 1, 1, "", "n", style).number_format)

    def rows(self, title: str) -> Iterator[tuple[int, dict[int, StoredCell]]]:
        """Yield the number of each row, and its cells that have content by position from 0."""
        number, self.merged[title] = 0, []
        with _reporting_damage(self.name), self._archive.open(self.members[title]) as sheet:
            for _, element in iterparse(sheet):
                if element.tag == f"{_XML}mergeCell":
                    self.merged[title].append(CellRange(element.attrib["ref"]))
                elif element.tag == f"{_XML}row":
                    number, column, cells = int(float(element.get("r", number + 1))), 0, {}
                    for cell in element:
                        address = cell.get("r")
                        column = coordinate_to_tuple(address)[1] if address else column + 1
                        if len(cell):
                            cells[column - 1] = self._stored(cell)
                    element.clear()
                    yield number, cells

    def _stored(self, cell: Element) -> StoredCell:
        kind, value = cell.get("t", "n"), cell.findtext(f"{_XML}v", "")
        if kind == "s":
            kind, value = "str", value and self._strings[int(value)]
        elif kind == "inlineStr":
            runs = (run for text in cell.findall(f"{_XML}is") for run in (text, *text))
            # An rPh element is a reading aid above Japanese text, and not part of the text.
            texts = (run.findtext(f"{_XML}t", "") for run in runs if run.tag != f"{_XML}rPh")
            kind, value = "str", "".join(texts)
        elif kind == "n" and value:
            float(value)  # Only a damaged file has anything but a number here.
        formula = cell.findtext(f"{_XML}f")
        return StoredCell(kind, value, formula, self._format(int(cell.get("s") or 0)))


class WorkbookCopy:
    """A workbook to edit with openpyxl, which keeps the values of its formulas when it is saved."""

    def __init__(self, original: XlsxFile) -> None:
        self._formulas = {
            title: {
                (number, position + 1): cell
                for number, cells in original.rows(title)
                for position, cell in cells.items()
                if cell.formula is not None
            }
            for title in original.members
        }
        # The merged ranges are hidden from openpyxl while it loads, so that it does not fill them.
        unmerged = _rewritten(
            original.content,
            lambda member, xml: _MERGES.sub(b"", xml) if member.endswith(".xml") else xml,
        )
        with _reporting_damage(original.name):
            self.book: Workbook = load_workbook(io.BytesIO(unmerged), rich_text=True)
        for title, ranges in original.merged.items():
            self.book[title].merged_cells = MultiCellRange(ranges)

    def restore_values(self, saved: bytes) -> bytes:
        """Return `saved`, the file that openpyxl made of `book`, with the formulas' values."""
        formulas = {self.book[title].path[1:]: cells for title, cells in self._formulas.items()}

        def restore(member: str, xml: bytes) -> bytes:
            def with_value(match: re.Match[bytes]) -> bytes:
                cell = formulas[member][coordinate_to_tuple(match[2].decode())]
                kind, value = cell.kind.encode(), escape(cell.value).encode()
                return b'%b t="%b">%b<v>%b</v>' % (match[1], kind, match[3], value)

            return _SAVED_FORMULA.sub(with_value, xml) if formulas.get(member) else xml

        return _rewritten(saved, restore)


def _rewritten(content: bytes, change: Callable[[str, bytes], bytes]) -> bytes:
    """Return a copy of a zip file in which each member is `change(its name, its content)`."""
    result = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(result, "w", ZIP_DEFLATED) as new:
        new.comment = old.comment
        for member in old.namelist():
            new.writestr(member, change(member, old.read(member)))
    return result.getvalue()
