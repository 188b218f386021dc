"""One suite for every decoder, and what is particular to slots and to soft attention."""

import json
import math
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from helpers import (
    DECODERS,
    EDIT_DECODERS,
    POOLINGS,
    SLOT_DECODERS,
    plurals,
    random_model,
    replay,
    tiny_settings,
    with_settings,
)

from hardattn import RawDataset, Transducer, evaluate, make_settings
from hardattn.analysis.quantities import decode_steps, tag_attention
from hardattn.training.trainer import Trainer

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")

ANSWERS = """
def answers(model):
    rows = ["bad", "okolad", ""], ["N;PL", "N;SG", "N"]
    return repr([model.predict(*rows), model.nbest(*rows), model.score(rows[0], *rows).tolist()])
"""
IN_A_NEW_PROCESS = f"""
import json, pathlib, torch
from hardattn import Transducer
torch.set_num_threads(1)
{ANSWERS}
print(json.dumps({{p.stem: answers(Transducer.load(p)) for p in pathlib.Path().iterdir()}}))
"""


@pytest.fixture(scope="module", params=DECODERS)
def learnt(request, tmp_path_factory):
    epochs = 30 if request.param == "soft" else 10
    sizes = {
        "hidden_size": 32,
        "epochs": epochs,
        "dropout": 0.0,
        "symbol_dropout": 0.02,
        "lr": 0.02,
    }
    settings = tiny_settings(tmp_path_factory.mktemp("learnt"), decoder=request.param, **sizes)
    return Transducer(settings).fit(plurals(240))


@pytest.mark.filterwarnings("ignore:.*were cut at")
@pytest.mark.slow
def test_every_decoder_and_pooling_gives_the_same_answers_in_a_new_process(tmp_path):
    scope, expected = {}, {}
    exec(ANSWERS, scope)
    for decoder, pooling in product(DECODERS, [None, *POOLINGS]):
        features = {"features_pooling": pooling} if pooling else {"use_features": False}
        name = f"{decoder}-{pooling}"
        settings = tiny_settings(tmp_path, decoder=decoder, name=name, **features)
        model = Transducer(settings).fit(plurals(24), plurals(4, seed=1))
        assert model.history[1].train_loss < model.history[0].train_loss
        expected[name] = scope["answers"](model)
    printed = subprocess.check_output([sys.executable, "-c", IN_A_NEW_PROCESS], cwd=tmp_path)
    assert json.loads(printed) == expected


def test_every_decoder_learns_and_its_alignments_replay(learnt):
    data = plurals(50, seed=9)
    predictions = learnt.predict(data.sources, data.features)
    soft = learnt.settings.decoder == "soft"
    assert evaluate(predictions, data.targets).accuracy >= (0.5 if soft else 0.9)
    for source, (prediction, alignment) in zip(data.sources, predictions, strict=True):
        assert alignment is None if soft else replay(alignment) == (source, prediction)


@pytest.mark.parametrize("beam_search", [False, True])
def test_a_cut_prediction_is_flagged_and_still_has_a_whole_alignment(learnt, beam_search):
    short = with_settings(learnt, max_decoding_length=3, beam_search=beam_search)
    rows = ["bod", "bodok"], ["N;SG"] * 2
    with pytest.warns(UserWarning, match=r"1 of 2 predictions were cut.*\[1\]"):
        fits, cut = short.predict(*rows)
    assert fits.prediction == list("bod")
    assert len(cut.prediction) <= 3
    assert cut.alignment is None or replay(cut.alignment) == (list("bodok"), cut.prediction)
    flags = [(best.truncated, best.certified) for best, *_ in short.nbest(*rows)]
    assert flags == [(False, True), (True, False)]


@pytest.mark.parametrize("decoder", SLOT_DECODERS)
@pytest.mark.slow
def test_the_defaults_allow_a_target_14_times_as_long_as_its_source(tmp_path, decoder):
    data = RawDataset([list("abc")] * 4, [[f"t{n}" for n in range(42)]] * 4)
    sizes = {"hidden_size": 48, "epochs": 40, "batch": 1, "lr": 0.02, "dropout": 0.0}
    settings = tiny_settings(tmp_path, decoder=decoder, use_features=False, **sizes)
    model = Transducer(settings).fit(data)
    assert np.isfinite(model.score(data.sources, data.targets)).all()
    if decoder in ("fixed", "position"):  # without weights for each slot, this takes far longer
        [[best]] = model.nbest(["abc"], n=1)
        assert (best.prediction, best.truncated) == (data.targets[0], False)


@pytest.mark.parametrize(
    ("given", "decoder"),
    [
        ({"autoregressive": False}, "position"),
        ({"autoregressive": False, "non_autoregressive_decoder": "lstm", "tau": None}, "lstm"),
        ({"autoregressive": False, "non_autoregressive_decoder": "fixed", "tau": 2}, "fixed"),
        ({"autoregressive": True, "decoder": "soft"}, "soft"),
        ({"decoder": "fixed"}, "fixed"),
    ],
)
def test_the_ways_to_name_a_decoder(given, decoder):
    settings = make_settings(use_features=False, name="x", save_path=".", **given)
    assert (settings.decoder, settings.autoregressive) == (decoder, decoder == "soft")


LONG = RawDataset([["a"], ["b"], ["a"], ["b"]], [["a"], ["b"] * 7, ["a"] * 6, ["b"] * 10])


@pytest.mark.parametrize(
    ("decoder", "name"), [("fixed", "tau"), ("lstm", "max_targets_per_symbol")]
)
def test_pairs_with_too_few_slots_are_named_before_training(tmp_path, monkeypatch, decoder, name):
    def model(slots):
        changes = {"decoder": decoder, name: slots, "name": str(slots), "batch": 1}
        return Transducer(tiny_settings(tmp_path, use_features=False, **changes))

    message = rf"2 of 4 training targets.*{name}=2; {name}=4 is the smallest.*row 1: .*row 3: "
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train", lambda *_: sys.exit())
        with pytest.warns(UserWarning, match=message), pytest.raises(SystemExit):
            model(2).fit(LONG)
    with pytest.warns(UserWarning, match="1 of 4"):
        lossy = model(3).fit(LONG)
    assert all(r.train_unreachable == 1 and 0 < r.train_loss < math.inf for r in lossy.history)
    assert list(np.isfinite(lossy.score(LONG.sources, LONG.targets))) == [True] * 3 + [False]
    for enough in (4, None):
        assert model(enough).fit(LONG).history[-1].train_unreachable == 0
    with pytest.raises(ValueError, match="No training target can be reached"):
        model(1).fit(RawDataset([["b"]], [["b"] * 4]))


def test_the_soft_baseline_has_no_alignments_and_cannot_copy(tmp_path):
    model = random_model(tmp_path, decoder="soft")
    for method in (model.align, model.lattice):
        with pytest.raises(ValueError, match=r"decoder='soft'.*no alignments"):
            method(["a"], ["a"], ["X"])
    assert list(np.isfinite(model.score(["u", "u"], ["a", "u"], ["X", "X"]))) == [True, False]


@pytest.mark.filterwarnings("ignore:.*were cut at")
@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_decode_steps_and_tag_attention_describe_the_prediction(tmp_path, decoder):
    model = random_model(tmp_path, decoder=decoder, features_pooling="multihead", spread=0.4)
    [(prediction, alignment)] = model.predict(["aub"], ["X;W;Y"])
    policy = model.lattice("aub", prediction, "X;W;Y").policy
    steps = decode_steps(model, "aub", "X;W;Y", top=99)
    assert [step.action for step in steps] == [a for place in alignment for a in place.actions]
    for i, j, q, action, symbol, top in steps[:9]:
        assert top[0] == (action, symbol, pytest.approx(policy[i, j, q, action]))
        assert sum(probability for *_, probability in top) == pytest.approx(1)
    labels, weights = tag_attention(model, "aub", "ab", "X;W;Y")
    assert (labels, weights.shape) == ([None, "X", "Y"], (5, 3, 3))
    assert weights.sum(axis=-1) == pytest.approx(1)
