"""Upgrades, refits, partly trained models and damaged files."""

import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import pytest
import safetensors.torch
from helpers import ROOT, plurals, tiny_settings
from saved_models.record import TRAIN, settings_of

from hardattn import Ensemble, Transducer
from hardattn.settings import efforts
from hardattn.storage.files import write_atomically
from hardattn.storage.migrations import resolved_id
from hardattn.storage.model_file import pack, read_metadata
from hardattn.training import resuming, trainer
from hardattn.training.plan import make_plan
from hardattn.training.resuming import reusable_model

SAVED = ROOT / "tests/saved_models"
DATA = plurals(12)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def change_a_default(monkeypatch):
    tiers = [tier._replace(weight_decay=0.01) for tier in efforts.TIERS_WITH_TAGS]
    monkeypatch.setattr(efforts, "TIERS_WITH_TAGS", tiers)


@pytest.mark.parametrize(
    ("version", "name"), [("v4", "lstm"), ("v6", "fixed"), ("v6", "quick"), ("v7", "soft")]
)
def test_a_call_replaces_only_its_own_model_also_after_a_default_changes(
    tmp_path, monkeypatch, version, name
):
    path = Path(shutil.copy(SAVED / version / f"{name}.safetensors", tmp_path))
    settings = replace(settings_of(name), save_path=tmp_path)
    change_a_default(monkeypatch)
    for other, data in ((replace(settings, seed=1), TRAIN), (settings, DATA)):
        with pytest.raises(FileExistsError, match="overwrite=True"):
            Transducer(other).fit(data, data)
    with warnings.catch_warnings(action="error"):
        Transducer(settings).fit(TRAIN, TRAIN)
    assert list(tmp_path.iterdir()) == [path]
    assert Transducer.load(path).settings.weight_decay == 0.01


@pytest.mark.parametrize("name", ["fixed", "quick"])
def test_a_model_of_format_6_is_recognised_by_its_id(name):
    path = SAVED / f"v6/{name}.safetensors"
    assert (
        resolved_id(pack(Transducer.load(path).checkpoint).metadata)
        == read_metadata(path)["run_id"]
    )


@pytest.mark.parametrize(
    "kind", [lambda m: m, lambda m: Ensemble([m, m]), lambda m: m.snapshots[0]]
)
def test_save_also_replaces_the_model_of_the_same_call(tmp_path, monkeypatch, kind):
    def script():
        settings = tiny_settings(None, name=None, snapshots=1)
        kind(Transducer(settings).fit(DATA)).save(tmp_path / "model.safetensors")

    script()
    [older] = contents(tmp_path).values()
    change_a_default(monkeypatch)
    script()
    [newer] = contents(tmp_path).values()
    assert newer != older


def test_a_model_with_other_defaults_is_not_reused(tmp_path, monkeypatch):
    settings, path = tiny_settings(tmp_path), tmp_path / "tiny.safetensors"
    Transducer(settings).fit(DATA)
    assert reusable_model(make_plan(settings, DATA, None), path)
    change_a_default(monkeypatch)
    assert reusable_model(make_plan(settings, DATA, None), path) is None


def test_a_run_that_began_with_other_defaults_starts_afresh(tmp_path, monkeypatch):
    def write_and_stop(*arguments, **keywords):
        write_atomically(*arguments, **keywords)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(resuming, "write_atomically", write_and_stop)
        with pytest.warns(UserWarning, match="interrupted"), pytest.raises(KeyboardInterrupt):
            Transducer(tiny_settings(tmp_path)).fit(DATA)
    change_a_default(monkeypatch)
    again, fresh = (Transducer(tiny_settings(f)).fit(DATA) for f in (tmp_path, tmp_path / "new"))
    assert again.history == fresh.history


def test_leaving_out_a_setting_is_another_call(tmp_path):
    Transducer(tiny_settings(tmp_path, lr=0.1)).fit(DATA)
    with pytest.raises(FileExistsError):
        Transducer(tiny_settings(tmp_path)).fit(DATA)


@pytest.mark.parametrize("data", [DATA, plurals(5)], ids=["same rows", "other rows"])
def test_refitting_a_copy_warns_and_never_writes_to_the_path_of_the_original(tmp_path, data):
    Transducer(tiny_settings(tmp_path / "original")).fit(DATA)
    shutil.move(tmp_path / "original/tiny.safetensors", tmp_path / "copy")
    model = Transducer.load(tmp_path / "copy")
    for _ in range(2):
        with pytest.warns(UserWarning, match="starts afresh.*not written to a file"):
            model.fit(data)
    assert contents(tmp_path / "original") == {}


def test_refitting_a_loaded_model_on_other_rows_leaves_its_file(tmp_path):
    Transducer(tiny_settings(tmp_path, overwrite=True)).fit(DATA)
    before = contents(tmp_path)
    with pytest.warns(UserWarning, match="starts afresh"):
        Transducer.load(tmp_path / "tiny.safetensors").fit(plurals(5))
    assert contents(tmp_path) == before


def test_a_partly_trained_model_resumes_but_never_replaces_the_finished_one(tmp_path, monkeypatch):
    def interrupt_in_epoch_2(*arguments, steps=iter(range(2)), real=trainer.take_step):  # noqa: B008
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return real(*arguments)

    path, partial = tmp_path / "tiny.safetensors", Transducer(tiny_settings(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "take_step", interrupt_in_epoch_2)
        with pytest.warns(UserWarning, match="interrupted"), pytest.raises(KeyboardInterrupt):
            partial.fit(DATA)
    with warnings.catch_warnings(action="error"):
        finished = Transducer.load(path).fit(DATA)
    Ensemble([finished]).save(tmp_path / "ensemble")
    before = contents(tmp_path)
    for model, file in ((partial, path), (Ensemble([partial]), tmp_path / "ensemble")):
        with pytest.raises(FileExistsError, match=r"finished model.*overwrite=True"):
            model.save(file)
    assert contents(tmp_path) == before
    assert len(Transducer.load(path).history) == 2
    partial.save(path, overwrite=True)
    assert len(Transducer.load(path).history) == 1


@pytest.mark.parametrize("kind", [Transducer, Ensemble])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-4096] + bytes(4096), lambda b: b.replace(b'\\"k\\"', b'\\"q\\"')],
    ids=["zeroed weights", "changed symbol"],
)
def test_a_damaged_file_fails_its_checksum(trained, tmp_path, kind, damage):
    path = tmp_path / "model"
    (trained if kind is Transducer else Ensemble([trained])).save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"model is damaged.*checksum"):
        kind.load(path)


def test_an_older_file_with_weights_that_are_not_finite_is_refused(tmp_path):
    with safetensors.safe_open(SAVED / "v3/lstm.safetensors", "pt") as file:
        metadata, tensors = file.metadata(), {k: file.get_tensor(k).clone() for k in file.keys()}  # noqa: SIM118
    tensors["weights/head.output.bias"][0] = float("nan")
    safetensors.torch.save_file(tensors, tmp_path / "model", metadata)
    with pytest.raises(ValueError, match="not finite"):
        Transducer.load(tmp_path / "model")
