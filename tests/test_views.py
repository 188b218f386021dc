import io
import re
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

from hardattn import Action, Lattice, RawDataset, TransducerPrediction, explore
from hardattn.views import alignment_table, plot_action_counts, plot_posteriors, rows_table
from hardattn.views.drawing import draw
from hardattn.views.labels import probability
from hardattn.views.stages import stages_of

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


@pytest.mark.parametrize("name", LATTICES)
def test_every_frame_is_well_formed_and_shows_symbols_as_typed(name):
    lattice = LATTICES[name]
    for stage in stages_of(lattice).values():
        for step in range(len(stage)):
            frame = stage[step]
            assert set(lattice.source) <= set(texts(draw(lattice, frame)))
            explanation = ElementTree.fromstring(
                f"<div>{frame.explanation.replace('<br>', '')}</div>"
            )
            assert not re.search("nan|inf", "".join(explanation.itertext()))


@pytest.mark.parametrize("name", ["plain", "slots"])
@pytest.mark.parametrize("direction", ["Forward", "Backward"])
def test_the_terms_shown_add_up_to_each_cell_and_end_at_the_likelihood(name, direction):
    lattice = LATTICES[name]
    stage = stages_of(lattice)[direction]
    for step in range(1, len(stage)):
        assert sum(stage[step].arcs.values()) == pytest.approx(1)
    assert f"<b>{np.exp(lattice.log_prob):.3g}</b>" in stage[len(stage) - 1].explanation


@pytest.mark.parametrize(
    ("log_prob", "shown"),
    [(0, "1"), (np.log(0.1234), "0.123"), (np.log(9.999e-6), "1.00e-5"), (-2000, "2.58e-869")],
)
def test_probabilities_are_shown_to_three_digits(log_prob, shown):
    assert probability(log_prob) == shown


def test_the_explorer_steps_and_carries_a_still_picture(trained):
    widget = explore(trained, list("bad"), features=["N", "PL"])
    assert {"ä", "e", "r"} <= set(texts(widget._repr_mimebundle_()["image/svg+xml"]))
    widget._stage.value = "Best path"
    widget._step.value = widget._step.max
    assert "<bdi>bäder</bdi>" in widget._explanation.value
    widget._stage.value = "Forward"
    assert widget._step.value == 0
    assert "α(0, 0) = <b>1</b>" in widget._explanation.value


def test_the_explorer_switches_between_models(trained):
    pair = list("bad"), list("bäder"), ["N", "PL"]
    widget = explore(trained.snapshots, *pair)
    for step, model in trained.snapshots.items():
        widget._model.value = str(step)
        assert f"<b>{probability(model.lattice(*pair).log_prob)}</b>" in widget._explanation.value


def test_the_explorer_explains_an_unreachable_target_and_refuses_bad_input(trained):
    assert "No path reaches" in explore(LATTICES["unreachable"])._explanation.value
    for arguments, message in [
        ((trained,), "needs a source"),
        ((trained, ["a"]), "has no features"),
        (("model", ["a"]), "takes a Transducer"),
        ((LATTICES["plain"], ["a"]), "its own source"),
    ]:
        with pytest.raises(ValueError, match=message):
            explore(*arguments)


@pytest.mark.parametrize("name", ["plain", "empty", "unreachable", "markup"])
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
