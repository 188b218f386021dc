"""A saved page runs the model itself. These tests type into it, and hold it to Python's results."""

import unicodedata
from dataclasses import replace
from itertools import product
from urllib.parse import urlencode

import numpy as np
import pytest
from browser import (
    answer_to,
    assert_shows_posterior,
    field,
    figure,
    open_stage,
    squares,
)
from helpers import EDIT_DECODERS, POOLINGS, random_model
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from hardattn import Action, RawDataset, explore
from hardattn.analysis.quantities import attention_by_row, pointer_shares, tag_attention
from hardattn.text.notation import Notation
from hardattn.views import page_model
from hardattn.views.labels import probability

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")
DATA = RawDataset([list("ab")], [list("baaab")], [["X", "Y", "Z"]])
# The last word has a symbol and a tag that the model has never seen.
WORDS = [("ba", "X", ""), ("abb", "Z;Y", "baab"), ("aça", "Y;W", "ça")]


def assert_answers_as_python(page, model, source, tags, target):
    """Compare everything that the page shows with what the notebook's widget would show."""
    widget = explore(model, source, target, tags)
    trace, lattice = widget._view.trace, widget.lattice
    shown = answer_to(page, source, tags, target)
    assert shown["target"] == trace["target"]
    assert shown["log_prob"] == pytest.approx(lattice.log_prob, abs=1e-9)
    assert_shows_posterior(page, lattice)
    sure = figure(page, "confidence").evaluate_all("(all) => all.map((el) => +el.dataset.log)")
    assert_allclose(np.exp(sure), [trace["confidence"]] if "confidence" in trace else [], 1e-6)
    assert shown["nbest"] == [
        [each["text"] or "(empty)", pytest.approx(each["logProb"], abs=1e-9)]
        for each in trace["nbest"]
    ]
    marks = [(each["certified"], each["truncated"]) for each in trace["nbest"]]
    buttons = page.locator(".ha-nbest button").all_text_contents()
    assert [("rank unsure" not in text, "…" in text) for text in buttons] == marks
    pair = lattice.source, lattice.target, widget.pair.tags
    if attention := tag_attention(model, *pair):
        wanted = attention_by_row(lattice, attention[1])
        assert_allclose(squares(page, "attention", wanted.shape), wanted, atol=0.005)
    if (shares := pointer_shares(model, *pair)) is not None:
        inserted = lattice.posterior[..., Action.INSERTION] >= 0.08
        drawn = page.locator(".ha-pointer").evaluate_all("all => all.map(g => g.dataset.pointer)")
        cells = np.argwhere(inserted & (shares.max(axis=2) >= 0.3))
        assert sorted(drawn) == sorted(f"{i},{j},{shares[i, j].argmax()}" for i, j in cells)
    page.locator(".ha-explorer").focus()
    for key in ("5", "End"):
        page.keyboard.press(key)
    written = [step["symbol"] or "" for step in trace["decode"]["steps"]]
    assert page.locator("[data-written]").all_text_contents() == written
    page.keyboard.press("4")


def test_the_page_runs_every_edit_decoder():
    assert set(page_model._DECODERS) == set(EDIT_DECODERS)


@pytest.mark.parametrize(("decoder", "pooling"), list(product(EDIT_DECODERS, POOLINGS)))
def test_every_decoder_and_pooling_answers_as_in_python(show, tmp_path, decoder, pooling):
    chosen = {"decoder": decoder, "features_pooling": pooling, "max_decoding_length": 7}
    model = random_model(tmp_path, DATA, **chosen)
    page = show(explore(model, "a", "a", "X"))
    for word in WORDS:
        assert_answers_as_python(page, model, *word)


@pytest.mark.parametrize("decoder", ["autoregressive", "lstm"])
@pytest.mark.parametrize(
    "changes",
    [
        {"hidden_layers": 3, "features_num_layers": 2},
        {"use_features": False},
        {"allow_copy": False},
        {"enforce_copy": True},
        {"beam_search": True, "num_beams": 2},
        {"features_pooling": "multihead", "num_heads": 2, "max_decoding_length": 2},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_every_setting_of_the_network_answers_as_in_python(show, tmp_path, decoder, changes):
    model = random_model(tmp_path, DATA, decoder=decoder, **{"max_decoding_length": 7} | changes)
    page = show(explore(model, "a", "a", "X"))
    for word in WORDS:
        assert_answers_as_python(page, model, *word)


@pytest.mark.parametrize("enforce_copy", [False, True])
def test_the_pointer_answers_and_is_drawn_as_in_python(show, tmp_path, enforce_copy):
    chosen = {"pointer": True, "enforce_copy": enforce_copy, "max_decoding_length": 7}
    model = random_model(tmp_path, DATA, **chosen)
    page = show(explore(model, "a", "a", "X"))
    for word in [*WORDS, ("çaßçb", "X", ""), ("çß", "X", "ßç")]:
        assert_answers_as_python(page, model, *word)
    assert page.locator(".ha-pointer").count()  # Only the pointer can swap two unseen symbols.


@pytest.mark.parametrize(
    ("row", "notation", "typed"),
    [
        (("한", "하다"), ("", "", "NFC"), ("다한", "한하")),
        (("äb", "bä"), ("", "", "NFC"), [unicodedata.normalize("NFD", w) for w in ("bä ", " ää")]),
        (("a\u0308", "a\u0308"), ("", "", "NFD"), ("ä𝔄", "𝔄ä")),
        ((["sch", "a"], ["ʃ", "aː"]), (" ", " ", None), ("a\u00a0 sch __proto__", "aː\x1fʃ ")),
        ((["a b", "c"], ["d"]), ("|", ".", "NFKC"), ("c||a b|ﬁ", "d.fi.")),
    ],
    ids=["hangul", "composed", "decomposed", "phones", "separators"],
)
def test_text_is_cut_and_normalised_as_in_python(show, tmp_path, row, notation, typed):
    data = RawDataset([list(row[0])], [list(row[1])], [["É", "ABL(PL;2)"]])
    data = replace(data, notation=Notation(("source", "target", "features"), *notation))
    model = random_model(tmp_path, data, max_decoding_length=6)
    page, tags = show(explore(model, *row, "É")), " ABL(PL;2); E\u0301;"
    for target in ("", typed[1]):
        assert_answers_as_python(page, model, typed[0], tags, target)
        drawn = explore(model, typed[0], target, tags)._view.trace["lattice"]
        for axis, side in (("left", "source"), ("top", "target")):
            assert page.locator(f".ha-axis-{axis} .ha-symbol").all_text_contents() == drawn[side]


def test_ipa_is_cut_into_sounds_as_in_python(show, tmp_path):
    notation = Notation(("source", "target", "features"), "", "", "NFC", sounds=True)
    model = random_model(tmp_path, replace(DATA, notation=notation), max_decoding_length=6)
    page = show(explore(model, "a", "a", "X"))
    assert_answers_as_python(page, model, "ˈtʃʰaɪ̯t͡sʲa\u0303ː⁵⁵b", "X", "ab")
    drawn = page.locator(".ha-axis-left .ha-symbol").all_text_contents()
    assert {"ˈtʃʰ", "aɪ̯", "t͡sʲ", "ãː", "⁵⁵", "b"} <= set(drawn)


def test_tags_are_cut_as_in_python(show, tmp_path):
    known = ["N", "PL", "pl", "Gen", "1 sg", "Case=Acc,Nom", "NOM(1,SG)"]
    model = random_model(tmp_path, RawDataset([["a"]], [["a"]], [known]), max_decoding_length=3)
    page = show(explore(model, "a", "a", "N"))
    for typed in ["n Pl", "N, pl", "GEN|1 SG", "1 sg", "Case=Acc,Nom", "nom(1,sg),x y", ";N,PL"]:
        shown = answer_to(page, "aa", typed, "a")
        assert (
            page.locator(".ha-tag").all_text_contents() == explore(model, "a", "a", typed).pair.tags
        )
        assert shown["log_prob"] == pytest.approx(model.score(["aa"], ["a"], [typed])[0])


def test_a_new_source_drops_the_target_and_retyped_tags_keep_the_bans(show, trained):
    page = show(explore(trained, "bad", "bäd", "N;PL"))
    page.keyboard.press("b")
    for tags in ("", "N;SG"):
        field(page, "Tags").fill(tags)
    field(page, "Source").fill("bad ")
    left = trained.lattice("bad", "bäd", ["N", "SG"]).ban(0, 0, 0)
    expect(figure(page, "remaining")).to_have_text(probability(left.log_prob))
    field(page, "Source").fill("kol")
    expect(page.locator("h3")).to_have_text("kol → kol")
    expect(field(page, "Target")).to_have_value("")
    expect(figure(page, "remaining")).to_have_count(0)
    open_stage(page, "Learn")
    expect(page.locator(".ha-panel")).to_contain_text("snapshots only for the pair that was saved")
    answer_to(page, "bad", "PL;N", "bäd")
    answer_to(page, " bad", "N;PL", "bäd")
    expect(page.locator(".ha-curve circle")).to_have_count(len(trained.snapshots) + 1)


def test_keys_that_come_together_are_answered_once(show, trained):
    page = show(explore(trained, "bad", None, "N;PL"))
    answer_to(page, "kal", "N;PL")
    headlines = page.evaluate(
        """async () => {
            const [field, headlines] = [document.querySelector("input"), []];
            for (const letter of "bad") {
                field.value += letter;
                field.dispatchEvent(new Event("input"));
                for (let turn = 0; turn < 20; turn++) await null;
                headlines.push(document.querySelector("h3 bdi").textContent);
            }
            return headlines;
        }"""
    )
    assert headlines == ["kal"] * 3
    expect(page.locator("h3 bdi").first).to_have_text("kalbad")


def test_bad_typing_gets_a_message_and_markup_stays_text(show, trained):
    markup = "<img src=x onerror=alert(1)></script>"
    address = urlencode(dict.fromkeys(["source", "target", "tags", "stage", "model"], markup))
    page = show(explore(trained, "bad", None, "N;PL"), f"#{address}&%E0%A4%A")
    expect(page.locator("h3")).to_have_text(f"{markup} → {markup}")
    expect(page.locator(".ha-summary .ha-note").first).to_contain_text("Training never showed")
    expect(page.locator("main img")).to_have_count(0)
    for name, text, message in [
        ("Source", " ", "needs a source"),
        ("Source", "a" * 65, "65 symbols, but the limit is 64"),
        ("Source", "a" * 100_000, "more than 2,000 characters"),
        ("Target", "a" * 65, "65 symbols"),
        ("Tags", ";", "This model needs tags"),
    ]:
        field(page, name).fill(text)
        expect(page.get_by_role("alert")).to_contain_text(message)
        assert answer_to(page, "bad", "N;PL")["target"] == "bäder"


def test_right_to_left_words_keep_their_order(show, trained):
    page = show(explore(trained, "bad", None, "N;SG"))
    answer_to(page, "تك", "N;SG", "ك")
    assert page.title() == "\u2068تك\u2069 → \u2068ك\u2069"
    first, second = page.locator(".ha-note").first.evaluate(
        """({ firstChild: text }) => ["ت", "ك"].map((letter) => {
            const range = new Range();
            range.setStart(text, text.data.indexOf(letter));
            range.setEnd(text, range.startOffset + 1);
            return range.getBoundingClientRect().x;
        })"""
    )
    assert first < second


def test_without_scripts_a_page_has_a_still_picture_and_advice(show, trained):
    page = show(explore(trained, "bad", None, "N;PL"))
    with page.context.browser.new_context(java_script_enabled=False) as context:
        still = context.new_page()
        still.goto(page.url)
        expect(still.get_by_role("img")).to_be_visible()
        expect(still.locator("main")).to_contain_text("To bring it to life")
    expect(page.locator("main")).not_to_contain_text("To bring it to life")
