"""Change cells of a workbook, and add sheets to it, while everything else stays as it is.

A library that loads and saves a workbook drops what it does not know, such as shapes and pivot
tables. So the XML is changed in place. Excel insists on the order of its elements (ECMA-376).
"""

import io
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from functools import cache
from typing import NamedTuple, Self
from xml.sax.saxutils import escape

from openpyxl import Workbook
from openpyxl.comments.shape_writer import ShapeWriter
from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import BUILTIN_FORMATS_REVERSE
from openpyxl.workbook.child import avoid_duplicate_name
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import MAX_ROW, XLSM, XLSX
from openpyxl.xml.functions import Element, tostring

from hardattn.data.xlsx import address, cells_of, row_number
from hardattn.data.xlsx_package import Package, Xml, element, free_name
from hardattn.errors import DataError, warn

Value = str | float | None
Rows = Sequence[Sequence[Value]]
_TYPE = "application/vnd.openxmlformats-officedocument."
_PLAIN_STYLES = """<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"""
_FILL = '<fill><patternFill patternType="solid"><fgColor rgb="FF{}"/></patternFill></fill>'
_NOTE = '<comment ref="{}" authorId="{}"><text>{}</text></comment>'
_FROZEN_HEADER = """<sheetViews><sheetView workbookViewId="0"><pane ySplit="1"
topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>"""
_FROZEN_LABELS = """<sheetViews><sheetView workbookViewId="0"><pane xSplit="1" ySplit="1"
topLeftCell="B2" activePane="bottomRight" state="frozen"/></sheetView></sheetViews>"""
# These elements of a sheet must follow its <legacyDrawing>.
_AFTER_NOTES = ["legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls"]
_AFTER_NOTES += ["AlternateContent", "webPublishItems", "tableParts", "extLst"]
# XML cannot hold these characters, so xlsx writes them as in _x0007_.
_NEEDS_CODE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_TEXT = 32_767
_AUTHOR = "hardattn"


class Look(NamedTuple):
    """What is added to the style that a cell has."""

    emphasis: str | None = None  # "b" is bold and "i" italic. "" takes italics away.
    colour: str = ""  # The background, as RRGGBB.


PLAIN, BOLD = Look(), Look("b")


class WorkbookEditor(Package):
    """A copy of the workbook that has this content. Its sheets in `ours` may be replaced."""

    def __init__(self, content: bytes, ours: Collection[str] = ()) -> None:
        super().__init__(content, "The workbook")
        self._root, self._ours = self.edit(self.workbook), ours
        if not (styles := self.find(self.workbook, "styles")):
            self.add_part(self.workbook, "styles", styles := "xl/styles.xml", "styleSheet", "")
        self._styles = self.edit(styles)
        if self._styles.find("{*}cellXfs/{*}xf") is None:
            self._styles[:] = element(self._styles, f"<styleSheet>{_PLAIN_STYLES}</styleSheet>")
        self.style = cache(self._new_style)

    @classmethod
    def new(cls, title: str, rows: Rows, *, headed: bool) -> Self:
        """Return a new workbook with one sheet, which `add_sheet` fills."""
        empty = Workbook()
        empty.worksheets[0].title = title
        empty.save(content := io.BytesIO())
        (book := cls(content.getvalue(), [title])).add_sheet(title, rows, headed=headed)
        return book

    def add_part(self, owner: str, kind: str, name: str, tag: str, inner: str) -> str:
        """Add a part whose root is `tag` around the XML `inner`, and return the id of its link."""
        xml = f'<{tag} xmlns="{self._root.nsmap[self._root.prefix]}">{inner}</{tag}>'
        return self.add(owner, kind, name, f"{_TYPE}spreadsheetml.{kind}+xml", xml.encode())

    def add_sheet(
        self, title: str, rows: Rows, *, headed: bool = True, labelled: bool = False
    ) -> str:
        """Add a last sheet with these rows, and return its unique title.

        If one of our own sheets has this title, with or without a number, it gets the rows.
        A header stays in view, and so does the first column if the rows are `labelled` by it.
        """
        if len(rows) > MAX_ROW:
            raise DataError(f"A sheet holds at most {MAX_ROW:,} rows. Write .jsonl or .tsv.")
        lines, widths = [], defaultdict[int, int](int)
        for number, row in enumerate(rows, 1):
            look, cells = BOLD if headed and number == 1 else PLAIN, ""
            for at, value in ((at, v) for at, v in enumerate(row) if v not in ("", None)):
                cells += _cell_xml(number, at, value, self.style(0, look, _number_format(value)))
                widths[at] = max(widths[at], len(value) if isinstance(value, str) else 0)
            lines += [f'<row r="{number}">{cells}</row>'] if row else []
        columns = "".join(_column_xml(at, widths[at]) for at in sorted(widths))
        view = _FROZEN_LABELS if labelled else _FROZEN_HEADER * headed
        xml = f'<dimension ref="A1:{address(len(rows), max(widths))}"/>{view}'
        xml += f"<cols>{columns}</cols><sheetData>{''.join(lines)}</sheetData>"
        for old in (old for old in self._ours if old.rstrip("0123456789") == title):
            root = self.edit(self.sheet_parts()[old])
            root[:] = element(root, f"<worksheet>{xml}</worksheet>")
            return old
        name = free_name("xl/worksheets/sheet{}.xml", self.names)
        link = self.add_part(self.workbook, "worksheet", name, "worksheet", xml)
        sheets = self._root.find("{*}sheets")
        title = avoid_duplicate_name([sheet.get("name") for sheet in sheets], title)
        sheet_id = 1 + max((int(sheet.get("sheetId")) for sheet in sheets), default=0)
        sheets.append(element(sheets, f'<sheet name="{title}" sheetId="{sheet_id}"/>'))
        sheets[-1].set(self.link_id, link)
        return title

    def saved(self, suffix: str) -> bytes:
        """Return the content of a file whose name ends in .xlsx, or in .xlsm to keep macros."""
        # Excel refuses a file whose content type or macros contradict its name.
        self.set_type(self.workbook, XLSM if suffix == ".xlsm" else XLSX)
        if suffix != ".xlsm" and self.find(self.workbook, "vbaProject"):
            self.remove(self.workbook, "vbaProject")
            warn("An .xlsx file holds no macros. To keep them, write .xlsm.")
        for calculation in self._root.iterfind("{*}calcPr"):
            calculation.set("fullCalcOnLoad", "1")  # A formula may depend on a changed cell.
        return self.content()

    def _new_style(self, base: int, look: Look, number_format: str) -> int:
        """Add a copy of the style at index `base` with these changes, and return its index."""
        styles = self._styles
        style = deepcopy(styles.find("{*}cellXfs")[base])
        if look.emphasis is not None:
            font = deepcopy(styles.find("{*}fonts")[int(style.get("fontId", 0))])
            font[:] = [e for e in font if not e.tag.endswith("}" + (look.emphasis or "i"))]
            if look.emphasis:
                font.insert(len(font.findall("{*}b")), element(styles, f"<{look.emphasis}/>"))
            style.attrib.update({"fontId": str(self._listed("fonts", font)), "applyFont": "1"})
        if look.colour:
            fill = self._listed("fills", element(styles, _FILL.format(look.colour)))
            style.attrib.update({"fillId": str(fill), "applyFill": "1"})
        if number_format:
            style.attrib.update({"numFmtId": self._format(number_format), "applyNumberFormat": "1"})
        if number_format.startswith("0"):  # This keeps a number clear of the next word.
            style[:] = [element(styles, '<alignment horizontal="left"/>')]
            style.set("applyAlignment", "1")
        return self._listed("cellXfs", style)

    def _format(self, code: str) -> str:
        """Return the id of a number format, and add the format if the workbook lacks it."""
        styles = self._styles
        own = {f.get("formatCode"): f.get("numFmtId") for f in styles.iterfind("{*}numFmts/*")}
        if known := BUILTIN_FORMATS_REVERSE.get(code) or own.get(code):
            return str(known)
        # The ids below 164 are those of Excel's own formats.
        new = 1 + max([163, *(int(f.get("numFmtId")) for f in styles.iter("{*}numFmt"))])
        if styles.find("{*}numFmts") is None:
            styles.insert(0, element(styles, "<numFmts/>"))
        self._listed("numFmts", element(styles, f'<numFmt numFmtId="{new}" formatCode="{code}"/>'))
        return str(new)

    def _listed(self, name: str, entry: Xml) -> int:
        """Append an entry to one of the lists of styles, and return its index."""
        entries = self._styles.find("{*}" + name)
        entries.append(entry)
        entries.set("count", str(len(entries)))
        return len(entries) - 1


class SheetEditor:
    """One sheet of a workbook. A cell is named by its row's number and its position from 0.

    Only the rows that the sheet stores can be changed.
    """

    def __init__(self, book: WorkbookEditor, title: str) -> None:
        self._book, self._part = book, book.sheet_parts()[title]
        self._root = root = book.edit(self._part)
        self._rows: dict[int, Xml] = {}
        number = 0
        for row in root.iterfind("{*}sheetData/{*}row"):
            self._rows[number := row_number(row, number)] = row
        self._cells = cache(lambda number: dict(cells_of(self._rows[number])))
        self._positions = {at for row in self._rows.values() for at, _ in cells_of(row)}
        self.merged = [CellRange(each.get("ref")) for each in root.iter("{*}mergeCell")]
        formulas = root.findall("{*}sheetData/{*}row/{*}c/{*}f")
        self.arrays = [CellRange(f.get("ref")) for f in formulas if f.get("t") == "array"]
        self._sharing: dict[str, list[Xml]] = defaultdict(list)
        for formula in (f for f in formulas if f.get("t") == "shared"):
            self._sharing[formula.get("si")].append(formula)

    def right_edges(self) -> list[int]:
        """Return the columns, counted from 1, in which cells, merged ranges and pictures end."""
        drawing = self._book.find(self._part, "drawing")
        anchors = self._book.xml(drawing).iter("{*}col") if drawing else []
        positions = [*self._positions, *(int(anchor.text) for anchor in anchors)]
        return [at + 1 for at in positions] + [span.max_col for span in self.merged]

    def has_formula(self, number: int, position: int) -> bool:
        cell = self._cells(number).get(position)
        return cell is not None and cell.find("{*}f") is not None

    def put(self, number: int, position: int, value: Value, look: Look = PLAIN) -> None:
        """Replace the content of a cell."""
        cell = self._cell(number, position)
        if self.has_formula(number, position):
            self._forget_formula(cell.find("{*}f"), address(number, position))
        style = self._book.style(int(cell.get("s") or 0), look, _number_format(value))
        new = element(cell, _cell_xml(number, position, value, style))
        cell.clear()
        cell.attrib.update(new.attrib)
        cell.extend(new)

    def mark(self, number: int, position: int, look: Look) -> None:
        """Change the look of a cell, and keep its content."""
        cell = self._cell(number, position)
        cell.set("s", str(self._book.style(int(cell.get("s") or 0), look, "")))

    def add_column(self, position: int, characters: int) -> None:
        """Make an unused column visible, and wide enough for this many characters."""
        if (columns := self._root.find("{*}cols")) is None:
            self._root.find("{*}sheetData").addprevious(columns := element(self._root, "<cols/>"))
        # Ranges of columns must not overlap, so one that includes the new column is cut in two.
        for span in self._spans(position):
            span.addnext(rest := deepcopy(span))
            span.set("max", str(position))
            rest.set("min", str(position + 2))
        columns.append(element(columns, _column_xml(position, characters)))
        kept = [span for span in columns if int(span.get("min")) <= int(span.get("max"))]
        columns[:] = sorted(kept, key=lambda span: int(span.get("min")))
        self._positions.add(position)
        for dimension in self._root.iterfind("{*}dimension"):
            dimension.set("ref", f"A1:{address(max(self._rows), max(self._positions))}")

    def add_notes(self, notes: Mapping[str, str]) -> None:
        """Give cells, by their address, the notes that show under the mouse. A user's stays."""
        book = self._book
        if not notes or book.is_strict:  # A note needs a drawing in VML, which Strict forbids.
            return
        if not (part := book.find(self._part, "comments")):
            part = free_name("xl/comments{}.xml", book.names)
            book.add_part(self._part, "comments", part, "comments", "<authors/><commentList/>")
        authors, comments = book.edit(part)[:2]
        if _AUTHOR not in (author.text for author in authors):
            authors.append(element(authors, f"<author>{_AUTHOR}</author>"))
        ours = str([author.text for author in authors].index(_AUTHOR))
        old = {comment.get("ref"): comment for comment in comments}
        for name, text in notes.items():
            xml = _NOTE.format(name, ours, _text_xml(text))
            if name not in old:
                comments.append(element(comments, xml))
            elif old[name].get("authorId") == ours:
                comments.replace(old[name], element(comments, xml))
        self._draw_notes([name for name in notes if name not in old])

    def _draw_notes(self, addresses: list[str]) -> None:
        """Add the box of each new note to the sheet's drawing in VML."""
        book, root = self._book, self._root
        if (legacy := root.find("{*}legacyDrawing")) is None:
            name = free_name("xl/drawings/vmlDrawing{}.vml", book.names)
            link = book.add(self._part, "vmlDrawing", name, f"{_TYPE}vmlDrawing", b"<xml></xml>")
            later = (root.index(e) for tag in _AFTER_NOTES for e in root.iterfind("{*}" + tag))
            end = root.index(root.find("{*}sheetData"))
            place = min((index for index in later if index > end), default=len(root))
            root.insert(place, legacy := element(root, "<legacyDrawing/>"))
            legacy.set(book.link_id, link)
        name = book.linked(self._part, "vmlDrawing")[legacy.get(book.link_id)]
        # Excel's own VML is not always well-formed, so the boxes are spliced in as bytes.
        drawn = book.read(name).rpartition(b"</xml>")[0]
        writer, shapes = ShapeWriter([]), Element("xml")
        if b"_x0000_t202" not in drawn:
            writer.add_comment_shapetype(shapes)
        last = max(map(int, re.findall(rb"_x0000_s(\d+)", drawn)), default=1024)
        for shape_id, cell in enumerate(addresses, last + 1):
            writer.add_comment_shape(shapes, shape_id, cell, height=130, width=260)
        book.write(name, (drawn or b"<xml>") + b"".join(map(tostring, shapes)) + b"</xml>")

    def _cell(self, number: int, position: int) -> Xml:
        """Return a cell, and add it with the style of its row or its column if it is not stored."""
        row, cells = self._rows[number], self._cells(number)
        if position not in cells:
            styles = [row.get("s")] if row.get("customFormat") in ("1", "true") else []
            styles += [span.get("style") for span in self._spans(position)]
            style = int(next(filter(None, styles), 0))
            cell = element(row, _cell_xml(number, position, None, style))
            row.insert(bisect(sorted(cells), position), cell)
            row.attrib.pop("spans", None)  # This optional hint says which columns the row uses.
            cells[position] = cell
        return cells[position]

    def _spans(self, position: int) -> list[Xml]:
        """Return the <col> elements whose range includes this column."""
        spans = self._root.iterfind("{*}cols/{*}col")
        return [s for s in spans if int(s.get("min")) <= position + 1 <= int(s.get("max"))]

    def _forget_formula(self, formula: Xml, origin: str) -> None:
        """Mend what refers to a formula that is about to be replaced."""
        self._book.remove(self._book.workbook, "calcChain")  # Excel makes this list anew.
        if formula.get("t") == "shared" and formula.text:  # Only this cell holds the text.
            shifted = Translator(f"={formula.text}", origin).translate_formula
            for other in self._sharing[formula.get("si")]:
                if (cell := other.getparent()) is not None:
                    other.attrib.clear()
                    other.text = shifted(cell.get("r"))[1:]


def _number_format(value: Value) -> str:
    """Return the format for a value. That of text keeps "=x" from becoming a formula in an edit."""
    return "0.000" if isinstance(value, float) else "0" if isinstance(value, int) else "@"


def _cell_xml(number: int, position: int, value: Value, style: int) -> str:
    start = f'<c r="{address(number, position)}" s="{style}"'
    if isinstance(value, int | float):
        return f"{start}><v>{value}</v></c>"
    return f'{start} t="inlineStr"><is>{_text_xml(value)}</is></c>' if value else f"{start}/>"


def _text_xml(text: str) -> str:
    coded = _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:_LONGEST_TEXT])
    return f'<t xml:space="preserve">{escape(coded)}</t>'


def _column_xml(position: int, characters: int) -> str:
    width = min(characters + 3, 60)
    return f'<col min="{position + 1}" max="{position + 1}" width="{width}" customWidth="1"/>'
