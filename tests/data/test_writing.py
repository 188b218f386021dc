"""The files that predictions are written to."""

import json
import math
import os

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font
from sheets import PARADIGMS, as_csv, lines, save, tsv, workbook

from hardattn import Ensemble, RawDataset, read_dataset
from hardattn.data.answers import Answer, plain_hypothesis
from hardattn.data.formats import open_table
from hardattn.data.options import ReadOptions
from hardattn.data.reader import Entry, read_pairs
from hardattn.data.reading import Reading
from hardattn.data.schema import Schema
from hardattn.data.table import Table
from hardattn.data.writing import format_answers
from hardattn.runs import load_data, load_model, predict_file
from hardattn.text.notation import Notation

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")
ASKED = [["lokdob", "N;PL"], ["-ung", "N;SG"], ["=x", "N;SG"], ["bad", "N;PL"], ["bad", "N;PL"]]


def ranked(model, rows, n=3):
    return model.nbest([row[0] for row in rows], [row[1] for row in rows], n=n)


def spelt(hypothesis):
    return "".join(hypothesis.prediction)


def test_all_formats_hold_the_models_answers_in_input_order(trained, tmp_path):
    expected = ranked(trained, ASKED)
    paths = predict_file(trained, save(tmp_path / "asked.csv", as_csv(ASKED))).write(tmp_path)
    as_tsv, as_jsonl, as_xlsx = paths
    assert lines(as_tsv) == [
        [w, spelt(h[0]), tags] for (w, tags), h in zip(ASKED, expected, strict=True)
    ]

    records = [json.loads(line) for line in as_jsonl.read_bytes().splitlines()]
    header, *rows = openpyxl.load_workbook(as_xlsx).active.iter_rows()
    for asked, hypotheses, record, row in zip(ASKED, expected, records, rows, strict=True):
        cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
        assert [record["source"], record["features"]] == asked
        assert [cells["source"].value, cells["tags"].value] == asked
        for hypothesis, entry, rank in zip(
            hypotheses, record["nbest"], ["", " 2", " 3"], strict=True
        ):
            assert entry["prediction"] == cells[f"prediction{rank}"].value == spelt(hypothesis)
            probability = pytest.approx(math.exp(hypothesis.log_prob), rel=1e-4)
            assert entry["probability"] == probability
            assert cells[f"probability{rank}"].value == probability
            written = [symbol for step in entry["alignment"] for symbol in step["predictions"]]
            assert written == hypothesis.prediction
        for name in ("source", "prediction", "alignment"):
            assert (cells[name].data_type, cells[name].number_format) == ("s", "@")
    assert cells["alignment"].value.startswith("b a→ä")


@pytest.mark.parametrize(
    "words",
    [
        "\nbad N;PL\n\na la  N; NOM(1,SG)\n",
        "bad,N;PL\r\na la, N; NOM(1,SG)",
        ["bad\tN;PL", "a la\tN; NOM(1,SG)"],
    ],
)
def test_a_pasted_list_has_tags_after_a_space_a_comma_or_a_tab(trained, words):
    table = predict_file(trained, words=words).table()
    assert table[["source", "tags"]].to_numpy().tolist() == [
        ["bad", "N;PL"],
        ["a la", "N; NOM(1,SG)"],
    ]


def test_a_saved_ensemble_predicts_too(trained, tmp_path):
    Ensemble([trained, trained]).save(tmp_path / "both.safetensors")
    together = predict_file(load_model(tmp_path / "both.safetensors"), words="bad N;PL").table()
    [[alone, *_]] = ranked(trained, [["bad", "N;PL"]])
    assert together["probability"][0] == pytest.approx(math.exp(alone.log_prob), rel=1e-4)


def test_a_paradigm_sheet_is_copied_with_its_gaps_filled_and_marked(trained, tmp_path):
    book = workbook(nouns=[["My nouns"], *PARADIGMS], notes=[["=1+1"]])
    book["nouns"]["B3"].font = Font(bold=True)
    book["nouns"]["C4"] = " loker "
    file = save(tmp_path / "nouns.xlsx", book)
    before = file.read_bytes()
    predictions = predict_file(trained, file, input_options={"sheet": "nouns"})
    [written] = predictions.write(tmp_path, tmp_path / "filled.xlsx")
    assert file.read_bytes() == before

    copy = openpyxl.load_workbook(written)
    sheet = copy["nouns"]
    for row in book["nouns"].iter_rows():
        for cell in filter(lambda cell: cell.value, row):
            kept = sheet[cell.coordinate]
            assert (kept.value, kept.font.b, kept.fill.fill_type) == (cell.value, cell.font.b, None)
    assert copy["notes"]["A1"].value == "=1+1"
    assert [sheet["D2"].value, sheet["E2"].value] == ["probability of N;SG", "probability of N;PL"]
    gaps = {"C3": "E3", "B4": "D4", "B5": "D5", "C5": "E5"}
    asked = [["bad", "N;PL"], ["lok", "N;SG"], ["dol", "N;SG"], ["dol", "N;PL"]]
    for (gap, beside), [best, *_] in zip(gaps.items(), ranked(trained, asked), strict=True):
        assert (sheet[gap].value, sheet[gap].fill.fill_type) == (spelt(best), "solid")
        assert sheet[beside].value == pytest.approx(math.exp(best.log_prob), rel=1e-4)
    assert sheet["D3"].value is None
    with pytest.warns(UserWarning, match="4 form.s. are hardattn's unchecked guesses"):
        assert len(read_dataset(written, sheet="nouns")) == 2


def test_a_paradigm_that_is_no_workbook_is_filled_in_a_new_one(trained, tmp_path):
    frame = pd.DataFrame(PARADIGMS[1:], columns=PARADIGMS[0])
    for paradigms in (frame, save(tmp_path / "nouns.csv", as_csv(PARADIGMS))):
        *_, written = predict_file(trained, paradigms).write(tmp_path)
        rows = [row[:3] for row in openpyxl.load_workbook(written).active.values]
        assert rows[:3] == [tuple(PARADIGMS[0]), ("bad", "bad", "bäder"), ("lok", "lok", "loker")]


def test_a_paradigm_without_gaps_gives_empty_predictions(trained, tmp_path):
    full = save(tmp_path / "full.tsv", tsv([PARADIGMS[0], ["bad", "bad", "bäder"]]))
    predictions = predict_file(trained, full)
    assert (len(predictions), len(predictions.table()), predictions.scores) == (0, 0, None)
    assert predictions.write(tmp_path)[0].read_bytes() == b""


def test_no_input_is_ever_replaced(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train, asked = save(tmp_path / "train.tsv", "a\tb\tN\n"), save(tmp_path / "in.tsv", tsv(ASKED))
    predictions = predict_file(trained, asked, sample_of=load_data("", train_file=train))
    for name in ("in.tsv", f"../{tmp_path.name}/in.tsv", train):
        with pytest.raises(FileExistsError, match="one of your input files"):
            predictions.write(".", name, overwrite=True)
    assert (lines(asked), lines(train)) == (ASKED, [["a", "b", "N"]])
    with pytest.raises(ValueError, match=r"must end in \.tsv, \.jsonl, \.xlsx"):
        predictions.write(".", "out.ods")


def test_a_failed_write_leaves_the_old_file_whole(trained, tmp_path, monkeypatch):
    old = save(tmp_path / "out.csv", b"earlier work")
    with pytest.raises(ValueError, match="would take '=x' in CSV for a formula"):
        predict_file(trained, words="bad N;SG\n=x N;SG").write(tmp_path, old, overwrite=True)

    def full_disk(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        predict_file(trained, words="bad N;SG").write(tmp_path, old, overwrite=True)
    assert [path.read_bytes() for path in tmp_path.glob("[!.]*")] == [b"earlier work"]


# No format holds line breaks, or blanks at the edge of a cell. TSV has no way to escape a
# tab, NUL or the marks that start and end a file.
NOT_HELD = {
    ".tsv": "\t\0\ufeff\x1a",
    ".jsonl": "",
    ".xlsx": "",
}
ODD = [
    "null",
    "NA",
    "007",
    '"a"',
    '"',
    "#",
    "=x",
    "-ung",
    "e\u0301",
    "a b",
    "a,b",
    "word",
    "#N/A",
    "TRUE",
    "_x0041_",
    "x005F_",
    "sep=;",
    "한",
]


@st.composite
def datasets(draw, suffix):
    def symbols(separator, also=""):
        banned = "\r\n" + NOT_HELD[suffix] + also
        letters = st.characters(exclude_categories=["Cs"], exclude_characters=banned)
        text = st.one_of(st.sampled_from(ODD), st.text(letters, min_size=1, max_size=6))
        if not separator:
            return text.filter(lambda t: t == t.strip(" ") and t.strip()).map(list)
        whole = text.filter(lambda t: t.split() == [t] and not set(t) & set(also))
        return st.lists(whole, min_size=1, max_size=3)

    source_sep, target_sep = draw(st.tuples(*[st.sampled_from(["", " "])] * 2))
    columns = draw(
        st.permutations(["source", "target", *draw(st.sampled_from([[], ["features"]]))])
    )
    tags = st.one_of(symbols(";", ";()|,"), st.just(["V", "ABL(PL;PSS(1,SG))", "V"]))
    rows = draw(
        st.lists(st.tuples(symbols(source_sep), symbols(target_sep), tags), min_size=1, max_size=4)
    )
    sources, targets, features = zip(*rows, strict=True)
    data = RawDataset(sources, targets, features if "features" in columns else None)
    return data, Notation(tuple(columns), source_sep, target_sep)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", NOT_HELD)
@settings(max_examples=50)
@given(st.data())
def test_a_dataset_is_unchanged_by_writing_and_rereading(tmp_path_factory, suffix, drawn):
    data, notation = drawn.draw(datasets(suffix))
    rows = zip(data.sources, data.targets, data.features or [[]] * len(data), strict=True)
    answers = [
        Answer(
            Entry(1, notation.source_sep.join(source), "", ";".join(tags)),
            [plain_hypothesis(target)._replace(log_prob=-1.0)],
            notation.target_sep,
        )
        for source, target, tags in rows
    ]
    schema = Schema([], [], dict(enumerate(notation.columns)), {})
    reading = Reading(Table("drawn", ReadOptions()), schema, notation, [])
    path = tmp_path_factory.getbasetemp() / f"drawn{suffix}"
    path.write_bytes(format_answers(suffix, reading, answers))
    columns = notation.columns if suffix == ".tsv" else None  # the others name theirs
    cutting = {name: getattr(notation, name) for name in ("source_sep", "target_sep", "normalize")}
    # Otherwise the reader would rightly take some cells for ditto marks, dashes or footnotes.
    options = ReadOptions(columns=columns, **cutting, verbatim=True)
    assert read_pairs(open_table(path, options)) == data


def test_what_json_lines_add_to_an_answer_is_left_out_on_rereading(tmp_path):
    answers = [
        Answer(Entry(1, "read", "", ""), [plain_hypothesis(phones.split())], " ")
        for phones in ("r iy d", "r eh d")
    ]
    notation = Notation(("source", "target"), "", " ")
    schema = Schema([], [], dict(enumerate(notation.columns)), {})
    reading = Reading(Table("words", ReadOptions()), schema, notation, [])
    (path := tmp_path / "answers.jsonl").write_bytes(format_answers(".jsonl", reading, answers))
    with pytest.warns(UserWarning, match="a model's predictions") as caught:
        data = read_pairs(open_table(path, ReadOptions()))
    assert len(caught) == 1
    assert (data.targets, data.features) == ([["r", "iy", "d"], ["r", "eh", "d"]], None)


def test_n_best_has_a_limit_that_is_checked_before_the_input_is_read(trained):
    with pytest.raises(ValueError, match=r"n_best must be .* limits are 1 and 10,000"):
        predict_file(trained, "no such file", n_best=10_001)


def test_names_that_differ_only_in_combining_marks_get_their_own_files(trained, tmp_path):
    for stem, expected in {
        "किताब": "किताब",
        "कुताब": "कुताब",
        "espan\u0303ol 1": "español-1",
    }.items():
        [path, *_] = predict_file(trained, save(tmp_path / f"{stem}.tsv", tsv(ASKED))).write(
            tmp_path
        )
        assert path.name == f"{expected}-predictions.tsv"
