"""The workshop's loop in a real JupyterLab: upload, fill, check, relearn, mend and download."""

import shutil

import nbformat
import openpyxl
from browser import download, field, jupyter_lab, open_notebook, open_page, run_command, upload
from helpers import ROOT, plurals
from playwright.sync_api import expect
from sheets import save, workbook

STEMS = list(dict.fromkeys("".join(stem) for stem in plurals(90).sources))[:30]
ROWS = [
    ["lemma", "gloss", "N;SG", "N;PL"],
    *([stem, f"thing {at}", stem, f"{stem}er" * (at >= 6)] for at, stem in enumerate(STEMS)),
]
SETTINGS = {"epochs": 8, "hidden_size": 16, "embedding_size": 8, "teachers": 0}


def test_a_linguist_gets_from_a_sheet_to_a_checked_sheet(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    shutil.copy(ROOT / "notebooks/01_prepare_data.ipynb", folder)
    for name in ("10_predict.ipynb", "11_correct_alignments.ipynb"):
        notebook = nbformat.read(ROOT / "notebooks" / name, 4)
        notebook.cells[1].source += f"\nsettings = {SETTINGS}"
        nbformat.write(notebook, folder / name)

    with (
        jupyter_lab(folder) as address,
        open_page(viewport={"width": 1400, "height": 7000}) as (page, _),
    ):
        checker, panel = page.locator(".ha-check"), page.locator(".ha-corrections")

        def run(stem):
            open_notebook(page, address(f"{stem}.ipynb") + "&reset")
            run_command(page, "notebook:clear-all-cell-outputs")
            run_command(page, "notebook:run-all-cells")

        def press(name):
            page.get_by_role("button", name=name, exact=True).first.click()

        def filled():
            link = page.get_by_role("link", name="field-predictions.xlsx")
            return openpyxl.load_workbook(save(tmp_path / "filled.xlsx", download(page, link)))

        run("01_prepare_data")
        upload(page, save(tmp_path / "field.xlsx", workbook(Nouns=ROWS)))
        press("Use this data")
        expect(page.get_by_role("link", name="field.choice.json")).to_be_visible()

        run("10_predict")
        expect(checker).to_contain_text("of 6 unchecked")
        checker.locator("h3").click()
        decided = {}
        for count, keys in enumerate([["Enter"], ["2"], [*"dodo", "Enter"], ["-"]], 1):
            options = checker.locator(".ha-k-options bdi").all_inner_texts()
            decided[checker.locator("h3").inner_text()] = [*options[:2], "dodo", "-"][count - 1]
            for key in keys:
                page.keyboard.press(key)
            expect(checker).to_contain_text(f"{count} checked")
        press("Relearn and refill")
        expect(checker).to_contain_text("of its 2 guess(es)")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        gone = page.locator(".ha-needs-kernel.jupyter-widgets-disconnected", has=checker)
        assert "kernel has gone" in gone.evaluate(
            "(el) => getComputedStyle(el, '::before').content"
        )

        run("11_correct_alignments")
        expect(panel).to_contain_text("4 kept.")
        field(page, "Source").fill(STEMS[7])
        field(page, "Tags").fill("N;PL")
        expect(field(page, "Target")).to_have_value(f"{STEMS[7]}er")
        field(page, "Target").fill("lolo")
        expect(panel).to_contain_text(f"Keep replaces “{STEMS[7]}er”")
        press("Keep")
        press("Teach")
        expect(panel).to_contain_text("Taught 4 correction(s).")
        sent = download(page, page.get_by_role("link", name="aligned.tsv"))
        assert "lolo" in sent.decode().replace("-", "").replace(" ", "")

        run("01_prepare_data")
        mended = [*ROWS[:-1], [*ROWS[-1][:3], "koko"]]
        upload(page, save(tmp_path / "field.xlsx", workbook(Nouns=mended)))
        expect(page.get_by_text("This is a new version of field.xlsx")).to_be_visible()

        run("10_predict")
        expect(checker).to_contain_text("of 2 unchecked")
        book = filled()
    decided |= {STEMS[7]: "lolo", STEMS[-1]: "koko"}
    assert {row[0]: row[3] for row in book["Nouns"].values if row[0] in decided} == decided
    assert {row[0] for row in book["to check"].values} == {"source", *STEMS[:6]} - set(decided)
