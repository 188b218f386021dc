"""Saved pages in Chromium. The script recomputes the sums, so we compare them with Python's."""

import re
from base64 import b64encode
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from browser import assert_shows_posterior, field, figure, open_stage, point_at, squares
from helpers import EDIT_DECODERS, random_model
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from hardattn import Action, Lattice, RawDataset, explore
from hardattn.analysis.quantities import attention_by_row, surprisal, tag_attention
from hardattn.views.assets import saved_script
from hardattn.views.labels import probability

POLICY = dict(zip(Action, [0.1, 0.4, 0.2, 0.05, 0.15], strict=True))
PAIR = list("ab"), list("aba"), ["X", "Y"]
STAGES = "Paths", "Forward", "Backward", "Posterior", "Decode", "Learn"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    data = RawDataset([list("ab")], [list("baaab")], [["X", "Y", "Z"]])
    chosen = {"features_pooling": "mlp", "snapshots": 1}
    return {
        name: random_model(tmp_path_factory.mktemp(name), data, decoder=name, **chosen)
        for name in EDIT_DECODERS
    }


@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_the_posterior_and_its_heatmaps_are_those_of_the_lattice(show, models, decoder):
    model = models[decoder]
    lattice, page = model.lattice(*PAIR), show(explore(model, *PAIR))
    expect(figure(page, "probability")).to_have_text(probability(lattice.log_prob))
    expect(figure(page, "paths")).to_have_text(f"{lattice.path_count:,} paths")
    expect(figure(page, "entropy")).to_have_text(f"{lattice.entropy:.2f}")
    assert_shows_posterior(page, lattice)
    assert_allclose(squares(page, "surprisal", 4), surprisal(lattice))
    attention = attention_by_row(lattice, tag_attention(model, *PAIR)[1])
    assert_allclose(squares(page, "attention", attention.shape), attention, atol=0.005)

    open_stage(page, "Paths")
    for rank, path in enumerate(lattice.top_paths(3)):
        expect(figure(page, f"path-{rank}")).to_have_text(f"{path.share:.1%}")
    open_stage(page, "Decode")
    page.keyboard.press("End")
    [predicted] = model.predict([PAIR[0]], [PAIR[2]])
    assert "".join(page.locator("[data-written]").all_inner_texts()) == "".join(
        predicted.prediction
    )


@pytest.mark.parametrize("decoder", ["autoregressive", "lstm"])
@pytest.mark.parametrize("stage", ["Forward", "Backward"])
def test_every_step_of_a_recurrence_shows_its_cell_and_its_terms(show, models, decoder, stage):
    lattice, page = models[decoder].lattice(*PAIR), show(explore(models[decoder], *PAIR))
    table = lattice.log_forward if stage == "Forward" else lattice.log_backward
    open_stage(page, stage)
    steps = page.evaluate(
        """() => {
            const all = (selector) => [...document.querySelectorAll(selector)];
            const text = (name) => all(`[data-figure=${name}]`)[0].textContent;
            return Array.from({ length: all("[aria-label=Step]")[0].max }, () => {
                all("[aria-label=Next]")[0].click();
                const terms = all("[data-term]").map(({ dataset }) => +dataset.term);
                return [text("state"), text("value"), terms];
            });
        }"""
    )
    assert len(steps) >= 12
    for name, value, terms in steps:
        state = (*map(int, name[2:-1].split(",")), 0)[:3]
        assert value == probability(table[state])
        assert len(terms) == 7 or sum(terms) == pytest.approx(np.exp(table[state]))  # 7 fit
    assert steps[-1][1] == probability(lattice.log_prob)
    page.get_by_role("button", name="max").click()
    expect(figure(page, "value")).to_have_text(probability(lattice.best_path().log_prob))


@pytest.mark.parametrize("decoder", ["autoregressive", "position"])
def test_pins_and_bans_leave_the_paths_that_python_leaves(show, models, decoder):
    lattice, page = models[decoder].lattice(*PAIR), show(explore(models[decoder], *PAIR))
    *_, step = lattice.best_path().steps
    point_at(page.locator(f'[data-arc="{step.i},{step.j},{step.action:d}"]'), click=True)
    page.locator(".ha-current").get_by_role("button", name="ban").click()
    left = lattice.ban(step.i, step.j, step.action)
    expect(figure(page, "remaining")).to_have_text(probability(left.log_prob))
    assert_shows_posterior(page, left)

    i, j = np.unravel_index(left.posterior[..., Action.INSERTION].argmax(), (4, 4))
    point_at(page.locator(f'[data-map=Insertion] [data-square="{i},{j}"]'), click=True)
    page.keyboard.press("p")
    left = left.pin(i, j, Action.INSERTION)
    expect(figure(page, "remaining")).to_have_text(probability(left.log_prob))
    assert_shows_posterior(page, left)
    page.get_by_role("button", name="Remove all").click()
    assert_shows_posterior(page, lattice)


def test_a_cell_opens_into_its_slots(show, models):
    widget = explore(models["fixed"], *PAIR)
    widget.selection = (1, 2)
    page = show(widget)
    expect(page.locator("[data-slot]")).to_have_count(3)
    page.locator('[data-slot="1"]').click()
    policy = widget.lattice.policy[1, 2, 1, Action.DELETE]
    expect(figure(page, "policy-0")).to_have_text(probability(np.log(policy)))


@pytest.mark.parametrize("decoder", ["autoregressive", "position"])
def test_learn_steps_through_the_snapshots_with_the_gradient(show, models, decoder):
    model = models[decoder]
    widget = explore(model, *PAIR)
    widget.stage, widget.selection = "Learn", (1, 1, 0)
    page = show(widget)
    for then in [*model.snapshots.values(), model]:
        lattice = then.lattice(*PAIR)
        expect(figure(page, "learnt")).to_have_text(probability(lattice.log_prob))
        # By finite differences: raise the logit of Delete wherever this policy row is read.
        raised = lattice.policy.copy()
        row = raised[1, slice(1, 2) if model.settings.autoregressive else slice(None), 0]
        total = 1 + 1e-6 * row[:, [Action.DELETE]]
        row[:, Action.DELETE] *= 1 + 1e-6
        row /= total
        slope = (Lattice.from_policy(*PAIR[:2], raised).log_prob - lattice.log_prob) / 1e-6
        shown = figure(page, "gradient-0").inner_text().replace("−", "-")
        assert float(shown) == pytest.approx(slope, abs=6e-4)
        page.keyboard.press("ArrowRight")


def test_a_path_is_built_by_clicking_and_played(show):
    page = show(explore(POLICY, "a", "b"))
    open_stage(page, "Paths")
    page.get_by_role("button", name="Build a path").click()
    for arc in ("0,0,4", "0,1,0"):
        point_at(page.locator(f'[data-arc="{arc}"]'), click=True)
    expect(figure(page, "product")).to_have_text(probability(np.log(0.15 * 0.1)))
    assert page.locator("[data-written]").all_inner_texts() == ["b", ""]
    page.keyboard.press(" ")
    expect(page.locator(".ha-counter")).to_have_text("4 / 4")


def test_hovering_previews_and_a_click_locks(show):
    page = show(explore(POLICY, "a", "a"))
    inspector = page.locator(".ha-inspector")
    point_at(page.locator('[data-arc="1,0,1"]'), click=True)
    point_at(page.locator('[data-arc="0,0,0"]'))
    expect(inspector).to_contain_text("State (0, 0)")
    page.mouse.move(0, 0)
    expect(inspector).to_contain_text("State (1, 0)")


def test_the_sliders_show_the_numbers_used_and_can_be_moved_back(show):
    page = show(explore(POLICY, "ab", "aab"))

    def expect_policy(policy, pair=("ab", "aab")):
        expect(page.locator("output")).to_have_text([f"{p:.2f}" for p in policy])
        lattice = Lattice.from_policy(*map(list, pair), policy)
        expect(figure(page, "probability")).to_have_text(probability(lattice.log_prob))
        assert_shows_posterior(page, lattice)

    copy = page.get_by_role("slider", name="Copy", exact=True)
    for value, policy in [
        ("0.6", [0.05, 0.19, 0.09, 0.6, 0.07]),
        ("1", [0, 0, 0, 1, 0]),
        ("0.05", list(POLICY.values())),
    ]:
        copy.fill(value)
        expect_policy(policy)
    copy.fill("1")
    page.get_by_role("slider", name="Delete").fill("0.5")
    expect_policy([0.5, 0, 0, 0.5, 0])
    page.get_by_role("button", name="Reset").click()
    field(page, "Source").fill("ba")
    expect_policy(list(POLICY.values()), ("ba", "aab"))


@pytest.mark.parametrize("live", [True, False])
def test_a_saved_page_switches_models_and_hypotheses(show, models, live):
    models = {name: models[name] for name in ("fixed", "position")}
    page = show(explore(models, PAIR[0], None, PAIR[2]), live=live)
    expect(field(page, "Source")).to_have_count(int(live))
    assert ("head.output.weight" in page.content()) == live
    for name, model in models.items():
        page.get_by_role("combobox").select_option(name)
        for rank, hypothesis in enumerate(model.nbest([PAIR[0]], [PAIR[2]], n=5)[0][:2]):
            page.locator(".ha-nbest button").nth(rank).click()
            expect(figure(page, "probability")).to_have_text(probability(hypothesis.log_prob))


def test_a_cell_with_slots_shows_their_totals(show, models):
    widget = explore(models["position"], *PAIR)
    lattice, widget.selection = widget.lattice, (1, 2, 0, Action.DELETE)
    page, total = show(widget), f"{lattice.posterior[1, 2, Action.DELETE]:.1%}"
    expect(figure(page, "total-0")).to_have_text(total)
    expect(figure(page, "arc-total")).to_have_text(total)
    expect(figure(page, "arc")).not_to_have_text(total)
    open_stage(page, "Forward")
    page.keyboard.press("End")
    dots = [float(text) for text in page.locator(".ha-value").all_text_contents()]
    sums = np.exp(lattice.log_forward).sum(axis=2)
    assert_allclose(dots[:-1], sums[:-1][sums[:-1] > 0], rtol=0.005)
    for q in range(3):
        page.get_by_label(f"slot {q}").click()
        expect(figure(page, "state")).to_have_text(f"α(1, 2, {q})")


def test_a_narrow_window_shows_all_rows_of_a_long_word(show, trained):
    page = show(explore(trained, "badkolbadkolbad", "badkolbadkolbad", "N;SG"))
    page.set_viewport_size({"width": 640, "height": 768})
    page.wait_for_function(
        """() => {
            const { scrollHeight, clientHeight } = document.querySelector(".ha-lattice");
            return innerWidth === 640 && scrollHeight <= clientHeight;
        }""",
        timeout=10_000,
    )


def test_a_tap_brings_large_buttons_into_view(show, models):
    page = show(explore(models["position"], *PAIR))
    phone = {"viewport": {"width": 390, "height": 660}, "has_touch": True, "is_mobile": True}
    with page.context.browser.new_context(**phone) as context:
        touched = context.new_page()
        touched.goto(page.url)
        point_at(touched.locator('[data-arc="0,0,0"]'), click=True)
        expect(touched.locator(".ha-current .ha-ban")).to_be_in_viewport(ratio=0.99)
        pin, ban = (each.bounding_box() for each in touched.locator(".ha-current button").all())
    assert min(ban["width"], ban["height"]) >= 44
    assert ban["x"] - pin["x"] - pin["width"] >= 8


def test_after_a_ban_no_other_number_is_called_the_probability_of_the_target(show, models):
    model = models["autoregressive"]
    page = show(explore(model, *PAIR))
    page.keyboard.press("b")
    action = model.lattice(*PAIR).posterior[0, 0].argmax()
    for stage in STAGES[:4]:
        open_stage(page, stage)
        for key in ("End", "Home"):
            page.keyboard.press(key)
            assert "P(target | source)" not in page.locator(".ha-side").inner_text()
    assert_shows_posterior(page, model.lattice(*PAIR).ban(0, 0, action))
    for stage in ("Decode", "Learn"):
        open_stage(page, stage)
        expect(page.locator(".ha-constraints")).to_have_count(0)
        expect(page.locator(".ha-panel")).to_contain_text("your pins and bans")
    page.keyboard.press("End")
    expect(figure(page, "learnt")).to_have_text(probability(model.lattice(*PAIR).log_prob))


def test_the_keyboard_reaches_every_arc_and_keeps_its_focus(show, models):
    lattice, page = models["position"].lattice(*PAIR), show(explore(models["position"], *PAIR))
    second = np.argsort(-lattice.posterior[1, 0])[1]
    for key in ["Shift+ArrowDown", "a", "a", "p"]:
        page.keyboard.press(key)
    pinned = lattice.pin(1, 0, second)
    expect(figure(page, "remaining")).to_have_text(probability(pinned.log_prob))
    for key in ["Shift+ArrowRight", "Shift+ArrowRight", "q"]:
        page.keyboard.press(key)
    ban = page.get_by_role("button", name="ban", exact=True).first
    ban.focus()
    for is_pressed in ("true", "false"):
        page.keyboard.press("Enter")
        expect(ban).to_have_attribute("aria-pressed", is_pressed)
        expect(ban).to_be_focused()
    page.keyboard.press("2")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Forward")


@pytest.mark.parametrize("size", [(1366, 650), (1024, 768), (600, 650), (390, 700)])
def test_controls_and_their_results_are_in_view_together(show, models, size):
    page = show(explore(models["position"], *PAIR))
    page.set_viewport_size(dict(zip(["width", "height"], size, strict=True)))
    page.locator(".ha-toolbar").evaluate("(toolbar) => toolbar.scrollIntoView()")
    for key in ["Shift+ArrowDown", "b"]:
        page.keyboard.press(key)
    for part in [".ha-lattice", ".ha-current .ha-ban", "[data-figure=remaining]"]:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    for key in ["b", "2", *["ArrowRight"] * 5]:
        page.keyboard.press(key)
    for part in ["[aria-label=Next]", ".ha-total", ".ha-value >> nth=0"]:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def use_a_tall_and_wide_font(page):
    """Stand in for the system's font with a monospaced one whose lines are 2.5 em tall."""
    font = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf").read_bytes()
    page.evaluate(
        """async (base64) => {
            const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
            const metrics = { ascentOverride: "190%", descentOverride: "60%" };
            document.fonts.add(await new FontFace("Tall", bytes, metrics).load());
            document.querySelector(".ha-explorer").style.fontFamily = "Tall";
        }""",
        b64encode(font).decode(),
    )


def test_the_values_of_the_dots_are_whole_in_any_font(show):
    rare = dict(zip(Action, [1e-40, 1e-40, 1e-40, 1e-40, 1], strict=True))
    page = show(explore(Lattice.from_policy(list("ab"), list("aba"), rare)))
    use_a_tall_and_wide_font(page)
    for stage in ("Forward", "Backward"):
        open_stage(page, stage)
        page.keyboard.press("End")
        values = page.locator(".ha-value").all()
        assert len(values) > 10
        for value in values:
            expect(value).to_be_in_viewport(ratio=0.99)


def test_the_ban_button_is_whole_in_any_font(show, models):
    page = show(explore(models["position"], *PAIR))
    use_a_tall_and_wide_font(page)
    page.keyboard.press("Shift+ArrowDown")
    expect(page.locator("button.ha-ban").first).to_be_in_viewport(ratio=0.99)


def test_symbols_show_as_typed(show):
    symbols = ["<b>", "</script>", "<!--", "$", "&amp;", "ك", "ა", "한", "t͡ʃ"]
    page = show(explore(Lattice.from_policy(symbols, [*symbols, " ", "\u0303"], POLICY)))
    assert page.locator(".ha-axis-left .ha-symbol").all_text_contents() == symbols
    assert page.locator(".ha-axis-top .ha-symbol").all_text_contents() == [*symbols, "␣", "◌̃"]


@pytest.mark.parametrize("view", ["explorer", "browser"])
def test_a_bundle_cannot_break_out_of_its_script_element(view):
    # These are the only sequences that change how HTML parses the content of a script element.
    found = re.findall(r"<!--|</?script", saved_script(view), flags=re.IGNORECASE)
    assert found == ["<script", "</script"]


def test_an_error_without_a_message_is_still_shown_as_an_error(show):
    widget = explore(Lattice.from_policy(["a"], ["b"], POLICY))
    saved = widget._saved()
    saved.saved["tracers"][0]["trace"] = {"error": ""}
    widget._saved = lambda live: saved
    assert show(widget).get_by_role("alert").count() == 1


@pytest.mark.parametrize(
    "lattice",
    [
        Lattice.from_policy([], [], POLICY),
        Lattice.from_policy(["a"], ["b"], {Action.DELETE: 1}),
        Lattice.from_policy(list("abc" * 30)[1:], list("abd" * 30), [0.01, 0.9, 0.05, 0, 0.01]),
    ],
    ids=["empty", "unreachable", "long"],
)
def test_every_stage_copes_with_an_extreme_lattice(show, lattice):
    page = show(explore(lattice))
    expect(figure(page, "probability")).to_have_text(probability(lattice.log_prob))
    for stage in STAGES:
        open_stage(page, stage)
        page.keyboard.press("End")
        assert not page.evaluate("document.querySelector('main').innerHTML.includes('NaN')")
    page.get_by_title("Fit the whole lattice").click()
    assert page.locator(".ha-lattice").evaluate("(e) => e.scrollWidth <= e.clientWidth")


def test_the_theme_follows_the_reader(show):
    page = show(explore(POLICY, "a", "b"))
    for theme, paper in (("dark", "rgb(21, 23, 27)"), ("light", "rgb(255, 255, 255)")):
        page.emulate_media(color_scheme=theme)
        expect(page.locator(".ha-explorer")).to_have_css("background-color", paper)
