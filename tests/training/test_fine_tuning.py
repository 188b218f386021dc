"""`fine_tune` learns a few rows, keeps the rest, and leaves the old model alone."""

from dataclasses import replace

import pytest
import torch
from helpers import DECODERS, doubling_links, plurals, spellings, tiny_settings

from hardattn import RawDataset, Transducer, evaluate, evaluate_links, make_settings
from hardattn.dataset import select_rows
from hardattn.errors import DataError, ModelError
from hardattn.text.notation import Notation
from hardattn.training.fine_tuning.stage import grown

NEW = RawDataset([list("ßab"), list("ßol")], [list("ßabç"), list("ßolç")], [["N", "DIM"]] * 2)


def accuracy(model, data):
    return evaluate(model.predict(data.sources, data.features), data.targets).accuracy


def test_a_corrected_target_replaces_its_old_row_and_little_else_changes(trained):
    train, dev = plurals(200), plurals(60, seed=2)
    correction = replace(select_rows(train, [0]), targets=[list("lodka")])
    state, before = torch.get_rng_state(), trained.score(dev.sources, dev.targets, dev.features)
    tuned = trained.fine_tune(correction, replay=train)
    assert (accuracy(trained, correction), accuracy(tuned, correction)) == (0, 1)
    assert accuracy(tuned, dev) >= accuracy(trained, dev) - 0.04
    assert (trained.score(dev.sources, dev.targets, dev.features) == before).all()
    assert torch.equal(state, torch.get_rng_state())
    assert [record.epoch for record in tuned.history] == list(range(1, tuned.best_epoch + 1))


def test_a_loaded_model_learns_a_new_tag_without_replay_and_keeps_the_old_ones(trained, tmp_path):
    trained.save(tmp_path / "model")
    stems, dev = plurals(30, seed=3).sources, plurals(100, seed=2)
    new = RawDataset(stems, [["d", "o", *stem] for stem in stems], [["N", "DIM"]] * len(stems))
    tuned = Transducer.load(tmp_path / "model").fine_tune(new)
    assert accuracy(tuned, new) >= 0.9
    assert accuracy(tuned, dev) >= accuracy(trained, dev) - 0.02


def test_new_symbols_are_learnt_without_replay_and_the_old_words_stay_right(speller):
    new = RawDataset([list("xa"), list("moxe")], [list("KSA"), list("MOKSE")])
    tuned, dev = speller.fine_tune(new), spellings(100, seed=1)
    assert accuracy(tuned, new) == 1
    assert accuracy(tuned, dev) >= accuracy(speller, dev) - 0.02


def test_a_few_links_change_the_convention_for_other_words(speller):
    train, dev = spellings(300), spellings(60, seed=1)
    few = select_rows(train, range(12))
    few = replace(few, links=[doubling_links(word, 1) for word in few.sources])
    tuned = speller.fine_tune(few, replay=train)
    for side, model in enumerate((speller, tuned)):
        gold = [doubling_links(word, side) for word in dev.sources]
        assert evaluate_links(model.links(dev.sources, dev.targets), gold).exact >= 0.95
    assert accuracy(tuned, dev) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("decoder", DECODERS)
def test_new_symbols_and_tags_are_learnt_and_saved(tmp_path, decoder):
    train = plurals(60)
    model = Transducer(tiny_settings(tmp_path, decoder=decoder, hidden_size=24)).fit(train)
    file = (tmp_path / "tiny.safetensors").read_bytes()

    # Before any training, the larger network gives nearly the old probabilities.
    network = grown(model.network, model.settings, NEW).eval()
    _, [(_, examples)] = model.encode(train.sources, train.targets, train.features)
    for _, batch in network.batches(examples):
        assert torch.allclose(network(batch), model.network(batch), atol=0.1, rtol=0.1)

    model.fine_tune(NEW, replay=train).save(tmp_path / "tuned")
    tuned = Transducer.load(tmp_path / "tuned")
    assert accuracy(tuned, NEW) == 1
    assert (tmp_path / "tiny.safetensors").read_bytes() == file
    with pytest.raises(FileExistsError):
        tuned.save(tmp_path / "tiny.safetensors")


def test_a_correction_overrules_the_prior_also_after_loading(tmp_path):
    pairs = RawDataset([list("pata"), list("kilo")], [list("bada"), list("ɡelu")])
    settings = make_settings(alignment_prior="phonetic", hidden_size=16, epochs=20, verbose=False)
    against = replace(select_rows(pairs, [0]), links=[[(0, 1), (1, 2), (2, 3)]])
    Transducer(settings).fit(pairs).fine_tune(against, pairs).save(tmp_path / "tuned")
    assert Transducer.load(tmp_path / "tuned").links(against.sources, against.targets) == (
        against.links
    )


def test_fine_tuning_is_repeatable_and_shows_progress(tmp_path, capsys):
    model = Transducer(tiny_settings(tmp_path, verbose=True, hidden_size=24)).fit(plurals(20))
    capsys.readouterr()
    first, second = (model.fine_tune(NEW) for _ in range(2))
    assert first.history == second.history
    assert "100%" in capsys.readouterr().err


def test_rows_that_contradict_each_other_get_a_warning(speller):
    rows = RawDataset([list("alla")] * 2, [list("ALA")] * 2, links=[[(1, 1)], [(2, 1)]])
    with pytest.warns(UserWarning, match="did not learn . of the 2 rows"):
        speller.fine_tune(rows)


def test_new_rows_are_normalised_as_the_models_input_is(tmp_path):
    train = replace(plurals(40), notation=Notation(("source", "target", "features"), "", "", "NFC"))
    model = Transducer(tiny_settings(tmp_path, hidden_size=24)).fit(train)
    decomposed = RawDataset([list("bo\u0308d")], [list("lo\u0308d")], [["N", "SG"]])
    tuned = model.fine_tune(decomposed, train)
    assert tuned.predict(["böd"], ["N;SG"])[0].prediction == list("löd")
    with pytest.raises(DataError, match="row 0: the model reads text as NFC"):
        model.fine_tune(replace(decomposed, links=[[(3, 3)]]))


def test_bad_arguments_get_clear_errors(trained):
    for data, replay, message in [
        (select_rows(NEW, []), None, "data is empty"),
        (replace(NEW, targets=None), None, "data has no targets"),
        (NEW, replace(NEW, features=None), "replay has no features"),
        (NEW, "train.tsv", "replay must be a RawDataset"),
    ]:
        with pytest.raises(DataError, match=message):
            trained.fine_tune(data, replay)
    with pytest.raises(ModelError, match="untrained"):
        Transducer().fine_tune(NEW)
