"""Follow the two routes of docs/teaching.md, step by step."""

import json
import re
import shutil

import nbformat
import numpy as np
import pytest
from browser import (
    answer_to,
    download,
    field,
    figure,
    jupyter_lab,
    open_notebook,
    open_page,
    open_stage,
    point_at,
    run_command,
    upload,
)
from helpers import ROOT, spellings
from playwright.sync_api import expect
from sheets import save, workbook

from hardattn.runs.suite import run_notebooks

NOTEBOOKS = ROOT / "notebooks"


def steps(route):
    """Return the notebook and the section of each step of the route with this word in its title."""
    sections = (ROOT / "docs/teaching.md").read_text("utf-8").split("\n## ")
    [text] = [section for section in sections if route in section.partition("\n")[0]]
    return re.findall(r"^\| \d+–\d+ \| `(\w+)` \| (.+?) \|", text, re.MULTILINE)


@pytest.mark.parametrize("route", ["lecture", "linguists"])
def test_each_step_names_a_section_of_its_notebook(route):
    assert len(steps(route)) > 5
    for stem, section in steps(route):
        cells = nbformat.read(NOTEBOOKS / f"{stem}.ipynb", 4).cells
        assert any(cell.source.startswith(f"## {section}\n") for cell in cells), section


def test_the_lecture_holds_with_the_default_parameters(tmp_path):
    stems = sorted({stem for stem, _ in steps("lecture")})
    run_notebooks([NOTEBOOKS / f"{stem}.ipynb" for stem in stems], tmp_path, {})
    pages = {stem[:2]: (tmp_path / f"report/{stem}.html").as_uri() for stem in stems}
    with open_page() as (page, problems):
        page.goto(pages["00"])
        expect(page.locator(".ha-explorer").first.locator("[data-arc]").first).to_be_attached()
        forward = page.locator(".ha-explorer").nth(1)
        forward.get_by_role("tab", name="Forward").click()
        page.keyboard.press("End")
        expect(figure(forward, "value")).to_have_text(figure(forward, "probability").inner_text())

        page.goto(pages["06"])
        explorer = page.locator(".ha-explorer").first
        field(page, "Source").first.fill("Zeitung")
        field(page, "Tags").first.fill("N;DAT;PL")
        expect(explorer.locator("h3 bdi").nth(1)).to_have_text("Zeitungen")
        open_stage(explorer, "Posterior")
        arcs = explorer.locator("[data-arc]")
        masses = arcs.evaluate_all("(all) => all.map((arc) => +arc.dataset.mass)")
        point_at(arcs.nth(int(np.argmax(masses))), click=True)
        page.keyboard.press("b")
        expect(explorer).to_contain_text("P(paths left)")

        page.goto("about:blank")
        page.goto(pages["06"])
        open_stage(explorer, "Learn")
        before = explorer.locator("[data-arc]").count()
        page.keyboard.press("Home")
        untrained = explorer.locator("[data-arc]").count()
        page.keyboard.press("End")
        assert explorer.locator("[data-arc]").count() < max(before, untrained)

        page.goto(pages["04"])
        answers = page.locator("table", has_text="autoregressive").last.locator("tbody tr")
        rows = [row.split() for row in answers.all_inner_texts()]
        assert {row[1] for row in rows[:2]} == {"gekalot", "bekalon"}
        assert {row[3] for row in rows} == {"gekalot", "bekalon", "gekalon", "bekalot"}

        page.goto(pages["07"])
        browser = page.locator(".ha-browser").first
        browser.locator("[data-row]", has_text="model error").first.click()
        expect(browser.locator("[data-pane=prediction]")).to_be_visible()
        for printed in ("P(b | a) = 0.40", "P(a | a) = 0.60"):
            expect(page.locator("pre.output", has_text=printed)).to_be_visible()
        assert problems == []
    assert all(file.stat().st_size < 5e6 for file in tmp_path.glob("report/*.html"))


def test_a_linguist_gets_from_a_spreadsheet_through_corrections_to_a_page(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    for stem, _ in steps("linguists"):
        shutil.copy(NOTEBOOKS / f"{stem}.ipynb", folder)
    data = spellings(150)
    rows = [["".join(s), " ".join(t)] for s, t in zip(data.sources, data.targets, strict=True)]
    book = save(tmp_path / "words.xlsx", workbook(Words=[["word", "pronunciation"], *rows]))

    with (
        jupyter_lab(folder) as address,
        open_page(viewport={"width": 1400, "height": 9000}) as (page, _),
    ):

        def run(stem):
            open_notebook(page, address(f"{stem}.ipynb") + "&reset")
            run_command(page, "notebook:run-all-cells")

        def press(name):
            page.get_by_role("button", name=name, exact=True).first.click()

        run("01_prepare_data")
        upload(page, book)
        press("Use this data")
        expect(page.get_by_role("link", name="words.choice.json")).to_be_visible()

        run("10_predict")
        page.get_by_label("or words").fill("malla")
        press("Answer the words")
        expect(page.get_by_text("1 answer(s) for")).to_be_visible()

        run("11_correct_alignments")
        editor, panel = page.locator(".ha-editor"), page.locator(".ha-corrections")
        field(page, "Source").fill("malla")
        field(page, "Target").fill("M A L A")
        expect(editor.locator(".ha-columns")).to_have_text(re.compile("mMaA(lLl–|l–lL)aA"))
        is_at_first = "lLl–" in editor.locator(".ha-columns").text_content()
        editor.get_by_role("button", name=f"source symbol {3 + is_at_first}").click()
        editor.get_by_role("button", name="target symbol 3").click()
        expect(page.locator(".ha-constraint-bar")).to_be_visible()
        press("Keep")
        expect(panel).to_contain_text("1 kept.")
        press("Teach")
        expect(panel).to_contain_text("your correction: learnt")

        run_command(page, "notebook:clear-all-cell-outputs")
        run_command(page, "notebook:run-all-cells")
        sent = download(page, page.get_by_role("link", name="explorer.html"))
        page.goto(save(tmp_path / "sent.html", sent).as_uri())
        assert answer_to(page, "tollo")["target"] == "T O L O"
    scores = json.loads((folder / "results/11_correct_alignments.json").read_bytes())["scores"]
    assert [scores[when]["corrections followed"] for when in ("before", "after")] == [0, 1]
