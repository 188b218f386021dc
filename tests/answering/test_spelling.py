"""Plain strings, Unicode forms, Hangul and length limits, on the model's side."""

import unicodedata

import numpy as np
import pytest
import torch
from helpers import DECODERS, random_model, replay, resolved, tiny_settings

from hardattn import RawDataset, Transducer
from hardattn.models import edit_network
from hardattn.models.inputs import MAX_BATCH_COST, collate, encode_rows
from hardattn.models.registry import make_network
from hardattn.models.vocabulary import Vocabularies
from hardattn.text.notation import Notation


def nfd(text):
    return unicodedata.normalize("NFD", text)


def test_plain_strings_are_cut_as_the_training_data_was(trained, tmp_path):
    assert trained.predict(["bad"], ["N;PL"]) == trained.predict([list("bad")], [["N", "PL"]])
    assert trained.lattice("bad", "bäder", "N;PL").target == tuple("bäder")
    random_model(tmp_path, RawDataset([list("ox")], [["AA1", "K", "S"]], [["N"]]))
    [alignment] = Transducer.load(tmp_path / "tiny.safetensors").align(["ox"], ["AA1 K"], ["N"])
    assert replay(alignment) == (["o", "x"], ["AA1", "K"])
    with pytest.raises(ValueError, match="one sequence per row"):
        trained.predict("bad", ["N"])


@pytest.mark.filterwarnings("ignore:Training never showed")
@pytest.mark.parametrize("form", ["NFC", None])
def test_input_is_normalised_exactly_if_the_training_file_was(tmp_path, form):
    notation = Notation(("source", "features", "target"), "", "", form)
    random_model(tmp_path, RawDataset([list("äb")], [list("bö")], [["N"]], notation=notation))
    model = Transducer.load(tmp_path / "tiny.safetensors")
    assert model.spelling.notation[:4] == notation[:4]
    sources, targets = ["äb", nfd("äb"), list(nfd("äb"))], ["bö", nfd("bö"), list(nfd("bö"))]
    first, *others = model.score(sources, targets, ["N"] * 3)
    assert [score == pytest.approx(first) for score in others] == [form == "NFC"] * 2


def test_hangul_is_jamo_inside_and_syllables_outside(tmp_path):
    stems = ["가", "나", "고", "노", "다", "소", "사"]
    forms = [unicodedata.normalize("NFC", stem + "\u11ab") + "다" for stem in stems]
    data = RawDataset([list(s) for s in stems] * 4, [list(f) for f in forms] * 4)
    sizes = {"use_features": False, "epochs": 25, "lr": 0.03, "hidden_size": 16, "dropout": 0.0}
    Transducer(tiny_settings(tmp_path, **sizes)).fit(data)
    model = Transducer.load(tmp_path / "tiny.safetensors")
    [(prediction, alignment)], [[best]] = model.predict(["도"]), model.nbest(["도"], n=1)
    assert prediction == best.prediction == ["돈", "다"]  # a syllable that training never showed
    assert replay(alignment) == (list(nfd("도")), list(nfd("돈다")))
    assert model.lattice("도", prediction).log_prob == pytest.approx(best.log_prob, abs=1e-5)
    whole = random_model(tmp_path / "whole", data, use_features=False, split_hangul=False)
    assert whole.lattice("가", "간다").target == ("간", "다")


def test_a_sequence_over_the_limit_is_refused_with_its_row(trained, tmp_path):
    with pytest.raises(ValueError, match=r"row 1 .*sources\[1\] has 513 symbols.*is 512"):
        trained.predict(["a" * 512, "a" * 513], ["N"] * 2)
    data = RawDataset([["a"]] * 3, [["a"], ["a"], ["a"] * 9], [["N"]] * 3)
    with pytest.raises(ValueError, match=r"train_data, row 2 .*max_sequence_length is 8"):
        Transducer(tiny_settings(tmp_path, max_sequence_length=8)).fit(data)


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_large_alphabet_makes_batches_smaller(tmp_path, decoder):
    def first_batch(symbols):
        targets = [[str((40 * row + n) % symbols) for n in range(40)] for row in range(300)]
        data = RawDataset([["a"] * 40] * 300, targets)
        settings = resolved(tmp_path, data, decoder=decoder, use_features=False)
        network = make_network(Vocabularies.of(data), settings)
        return len(next(network.batches(encode_rows(data, network.vocabularies)))[0])

    assert first_batch(2000) < first_batch(40) < MAX_BATCH_COST / 100


def test_a_pair_too_large_for_a_batch_gets_the_same_score_and_gradient(tmp_path, monkeypatch):
    model = random_model(tmp_path, features_pooling="multihead")
    _, [(network, examples)] = model.encode(["abba"], ["baab"], ["X;Y"])

    def result():
        [log_prob] = network(collate(examples, network.device))
        return log_prob, torch.autograd.grad(log_prob, list(network.parameters()))

    whole = result()
    monkeypatch.setattr(edit_network, "MAX_BATCH_COST", 7)
    assert np.isfinite(whole[0].item())
    torch.testing.assert_close(result(), whole)
