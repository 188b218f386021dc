"""The three efforts, the optimisers behind them, and jobs that run side by side."""

import os
from copy import deepcopy
from functools import partial

import pytest
import torch
from helpers import DECODERS, plurals, resolved

from hardattn import Transducer, audit, evaluate, make_settings
from hardattn.training.optimizer import Optimizer
from hardattn.training.parallel import side_by_side
from hardattn.training.plan import make_plan


def chosen(pairs, **asked):
    return make_plan(make_settings(**asked), plurals(pairs), None).settings


@pytest.mark.parametrize("pairs", [100, 1000, 5000])
def test_more_effort_trains_for_longer(pairs):
    plans = [chosen(pairs, effort=effort) for effort in ("quick", "standard", "best")]
    quick, standard, best = (plan.epochs * max(1, plan.teachers) for plan in plans)
    assert quick < standard < best < 6 * standard
    assert plans[1] == chosen(pairs)


@pytest.mark.parametrize("effort", ["quick", "best"])
def test_any_other_setting_overrides_the_effort(effort):
    own = {"hidden_size": 96, "optimizer": "adamw", "epochs": 7, "teachers": 2, "batch": 3}
    assert own.items() <= vars(chosen(50, effort=effort, **own)).items()


def test_an_unknown_effort_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="'quick', 'standard'"):
        make_settings(effort="fast")


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_quick_model_of_every_decoder_learns(decoder):
    settings = make_settings(effort="quick", decoder=decoder, epochs=20, verbose=False)
    model, new = Transducer(settings).fit(plurals(400)), plurals(40, seed=3)
    assert evaluate(model.predict(new.sources, new.features), new.targets).accuracy > 0.7


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("adamw", partial(torch.optim.AdamW, betas=(0.9, 0.98))),
        ("adam", partial(torch.optim.Adam, betas=(0.9, 0.98))),
        ("sgd", partial(torch.optim.SGD, momentum=0.9)),
    ],
)
def test_the_optimisers_step_as_those_of_torch(tmp_path, name, reference):
    torch.manual_seed(0)
    layers = [layer := torch.nn.Linear(3, 2), deepcopy(layer)]
    rates = {"lr": 0.1, "weight_decay": 0.2}
    ours = Optimizer(layer, resolved(tmp_path, plurals(4), optimizer=name, **rates))
    theirs = reference(layers[1].parameters(), **rates)
    for inputs in torch.randn(3, 5, 3):
        theirs.zero_grad()
        for each, optimizer in zip(layers, (ours, theirs), strict=True):
            each(inputs).square().sum().backward()
            optimizer.step()
    torch.testing.assert_close(*(each.state_dict() for each in layers))


@pytest.mark.parametrize("shape", [(4, 16), (16, 4)])
def test_muon_steps_equally_far_in_strong_and_weak_directions(tmp_path, shape):
    layer = torch.nn.Linear(*shape, bias=False)
    torch.nn.init.zeros_(layer.weight)
    layer.weight.grad = torch.zeros_like(layer.weight)
    layer.weight.grad[:4, :4] = torch.tensor([20.0, 5, 2, 1]).diag()
    Optimizer(layer, resolved(tmp_path, plurals(4), optimizer="muon")).step()
    steps = -layer.weight.diagonal()
    assert 0 < steps.max() < 2 * steps.min()


@pytest.mark.slow
def test_jobs_in_other_processes_report_their_steps_and_their_errors():
    def job(steps, on_step):
        for _ in range(steps):
            on_step()
        return os.getpid(), torch.get_num_threads(), 6 // steps

    counted, jobs = [], [partial(job, steps) for steps in (1, 2, 3)]
    results = dict(side_by_side(jobs, 2, lambda: counted.append(1)))
    assert [results[index][1:] for index in range(3)] == [(1, 6), (1, 3), (1, 2)]
    assert os.getpid() not in {pid for pid, _, _ in results.values()}
    assert len(counted) == 6
    with pytest.raises(ZeroDivisionError):
        list(side_by_side([jobs[0], partial(job, 0)], 2))


@pytest.mark.slow
def test_folds_that_run_side_by_side_give_the_same_audit():
    one, two = (audit(plurals(30), settings={"epochs": 2, "threads": n}).rows for n in (1, 2))
    assert one.equals(two)


def test_the_best_effort_widens_the_network_for_a_large_lexicon():
    def best(pairs, **asked):
        return chosen(pairs, effort="best", use_features=False, **asked)

    standard = chosen(5000, use_features=False)
    assert best(5000).hidden_size == standard.hidden_size < best(20_000).hidden_size
    assert best(20_000, hidden_size=standard.hidden_size).hidden_size == standard.hidden_size
    with pytest.raises(ValueError, match="must divide hidden_size"):
        best(20_000, decoder="soft", num_heads=5)
