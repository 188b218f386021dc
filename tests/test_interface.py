"""Settings, datasets, metrics, and what happens on bad input."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import plurals, tiny_settings

import hardattn
from hardattn import RawDataset, Transducer, TransducerPrediction, evaluate, make_settings
from hardattn.settings.limits import MAX_ALPHABET, MAX_BEAMS
from hardattn.training.plan import make_plan


def test_fitting_needs_no_settings_writes_nothing_and_loads_no_workbench(tmp_path):
    code = """
import sys
from hardattn import RawDataset, Transducer
model = Transducer().fit(RawDataset([list("ab")] * 2, [list("abc")] * 2))
print(model, model.settings.use_features, model.predict(["ab"])[0].prediction)
loaded = {"pandas", "matplotlib", "IPython", "hardattn.views", "hardattn.data"} & set(sys.modules)
print(loaded)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path)
    assert printed == "<Transducer autoregressive, trained> False ['a', 'b', 'c']\nset()\n"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("given", "written"),
    [({"name": "x"}, "x.safetensors"), ({"save_path": "m"}, "m/model.safetensors")],
)
def test_a_name_or_a_folder_alone_saves_the_model(tmp_path, monkeypatch, given, written):
    monkeypatch.chdir(tmp_path)
    Transducer(make_settings(epochs=1, verbose=False, **given)).fit(plurals(4))
    assert Transducer.load(written).settings.use_features


@pytest.mark.parametrize("pairs", [100, 1000])
def test_asking_for_the_value_that_auto_picks_changes_nothing_else(pairs):
    data = plurals(pairs)
    auto = make_plan(make_settings(), data, data)
    for name, value in auto.settings.as_documented().items():
        assert make_plan(make_settings(**{name: value}), data, data).settings == auto.settings


@pytest.mark.parametrize(
    "change", [{"symbol_dropout": 0.1}, {"patience": 2}, {"dropout": 0.1}, {"batch": 3}], ids=str
)
def test_a_setting_changes_only_itself(change):
    data = plurals(100)
    auto, changed = (make_plan(make_settings(**c), data, data).settings for c in ({}, change))
    assert changed == replace(auto, **change)


def test_search_settings_and_threads_are_no_part_of_a_run(tmp_path):
    data = plurals(12)
    first = Transducer(tiny_settings(tmp_path)).fit(data, data)
    other = tiny_settings(tmp_path, beam_search=True, num_beams=3, threads=1)
    assert Transducer(other).fit(data, data).history == first.history
    assert [path.name for path in tmp_path.iterdir()] == ["tiny.safetensors"]


def test_a_torch_device_is_accepted(tmp_path):
    Transducer(tiny_settings(tmp_path, device=torch.device("cpu"))).fit(plurals(4))
    model = Transducer.load(tmp_path / "tiny.safetensors", device=torch.device("cpu"))
    assert model.settings.device == "cpu"


def test_beams_and_alphabets_past_their_limits_are_refused(trained):
    for arguments in ({"n": 10**7}, {"num_beams": MAX_BEAMS + 1}):
        with pytest.raises(ValueError, match=f"limit is {MAX_BEAMS:,}"):
            trained.nbest(["a"], ["N"], **arguments)
    with pytest.raises(ValueError, match=f"limit is {MAX_BEAMS:,}"):
        make_settings(num_beams=MAX_BEAMS + 1)
    many, few = [[str(n)] for n in range(MAX_ALPHABET + 1)], [["a"]] * (MAX_ALPHABET + 1)
    for columns in ((many, few), (few, many), (few, few, many)):
        with pytest.raises(ValueError, match=f"30,001 different .*limit is {MAX_ALPHABET:,}"):
            Transducer().fit(RawDataset(*columns))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"epocs": 3}, "no setting 'epocs'. Did you mean 'epochs'"),
        ({"learning_rate": 3}, "Did you mean 'lr'"),
        ({"zzz": 3}, "The settings are: effort"),
        ({"epochs": 0}, "epochs must be a whole number of at least 1, or None, not 0"),
        ({"epochs": True}, "epochs must be a whole number"),
        ({"lr": "1e-3"}, "lr must be a number above 0, or None, not the text '1e-3'"),
        ({"lr": float("nan")}, "lr must be"),
        ({"dropout": 1}, "dropout must be a number from 0 to below 1"),
        ({"use_features": "true"}, "True or False"),
        ({"features_pooling": "avg"}, "one of 'mean', 'sum'"),
        ({"name": "../x"}, "name must be a file name"),
        ({"device": "gpu"}, "'cpu', 'cuda'"),
        ({"allow_copy": False, "enforce_copy": True}, "change one of them"),
        ({"non_autoregressive_decoder": "lstm"}, "needs autoregressive=False"),
        ({"autoregressive": False, "decoder": "soft"}, "needs autoregressive=True"),
        ({"decoder": "fixed", "non_autoregressive_decoder": "lstm"}, "different decoders"),
        ({"tau": 3}, "'autoregressive' decoder has no slots"),
        ({"autoregressive": False, "tau": 3}, "'position' decoder is bounded by max_targets"),
        ({"decoder": "fixed", "max_targets_per_symbol": 3}, "bounded by tau"),
        ({"decoder": "fixed", "tau": 0}, "tau must be a whole number of at least 1"),
        ({"decoder": "soft", "num_heads": 3}, "must divide hidden_size"),
        ({"decoder": "soft", "enforce_copy": True}, "no actions"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        tiny_settings("unused", **change)


def test_numpy_numbers_and_paths_become_plain_values(tmp_path):
    settings = tiny_settings(tmp_path, seed=np.int64(3), lr=np.float32(0.5))
    assert [type(v) for v in (settings.seed, settings.lr, settings.save_path)] == [int, float, str]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((["cat"], [["k"]]), r"sources\[0\] is the plain string 'cat'.*list\(text\)"),
        (([["a"]], [["a"], ["b"]]), "1 sources but 2 targets"),
        (([["a"]], [["a"]], []), "1 sources but 0 features"),
        (([["a"]], [[7]]), r"targets\[0\] holds 7"),
        (([["a", ""]],), "non-empty string"),
        (([["a"]], [None]), r"targets\[0\] is None"),
        (("cat",), "one sequence per row"),
    ],
)
def test_bad_rows_are_refused_with_their_place(columns, message):
    with pytest.raises(ValueError, match=message):
        RawDataset(*columns)


@pytest.mark.parametrize(
    ("data", "changes", "message"),
    [
        (RawDataset([], []), {}, "train_data is empty"),
        (RawDataset([["a"]]), {}, "train_data has no targets"),
        (RawDataset([["a"]], [["a"]]), {}, "train_data has no features"),
        ([["a"]], {}, "must be a RawDataset"),
        (plurals(3), {"patience": 2}, "needs development_data"),
        (plurals(3), {"device": "cuda:99"}, "no device 'cuda:99'"),
    ],
)
def test_fit_refuses_what_it_cannot_train_on(tmp_path, data, changes, message):
    with pytest.raises(ValueError, match=message):
        Transducer(tiny_settings(tmp_path, **changes)).fit(data)


def test_an_untrained_model_says_so(tmp_path):
    with pytest.raises(ValueError, match="untrained"):
        Transducer(tiny_settings(tmp_path)).predict([["a"]], [["N"]])


def test_missing_features_are_refused_and_empty_input_is_fine(trained):
    with pytest.raises(ValueError, match="has no features"):
        trained.predict([["a"]])
    assert trained.predict([]) == trained.align([], []) == []
    assert trained.score([], []).shape == (0,)


@pytest.mark.parametrize(
    "use",
    [
        lambda model, data: model.predict(data.sources, data.features),
        lambda model, data: model.confidence(data.sources, data.features),
        lambda model, data: hardattn.correspondences(model, data),
        lambda model, data: hardattn.rules(model, data),
    ],
)
def test_a_warning_shows_the_users_line_and_not_one_of_ours(trained, use):
    data = RawDataset([list("bax")], [list("bäxer")], [["N", "PL"]])
    with pytest.warns(UserWarning, match="Training never showed") as caught:
        use(trained, data)
    assert {warning.filename for warning in caught} == {__file__}


def test_symbols_that_look_special_are_ordinary_text(tmp_path):
    word = ["<s>", "</s>", "<unk>", "<pad>", "SOS", "t͡ʃ", " "]
    data = RawDataset([word] * 8, [word[::-1]] * 8)
    settings = tiny_settings(tmp_path, use_features=False, epochs=40, batch=2, lr=0.03, dropout=0)
    Transducer(settings).fit(data)
    [result] = Transducer.load(tmp_path / "tiny.safetensors").predict([word])
    assert result.prediction == word[::-1]
    assert [position.symbol for position in result.alignment] == [None, *word, None]


def test_evaluate_counts_words_and_symbols():
    predictions = [list("cat"), TransducerPrediction(["AH0", "B"], []), []]
    metrics = evaluate(predictions, [list("cat"), ["AH1", "B"], list("dogs")])
    assert (metrics.accuracy, metrics.wer) == pytest.approx((1 / 3, 2 / 3))
    assert (metrics.symbol_error_rate, metrics.edit_distance) == pytest.approx((5 / 9, 5 / 3))
    assert str(metrics).startswith("accuracy 33.3%, WER 66.7%")


def test_rows_that_share_source_and_features_are_alternatives():
    predictions, targets, sources = [["x"]] * 3, [["x"], ["y"], ["z"]], [["a"]] * 3
    features = [["N", "PL"], ["PL", "N"], ["N", "SG"]]
    assert evaluate(predictions, targets).accuracy == pytest.approx(1 / 3)
    assert evaluate(predictions, targets, sources, features).accuracy == pytest.approx(2 / 3)
    assert evaluate(predictions, targets, sources).accuracy == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([["a"]], []), "1 predictions but 0 targets"),
        (([], []), "nothing to evaluate"),
        (([["a"]], [["a"]], None, [["N"]]), "pass sources"),
    ],
)
def test_evaluate_refuses_lists_that_do_not_fit(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate(*arguments)
