"""From an uploaded workbook to its filled copy, in a real JupyterLab and without typing code."""

import json
import shutil

import nbformat
import openpyxl
import papermill
import pytest
from browser import download, jupyter_lab, open_notebook, open_page, run_command, upload
from helpers import ROOT, SMALL_RUN
from playwright.sync_api import expect
from sheets import ROWS, save, workbook

NOUNS = [
    ["Field notes"],
    [],
    ["Nr", "Wort", "Sinn", "eins", "viele"],
    *([n, f"ba{c}", "<b>$x$</b>", f"ba{c}", f"ba{c}er"] for n, c in enumerate("bdfgklmnprst")),
    [12, "lok", "dog", "lok", ""],
]


def test_a_linguist_gets_from_a_workbook_to_answers_by_mouse(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    for name in ("01_prepare_data.ipynb", "10_predict.ipynb"):
        notebook = nbformat.read(ROOT / "notebooks" / name, 4)
        notebook.cells[1].source += f"\nsettings = {SMALL_RUN['settings']}" * ("10" in name)
        nbformat.write(notebook, folder / name)
    book = save(tmp_path / "field.xlsx", workbook(Verbs=ROWS, Nouns=NOUNS))

    with (
        jupyter_lab(folder) as address,
        open_page(viewport={"width": 1400, "height": 6000}) as (page, _),
    ):
        open_notebook(page, address("01_prepare_data.ipynb"))
        run_command(page, "notebook:run-all-cells")
        upload(page, book)
        expect(page.get_by_role("status").filter(has_text="choose the sheet")).to_be_visible()
        expect(page.get_by_role("button", name="Use this data")).to_be_disabled()
        page.get_by_label("sheet", exact=True).select_option("Nouns")
        page.get_by_label("header rows").select_option("row 3")
        expect(page.get_by_text("<b>$x$</b>").first).to_be_visible()
        page.locator("select[title='column C']").select_option("tags")
        expect(page.locator("table.preview")).to_contain_text("<b>$x$</b>eins")
        page.locator("select[title='column C']").select_option("leave out")
        expect(page.locator("table.preview")).not_to_contain_text("<b>")
        page.get_by_label("target symbols").select_option("between spaces")
        expect(page.get_by_text("targets as space-separated symbols")).to_be_visible()
        page.get_by_label("target symbols").select_option("characters")
        expect(page.get_by_text("25 forms and 1 gap").first).to_contain_text(
            "targets as characters"
        )
        page.get_by_role("button", name="Use this data").click()
        choice = json.loads(
            download(page, page.get_by_role("link", name="field-Nouns.choice.json"))
        )
        assert choice["read_options"]["columns"] == [None, "source", None, "target", "target"]

        open_notebook(page, address("10_predict.ipynb") + "&reset")
        run_command(page, "notebook:run-all-cells")
        expect(page.locator(".ha-check")).to_contain_text("of 1 unchecked")
        filled = download(page, page.get_by_role("link", name="field-Nouns-predictions.xlsx"))
        assert openpyxl.load_workbook(save(tmp_path / "filled.xlsx", filled))["Nouns"][
            "E16"
        ].comment

        page.get_by_label("or words").fill("dol viele\ndol")
        page.get_by_role("button", name="Answer the words").click()
        expect(page.get_by_role("status").filter(has_text="line 2")).to_be_visible()
        upload(page, save(tmp_path / "new.txt", "dol viele\nbol Eins\n"))
        answers = download(page, page.get_by_role("link", name="new-predictions.tsv"))
        assert [line.split("\t")[0] for line in answers.decode().splitlines()] == ["dol", "bol"]

        page.get_by_label("data", exact=True).last.select_option(index=0)
        expect(page.get_by_text("To use this data")).to_be_visible()
        assert (folder / "my-data/.picked").read_text() == ""

    # papermill takes the choice as one parameter, wherever it lies, and never an earlier pick.
    (folder / "my-data/.picked").write_text("field-Nouns.choice.json")
    moved = shutil.copytree(folder / "my-data", tmp_path / "moved") / "field-Nouns.choice.json"
    for given, name in [({"data_file": str(moved)}, "field-Nouns"), ({}, "german-nouns")]:
        notebook = folder / "01_prepare_data.ipynb"
        papermill.execute_notebook(notebook, None, given, cwd=folder, progress_bar=False)
        assert json.loads((folder / "results/01_prepare_data.json").read_bytes())["data"] == name


def test_a_mistake_shows_as_a_message_without_a_traceback(tmp_path):
    save(tmp_path / "a.xlsx", workbook(Nouns=ROWS, Verbs=ROWS))
    for name, message in {"a.xlsx": "read_options = {'sheet': 'Nouns'}", "b": "no file"}.items():
        notebook, given = ROOT / "notebooks/01_prepare_data.ipynb", {"train_file": name}
        with pytest.raises(papermill.PapermillExecutionError) as raised:
            papermill.execute_notebook(notebook, None, given, cwd=tmp_path, progress_bar=False)
        [line] = raised.value.traceback
        assert message in line
