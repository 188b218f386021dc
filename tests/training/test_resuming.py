"""Neither an interrupt nor a kill loses a run."""

import subprocess
import sys

import pytest
import torch
from helpers import ROOT, plurals, tiny_settings

from hardattn import Transducer, transducer
from hardattn.training import fit, recipe, trainer

TRAIN, DEV = plurals(24), plurals(8, seed=1)  # three steps an epoch
RUN = {"epochs": 5, "snapshots": 4, "evaluate_every": 2}
DIES_IN_EPOCH_4 = f"""
import os, torch
from helpers import plurals, tiny_settings
from hardattn import Transducer
from hardattn.training import trainer
torch.set_num_threads(1)
step, left = trainer.take_step, iter(range(10))
trainer.take_step = lambda *a: os._exit(9) if next(left, None) is None else step(*a)
Transducer(tiny_settings(os.environ["FOLDER"], **{RUN})).fit(plurals(24), plurals(8, seed=1))
"""


@pytest.fixture
def steps(monkeypatch):
    """Counts training steps, and interrupts the one whose number is in `interrupt_at`."""

    class Steps:
        taken, interrupt_at = 0, None

    def counted(*arguments, real=trainer.take_step):
        Steps.taken += 1
        if Steps.taken == Steps.interrupt_at:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(trainer, "take_step", counted)
    return Steps


def interrupted(model, *data):
    with pytest.warns(UserWarning, match="interrupted after"), pytest.raises(KeyboardInterrupt):
        model.fit(*data)
    return model


def assert_same(one, other):
    assert (one.history, one.best_epoch) == (other.history, other.best_epoch)
    ours, theirs = one.checkpoint.result, other.checkpoint.result
    torch.testing.assert_close(ours.weights, theirs.weights, rtol=0, atol=0)
    torch.testing.assert_close(ours.snapshots, theirs.snapshots, rtol=0, atol=0)


@pytest.mark.slow
def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(tmp_path, monkeypatch, steps):
    monkeypatch.setenv("FOLDER", str(tmp_path / "killed"))
    died = subprocess.run([sys.executable, "-c", DIES_IN_EPOCH_4], cwd=ROOT / "tests")
    assert died.returncode == 9
    [left] = (tmp_path / "killed").iterdir()
    assert Transducer.load(left).best_epoch == 2
    resumed = Transducer(tiny_settings(left.parent, **RUN)).fit(TRAIN, DEV)
    assert steps.taken == 6
    assert [path.name for path in left.parent.iterdir()] == ["tiny.safetensors"]
    assert_same(resumed, Transducer(tiny_settings(tmp_path, **RUN)).fit(TRAIN, DEV))


@pytest.mark.parametrize(
    ("changes", "dev", "step"),
    [
        ({}, DEV, 2),
        ({}, DEV, 5),
        ({"scheduler": "averaged"}, DEV, 11),
        ({"scheduler": "averaged"}, None, 8),
        ({"decoder": "lstm", "optimizer": "sgd"}, None, 8),
        ({"effort": "quick"}, None, 8),
        ({"decoder": "soft", "patience": 1}, DEV, 11),
    ],
)
def test_an_interrupt_leaves_a_usable_model_and_the_run_goes_on(
    tmp_path, steps, changes, dev, step
):
    steps.interrupt_at = step
    model = interrupted(Transducer(tiny_settings(tmp_path, **RUN, **changes)), TRAIN, dev)
    path = tmp_path / "tiny.safetensors"
    assert len(model.history) == (step - 1) // 3
    assert "partly trained" in repr(Transducer.load(path))
    assert model.score(["a"], ["a"], ["N"]) == Transducer.load(path).score(["a"], ["a"], ["N"])
    unbroken = Transducer(tiny_settings(tmp_path / "other", **RUN, **changes)).fit(TRAIN, dev)
    assert_same(model.fit(TRAIN, dev), unbroken)


@pytest.mark.parametrize("scheduler", ["averaged", "one_cycle"])
@pytest.mark.parametrize(("step", "epochs_done"), [(4, 1), (9, 2), (20, 2), (45, 3)])
@pytest.mark.slow
def test_a_run_with_teachers_goes_on_from_any_of_its_stages(
    tmp_path, steps, scheduler, step, epochs_done
):
    """Six steps alone, six of the other teacher, then 24 in each taught epoch."""
    taught = RUN | {"teachers": 2, "scheduler": scheduler}
    steps.interrupt_at = step
    model = interrupted(Transducer(tiny_settings(tmp_path, **taught)), TRAIN, DEV)
    assert len(model.history) == epochs_done
    unbroken = Transducer(tiny_settings(tmp_path / "other", **taught)).fit(TRAIN, DEV)
    assert_same(model.fit(TRAIN, DEV), unbroken)


def test_finished_teachers_are_not_trained_again(tmp_path, monkeypatch, steps):
    """Each of the four teachers takes six steps, and the last one is interrupted."""
    taught, shown = RUN | {"teachers": 4}, []
    unbroken = Transducer(tiny_settings(tmp_path / "other", **taught)).fit(TRAIN, DEV)
    whole, steps.taken, steps.interrupt_at = steps.taken, 0, 20
    model = interrupted(Transducer(tiny_settings(tmp_path, verbose=True, **taught)), TRAIN, DEV)
    monkeypatch.setattr(fit, "new_display", lambda _: shown.append)
    assert_same(model.fit(TRAIN, DEV), unbroken)
    assert steps.taken == 20 + whole - 18
    assert (shown[0].step, shown[0].resumed_steps) == (18, 18)
    assert [each.step for each in shown] == sorted(each.step for each in shown)
    assert shown[-1].step == shown[-1].steps
    assert shown[-1].summary().startswith(f"kept epoch {model.best_epoch},")


@pytest.mark.slow
def test_teachers_that_train_side_by_side_give_the_same_model(tmp_path, steps):
    alone = Transducer(tiny_settings(tmp_path, teachers=3, **RUN)).fit(TRAIN, DEV)
    whole, steps.taken = steps.taken, 0
    together = Transducer(tiny_settings(tmp_path / "two", teachers=3, threads=2, **RUN))
    assert_same(together.fit(TRAIN, DEV), alone)
    assert steps.taken == whole - 12  # Two teachers took their steps in other processes.


def test_an_interrupt_keeps_the_best_epoch_and_never_replaces_a_finished_model(tmp_path, steps):
    model = Transducer(tiny_settings(tmp_path, **RUN)).fit(TRAIN, DEV)
    finished = (tmp_path / "tiny.safetensors").read_bytes()
    steps.interrupt_at = steps.taken + 11
    interrupted(model, TRAIN, DEV)
    assert (tmp_path / "tiny.safetensors").read_bytes() == finished
    assert model.best_epoch == 2
    loss = -model.score(DEV.sources, DEV.targets, DEV.features).mean()
    assert loss == pytest.approx(model.history[1].dev_loss)


def test_in_a_notebook_the_interrupted_cell_still_gets_its_model(
    tmp_path, monkeypatch, steps, capsys
):
    monkeypatch.setattr(transducer, "in_notebook", lambda: True)
    steps.interrupt_at = 4
    model = Transducer(tiny_settings(tmp_path, verbose=True)).fit(TRAIN)
    assert "interrupted after 1 of 2 epochs" in capsys.readouterr().out
    assert len(model.history) == 1


def test_another_run_does_not_resume_and_a_damaged_file_is_named(tmp_path, steps):
    steps.interrupt_at = 4
    interrupted(Transducer(tiny_settings(tmp_path)), TRAIN)
    [left] = tmp_path.glob("*.unfinished")
    Transducer(tiny_settings(tmp_path, seed=1, overwrite=True)).fit(TRAIN)
    assert steps.taken == 4 + 6
    left.write_bytes(left.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"Cannot resume.*Delete .*unfinished"):
        Transducer(tiny_settings(tmp_path, overwrite=True)).fit(TRAIN)


def test_an_interrupt_while_the_network_is_built_saves_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(recipe, "untrained_network", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Transducer(tiny_settings(tmp_path)).fit(TRAIN)
    assert list(tmp_path.iterdir()) == []
