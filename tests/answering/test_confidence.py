"""The chance that an answer is right."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, plurals, tiny_settings

from hardattn import Ensemble, Transducer
from hardattn.answering.confidence import best_shift, sigmoid
from hardattn.metrics import calibration_error

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")


def log_odds(model, tags, **experience):
    checkpoint = model.checkpoint
    changed = checkpoint._replace(experience=checkpoint.experience._replace(**experience))
    asked = replace(plurals(1), features=[tags])
    return changed.calibrator().log_odds(asked, np.log([0.99])).item()


def test_the_same_probability_counts_for_less_after_little_data_and_for_new_tags(trained):
    assert log_odds(trained, ["N", "PL"]) == log_odds(trained, ["PL", "N"])
    assert log_odds(trained, ["N", "PL"]) > log_odds(trained, ["PL"])
    assert log_odds(trained, ["PL"]) > log_odds(trained, ["SG", "PL"])
    few, many = ({"pairs": n, "sources": n} for n in (100, 5000))
    assert log_odds(trained, ["N", "PL"], **few) < log_odds(trained, ["N", "PL"], **many)


def test_a_row_has_one_confidence_in_any_batch_and_after_saving(trained, tmp_path):
    data = plurals(10, seed=4)
    sure = trained.confidence(data.sources, data.features)
    assert np.all((sure > 0) & (sure < 1))
    trained.save(tmp_path / "m.safetensors")
    loaded, asked = (
        Transducer.load(tmp_path / "m.safetensors"),
        (data.sources[:3], data.features[:3]),
    )
    assert loaded.confidence(*asked) == pytest.approx(sure[:3], rel=1e-2)
    assert np.all(Ensemble([trained, loaded]).confidence(*asked) > sure[:3])
    assert trained.confidence([], []).shape == (0,)


def test_dev_rows_shift_it_but_leave_the_weights_alone():
    train, dev = plurals(60), plurals(200, seed=1)
    wrong = replace(dev, targets=[[*target, "k", "k"] for target in dev.targets])
    alone, doubting = (
        Transducer(tiny_settings(None, name=None, epochs=8, evaluate_every=8)) for _ in range(2)
    )
    asked = dev.sources, dev.features
    assert np.all(
        doubting.fit(train, wrong).confidence(*asked) < alone.fit(train).confidence(*asked)
    )
    assert alone.predict(*asked) == doubting.predict(*asked)


def test_the_shift_finds_a_planted_bias_and_is_cautious_with_few_rows():
    rng = np.random.default_rng(0)
    stated = rng.normal(size=3000)
    right = rng.random(3000) < sigmoid(stated - 1)
    assert best_shift(stated, right) == pytest.approx(-1, abs=0.1)
    assert abs(best_shift(stated[:3], right[:3])) < 0.4
    assert calibration_error(sigmoid(stated - 1), right) < 0.03
    assert calibration_error([0.95, 0.95, 0.2, 0.2], [1, 0, 0, 0]) == pytest.approx(0.325)


def test_a_model_of_an_earlier_format_has_it_also_when_saved_again(tmp_path):
    old = Transducer.load(ROOT / "tests/saved_models/v7/quick.safetensors")
    known, unknown = old.confidence(["bad", "bad"], ["N;PL", "N;PL;ODD"])
    assert 0 < unknown < known < 1
    old.save(tmp_path / "again.safetensors")
    assert Transducer.load(tmp_path / "again.safetensors").confidence(["bad"], ["N;PL"]) == (
        pytest.approx([known], rel=1e-4)
    )
