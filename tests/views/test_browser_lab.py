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

from hardattn import Action, Lattice
from hardattn.views.labels import probability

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
POLICY_CELL = """
from hardattn import Action, explore

explore({Action.DELETE: 0.5, Action.INSERTION: 0.25}, "a", "b")
"""


@pytest.fixture(scope="module")
def lab(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    trained.save(folder / "model.safetensors")
    write_notebook(folder / "n.ipynb", CELL)
    write_notebook(folder / "policy.ipynb", POLICY_CELL)
    with open_page() as (page, problems), jupyter_lab(folder) as address:
        open_notebook(page, address("n.ipynb"))
        run_command(page, "notebook:run-all-cells")
        yield page, problems, address


@pytest.fixture
def page(lab, trained):
    """With bad → bäder in the Posterior stage. Console errors and requests fail the test."""
    page, problems, _ = lab
    field(page, "Source").fill("bad")
    field(page, "Target").fill("bäder")
    field(page, "Tags").fill("N;PL")
    expect(page.locator(".ha-waiting")).to_have_count(0)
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
    page.get_by_role("button", name="Remove all").press("Enter")  # JupyterLab must not take it.
    expect(figure(page, "remaining")).to_have_count(0)


def test_jupyterlab_gets_the_keys_that_the_explorer_does_not_use(page):
    page.evaluate(
        """() => {
            window.executed = [];
            jupyterapp.commands.commandExecuted.connect((_, { id }) => executed.push(id));
        }"""
    )
    for key in ["a", "6", "b", "4", "ArrowDown", "Control+s"]:
        page.keyboard.press(key)
    page.wait_for_function("executed.length")
    assert page.evaluate("executed") == ["docmanager:save"]
    for _ in range(2):  # The first drops the selection.
        page.keyboard.press("Escape")
    expect(page.locator(".jp-Cell").first).to_be_focused()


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


def test_both_views_say_when_they_wait_for_a_busy_kernel(page, tmp_path):
    busy = f"import os, time\nwhile not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.1)"
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    page.evaluate(f"(code) => void {kernel}.requestExecute({{ code }})", busy)
    page.locator("[data-row][aria-selected=false]").click()
    field(page, "Source").press_sequentially("ok")
    for view in (".ha-detail", ".ha-controls"):
        expect(page.locator(view).get_by_text("Waiting for the model")).to_be_visible()
    expect(page.locator(".ha-detail .ha-verdict")).to_have_count(0)
    (tmp_path / "go").touch()
    expect(page.locator(".ha-waiting")).to_have_count(0)
    expect(page.locator(".ha-explorer h3 bdi").first).to_have_text(
        field(page, "Source").input_value()
    )
    expect(page.locator(".ha-detail .ha-verdict")).to_have_count(1)


def test_the_views_follow_the_dark_theme(page):
    run_command(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(page.locator(".ha-browser")).to_have_css("background-color", "rgb(21, 23, 27)")


def test_a_quick_drag_ends_on_its_value_and_a_reopened_notebook_has_a_still(lab):
    page, _, address = lab
    own = page.context.browser.new_page()
    url = address("policy.ipynb").replace("/lab/", "/lab/workspaces/policy/")
    open_notebook(own, url)
    run_command(own, "notebook:run-all-cells")
    slider = own.get_by_role("slider", name="Delete")
    slider.focus()
    for key in ["End", *["ArrowLeft"] * 40]:
        own.keyboard.press(key)
    wanted = Lattice.from_policy(["a"], ["b"], [0.6, 0, 0, 0, 0.25])
    expect(figure(own, "probability")).to_have_text(probability(wanted.log_prob))
    expect(slider).to_have_value("0.6")
    expect(own.get_by_alt_text("The edit lattice")).to_be_hidden()

    own.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    run_command(own, "docmanager:save")
    open_notebook(own, url)
    error = own.get_by_text("model not found")
    expect(error).to_be_attached()
    expect(error).to_be_hidden()
    expect(own.get_by_alt_text("The edit lattice")).to_be_visible()
    own.close()


def test_both_views_say_that_their_kernel_has_gone_and_errors_can_still_be_sorted(lab):
    page, _, _ = lab
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.locator(".ha-needs-kernel.jupyter-widgets-disconnected")).to_have_count(2)
    heading = page.locator(".ha-rows th", has_text="source")
    heading.get_by_role("button").click()
    expect(heading).to_have_attribute("aria-sort", "ascending")
