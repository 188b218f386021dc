"""Saved pages in Chromium. The script recomputes the sums, so we compare them with Python's."""

import re

import numpy as np
import pytest
from browser import figure, open_page, point_at
from helpers import EDIT_DECODERS, plurals, random_model
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from hardattn import Action, Lattice, RawDataset, explore, inner
from hardattn.lab.views.assets import save_page, saved_script
from hardattn.lab.views.labels import probability
from hardattn.lab.views.quantities import attention_by_row, surprisal
from hardattn.views import analyse_errors, browse_errors

expect.set_options(timeout=30_000)
POLICY = dict(zip(Action, [0.1, 0.4, 0.2, 0.05, 0.15], strict=True))
PAIR = list("ab"), list("aba"), ["X", "Y"]
STAGES = "Paths", "Forward", "Backward", "Posterior", "Decode", "Learn"


@pytest.fixture(scope="module")
def _chromium():
    with open_page() as opened:
        yield opened


@pytest.fixture
def show(_chromium, tmp_path):
    """Opens a widget's saved page. Console errors and requests fail the test."""
    page, problems = _chromium
    problems.clear()

    def opened(widget):
        widget.save_html(tmp_path / "page.html")
        page.mouse.move(0, 0)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield opened
    assert problems == []


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    data = RawDataset([list("ab")], [list("baaab")], [["X", "Y", "Z"]])
    chosen = {"features_pooling": "mlp", "snapshots": 1}
    return {
        name: random_model(tmp_path_factory.mktemp(name), data, decoder=name, **chosen)
        for name in EDIT_DECODERS
    }


def open_stage(page, name):
    page.locator("[role=tab]", has_text=name).click()


def drawn(page, selector, key, value, shape):
    """The values that the matching elements carry, as an array with 0 where there is none."""
    array = np.zeros(shape)
    script = f"(all) => all.map(({{ dataset }}) => [dataset.{key}, dataset.{value}])"
    for place, number in page.locator(selector).evaluate_all(script):
        array[tuple(map(int, place.split(",")))] = float(number)
    return array


def assert_shows_posterior(page, lattice):
    def assert_close(shown, wanted):  # what is too faint is left out
        assert_allclose(shown, np.where(wanted < 0.005, 0, wanted), atol=1e-9)

    posterior = lattice.posterior
    assert_close(drawn(page, "[data-arc]", "arc", "mass", posterior.shape), posterior)
    maps = {action.label: posterior[..., action] for action in Action}
    for name, wanted in (maps | {"counts": posterior.sum(axis=1)}).items():
        assert_close(squares(page, name, wanted.shape), wanted)


def squares(page, name, shape):
    return drawn(page, f"[data-map={name}] [data-square]", "square", "value", shape)


@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_the_posterior_and_its_heatmaps_are_those_of_the_lattice(show, models, decoder):
    model = models[decoder]
    lattice, page = model.lattice(*PAIR), show(explore(model, *PAIR))
    expect(figure(page, "probability")).to_have_text(probability(lattice.log_prob))
    expect(figure(page, "paths")).to_have_text(f"{lattice.path_count:,} paths")
    expect(figure(page, "entropy")).to_have_text(f"{lattice.entropy:.2f}")
    assert_shows_posterior(page, lattice)
    assert_allclose(squares(page, "surprisal", 4), surprisal(lattice))
    attention = attention_by_row(lattice, inner.tag_attention(model, *PAIR)[1])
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


def test_a_saved_page_moves_its_sliders(show):
    page = show(explore({**POLICY, Action.COPY: 0}, "ab", "aab"))
    page.get_by_role("slider", name="Copy", exact=True).fill("0.32")
    moved = {action: 0.8 * p for action, p in POLICY.items()} | {Action.COPY: 0.32}
    lattice = Lattice.from_policy(list("ab"), list("aab"), moved)
    expect(figure(page, "probability")).to_have_text(probability(lattice.log_prob))
    assert_shows_posterior(page, lattice)


def test_a_saved_page_switches_models_and_hypotheses(show, models):
    models = {name: models[name] for name in ("fixed", "position")}
    page = show(explore(models, PAIR[0], None, PAIR[2]))
    for name, model in models.items():
        page.get_by_role("combobox").select_option(name)
        for rank, hypothesis in enumerate(model.nbest([PAIR[0]], [PAIR[2]], n=5)[0][:2]):
            page.locator(".ha-nbest button").nth(rank).click()
            expect(figure(page, "probability")).to_have_text(probability(hypothesis.log_prob))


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
    class FailedExplorer:
        def save_html(self, path):
            state = {"stage": "Posterior", "selection": None, "constraints": []}
            saved = {"state": state, "traces": [["", [{"error": ""}]]], "shown": 0, "policy": None}
            save_page(path, "explorer", "Failed", saved, overwrite=False)

    assert show(FailedExplorer()).get_by_role("alert").count() == 1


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


def test_the_error_browser_filters_sorts_and_opens_rows(show, trained):
    data, early = plurals(9, seed=2), next(iter(trained.snapshots.values()))
    data = RawDataset(
        [*data.sources, list("bad")], [*data.targets, list("bod")], [*data.features, ["N", "PL"]]
    )
    analysis, baseline = (analyse_errors(m, data, train=plurals(30)) for m in (trained, early))
    table, page = analysis.compare(baseline), show(browse_errors(analysis, baseline))

    def listed():
        return list(map(int, page.locator("[data-row] td:first-child").all_inner_texts()))

    assert listed() == list(table.index[table["change"] != "unchanged"])
    page.get_by_label("change", exact=True).select_option("")
    for name, value, passing in [
        ("verdict", "model error", table["verdict"] == "model error"),
        ("tag", "SG", table["tags"] == "N;SG"),
        ("edit", "a→ä", table["edits"].map(lambda edits: "a→ä" in edits)),
        ("change", "fixed", table["change"] == "fixed"),
    ]:
        page.get_by_label(name, exact=True).select_option(value)
        assert listed() == list(table.index[passing])
        page.get_by_label(name, exact=True).select_option("")
    page.get_by_role("button", name="P(target)").click()
    assert listed() == list(table["target_log_prob"].argsort(kind="stable"))
    page.get_by_label("Search").fill("BOD")
    assert listed() == [9]

    page.locator('[data-row="9"]').click()
    for name in ("target", "prediction"):
        pane = page.locator(f"[data-pane={name}]")
        lattice = trained.lattice("bad", table[name][9], ["N", "PL"])
        expect(figure(pane, "probability")).to_have_text(probability(lattice.log_prob))
        expect(pane.locator(".ha-current")).to_contain_text(table[name][9][1])
    expect(pane.locator(".ha-precedents td").last).to_contain_text("ä")
    page.get_by_role("button", name="baseline").last.click()
    expect(pane.locator("h4").first).to_contain_text(
        probability(baseline.rows["prediction_log_prob"][9])
    )
