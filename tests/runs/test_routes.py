"""Follow the lecture of docs/teaching.md. views/test_checking_lab.py follows the workshop."""

import re

import nbformat
import numpy as np
import pytest
from browser import (
    field,
    figure,
    open_page,
    open_stage,
    point_at,
)
from helpers import ROOT
from playwright.sync_api import expect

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
