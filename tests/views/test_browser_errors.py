"""The error browser as a saved page."""

import pytest
from browser import drawn, figure
from helpers import plurals, random_model
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from hardattn import Ensemble, RawDataset, read_dataset
from hardattn.dataset import place_of, select_rows
from hardattn.views import analyse_errors, browse_errors
from hardattn.views.labels import probability


@pytest.mark.parametrize("live", [True, False])
def test_the_error_browser_filters_sorts_and_opens_rows(show, trained, live):
    data, early = plurals(9, seed=2), next(iter(trained.snapshots.values()))
    data = RawDataset(
        [*data.sources, list("bad")], [*data.targets, list("bod")], [*data.features, ["N", "PL"]]
    )
    analysis, baseline = (analyse_errors(m, data, train=plurals(30)) for m in (trained, early))
    table, page = analysis.compare(baseline), show(browse_errors(analysis, baseline), live=live)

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
    expect(page.locator(".ha-detail h3")).to_have_text("bad")  # The hidden row has given way.
    page.get_by_label("Search").fill("BODY")
    expect(page.locator(".ha-detail")).to_be_hidden()
    page.get_by_label("Search").fill("BOD")

    for name in ("target", "prediction"):
        pane = page.locator(f"[data-pane={name}]")
        lattice = trained.lattice("bad", table[name][9], ["N", "PL"])
        expect(figure(pane, "probability")).to_have_text(probability(lattice.log_prob))
        shown = drawn(pane, "[data-arc]", "arc", "mass", lattice.posterior.shape)
        assert_allclose(shown, lattice.posterior, atol=0.005)
        expect(pane.locator(".ha-current")).to_contain_text(table[name][9][1])
    expect(pane.locator(".ha-precedents td").nth(2)).to_contain_text("ä")
    page.get_by_role("button", name="baseline:").click()
    expect(pane.locator("h4").first).to_contain_text(
        probability(baseline.rows["prediction_log_prob"][9])
    )


def test_a_saved_browser_keeps_its_filters_whose_counts_follow_each_other(show, trained):
    analysis = analyse_errors(next(iter(trained.snapshots.values())), plurals(30, seed=2))
    browser, rows = browse_errors(analysis), analysis.rows
    browser._view._filters = {
        "search": "a",
        "chosen": {"tag": "PL"},
        "column": "source",
        "sign": -1,
    }
    page, found = show(browser), rows[(rows["source"] + rows["prediction"]).str.contains("a")]
    passing = found[found["tags"] == "N;PL"]
    assert 0 < len(passing) < len(found) < len(rows)
    sources = page.locator("[data-row] td:nth-child(2)").all_inner_texts()
    assert sources == sorted(passing["source"], reverse=True)[:10]
    options = page.locator("option").all_inner_texts()
    for verdict, count in passing["verdict"].value_counts().items():
        assert f"{verdict} ({count})" in options
    assert f"SG ({len(found) - len(passing)})" in options


def test_rows_and_precedents_are_named_as_in_the_users_file(show, trained, tmp_path):
    lines = ["source\ttarget\ttags", "kol\tkol\tN;SG", "lad\tläder\tN;PL", "bad\tbad\tN;PL"]
    (tmp_path / "words.tsv").write_text("\n".join(lines), encoding="utf-8")
    whole = read_dataset(tmp_path / "words.tsv")
    analysis = analyse_errors(trained, select_rows(whole, [2]), train=select_rows(whole, [1]))
    assert analysis.rows["place"].to_dict() == {0: place_of(whole, 2)}
    page = show(browse_errors(analysis))
    expect(page.locator("[data-row] td").first).to_have_text("line 4")
    expect(page.locator(".ha-headline").first).to_contain_text("on 1 row of words.tsv")
    expect(page.locator("[data-pane=prediction] .ha-precedents")).to_contain_text("tsv, line 3")
    assert str(tmp_path) not in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore:.*were cut at")
@pytest.mark.parametrize(("rank", "outcome"), [(0, "and so fixes this"), (1, "which is wrong too")])
def test_a_search_error_says_what_a_wider_beam_finds(show, tmp_path, rank, outcome):
    model, tags = random_model(tmp_path, plurals(20), max_decoding_length=4), [["N", "PL"]]
    [found] = model.nbest(["bad"], tags, n=3, num_beams=32)
    model.predict = lambda *_: found[2:]  # This decoding misses the two best strings.
    analysis = analyse_errors(model, RawDataset([list("bad")], [found[rank].prediction], tags))
    assert analysis.verdicts["search error"] == 1
    assert browse_errors(analysis).save_html(tmp_path / "own.html") == tmp_path / "own.html"
    expect(show(browse_errors(analysis)).locator(".ha-detail")).to_contain_text(outcome)


def test_an_unreachable_row_names_the_symbol_that_cannot_be_written(show, trained):
    data = RawDataset([list("bad")], [list("bolçd")], [["N", "SG"]])
    page = show(browse_errors(analyse_errors(trained, data)))
    expect(page.locator(".ha-detail")).to_contain_text("No path can write ç, symbol 4 of")
    expect(page.locator("[data-pane=target] .ha-axis-top .ha-focused")).to_have_text("ç")


@pytest.mark.filterwarnings("ignore:.*were cut at")
def test_a_comparison_names_its_models_and_takes_an_ensemble(show, trained, tmp_path):
    data = plurals(6, seed=2)
    ensemble = Ensemble([random_model(tmp_path, plurals(20), decoder="position"), trained])
    own, baseline = analyse_errors(trained, data, name="mine"), analyse_errors(ensemble, data)
    scores = ensemble.score(data.sources, data.targets, data.features)
    assert_allclose(baseline.rows["target_log_prob"], scores, atol=1e-5)
    page = show(browse_errors(own, baseline))
    for name, analysis in {"mine": own, "Baseline ensemble of 2": baseline}.items():
        accuracy = f"{analysis.verdicts['correct'] / 6:.1%}".replace("100.0", "100")
        expect(page.locator(".ha-browser")).to_contain_text(f"{name}: {accuracy} correct")
    row = int(page.locator("[data-row][aria-selected=true]").get_attribute("data-row"))
    page.get_by_role("button", name="baseline:").click()
    pane = page.locator("[data-pane=target]")
    expect(figure(pane, "probability")).to_have_text(probability(scores[row]))
    expect(pane).to_contain_text("scores it highest (autoregressive)")
