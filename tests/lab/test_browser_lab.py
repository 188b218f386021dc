"""The widgets in a real JupyterLab, with a kernel behind them."""

import pytest
from browser import (
    field,
    figure,
    jupyter_lab,
    open_notebook,
    open_page,
    point_at,
    run_command,
    write_notebook,
)
from playwright.sync_api import expect

from hardattn import Action
from hardattn.lab.views.labels import probability

expect.set_options(timeout=30_000)
TAGS = ["N", "PL"]
# The button prints what Python sees, so that a test can read it off the page.
CELL = """
from ipywidgets import Button, Label
from hardattn import RawDataset, Transducer, explore
from hardattn.views import analyse_errors, browse_errors

model = Transducer.load("model.safetensors")
explorer = explore(model, "bad", "bäder", "N;PL")
data = RawDataset([list("bad"), list("kol")], [list("bod"), list("kal")], [["N", "SG"]] * 2)
browser = browse_errors(analyse_errors(model, data))
ask, answer = Button(description="Ask Python"), Label()

@ask.on_click
def tell(_):
    answer.value = f"{explorer.selection} {explorer.lattice.log_prob:.4f} row {browser.selection}"

display(ask, answer, explorer, browser)
"""


@pytest.fixture(scope="module")
def _lab(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    trained.save(folder / "model.safetensors")
    write_notebook(folder / "n.ipynb", CELL)
    with open_page() as (page, problems), jupyter_lab(folder) as address:
        open_notebook(page, address("n.ipynb"))
        run_command(page, "notebook:run-all-cells")
        yield page, problems


@pytest.fixture
def page(_lab, trained):
    """With bad → bäder in the Posterior stage. Console errors and requests fail the test."""
    page, problems = _lab
    field(page, "Source").fill("bad")
    field(page, "Target").fill("bäder")
    field(page, "Tags").fill("N;PL")
    expect(page.locator(".ha-explorer h3")).to_have_text("bad → bäder")
    page.get_by_role("tab", name="Posterior").click()
    yield page
    assert problems == []


def expect_in_python(page, text):
    page.get_by_role("button", name="Ask Python").click()
    expect(page.locator(".widget-label").first).to_contain_text(text)


def test_the_keys_step_through_forward(page, trained):
    lattice = trained.lattice("bad", "bäder", TAGS)
    page.get_by_role("tab", name="Forward").click()
    page.keyboard.press("ArrowRight")
    expect(figure(page, "value")).to_have_text(probability(lattice.log_forward[0, 1, 0]))
    page.keyboard.press("End")
    expect(figure(page, "value")).to_have_text(probability(lattice.log_prob))


def test_typing_and_the_nbest_list_ask_the_model(page, trained):
    shown = figure(page.locator(".ha-explorer"), "probability")
    field(page, "Source").fill("kalb")
    field(page, "Target").fill("")
    [[best, second]] = trained.nbest(["kalb"], [TAGS], n=2)
    expect(shown).to_have_text(probability(best.log_prob))
    page.locator(".ha-nbest button").nth(1).click()
    expect(field(page, "Target")).to_have_value("".join(second.prediction))
    expect(shown).to_have_text(probability(second.log_prob))

    field(page, "Tags").fill("")
    expect(page.locator(".ha-error")).to_contain_text("This model needs tags")
    expect(shown).to_have_count(0)


def test_a_ban_and_the_selection_reach_python(page, trained):
    left = trained.lattice("bad", "bäder", TAGS).ban(1, 0, Action.COPY_SHIFT)
    point_at(page.locator('.ha-explorer [data-arc="1,0,1"]'), click=True)
    page.keyboard.press("b")
    expect(figure(page, "remaining")).to_have_text(probability(left.log_prob))
    expect_in_python(page, f"i=1, j=0, q=None, action={Action.COPY_SHIFT!r}) {left.log_prob:.4f}")
    page.get_by_role("button", name="Remove all").click()


def test_learn_fetches_the_snapshots(page, trained):
    page.get_by_role("tab", name="Learn").click()
    first = next(iter(trained.snapshots.values())).lattice("bad", "bäder", TAGS)
    expect(figure(page, "learnt")).to_have_text(probability(first.log_prob))


def test_an_error_row_opens(page, trained):
    page.locator('[data-row="1"]').click()
    for name, string in {"target": "kal", "prediction": "kol"}.items():
        wanted = probability(trained.lattice("kol", string, ["N", "SG"]).log_prob)
        expect(figure(page.locator(f"[data-pane={name}]"), "probability")).to_have_text(wanted)
    expect_in_python(page, "row 1")


def test_the_views_follow_the_dark_theme(page):
    run_command(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(page.locator(".ha-browser")).to_have_css("background-color", "rgb(21, 23, 27)")
