"""The copy of a user's sheet has its gaps filled, and is otherwise as it was."""

import csv
import io
import json
import math
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from lxml import etree
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
from openpyxl.xml.constants import PKG_REL_NS, REL_NS, SHEET_MAIN_NS, XLSM, XLSX
from sheets import PARADIGMS, as_csv, save, tsv, workbook

from hardattn import read_dataset
from hardattn.data.answers import Answer, plain_hypothesis
from hardattn.data.formats import open_table
from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_file
from hardattn.data.sheets import marked_suspects
from hardattn.data.training_file import TrainingFile
from hardattn.data.writing import format_answers
from hardattn.runs import predict_file

pytestmark = pytest.mark.filterwarnings("ignore:.*left out. To confirm")
LONG = [
    ["lemma", "form", "case", "number"],
    ["bad", "bad", "NOM", "SG"],
    ["bad", "", "NOM", "PL"],
    ["lok", "loker", "NOM", "PL"],
    ["lok", "", "NOM", "SG"],
]
SHEET, BOOK_LINKS = "xl/worksheets/sheet1.xml", "xl/_rels/workbook.xml.rels"
TYPES, SHEET_LINKS = "[Content_Types].xml", "xl/worksheets/_rels/sheet1.xml.rels"
DROP_DOWN = (
    '<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"><x14:dataValidations count="1">'
    '<x14:dataValidation type="list"/></x14:dataValidations></ext></extLst>'
)
PREFIXES = (
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main" '
    'xmlns:xr="http://schemas.microsoft.com/office/spreadsheetml/2014/revision" mc:Ignorable="xr"'
)
FURIGANA = '<t>lok</t><rPh sb="0" eb="1"><t>ロク</t></rPh>'


def reading_of(file):
    return read_file(file, ReadOptions(), TrainingFile(to_predict=True))


def plural(entry):
    return entry.source + "er" * ("PL" in entry.tags)


def filled(file, suffix=".xlsx", form=plural):
    """The copy in which each gap has `form(entry)`. Where that is None, the answer is withheld."""
    reading = reading_of(file)
    answers = [
        Answer(entry, [plain_hypothesis(form(entry))._replace(log_prob=math.log(0.5))])
        if form(entry)
        else Answer(entry, [], remarks=["no known form has this tag"])
        for entry in reading.gaps
    ]
    return format_answers(suffix, reading, answers)


def opened(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def parts_of(content):
    if isinstance(content, openpyxl.Workbook):
        content.save(buffer := io.BytesIO())
        content = buffer.getvalue()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def replace(parts, name, old, new):
    assert old in parts[name]
    parts[name] = parts[name].replace(old, new, 1)


def add_part(parts, kind, name, text):
    parts[f"xl/{name}"] = text
    link = f'<Relationship Id="{kind}" Type="{REL_NS}/{kind}" Target="{name}"/>'
    replace(parts, BOOK_LINKS, "</Relationships>", f"{link}</Relationships>")
    override = f'<Override PartName="/xl/{name}" ContentType="application/xml"/>'
    replace(parts, TYPES, "</Types>", f"{override}</Types>")


def rich_parts():
    """A workbook with a chart, a table, a pivot cache, a drop-down list and furigana."""
    book = workbook(nouns=PARADIGMS, other=[["=1+1"]])
    chart = BarChart()
    chart.add_data(Reference(book["other"], 1, 1))
    book["nouns"].add_chart(chart, "F2")
    book["nouns"].add_table(Table(displayName="Nouns", ref="A1:C4"))
    parts = parts_of(book)
    replace(parts, SHEET, "<worksheet ", f"<worksheet {PREFIXES} ")
    replace(parts, SHEET, "</worksheet>", f"{DROP_DOWN}</worksheet>")
    replace(parts, SHEET, "<t>lok</t>", FURIGANA)
    add_part(parts, "pivotCacheDefinition", "pivotCache/a.xml", "<pivotCacheDefinition  new='1'/>")
    return parts


def marked(file):
    return marked_suspects(reading_of(file), [(3, 2, "lokker")], [["log_odds"], [3.0]], ".xlsx")


@pytest.mark.parametrize("copy_of", [filled, marked])
def test_a_copy_keeps_everything_that_it_does_not_fill(tmp_path, copy_of):
    before = rich_parts()
    after = parts_of(copy_of(save(tmp_path / "a.xlsx", zipped(before))))
    changed = {name for name in before if before[name] != after[name]}
    lists = {TYPES, BOOK_LINKS, SHEET_LINKS, "xl/workbook.xml"}
    assert changed == {SHEET, "xl/styles.xml", *lists}
    for kept in (DROP_DOWN, FURIGANA, *PREFIXES.split()):
        assert kept in after[SHEET]

    sheet = etree.fromstring(after[SHEET].encode())
    order = [etree.QName(child).localname for child in sheet]
    assert order[-7:] == [
        *("cols", "sheetData", "pageMargins", "drawing", "legacyDrawing", "tableParts", "extLst")
    ]
    for row in sheet.iter("{*}row"):
        addresses = [cell.get("r") for cell in row]
        assert addresses == sorted(set(addresses))
    # The new columns start to the right of the chart, which would hide them.
    assert sheet.find("{*}cols")[0].get("min") == "7"
    assert sheet.find("{*}dimension").get("ref") == ("A1:I4" if copy_of is filled else "A1:G4")
    for entries in etree.fromstring(after["xl/styles.xml"].encode()):
        assert int(entries.get("count", len(entries))) == len(entries)
    assert all(f'"/{name}"' in after[TYPES] for name in after.keys() - before.keys())


def test_a_sheet_that_holds_a_pivot_table_is_not_taken_for_the_data(tmp_path):
    parts = parts_of(
        workbook(summary=[["lemma", "count"], ["bad", 1], ["lok", 1]], nouns=PARADIGMS)
    )
    link = f'<Relationship Id="a" Type="{REL_NS}/pivotTable" Target="../pivot.xml"/>'
    parts[SHEET_LINKS] = f'<Relationships xmlns="{PKG_REL_NS}">{link}</Relationships>'
    parts["xl/pivot.xml"] = f'<pivot xmlns="{SHEET_MAIN_NS}"><location ref="A1:B3"/></pivot>'
    assert reading_of(save(tmp_path / "a.xlsx", zipped(parts))).table.sheet == "nouns"


def test_a_merged_gap_stays_merged_and_is_filled_if_its_answers_agree(tmp_path):
    book = workbook(nouns=[*PARADIGMS, ["kal", "kal"], ["kal", "kal"]])
    for span in ("B4:C4", "C5:C6"):
        book["nouns"].merge_cells(span)
    copy = opened(filled(save(tmp_path / "a.xlsx", book)))
    sheet = copy["nouns"]
    assert set(map(str, sheet.merged_cells.ranges)) == {"B4:C4", "C5:C6"}
    assert [sheet[cell].value for cell in ("B4", "D4", "C5", "E5")] == [None, None, "kaler", 0.5]
    assert re.fullmatch(r"'dol' was not put in.*merged.*'doler'.*\(N;PL\)", sheet["F4"].value)
    assert "doler" in [row[2] for row in copy["predictions"].values]


def test_a_new_form_keeps_the_font_of_its_column_and_the_users_note(tmp_path):
    book = workbook(nouns=PARADIGMS)
    book["nouns"].column_dimensions["B"].font = Font(name="Doulos SIL", bold=True)
    book["nouns"].column_dimensions.group("D", "XFD", hidden=True)
    book["nouns"]["C2"].comment = Comment("Ask Anna.", "me")
    content = filled(save(tmp_path / "a.xlsx", book))
    sheet = opened(content)["nouns"]
    font = sheet["B3"].font
    assert (font.name, font.b, font.i) == ("Doulos SIL", True, True)
    assert (sheet["C2"].value, sheet["C2"].comment.text) == ("bader", "Ask Anna.")
    assert sheet["B3"].comment.text == "Predicted:\nlok  0.500"
    [drawing] = [text for name, text in parts_of(content).items() if name.endswith(".vml")]
    assert len(set(re.findall(r"_x0000_s\d+", drawing))) == 4
    columns = [(c.min, c.max, c.hidden) for c in sheet.column_dimensions.values()]
    assert columns == [(2, 2, False), (4, 4, False), (5, 5, False), (6, 6, False), (7, 16384, True)]


def test_replacing_a_formula_leaves_the_others_working(tmp_path):
    rows = [PARADIGMS[0], ["bad", "bad", "=1"], ["lok", "lok", "=2"], ["dol", "dol"]]
    book = workbook(nouns=rows)
    book["nouns"]["C4"] = ArrayFormula("C4", "=T(1)")
    parts = parts_of(book)
    for cell, formula, value in [
        ("C2", '<f t="shared" ref="C2:C3" si="0">T(H2)</f>', ""),
        ("C3", '<f t="shared" si="0"/>', "loker"),
        ("C4", '<f t="array" ref="C4">T(1)</f>', ""),
    ]:
        new = f'<c r="{cell}" t="str">{formula}<v>{value}</v></c>'
        parts[SHEET] = re.sub(f'<c r="{cell}".*?</c>', new, parts[SHEET])
    add_part(parts, "calcChain", "calcChain.xml", '<calcChain><c r="C2" i="1"/></calcChain>')
    content = filled(save(tmp_path / "a.xlsx", zipped(parts)))
    sheet = opened(content)["nouns"]
    assert [sheet["C2"].value, sheet["C3"].value, sheet["C4"].value.text] == [
        *("bader", "=T(H3)", "=T(1)")
    ]
    assert "array formula" in sheet["F4"].value
    assert "calcChain" not in str(parts_of(content))


def test_macros_are_kept_in_xlsm_and_left_out_of_xlsx(tmp_path):
    parts = parts_of(workbook(nouns=PARADIGMS))
    replace(parts, TYPES, XLSX, XLSM)
    add_part(parts, "vbaProject", "vbaProject.bin", "macros")
    file = save(tmp_path / "a.xlsm", zipped(parts))
    kept = parts_of(filled(file, ".xlsm"))
    assert (kept["xl/vbaProject.bin"], XLSM in kept[TYPES]) == ("macros", True)
    with pytest.warns(UserWarning, match=r"To keep them, write \.xlsm"):
        plain = parts_of(filled(file))
    assert ("vbaProject" in str(plain), XLSX in plain[TYPES]) == (False, True)


def strict(parts):
    for name, text in parts.items():
        text = text.replace(SHEET_MAIN_NS, "http://purl.oclc.org/ooxml/spreadsheetml/main")
        parts[name] = text.replace(
            REL_NS, "http://purl.oclc.org/ooxml/officeDocument/relationships"
        )


def prefixed(parts):
    for name in (SHEET, "xl/styles.xml", "xl/workbook.xml"):
        parts[name] = re.sub(r"<(/?)(?=\w)", r"<\1x:", parts[name]).replace("xmlns=", "xmlns:x=")


def bare(parts):
    del parts["xl/styles.xml"]
    parts[BOOK_LINKS] = re.sub(r"<Relationship [^>]*styles[^>]*>", "", parts[BOOK_LINKS])
    parts[SHEET] = re.sub(r' r="A?\d+"|<dimension[^>]*>', "", parts[SHEET])


@pytest.mark.parametrize("change", [strict, prefixed, bare])
def test_workbooks_of_other_writers_are_read_and_filled(tmp_path, change):
    parts = parts_of(workbook(nouns=PARADIGMS))
    replace(parts, SHEET, 't="inlineStr"><is><t>loker</t></is>', 't="s"><v>0</v>')
    strings = f'<sst xmlns="{SHEET_MAIN_NS}"><si><r><t>lok</t></r><r><t>er</t></r></si></sst>'
    parts[BOOK_LINKS] = re.sub(r"<Relationship [^>]*sharedStrings[^>]*>", "", parts[BOOK_LINKS])
    add_part(parts, "sharedStrings", "strings.xml", strings)
    change(parts)
    content = filled(save(tmp_path / "a.xlsx", zipped(parts)))
    copy = save(tmp_path / "filled.xlsx", content)
    _, *rows = open_table(copy, ReadOptions()).rows.values()
    assert [row[1:3] for row in rows] == [["bad", "bader"], ["lok", "loker"], ["dol", "doler"]]
    with pytest.warns(UserWarning, match="unchecked guesses"):
        assert list(map("".join, read_dataset(copy).targets)) == ["bad", "loker"]
    mixed = any(name in str(parts_of(content)) for name in (SHEET_MAIN_NS, REL_NS))
    assert mixed == (change is not strict)


def test_a_withheld_answer_leaves_its_cell_and_a_later_fill_adds_it(tmp_path):
    book = workbook(nouns=PARADIGMS)
    book["nouns"]["C2"] = "?"
    first = filled(save(tmp_path / "a.xlsx", book), form=lambda e: "SG" in e.tags and e.source)
    sheet = opened(first)["nouns"]
    assert (sheet["C2"].value, sheet["C2"].fill.fill_type, sheet["C2"].comment) == ("?", None, None)
    assert [sheet["E2"].value, sheet["F2"].value] == [None, "no known form has this tag (N;PL)"]
    assert "no known form has this tag" in list(opened(first)["predictions"].values)[1]

    second = opened(filled(save(tmp_path / "first.xlsx", first)))
    assert second.sheetnames == ["nouns", "predictions", "to check", "legend"]
    assert [row[:6] for row in second["nouns"].values][1:] == [
        ("bad", "bad", "bader", None, 0.5, None),
        ("lok", "lok", "loker", 0.5, None, None),
        ("dol", "dol", "doler", 0.5, 0.5, None),
    ]
    assert [second["nouns"][cell].comment.author for cell in ("C2", "B3")] == ["hardattn"] * 2


def long_sheet(kind, folder):
    records = [dict(zip(LONG[0], row, strict=True)) for row in LONG[1:]]
    contents = {
        "xlsx": workbook(nouns=LONG),
        "csv": as_csv(LONG),
        "tsv": tsv(LONG),
        "jsonl": "\n".join(map(json.dumps, records)),
    }
    return pd.DataFrame(records) if kind == "frame" else save(folder / f"a.{kind}", contents[kind])


@pytest.mark.parametrize("kind", ["xlsx", "csv", "tsv", "jsonl", "frame"])
def test_a_long_sheet_comes_back_with_its_gaps_filled(tmp_path, kind):
    file = long_sheet(kind, tmp_path)
    expected = [[lemma, lemma + "er" * (n == "PL"), case, n] for lemma, _, case, n in LONG[1:]]
    sheet, answers, *_ = opened(filled(file))
    assert [list(row[:4]) for row in sheet.values] == [LONG[0], *expected]
    assert [row[4] for row in sheet.values] == ["probability of form", None, 0.5, None, 0.5]
    assert answers.max_row == 3
    rows = list(csv.reader(filled(file, ".csv").decode("utf-8-sig").splitlines()))
    assert [row[:4] for row in rows] == [LONG[0], *expected]
    assert [bool(row[4]) for row in rows] == [True, False, True, False, True]


def test_a_sheet_without_a_header_gets_no_new_columns(tmp_path):
    book = workbook(nouns=[["bad", "bad", "N;SG"], ["bad", "", "N;PL"]])
    rows = opened(filled(save(tmp_path / "a.xlsx", book)))["nouns"].values
    assert list(rows) == [("bad", "bad", "N;SG"), ("bad", "bader", "N;PL")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_filled_csv_differs_only_in_its_gaps_and_a_last_column(tmp_path, encoding, end):
    text = (
        'My nouns;;;\n\n"lemma";"gloss";"N;SG";"N;PL"{3}\n'
        'bad; "a ""tub"";\nbath" ;bad;{0}\n;;;\n"ʃol";;{1}; ʃoler{4}\nlok;-ness;lok{2}'
    ).replace("\n", end)
    file = save(tmp_path / "a.csv", text.format("?", "", "", "", "").encode(encoding))
    content = filled(file, ".csv", lambda entry: "a;b" if entry.source == "bad" else plural(entry))
    written = "utf-16" if encoding == "utf-16" else "utf-8-sig"
    bad, lok = '"a;b";"0% N;PL: a;b"', ';loker;"0% N;PL: loker"'
    expected = text.format(bad, "ʃol", lok, ";unchecked guesses", ';"0% N;SG: ʃol"')
    assert content == expected.encode(written)


def test_csv_leaves_a_withheld_gap_and_refuses_what_would_be_a_formula(tmp_path):
    file = save(tmp_path / "a.csv", as_csv(PARADIGMS))
    assert filled(file, ".csv", lambda _: None).decode("utf-8-sig") == as_csv(PARADIGMS)
    with pytest.raises(ValueError, match=r"line 2: .*'-ung' in CSV for a formula\. Write \.xlsx"):
        filled(file, ".csv", lambda _: "-ung")
    cell = opened(filled(file, form=lambda _: "-ung")).active["C2"]
    assert (cell.value, cell.data_type) == ("-ung", "s")


def test_other_input_gives_a_csv_table_of_answers(trained, tmp_path):
    [path] = predict_file(trained, words="bad N;PL", n_best=1).write(tmp_path, tmp_path / "a.csv")
    header, row = path.read_text(encoding="utf-8-sig").splitlines()
    assert header == "source,tags,prediction,probability,confidence"
    assert row.startswith("bad,N;PL,bäder,0.")
