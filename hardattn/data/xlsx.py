"""Read the text that the cells of an xlsx file show, in its usual format or in Strict Open XML.

openpyxl's own worksheets make an object for every empty cell of a merged range, so a file of 5 kB
can take a gigabyte. They also hold either a formula or its value, but never both.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, iterparse
from zipfile import BadZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from hardattn.data.table import Unreadable, row_of
from hardattn.data.xlsx_package import Package, Xml
from hardattn.errors import DataError

# Excel stores a control character, such as a carriage return, as _x000D_.
_ESCAPED = re.compile(r"_x((?!D[89A-F])[0-9A-F]{4})_")  # D800 to DFFF are no characters.
_BAD_ZIP = BadZipFile, EOFError, OSError, RuntimeError, zlib.error
_BAD_XML = AttributeError, LookupError, SyntaxError, TypeError, ValueError


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Raise `DataError` in place of whatever a malformed workbook causes."""
    try:
        yield
    except DataError:
        raise
    except (*_BAD_ZIP, *_BAD_XML) as error:
        problem = f"{name} is damaged, or is no xlsx workbook ({error})."
        raise DataError(f"{problem} Save it as .xlsx or as CSV.") from error


def address(number: int, position: int) -> str:
    """Return the name of a cell, such as B3, given its row from 1 and its position from 0."""
    return f"{get_column_letter(position + 1)}{number}"


def row_number(row: Xml, previous: int) -> int:
    """Return the number of a <row>. One that states none follows the previous row."""
    return int(float(row.get("r", previous + 1)))


def cells_of(row: Xml) -> Iterator[tuple[int, Xml]]:
    """Yield each cell of a <row> with its position from 0."""
    column = 0
    for cell in row:
        column = coordinate_to_tuple(stated)[1] if (stated := cell.get("r")) else column + 1
        yield column - 1, cell


class XlsxFile(Package):
    """The worksheets of an xlsx file, which are parsed only when their rows are asked for."""

    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self.merged: dict[str, list[CellRange]] = {}  # `rows` finds these at the end of a sheet.
        with reporting_damage(name):
            super().__init__(content, name)
            if not (root := self.xml(self.workbook)).tag.endswith("}workbook"):
                raise LookupError("it has no sheets")
            self._namespace, self.sheets = root.tag.removesuffix("workbook"), self.sheet_parts()
            sheets = root.iterfind("{*}sheets/{*}sheet")
            self.hidden = {s.get("name") for s in sheets if s.get("state", "visible") != "visible"}
            strings, styles = (self.find(self.workbook, k) for k in ("sharedStrings", "styles"))
            self._strings = list(map(self._text, self._elements(strings, "si"))) if strings else []
            self._formats = _number_formats(self.xml(styles)) if styles else {}

    def rows(self, title: str) -> Iterator[tuple[int, list[str]]]:
        """Yield the number of each row, and the text of its cells."""
        number, self.merged[title] = 0, []
        with reporting_damage(self.name):
            for found in self._elements(self.sheets[title], "row", "mergeCell"):
                if found.tag.endswith("mergeCell"):
                    self.merged[title].append(CellRange(found.attrib["ref"]))
                else:
                    number = row_number(found, number)
                    cells = {at: self._shown(c, number, at) for at, c in cells_of(found) if len(c)}
                    yield number, row_of(cells)

    def pivot_tables(self, title: str) -> list[CellRange]:
        """Return the ranges that the pivot tables of a sheet cover."""
        with reporting_damage(self.name):
            parts = self.linked(self.sheets[title], "pivotTable").values()
            found = (place for part in parts for place in self._elements(part, "location"))
            return [CellRange(place.attrib["ref"]) for place in found]

    def _elements(self, part: str, *names: str) -> Iterator[Element]:
        """Yield the elements with these names, and keep only one at a time in memory."""
        tags = {self._namespace + name for name in names}
        with self.archive.open(part) as file:
            for _, found in iterparse(file):
                if found.tag in tags:
                    yield found
                    found.clear()

    def _text(self, string: Element) -> str:
        # An rPh element is a reading aid above Japanese text, and not part of the text.
        runs = (string, *string.findall(f"{self._namespace}r"))
        return "".join(run.findtext(f"{self._namespace}t", "") for run in runs)

    def _shown(self, cell: Element, number: int, position: int) -> str:
        """Return the text that a cell shows, as `Unreadable` if the word that was typed is lost."""
        kind, value = cell.get("t", "n"), cell.findtext(f"{self._namespace}v", "")
        formula = cell.findtext(f"{self._namespace}f")
        if kind == "s":
            value = value and self._strings[int(value)]
        elif kind == "inlineStr":
            value = "".join(map(self._text, cell.findall(f"{self._namespace}is")))
        if kind in ("s", "str", "inlineStr") or (not value and formula is None):
            return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
        number_format = self._formats.get(int(cell.get("s") or 0), "")
        if formula is not None and (kind == "e" or not value):
            value, problem = f"={formula}", f"is the formula ={formula}, which has no value"
        elif kind == "e":
            problem = f"holds the error {value}"
        elif kind == "b":
            problem = f"was turned into the truth value {(value := str(value == '1'))}"
        elif kind != "n" or is_date_format(number_format):
            problem = "was turned into the date or time that it shows"
        elif not float(value).is_integer():
            return str(float(value))
        else:
            digits = len(number_format) if re.fullmatch("0+", number_format) else 0
            return (value if value.isdigit() else str(int(float(value)))).zfill(digits)
        hint = "Format the column as Text and retype the word."
        return Unreadable(value, f"cell {address(number, position)} {problem}. {hint}")


def _number_formats(styles: Xml) -> dict[int, str]:
    """Return the number format of each cell style, by the style's index."""
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILTIN_FORMATS | {int(each.get("numFmtId")): each.get("formatCode") for each in own}
    used = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {index: codes.get(number) or "" for index, number in enumerate(used)}
