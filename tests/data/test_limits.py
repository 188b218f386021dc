"""Input past a limit is refused with a message that names the limit."""

import io
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest
from sheets import PARADIGMS, save, tsv, workbook

from hardattn import read_dataset
from hardattn.data import table
from hardattn.runs import predict_file

WIDE = [["lemma", *(f"N;T{n}" for n in range(2000))], ["bad", "bader"]]


def with_member(book, name, change):
    """The bytes of a workbook in which one member of the zip file has been changed."""
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(result := io.BytesIO(), "w", 8) as new:
        for member in old.namelist():
            new.writestr(member, (change if member == name else bytes)(old.read(member)))
    return result.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("cell.tsv", "a\t" + "b" * 100_001, "100,000 characters"),
        ("cell.csv", "a,b\nc," + "d" * 200_000, "100,000 characters"),
        ("cell.jsonl", '{"source": "%s"}' % ("a" * 100_001), "100,000 characters"),
        ("columns.tsv", tsv(WIDE), "2,000 columns"),
        ("columns.xlsx", workbook(nouns=WIDE), "2,000 columns"),
        ("cells.tsv", tsv([WIDE[0][:-1], *[WIDE[1]] * 10_000]), "20,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_table_past_a_limit_is_refused(tmp_path, name, content, limit):
    with pytest.raises(ValueError, match=f"{name}.*limit.* {limit}"):
        read_dataset(save(tmp_path / name, content))


def test_a_dataframe_has_the_same_limits():
    with pytest.raises(ValueError, match="limit is 2,000 columns"):
        read_dataset(pd.DataFrame([WIDE[0]]))


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_FILE_BYTES", 100_000)
    padded = with_member(workbook(a=PARADIGMS), "xl/styles.xml", lambda xml: xml + b" " * 100_000)
    assert len(padded) < 10_000
    for name, content in {"a.xlsx": padded, "a.tsv": "a\tb\n" * 25_001}.items():
        with pytest.raises(ValueError, match="limit of 100,000 bytes"):
            read_dataset(save(tmp_path / name, content))


def test_the_gaps_of_a_nearly_empty_sheet_take_no_memory(tmp_path):
    path = save(tmp_path / "a.tsv", tsv([WIDE[0][:-1], *([f"w{n}", "x"] for n in range(500))]))
    tracemalloc.start()
    data = read_dataset(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(data) == 500
    assert peak < 30_000_000  # A million gaps would take over 100 MB.


@pytest.mark.parametrize("encoding", ["hex", "rot13", "no-such"])
def test_an_encoding_that_is_not_for_text_is_refused(tmp_path, encoding):
    with pytest.raises(ValueError, match="encoding must be a text encoding"):
        read_dataset(save(tmp_path / "a.tsv", "a\tb\n"), encoding=encoding)


def test_a_filled_sheet_keeps_its_formulas_and_their_values(trained, tmp_path):
    book = workbook(nouns=[PARADIGMS[0], ["bad", "=A2", ""], ["lok", "lok", "loker"]])

    def with_value(xml):
        return (
            xml.replace(b'<c r="B2">', b'<c r="B2" t="str">')
            .replace(b"<v />", b"<v>bad</v>")
            .replace(b"<v></v>", b"<v>bad</v>")
        )

    path = save(tmp_path / "a.xlsx", with_member(book, "xl/worksheets/sheet1.xml", with_value))
    [filled] = predict_file(trained, path).write(tmp_path, tmp_path / "filled.xlsx")
    assert openpyxl.load_workbook(filled)["nouns"]["B2"].value == "=A2"
    assert openpyxl.load_workbook(filled, data_only=True)["nouns"]["B2"].value == "bad"
