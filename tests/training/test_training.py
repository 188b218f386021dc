import numpy as np
import pytest
import torch
from helpers import POOLINGS, plurals, replay, resolved, tiny_settings

from hardattn import RawDataset, Transducer, evaluate, load_corpus, make_settings
from hardattn.dataset import select_rows
from hardattn.models.registry import make_network
from hardattn.models.vocabulary import Vocabularies
from hardattn.training.optimizer import learning_rate, update_average
from hardattn.training.stages import Stage
from hardattn.training.trainer import snapshot_steps


def fit(folder, train=None, dev=None, **changes):
    return Transducer(tiny_settings(folder, **changes)).fit(train or plurals(24), dev)


def scores(model, data=None):
    data = data or plurals(10, seed=5)
    return model.score(data.sources, data.targets, data.features)


def accuracy(model, data):
    return evaluate(model.predict(data.sources, data.features), data.targets).accuracy


@pytest.mark.slow
def test_the_four_required_settings_learn_from_100_pairs(tmp_path):
    settings = make_settings(use_features=True, autoregressive=True, name="x", save_path=tmp_path)
    model = Transducer(settings=settings).fit(train_data=plurals(100))
    assert accuracy(model, plurals(100, seed=9)) >= 0.95
    assert model.best_epoch == len(model.history) == model.settings.epochs
    assert settings.epochs is None


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.slow
def test_every_pooling_learns(tmp_path, pooling):
    sizes = {"hidden_size": 32, "epochs": 10, "dropout": 0.1}
    model = fit(tmp_path, plurals(200), features_pooling=pooling, features_num_layers=1, **sizes)
    assert accuracy(model, plurals(50, seed=9)) >= 0.9


@pytest.mark.slow
def test_a_model_without_features_learns_real_pronunciations(tmp_path):
    corpus = load_corpus("cmudict")
    train = RawDataset(corpus.train.sources[:2000], corpus.train.targets[:2000])
    brief = {"hidden_size": 48, "epochs": 3, "dropout": 0.0, "lr": 0.02, "scheduler": "one_cycle"}
    model = fit(tmp_path, train, use_features=False, **brief)
    predictions = model.predict(corpus.dev.sources)
    assert evaluate(predictions, corpus.dev.targets).symbol_error_rate < 0.35


def test_predictions_replay_and_copy_an_unseen_letter(trained):
    with pytest.warns(UserWarning, match=r"source symbols.*'ñ'.*tags.*'ODD'") as caught:
        [result] = trained.predict([list("bañd")], [["N", "PL", "ODD"]])
    assert len(caught) == 1
    assert result.prediction == list("bäñder")
    assert replay(result.alignment) == (list("bañd"), list("bäñder"))


def test_the_same_seed_gives_the_same_model_and_leaves_the_callers_seed_alone(tmp_path):
    state = torch.get_rng_state()
    first = fit(tmp_path / "a", dev=plurals(8, 1), seed=3)
    Transducer.load(tmp_path / "a/tiny.safetensors")
    assert torch.equal(torch.get_rng_state(), state)
    torch.rand(3)
    second = fit(tmp_path / "b", dev=plurals(8, 1), seed=3)
    assert first.history == second.history
    assert np.array_equal(scores(first), scores(second))
    assert not np.allclose(scores(first), scores(fit(tmp_path / "c", seed=4)))


@pytest.mark.parametrize(
    "change",
    [
        {"optimizer": "sgd"},
        {"optimizer": "adam"},
        {"scheduler": "constant"},
        {"scheduler": "cosine"},
        {"scheduler": "averaged"},
        {"lr": 0.05},
        {"weight_decay": 2.0},
        {"grad_clip": None},
        {"batch": 3},
        {"dropout": 0.0},
        {"symbol_dropout": 0.5},
    ],
    ids=str,
)
def test_each_training_setting_takes_effect(tmp_path, change):
    usual, changed = fit(tmp_path / "a", epochs=5), fit(tmp_path / "b", epochs=5, **change)
    assert np.isfinite(scores(changed)).all()
    assert not np.array_equal(scores(usual), scores(changed))


def test_one_cycle_rises_to_the_rate_and_falls_to_nearly_nothing(tmp_path):
    settings = tiny_settings(tmp_path, lr=0.1, scheduler="one_cycle")
    rates = [learning_rate(settings, step, 100) for step in range(100)]
    assert max(rates) == pytest.approx(0.1)
    assert 0 < rates[-1] < rates[0] < 0.01


def test_averaging_keeps_a_running_mean_of_the_weights_and_half_the_rate(tmp_path):
    settings = tiny_settings(tmp_path, lr=0.1, scheduler="averaged")
    assert learning_rate(settings, 999, 1000) == pytest.approx(0.05, rel=1e-3)
    network, average = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    for step in range(1, 1001):
        network.bias.data.fill_(step + (-1) ** step * 500)  # a trend, under much noise
        update_average([average.bias], [network.bias], step)
    assert 850 < average.bias.item() < 900


def test_training_leaves_the_processors_arithmetic_as_it_found_it(tmp_path):
    fit(tmp_path)
    assert np.float32(1e-30) * np.float32(1e-10) > 0


@pytest.mark.slow
def test_the_lstm_decoder_does_not_stall_at_a_high_rate(tmp_path):
    train = select_rows(load_corpus("cmudict").train, range(0, 10_000, 5))
    sizes = {"hidden_size": 64, "hidden_layers": 2, "batch": 32, "lr": 0.015, "epochs": 5}
    model = fit(tmp_path, train, decoder="lstm", use_features=False, **sizes)
    assert model.history[-1].train_loss < 20


def contrary_dev():
    """Asks for the opposite of what is trained, so that it gets worse with training."""
    data = plurals(30, seed=2)
    flipped = [["N", "SG" if "PL" in tags else "PL"] for tags in data.features]
    return RawDataset(data.sources, data.targets, flipped)


def test_the_best_epoch_is_kept_and_patience_stops_early(tmp_path):
    dev = contrary_dev()
    options = {"epochs": 40, "evaluate_every": 1, "patience": 3, "dev_metric": "loss", "lr": 0.05}
    model = fit(tmp_path, plurals(80), dev, **options)
    losses = [record.dev_loss for record in model.history]
    assert model.best_epoch == 1 + np.argmin(losses) == len(losses) - 3
    for kept in (model, Transducer.load(tmp_path / "tiny.safetensors")):
        assert -scores(kept, dev).mean() == pytest.approx(min(losses))


def test_the_default_dev_metric_is_wer_with_ties_going_to_the_loss(trained):
    best = min(trained.history, key=lambda record: (record.dev_wer, record.dev_loss))
    assert trained.best_epoch == best.epoch
    assert 1 - accuracy(trained, plurals(40, seed=1)) == pytest.approx(best.dev_wer)


def test_dev_is_evaluated_as_often_as_asked_and_at_the_end(tmp_path):
    model = fit(tmp_path, dev=plurals(5, 1), epochs=5, evaluate_every=2)
    assert [r.epoch for r in model.history if r.dev_wer is not None] == [2, 4, 5]


def test_unreachable_dev_targets_are_errors_that_the_loss_leaves_out(tmp_path):
    train = RawDataset([list("ab")] * 8, [list("ab")] * 8)
    dev = RawDataset([list("ab"), list("ba")], [list("ab"), list("b!")])
    model = fit(tmp_path, train, dev, use_features=False, epochs=40, lr=0.03)
    record = model.history[model.best_epoch - 1]
    assert (record.dev_unreachable, record.dev_wer) == (1, 0.5)
    assert record.dev_loss == pytest.approx(-scores(model, dev)[0], abs=1e-5)


def test_a_dev_set_with_nothing_reachable_has_no_loss(tmp_path):
    model = fit(tmp_path, dev=RawDataset([["a"]], [["!"]], [["N"]]), dev_metric="loss")
    assert [(r.dev_loss, r.dev_unreachable) for r in model.history] == [(None, 1)] * 2


def test_divergence_is_an_error_and_saves_nothing(tmp_path):
    with pytest.raises(ValueError, match=r"diverged.*lower lr"):
        fit(tmp_path, optimizer="sgd", lr=1e30, grad_clip=None)
    assert list(tmp_path.iterdir()) == []


def test_snapshots_are_earlier_models(trained):
    losses = {step: -scores(model).mean() for step, model in trained.snapshots.items()}
    assert len(losses) == 3
    assert next(iter(losses)) == 0
    first, second, third = losses.values()
    assert first > second > third


@pytest.mark.parametrize(("count", "steps"), [(0, 9), (5, 5), (9, 4), (20, 25), (4, 1000)])
def test_as_many_snapshots_as_asked_if_there_are_steps_enough(count, steps):
    chosen = snapshot_steps(count, steps)
    assert len(chosen) == min(count, steps)
    assert chosen <= set(range(steps))


def test_an_epoch_has_every_row_once_and_long_pairs_come_in_smaller_batches(tmp_path):
    data = RawDataset([["a"] * 150] * 5 + [["a"]] * 20, [["b"] * 150] * 5 + [["b"]] * 20)
    settings = resolved(tmp_path, data, use_features=False, batch=10, epochs=1)
    [batches] = Stage(make_network(Vocabularies.of(data), settings), settings, data).epochs
    assert sorted(np.concatenate(batches)) == list(range(25))
    assert max(map(len, batches)) == 10
    assert max((rows < 5).sum() for rows in batches) == 2


def test_the_default_limit_allows_a_target_14_times_as_long_as_its_source(tmp_path):
    data = RawDataset([list("abcdefghij")] * 4, [[f"t{n}" for n in range(140)]] * 4)
    sizes = {"hidden_size": 48, "embedding_size": 32, "epochs": 60, "batch": 1, "lr": 0.02}
    model = fit(tmp_path, data, use_features=False, dropout=0.0, symbol_dropout=0.0, **sizes)
    assert accuracy(model, data) == 1


def test_progress_is_shown_only_when_verbose(tmp_path, capsys):
    fit(tmp_path / "a")
    assert capsys.readouterr() == ("", "")
    fit(tmp_path / "b", dev=RawDataset([["a"]], [["!"]], [["N"]]), verbose=True)
    shown = capsys.readouterr().err
    assert "100%" in shown
    assert "dev WER 100.0%, unreachable dev targets: 1" in shown
