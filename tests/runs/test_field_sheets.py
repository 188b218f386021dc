"""Filling and auditing a linguist's own workbook."""

import json

import openpyxl
import pytest
from helpers import SMALL_RUN, plurals
from sheets import save, workbook

from hardattn import audit, read_dataset
from hardattn.dataset import content_hash
from hardattn.runs import load_data, predict_file, train_to_fill

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")


def field_book(count):
    """A sheet below a title, with ids, glosses and a blank row after every tenth lemma."""
    stems = list(dict.fromkeys("".join(stem) for stem in plurals(10 * count).sources))[:count]
    rows = [["My nouns, second visit"], [], ["ID", "lemma", "gloss", "N;SG", "N;PL"]]
    for number, stem in enumerate(stems, 1):
        rows += [[number, stem, f"thing {number}", stem, f"{stem}er"], *[[]] * (number % 10 == 0)]
    return workbook(Nouns=rows)


def test_the_model_that_fills_a_sheet_has_learnt_all_its_forms(tmp_path, capsys):
    data = load_data("", train_file=save(tmp_path / "nouns.xlsx", field_book(20)))
    settings = SMALL_RUN["settings"] | {"verbose": False, "patience": 2}
    model, _, estimate = train_to_fill(data, settings, output_dir=tmp_path)
    assert (len(data.train), len(data.whole), estimate.count) == (32, 40, 4)
    assert model.checkpoint.run.data_hashes == [content_hash(data.whole)]
    assert (
        f"nouns, estimate from lemmas that a first model never saw: {estimate}"
        in capsys.readouterr().out
    )


def test_remarks_and_the_users_own_columns_reach_the_written_answers(trained, tmp_path):
    rows = [
        ["ID", "lemma", "Gloss", "N;SG", "N;PL", "N;DU"],
        [1, "lok", "dog", "lok", "loker", "loka"],
        [2, "dol", "cat", "dol", "", "dola"],
        [3, "bod", "cow", "kull", "", "kulla"],
        [4, "ñob", "", "", "", ""],
    ]
    _, jsonl, xlsx = predict_file(trained, save(tmp_path / "a.xlsx", workbook(a=rows))).write(
        tmp_path
    )
    records = [json.loads(line) for line in jsonl.read_bytes().splitlines()]
    assert [(r["ID"], r["Gloss"], r.get("remark")) for r in records[:2]] == [
        ("2", "cat", None),
        ("3", "cow", "the stem differs from that of 'kull'"),
    ]
    assert records[-2]["remark"] == "unknown symbol 'ñ'; no form of this lemma is known"
    assert records[-1]["remark"] == "no known form has the tag 'DU'"
    book = openpyxl.load_workbook(xlsx)
    assert [cell.value for cell in book["a"]["J"][:4]] == [
        "remarks on the predictions",
        *(None, None),
        "the stem differs from that of 'kull' (N;PL)",
    ]
    header, _, cow, *_ = book["predictions"].values
    listed = dict(zip(header, cow, strict=True))
    assert (listed["ID"], listed["Gloss"], listed["remark"]) == ("3", "cow", records[1]["remark"])
    with pytest.warns(UserWarning, match="unchecked guesses"):
        assert len(read_dataset(xlsx)) == 7


def test_having_no_answers_leaves_the_earlier_files(trained, tmp_path):
    paths = predict_file(trained, words="bad N;PL").write(tmp_path)
    before = [path.read_bytes() for path in paths]
    with pytest.warns(UserWarning, match="no gaps to fill"):
        predict_file(trained, words="lemma\tN;SG\tN;PL\nbad\tbad\tbäder").write(tmp_path)
    assert [path.read_bytes() for path in paths] == before


def test_planted_typos_are_reported_at_their_own_cells(tmp_path):
    book = field_book(150)
    clean = load_data("", train_file=save(tmp_path / "nouns.xlsx", book))
    rows = [split.origin.numbers[-1] for split in (clean.train, clean.dev, clean.test)]
    right = {cell: book["Nouns"][cell].value for cell in map("{}{}".format, "DEE", rows)}
    for cell, form in right.items():
        book["Nouns"][cell] = form[:1] + "dd" + form[1:]
    data = load_data("", train_file=save(tmp_path / "nouns.xlsx", book))
    report = audit(data.whole, settings={"hallucination": 0.0})
    top = report.rows.head(3)
    assert len(report.rows) == 300
    assert set(top["file_column"] + top["file_row"].astype(str)) == set(right)
    assert set(top["sheet"]) == {"Nouns"}
    assert ["".join(data.whole.targets[row]) for row in top["row"]] == list(top["target"])

    copy = openpyxl.load_workbook(report.write(tmp_path / "audit.xlsx", most=3))
    sheet, beside = copy["Nouns"], {"D": "F", "E": "G"}
    assert [sheet["F3"].value, sheet["G3"].value] == ["suggestion for N;SG", "suggestion for N;PL"]
    for cell, form in right.items():
        assert (sheet[cell].value, sheet[cell].fill.fill_type) == (
            book["Nouns"][cell].value,
            "solid",
        )
        assert sheet[beside[cell[0]] + cell[1:]].value == form
    assert copy["suspects"].max_row == 4
    assert read_dataset(tmp_path / "audit.xlsx") == read_dataset(tmp_path / "nouns.xlsx")

    with pytest.raises(FileExistsError, match="one of your input files"):
        report.write(tmp_path / "nouns.xlsx", overwrite=True)
    save(tmp_path / "nouns.xlsx", field_book(3))
    with pytest.raises(ValueError, match="has changed since it was read"):
        report.write(tmp_path / "audit.xlsx")
