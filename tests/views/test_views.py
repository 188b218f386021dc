import io
import json
import warnings
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import torch
from helpers import EDIT_DECODERS, plurals, random_model
from matplotlib.font_manager import findfont
from numpy.testing import assert_allclose

from hardattn import Action, Ensemble, Lattice, RawDataset, TransducerPrediction, explore
from hardattn.analysis.quantities import surprisal
from hardattn.models.devices import using_threads
from hardattn.views import (
    alignment_table,
    analyse_errors,
    browse_errors,
    fonts,
    page_model,
    plot_accuracies,
    plot_accuracy,
    plot_action_counts,
    plot_calibration,
    plot_edits,
    plot_lattice,
    plot_position_embeddings,
    plot_posterior,
    plot_posteriors,
    plot_slot_states,
    plot_soft_and_hard,
    plot_surprisal,
    plot_tag_attention,
    rows_table,
)
from hardattn.views.labels import probability

matplotlib.use("agg")
POLICY = [0.1, 0.4, 0.2, 0.05, 0.15]
MARKUP = ["<b>", "</script>", "&", r"$\nope$", '"']
LATTICES = {
    "plain": Lattice.from_policy(list("ab"), list("aab"), POLICY),
    "slots": Lattice.from_policy(list("ab"), list("aab"), np.tile(POLICY, (1, 1, 3, 1))),
    "empty": Lattice.from_policy([], [], POLICY),
    "unreachable": Lattice.from_policy(["a"], ["b"], {Action.DELETE: 1}),
    "markup": Lattice.from_policy(MARKUP, [*MARKUP, " ", "\x01"], POLICY),
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def type_into(widget, **texts):
    """Do what the controls' script does when the user changes them."""
    values, serial = widget._controls.answer["values"], widget._controls.answer["serial"]
    widget._controls.request = {"values": values | texts, "serial": serial + 1}


def still(widget):
    return texts(widget._repr_mimebundle_()["image/svg+xml"])


@pytest.mark.parametrize(
    ("log_prob", "shown"),
    [(0, "1"), (np.log(0.1234), "0.123"), (np.log(9.999e-6), "1.00e-5"), (-2000, "2.58e-869")],
)
def test_probabilities_are_shown_to_three_digits(log_prob, shown):
    assert probability(log_prob) == shown


@pytest.mark.parametrize("name", LATTICES)
def test_an_explorer_has_a_strict_trace_and_a_still_with_symbols_as_typed(name):
    lattice = LATTICES[name]
    widget = explore(lattice)
    json.dumps(widget._view.trace, allow_nan=False)
    assert {*lattice.source, f"P(target | source) = {probability(lattice.log_prob)}"} <= {
        *still(widget)
    }


def test_the_explorer_follows_typing_and_says_what_is_wrong_with_it(trained):
    widget = explore(trained, list("bad"), features=["N", "PL"])
    assert widget.lattice.target == tuple("bäder")
    widget.selection = (1, 0)
    type_into(widget, source="lakx ")
    assert widget.lattice.source == tuple("lakx")
    assert widget.selection is None
    assert "Training never showed" in widget._view.trace["notes"][0]
    for typed, message in [("", "needs a source"), ("a" * 201, "201 symbols")]:
        type_into(widget, source=typed)
        assert widget.lattice is None
        assert message in widget._view.trace["error"]
        assert message in widget._repr_mimebundle_()["text/plain"]
        with pytest.raises(ValueError, match=message):
            _ = widget.pair


def test_the_pair_is_the_one_on_show_and_keeps_its_bans_while_tags_are_retyped(trained):
    widget = explore(trained, "kol", "kol", "N;SG")
    type_into(widget, source="bad", target="", tags="N;PL")
    widget._view.constraints = [{"kind": "ban", "i": 1, "j": 0, "action": 1}]
    for tags in ("", "N;SG", "N;PL"):
        type_into(widget, tags=tags)
    source, target, tags, lattice, constraints = widget.pair
    assert (source, target, tags) == (list("bad"), list("bäder"), ["N", "PL"])
    assert constraints == [("ban", 1, 0, Action.COPY_SHIFT)]
    assert widget.lattice.log_prob < lattice.log_prob == trained.lattice(*widget.pair[:3]).log_prob
    assert plot_lattice(widget.lattice).get_title().startswith("P(paths left) = ")


def test_the_explorer_switches_between_models(trained):
    pair = list("bad"), list("bäder"), ["N", "PL"]
    widget = explore(trained.snapshots, *pair)
    for step, model in trained.snapshots.items():
        type_into(widget, model=str(step))
        assert widget.lattice.log_prob == model.lattice(*pair).log_prob


def test_the_sliders_set_the_policy():
    widget = explore({Action.DELETE: 0.6, Action.INSERTION: 0.2}, "a", "b")
    type_into(widget, policy=[0.3, 0, 0.6, 0, 0.1])
    assert_allclose(widget.lattice.policy[1, 0, 0], [0.3, 0, 0.6, 0, 0.1])


def test_saving_says_when_a_page_holds_weights(trained, tmp_path, capsys):
    widget, path = explore(trained, "bad", None, "N;PL"), tmp_path / "page.html"
    for live in (True, False):
        widget.save_html(path, live=live)
        assert ("holds the model's weights" in capsys.readouterr().out) == live
        assert ("head.output.weight" in path.read_text(encoding="utf-8")) == live
        assert trained.settings.save_path not in path.read_text(encoding="utf-8")


def test_a_decoder_that_pages_cannot_run_is_saved_with_its_nbest_list(trained, monkeypatch):
    monkeypatch.setattr(page_model, "_DECODERS", ())
    _, saved, models, _ = explore(trained, "bad", None, "N;PL")._saved()
    assert (models, saved["form"]["fields"], len(saved["tracers"][0]["nbest"])) == ({}, [], 5)


def test_hangul_is_typed_as_syllables_and_drawn_as_the_model_reads_it(tmp_path):
    model = random_model(tmp_path, RawDataset([["한"]], [["하", "다"]], [["V"]]))
    widget = explore(model, "한", "하다", "V")
    assert (widget._view.trace["source"], len(widget.lattice.source)) == ("한", 3)
    widget._choose(0)
    assert widget.lattice.log_prob == pytest.approx(model.nbest(["한"], ["V"])[0][0].log_prob)


def test_the_explorer_refuses_bad_arguments(trained, tmp_path):
    for arguments, message in [
        ((trained,), "needs a source"),
        ((trained, ["a"]), "has no features"),
        (("model", ["a"]), "must be a Transducer"),
        ((Ensemble([trained]), ["a"]), "one of its members"),
        ((random_model(tmp_path, decoder="soft"), ["a"]), "no edit actions"),
        ((LATTICES["plain"], ["a"]), "its own source"),
        (({Action.DELETE: 1}, "a"), "need a target"),
        (({Action.DELETE: 2}, "a", "b"), "at most 1"),
    ]:
        with pytest.raises(ValueError, match=message):
            explore(*arguments)
    with pytest.raises(ValueError, match=r"no cell \(9, 0\)"):
        explore(LATTICES["plain"]).selection = (9, 0)


def test_a_saved_page_replaces_only_its_own_kind(tmp_path):
    widget, path = explore(LATTICES["plain"]), tmp_path / "notes.html"
    path.write_text("mine")
    with pytest.raises(ValueError, match="overwrite=True"):
        widget.save_html(path)
    assert path.read_text() == "mine"
    widget.save_html(path, overwrite=True)
    explore(LATTICES["empty"]).save_html(path)
    assert '"target":"aab"' not in path.read_text(encoding="utf-8")
    path.write_bytes(path.read_bytes() + b"<p>My notes</p>")
    with pytest.raises(ValueError, match="has been changed"):
        widget.save_html(path)


@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_surprisals_are_the_steps_between_prefixes(decoder, tmp_path):
    model = random_model(tmp_path, decoder=decoder)
    lattices = [model.lattice("ab", target, ["X"]) for target in ("b", "ba", "bb")]
    assert surprisal(lattices[1]).sum() == pytest.approx(-lattices[1].log_prob)
    # After "b" the word ends, or goes on with one of the two symbols.
    assert sum(np.exp(-surprisal(lattice)[1]) for lattice in lattices) == pytest.approx(1)


@pytest.mark.parametrize("name", ["empty", "unreachable", "markup"])
def test_heatmaps_hold_the_posterior_with_symbols_as_typed(name):
    lattice = LATTICES[name]
    counts, figure = plot_action_counts(lattice), plot_posteriors(lattice)
    assert_allclose(counts.collections[0].get_array(), lattice.posterior.sum(axis=1))
    for action, ax in zip(Action, figure.axes, strict=True):
        assert ax.get_title() == action.label
        assert_allclose(ax.collections[0].get_array(), lattice.posterior[..., action])
        assert [t.get_text() for t in ax.get_yticklabels()] == ["SOS", *lattice.source, "EOS"]
    for drawn in (counts.figure, figure):
        drawn.savefig(io.BytesIO())  # fails if a symbol is read as a formula


@pytest.mark.parametrize("kind", ["svg", "pdf", "png"])
def test_figures_draw_on_a_given_ax(kind):
    lattice, (figure, axes) = LATTICES["markup"], plt.subplots(1, 3)
    assert plot_lattice(lattice, ax=axes[0]) is axes[0]
    assert plot_posterior(lattice, Action.COPY, ax=axes[1]) is axes[1]
    bars = plot_surprisal(lattice, ax=axes[2]).patches
    assert_allclose([bar.get_height() for bar in bars], surprisal(lattice))
    assert len(axes[0].collections[2].get_paths()) == (lattice.posterior >= 0.005).sum()
    figure.savefig(io.BytesIO(), format=kind)
    assert plt.get_fignums() == [figure.number]


def test_attention_over_the_tags_is_drawn_where_there_is_any(trained, tmp_path):
    ax = plot_tag_attention(random_model(tmp_path, features_pooling="dot"), "ab", "ba", ["X", "Y"])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["no tag", "X", "Y"]
    assert_allclose(ax.collections[0].get_array().sum(axis=1), 1)
    with pytest.raises(ValueError, match="does not attend"):
        plot_tag_attention(random_model(tmp_path / "m", features_pooling="max"), "a", "a", ["X"])


def test_a_missing_font_is_named_once(monkeypatch):
    monkeypatch.setattr(fonts, "_fonts", lambda: [("DejaVu Sans", findfont("DejaVu Sans"))])
    fonts._warn_once.cache_clear()
    lattice = Lattice.from_policy(["한"], ["글", "\N{DEVANAGARI VOWEL SIGN II}"], POLICY)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            plot_lattice(lattice).figure.savefig(io.BytesIO())
    named = [str(warning.message).partition("such as ")[2].partition(",")[0] for warning in caught]
    assert named == ["Noto Sans Devanagari", "Noto Sans CJK"]


@pytest.mark.filterwarnings("error")
def test_labels_fall_back_to_an_installed_font_and_leave_rcparams_alone():
    # DejaVu Sans lacks this letter, but matplotlib also ships the STIX fonts, which have it.
    letter, before = "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}", matplotlib.rcParams.copy()
    scores = pd.DataFrame({"accuracy": 0.5, "low": 0.4, "high": 0.6}, index=[letter])
    for ax in (
        plot_lattice(Lattice.from_policy([letter], [letter], POLICY)),
        plot_accuracies(scores),
    ):
        ax.figure.savefig(io.BytesIO())  # A missing glyph would warn here.
        [label] = (label for label in ax.get_yticklabels() if letter in label.get_text())
        assert len(label.get_fontfamily()) == 2
    assert matplotlib.rcParams == before


@pytest.mark.filterwarnings("ignore:.*were cut at")
def test_views_run_networks_on_the_models_threads(tmp_path, monkeypatch):
    soft, slots = (random_model(tmp_path / name, decoder=name) for name in ("soft", "position"))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    seen = set()
    with (
        using_threads(2),
        torch.nn.modules.module.register_module_forward_pre_hook(
            lambda *_: seen.add(torch.get_num_threads())
        ),
    ):
        plot_soft_and_hard(soft, slots, "ab", "ba", ["X"])
        plot_slot_states(slots, "ab", ["X"])
        explore(slots, "ab", "ba", "X")
        analyse_errors(slots, RawDataset([list("ab")], [list("ba")], [["X"]]))
    assert seen == {1}


def test_position_embeddings_are_drawn_with_their_cosines(tmp_path):
    figure = plot_position_embeddings(random_model(tmp_path, decoder="position"))
    vectors, cosines = (np.asarray(ax.images[0].get_array()) for ax in figure.axes[:2])
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert_allclose(cosines, unit @ unit.T)


@pytest.mark.parametrize(
    ("view", "wanted"),
    [
        *((f, "a Lattice") for f in (plot_lattice, plot_action_counts, plot_posteriors)),
        (plot_surprisal, "a Lattice"),
        *((f, "the result of analyse_errors") for f in (plot_edits, plot_accuracy)),
        (plot_calibration, "the result of analyse_errors"),
    ],
)
def test_a_figure_says_what_it_needs(view, wanted):
    with pytest.raises(ValueError, match=f"must be {wanted}"):
        view(None)


@pytest.mark.parametrize("selection", [(1,), (1, 0, 0, 0, 0), ("1", 0), (0.5, 0), (1, 0, -1), 1])
def test_a_malformed_selection_is_refused(selection):
    with pytest.raises(ValueError, match="must be"):
        explore(LATTICES["plain"]).selection = selection


def test_a_saved_page_escapes_its_title_and_data(tmp_path):
    explore(LATTICES["markup"]).save_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<title>\u2068&lt;b&gt; &lt;/script&gt; &amp;" in page
    assert page.count("</script>") == 2


def test_corpus_figures_hold_the_tables_of_the_analysis(trained):
    analysis = analyse_errors(trained, plurals(30, seed=3))
    for ax, table in [
        (plot_accuracy(analysis), analysis.accuracy_by_length),
        (plot_accuracy(analysis, "tag"), analysis.accuracy_by_tag.sort_values("accuracy")),
        (plot_calibration(analysis), analysis.reliability.query("estimate == 'confidence'")),
    ]:
        assert_allclose(ax.collections[-1].get_offsets()[:, 1], table["accuracy"])
    ax = plot_edits(analysis)
    rows, columns = ([t.get_text() for t in axis.get_ticklabels()] for axis in (ax.yaxis, ax.xaxis))
    umlauts = ax.collections[0].get_array()[rows.index("a"), columns.index("ä")]
    assert umlauts == pytest.approx(analysis.edit_counts.set_index("edit")["count"]["a→ä"])
    assert "PL" in [label.get_text() for label in plot_edits(analysis, "tag").get_yticklabels()]
    with pytest.raises(ValueError, match="one of 'symbol', 'tag'"):
        plot_edits(analysis, "length")


def test_the_error_browser_opens_on_an_error_and_carries_a_still(trained):
    data = RawDataset([list("bad")] * 2, [list("bäder"), ["<b>"]], [["N", "PL"], ["N", "SG"]])
    browser = browse_errors(analyse_errors(trained, data))
    json.dumps(browser._saved(), allow_nan=False)
    assert browser.selection == 1
    assert {"<b>", "P(target) = 0"} <= {*still(browser)}
    assert "<b>" not in browser._repr_mimebundle_()["text/html"]
    with pytest.raises(ValueError, match="no row 2"):
        browser.selection = 2


def test_tables_show_rows_and_alignments():
    data = RawDataset([list("ox")], [["AA1", "K", "S"]], [["N", "SG"]])
    table = rows_table(data, [TransducerPrediction(["K", "S"], [])])
    assert table.to_dict("records") == [
        {"source": "ox", "tags": "N;SG", "target": "AA1 K S", "prediction": "K S"}
    ]
    path = Lattice.from_policy(["a"], ["a"], POLICY).best_path()
    assert alignment_table(path.alignment).to_numpy().tolist() == [
        ["SOS", "Delete", ""],
        ["a", "CopyShift", "a"],
        ["EOS", "Delete", ""],
    ]
