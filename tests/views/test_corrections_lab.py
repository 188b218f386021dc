"""Correcting and teaching in a real JupyterLab, as a linguist would."""

import pytest
from browser import field, jupyter_lab, open_notebook, open_page, run_command, write_notebook
from helpers import spellings
from playwright.sync_api import expect

CELL = """
from hardattn import Transducer, explore, read_dataset

train = read_dataset("train.tsv")
explore(Transducer.load("model"), corrections="mine.tsv", data=train, dev=train)
"""


@pytest.fixture
def page(speller, tmp_path):
    speller.save(tmp_path / "model")
    data = spellings(300)
    rows = zip(data.sources, data.targets, strict=True)
    lines = ["source\ttarget", *(f"{''.join(s)}\t{''.join(t)}" for s, t in rows)]
    (tmp_path / "train.tsv").write_text("\n".join(lines))
    write_notebook(tmp_path / "n.ipynb", CELL)
    with open_page() as (page, problems), jupyter_lab(tmp_path) as address:
        open_notebook(page, address("n.ipynb"))
        run_command(page, "notebook:run-all-cells")
        yield page
        assert not [problem for problem in problems if "ha-" in problem or "blob:" in problem]


def test_the_whole_loop_by_mouse_and_keyboard(page, tmp_path):
    editor, panel = page.locator(".ha-editor"), page.locator(".ha-corrections")
    columns, pairs = editor.locator(".ha-columns"), panel.locator("li")

    def press(name):
        panel.get_by_role("button", name=name, exact=True).first.click()

    def show(word, shown):
        field(page, "Target").fill("")
        field(page, "Source").fill(word)
        expect(columns).to_have_text(shown)

    expect(pairs.first).to_contain_text("sure, at")
    pairs.nth(1).click()
    expect(columns).to_have_text(pairs.nth(1).locator(".ha-small-columns").text_content())

    show("malla", "mMaAlLl–aA")
    editor.get_by_role("button", name="source symbol 4").click()
    editor.get_by_role("button", name="target symbol 3").click()
    expect(columns).to_have_text("mMaAl–lLaA")
    expect(page.locator(".ha-constraint-bar")).to_contain_text("Delete")
    press("Keep")
    expect(panel).to_contain_text("1 kept. This alignment is kept.")
    assert (tmp_path / "mine.tsv").read_text() == "source\ttarget\nm a l l a\tM A - L A\n"

    show("tollo", "tToOlLl–oO")
    editor.get_by_role("button", name="source symbol 1").focus()
    for key in ["ArrowRight", "ArrowRight", "ArrowDown", "Shift+ArrowRight"]:
        page.keyboard.press(key)
    expect(columns).to_have_text("tToOl–lLoO")
    press("Keep")
    expect(panel).to_contain_text("2 kept.")
    panel.get_by_role("tab", name="Kept").click()
    press("Remove")
    expect(pairs).to_have_count(1)
    press("Undo")
    expect(pairs).to_have_count(2)

    # The corrections outlive the kernel.
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    run_command(page, "notebook:clear-all-cell-outputs")
    run_command(page, "notebook:run-all-cells")
    expect(panel).to_contain_text("2 kept.")

    show("lello", "lLeElLl–oO")
    press("Teach")
    expect(panel.get_by_role("progressbar")).to_be_visible()
    expect(panel).to_contain_text("other word(s) moved. Dev accuracy was")
    expect(pairs.first).to_contain_text("your correction: learnt")
    expect(columns).to_have_text("lLeEl–lLoO")
    press("before teaching")
    expect(columns).to_have_text("lLeElLl–oO")

    panel.get_by_role("tab", name="Correspondences").click()
    panel.get_by_title("c → S / _ e").click()
    expect(pairs.first).to_contain_text("cSeE")
    pairs.first.click()
    expect(columns).to_contain_text("cSeE")
