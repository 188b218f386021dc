"""A link that is copied from a saved page opens exactly the view that it was copied from."""

import re

import pytest
from browser import answer_to, field, open_stage
from helpers import plurals
from playwright.sync_api import expect

from hardattn import Action, explore
from hardattn.views import analyse_errors, browse_errors

POLICY = dict(zip(Action, [0.1, 0.4, 0.2, 0.05, 0.15], strict=True))
# This returns the text, the values of the controls and the picture, which is all that one can see.
SEEN = """() => {
    const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
    return [
        all(".ha:not(.ha-link)", (view) => view.innerText),
        all(".ha:not(.ha-link) :is(input, select)", (control) => control.value),
        all("[aria-pressed=true], [aria-selected=true]", (button) => button.textContent),
        all("[aria-sort]", (heading) => heading.getAttribute("aria-sort")),
        all(".ha-arc", (arc) => [arc.dataset.arc, arc.getAttribute("class")]),
        all(".ha-mesh, .ha-ring, .ha-badge", (mark) => mark.outerHTML),
    ];
}"""


def press(*keys):
    def use(page):
        page.locator(".ha-explorer").focus()
        for key in keys:
            page.keyboard.press(key)

    return use


def click(selector):
    return lambda page: page.locator(selector).click()


def assert_round_trips(page, *uses):
    """After each use of a control, open the copied link afresh, and compare what is seen."""
    for use in uses:
        before = page.evaluate(SEEN)
        use(page)
        expect(page.locator(".ha-waiting")).to_have_count(0)
        page.get_by_role("button", name="Copy link").click()
        seen, link = page.evaluate(SEEN), page.url
        assert seen != before
        page.goto("about:blank")
        page.goto(link)
        assert page.evaluate(SEEN) == seen, link
        expect(page.locator(".ha-link .ha-note")).to_have_count(0)


@pytest.fixture
def models(trained):
    return {"early": next(iter(trained.snapshots.values())), "late": trained}


def test_every_control_of_a_models_explorer(show, models):
    assert_round_trips(
        show(explore(models, "bad", "bäder", "N;PL")),
        press("6", "ArrowRight"),
        lambda page: page.get_by_role("combobox").select_option("late"),
        lambda page: answer_to(page, "kal", "N;SG"),
        click(".ha-nbest button >> nth=1"),
        press("4", "Shift+ArrowDown", "b"),
        press("Shift+ArrowDown", "Shift+ArrowRight", "a", "p"),
        press("2", "End", "ArrowLeft"),
        click(".ha-switch button >> nth=1"),
        click("[aria-label='Zoom out']"),
        press("5", "Shift+ArrowDown"),
    )


def test_sliders_and_paths(show):
    assert_round_trips(
        show(explore(POLICY, "ab", "aab")),
        lambda page: page.get_by_role("slider", name="Copy", exact=True).fill("0.6"),
        lambda page: field(page, "Source").fill("b&a #"),
        lambda page: open_stage(page, "Paths"),
        click(".ha-listed >> nth=3"),
        press("Home"),
        click(".ha-next-actions button >> nth=-1"),
    )


def test_a_page_without_weights_and_with_a_saved_ban(show, models):
    widget = explore(models, "bad", None, "N;PL")
    widget._view.constraints = [{"kind": "ban", "i": 1, "j": 0, "action": 1}]
    widget.selection = (1, 0)
    assert_round_trips(
        show(widget, live=False),
        click("text=Remove all"),
        press("Escape"),
        click(".ha-nbest button >> nth=2"),
        click("text=Back to the saved pair"),
    )


def test_every_control_of_the_error_browser(show, models):
    early, late = (analyse_errors(model, plurals(20, seed=2)) for model in models.values())
    assert_round_trips(
        show(browse_errors(late, early)),
        lambda page: page.get_by_label("change", exact=True).select_option(""),
        lambda page: page.get_by_label("tag", exact=True).select_option("PL"),
        lambda page: page.get_by_label("Search").fill("a"),
        click("th >> text=P(target)"),
        click("th >> text=P(target)"),
        click("[data-row][aria-selected=false] >> nth=0"),
        click("text=baseline:"),
    )


def test_the_address_follows_the_view_and_the_view_follows_the_address(show, trained):
    page = show(explore(trained, "bad", "bäder", "N;PL"))
    page.keyboard.press("b")
    expect(page).to_have_url(re.compile("arcs=ban_0_0_0"))
    page.evaluate("location.hash = 'source=lad'")
    expect(field(page, "Source")).to_have_value("lad")
    expect(field(page, "Target")).to_have_value("")
    expect(page.locator(".ha-constraints")).to_have_count(0)


def test_the_parts_of_a_link_that_cannot_be_shown_are_named(show):
    bad = "policy=9_9&answer=7&arcs=ban_1_0_1+pin_99_0_0&step=-1&path=99&select=50_0&zoom=0_x"
    page = show(explore(POLICY, "a", "a"), f"#stage=Paths&{bad}")
    note = page.locator(".ha-link .ha-note")
    expect(note).to_contain_text("policy, answer, arcs, step, path, select, zoom.")
    expect(page.locator(".ha-constraints")).to_contain_text("banned")
