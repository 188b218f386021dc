"""Notebook 13 in a real JupyterLab: from a rule to its words, to a lattice, to a correction."""

import shutil

import openpyxl
from browser import field, jupyter_lab, open_notebook, open_page, run_command
from helpers import ROOT
from playwright.sync_api import expect

SHEET = """lemma,N;SG,N;PL
kab,kab,käber
dal,dal,däler
bolk,bolk,bolker
odo,odo,odon
loko,loko,lokon
<b>,<b>,<b>er
dob,dob,
"""


def test_a_rule_opens_its_words_and_follows_a_correction(trained, tmp_path):
    trained.save(tmp_path / "model.safetensors")
    (tmp_path / "nouns.csv").write_text(SHEET, encoding="utf-8")
    notebook = shutil.copy(ROOT / "notebooks/13_rules_and_classes.ipynb", tmp_path / "n.ipynb")
    text = notebook.read_text(encoding="utf-8")
    for name, value in (("train_file", "nouns.csv"), ("model_file", "model.safetensors")):
        text = text.replace(rf"{name} = \"\"", rf"{name} = \"{value}\"")
    notebook.write_text(text, encoding="utf-8")
    with (
        open_page(viewport={"width": 1400, "height": 3600}) as (page, _),
        jupyter_lab(tmp_path) as address,
    ):
        open_notebook(page, address("n.ipynb"))
        run_command(page, "notebook:run-all-cells")
        panel, editor = page.locator(".ha-rules"), page.locator(".ha-editor")

        def press(name):
            panel.get_by_role("button", name=name, exact=True).click()

        press("-er")
        expect(panel.locator(".ha-r-words")).to_contain_text("<b>-er")
        press("-n")
        press("odo-n")
        expect(editor.locator(".ha-columns")).to_contain_text("oodd")
        expect(page.locator(".ha-lattice")).to_be_visible()
        press("loko-n")
        expect(editor.locator(".ha-columns")).to_have_text("llookkoo–n")
        editor.get_by_role("button", name="source symbol 4").click()
        editor.get_by_role("button", name="target symbol 4").click()
        expect(editor).to_contain_text("your alignment")
        press("Keep the alignment below")
        press("-o → -on")
        expect(panel.locator(".ha-r-words")).to_contain_text("od-on")
        field(page, "Target").fill("lokos")
        expect(editor.locator(".ha-columns")).to_contain_text("s")
        press("Keep the alignment below")
        expect(panel).to_contain_text("Your data lacks this form")

        panel.get_by_role("tab", name="Classes").click()
        press("undecided")
        expect(panel.locator(".ha-r-words")).to_contain_text("dobdobone of")
        panel.get_by_role("searchbox").fill("KAB")
        expect(panel.locator(".ha-r-words")).to_contain_text("Found (1)kabkab N;SGkäb-er N;PL")
    [book] = tmp_path.glob("results/**/grammar.xlsx")
    assert "-o → -on" in [row[1].value for row in openpyxl.load_workbook(book)["rules"]]
