import json

import papermill
from browser import jupyter_lab, open_page, run_all_cells
from helpers import ROOT, SMALL_RUN
from playwright.sync_api import expect

from hardattn import Transducer
from hardattn.views.labels import probability

expect.set_options(timeout=60_000)


def test_the_report_shows_pictures_and_equations_offline(suite):
    with open_page() as (page, problems):
        page.goto((suite[0] / "report.html").as_uri())
        expect(page.get_by_role("listitem").first).to_contain_text("accuracy")
        explorer = page.locator("[id='06_explore_alignments']")
        expect(explorer.locator(".output_svg")).to_be_visible()
        expect(explorer.locator("math[display=block]")).to_be_visible()
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 4
        assert all(widths)
        assert problems == []


def test_the_explorer_notebook_steps_in_jupyterlab(tmp_path):
    word = {"source": "Haus", "target": "Hause", "tags": "N;DAT;SG"}
    notebook = ROOT / "notebooks/06_explore_alignments.ipynb"
    papermill.execute_notebook(notebook, tmp_path / "n.ipynb", SMALL_RUN | word, prepare_only=True)
    with open_page() as (page, problems), jupyter_lab(tmp_path) as address:
        run_all_cells(page, address("n.ipynb"))
        saved = json.loads((tmp_path / "results/06_explore_alignments.json").read_bytes())
        model = Transducer.load(saved["model_file"])
        lattice = model.lattice(list("Haus"), list("Hause"), ["N", "DAT", "SG"])

        page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(6).then(() => null)")
        widget = page.locator(".widget-vbox")
        expect(widget).to_contain_text(f"P(target | source) = {probability(lattice.log_prob)}")
        widget.get_by_role("button", name="Forward").click()
        expect(widget).to_contain_text("α(0, 0) = 1,")
        widget.get_by_role("button", name="Next").click()
        expect(widget).to_contain_text(f"α(0, 1) = {probability(lattice.log_forward[0, 1, 0])},")
        widget.get_by_role("button", name="Back", exact=True).click()
        expect(widget).to_contain_text("α(0, 0) = 1,")
        widget.locator(".widget-play button").first.click()
        expect(widget).to_contain_text("α(1, ")
        assert problems == []
