"""One project: its file, corrections and model are the same wherever they are opened."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from helpers import ROOT, SMALL_RUN, plurals
from sheets import save, workbook

from hardattn import explore, read_dataset
from hardattn.data import choices
from hardattn.data.outputs import Output
from hardattn.data.versions import keep_upload
from hardattn.runs import load_data, open_project, own_gaps, predict_file, write_corrected
from hardattn.views import ask, check_next

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed", "ignore:Fine-tuning did")
SETTINGS = SMALL_RUN["settings"] | {"verbose": False, "teachers": 0}
STEMS = list(dict.fromkeys("".join(stem) for stem in plurals(60).sources))[:20]
ROWS = [
    ["Sinn", "Wort", "eins", "viele"],
    *([f"thing {at}", stem, stem, f"{stem}er" * (at >= 4)] for at, stem in enumerate(STEMS)),
]
COLUMNS = {"columns": [None, "source", "target", "target"]}


def uploaded(rows, name="field.xlsx"):
    return keep_upload(name, save(Path("upload.xlsx"), workbook(Nouns=rows)).read_bytes())


def opened():
    """Open the project anew, as another notebook or a new kernel does."""
    data = load_data("", data_file=choices.picked_choice())
    project = open_project(data, SETTINGS, output_dir="results")
    file, options = own_gaps(data)
    return data, project, predict_file(project, file, input_options=options, sample_of=data)


def downloaded(predictions):
    [path] = predictions.write("results", "filled.xlsx")
    return openpyxl.load_workbook(path)


def keep(project, stem, form, *, second=False):
    explorer = explore(project, stem, form, "viele")
    explorer._obey("keep", [second])
    assert not explorer._panel.status.get("isError"), explorer._panel.status
    return explorer


def forms(project, stem):
    return ["".join(form) for form in project.forms(list(stem), ["viele"])]


@pytest.fixture(autouse=True)
def _chosen_sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hardattn.training.fine_tuning.recipe._FEWEST_STEPS", 10)
    choices.pick(choices.save_choice(uploaded(ROWS).path, COLUMNS))


def test_a_correction_reaches_the_download_and_the_exports_of_all_rows():
    _, project, _ = opened()
    keep(project, STEMS[0], "lolo")
    keep(project, STEMS[5], "kaka")._obey("teach")

    data, again, predictions = opened()
    assert again.model_file == project.model_file != project.first_file
    sheet = downloaded(predictions)["Nouns"]
    own, guessed, checked, overridden = (sheet[cell] for cell in ("D6", "D3", "D2", "D7"))
    assert (checked.value, overridden.value) == ("lolo", "kaka")
    assert len({cell.fill.fgColor.rgb for cell in (own, guessed, checked)}) == 3
    files = write_corrected(again.model, again.rows, again.lessons, data.folder)
    assert len(read_dataset(files["aligned"], layout="aligned")) == 2 * len(STEMS) - 3
    assert "".join(explore(again, STEMS[5], "kaka", "viele").pair.target) == "kaka"


def test_a_second_keep_replaces_a_slip_unless_it_is_a_second_form():
    _, project, _ = opened()
    keep(project, STEMS[0], "lolo")
    keep(project, STEMS[0], "lola")
    assert forms(project, STEMS[0]) == ["lola"]
    keep(project, STEMS[0], "lobo", second=True)
    assert forms(project, STEMS[0]) == ["lola", "lobo"]
    assert downloaded(opened()[2])["Nouns"]["D2"].value == "lola / lobo"


def test_one_undo_takes_back_two_keeps_of_the_same_pair():
    _, project, _ = opened()
    explorer = keep(project, STEMS[0], "lolo")
    explorer._obey("keep")
    explorer._obey("undo")
    assert forms(project, STEMS[0]) == []


def test_a_mended_upload_keeps_its_corrections_and_columns_but_another_file_does_not():
    keep(opened()[1], STEMS[0], "lolo")
    mended = [[at, *row] for at, row in enumerate([*ROWS[:-1], [*ROWS[-1][:3], "dodo"]])]
    mended[0][0] = "ID"
    assert uploaded(mended, "field (1).xlsx").path == Path("my-data/field.xlsx")
    _, project, _ = opened()
    assert (forms(project, STEMS[0]), forms(project, STEMS[-1])) == (["lolo"], ["dodo"])
    assert len(list(Path("my-data/earlier-versions").glob("*.xlsx"))) == 1

    other = uploaded([["lemma", "SG", "PL"], ["mim", "mim", "mimi"], ["sis", "sis", ""]])
    assert (other.path.name, "unlike the earlier" in other.note) == ("field-2.xlsx", True)
    assert not load_data("", train_file=other.path).kept


def test_a_cell_that_is_mended_after_its_correction_wins():
    _, project, _ = opened()
    opened()  # Outside a notebook, the file's forms are recorded once the project has a folder.
    keep(project, STEMS[0], "lolo")
    keep(project, STEMS[1], "kaka")
    uploaded([ROWS[0], [*ROWS[1][:3], "lola"], *ROWS[2:]])
    with pytest.warns(UserWarning, match="new forms for 1 corrected cell"):
        data, project, _ = opened()
    assert (forms(project, STEMS[0]), forms(project, STEMS[1])) == (["lola"], ["kaka"])
    assert len(read_dataset(data.folder / "corrections-2.tsv", layout="aligned")) == 2


def test_the_sheet_given_to_more_words_has_its_columns_and_replaces_no_download():
    _, project, predictions = opened()
    before = {path: path.read_bytes() for path in predictions.write("results")}
    form = ask(project)
    form.open_file(Path("my-data/field.xlsx"))
    [answers] = Path("results/more-words/predictions").glob("*.tsv")
    assert [line.split("\t")[0] for line in answers.read_text().splitlines()] == STEMS[:4]
    assert before == {path: path.read_bytes() for path in before}


def test_each_kind_of_decision_is_kept_at_once_and_relearning_refills_the_rest():
    _, project, predictions = opened()
    checker, decided = check_next(project, predictions), {}
    assert checker._panel.page["card"]["index"] == min(
        range(4), key=lambda at: predictions.answers[at].confidence
    )
    for text in (checker._panel.page["card"]["options"][1]["text"], "lolo", "-"):
        decided[checker._panel.page["card"]["source"]] = text
        checker._obey("decide", [checker._panel.page["card"]["index"], text])
    checker._obey("relearn", [])
    assert "The model has relearnt" in checker._panel.status["text"]

    book = downloaded(opened()[2])
    assert {row[1]: row[3] for row in book["Nouns"].values if row[1] in decided} == decided
    [left] = list(book["to check"].values)[1:]
    assert left[0] == checker._panel.page["card"]["source"]
    checker._obey("undo", [])
    assert len(opened()[1].kept) == 2


def test_a_filled_copy_that_comes_back_teaches_only_what_its_user_checked():
    book = downloaded(opened()[2])
    book["Nouns"]["D2"] = "lolo"
    header, *listed = book["to check"].rows
    column = [cell.value for cell in header].index("your decision")
    next(row for row in listed if row[0].value == STEMS[1])[column].value = "ok"
    keep_upload("field-predictions.xlsx", save(Path("back.xlsx"), book).read_bytes())
    with pytest.warns(UserWarning, match="2 form.s. are hardattn's unchecked guesses"):
        _, project, predictions = opened()
    accepted = book["Nouns"]["D3"].value
    assert [forms(project, stem) for stem in STEMS[:4]] == [["lolo"], [accepted], [], []]
    assert [answer.entry.source for answer in predictions.answers] == STEMS[2:4]


def test_the_files_of_the_last_release_open_as_their_project():
    shutil.copytree(ROOT / "tests/saved_projects/93bec8a", "old")
    data = load_data("", data_file="old/my-data/field.choice.json", output_dir="old/results")
    project = open_project(data, SETTINGS, output_dir="old/results")
    assert project.kept.links == [[(0, 0), (1, 1), (2, 2)]]
    answers = predict_file(project, own_gaps(data)[0], input_options=own_gaps(data)[1]).answers
    assert [(answer.prediction(), answer.checked) for answer in answers] == [("bäder", True)]


def test_in_a_notebook_an_edited_output_stays_and_the_new_one_gets_a_number(monkeypatch):
    monkeypatch.setattr("hardattn.data.outputs.in_notebook", lambda: True)
    output = Output(Path("answers.tsv"), "answers")
    output.write(b"first").write_bytes(b"mine")
    with pytest.warns(UserWarning, match="You have edited answers.tsv"):
        assert output.write(b"second") == Path("answers-2.tsv")
    assert output.path.read_bytes() == b"mine"
