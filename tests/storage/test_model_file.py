import json
import os
from dataclasses import asdict

import numpy as np
import pytest
import safetensors.torch
import torch
from helpers import DECODERS, ROOT, plurals, tiny_settings
from saved_models.record import TRAIN

from hardattn import Ensemble, Transducer, make_settings
from hardattn.training.trainer import Trainer

SAVED = ROOT / "tests/saved_models"
RELEASED = sorted(SAVED.glob("v*/*.safetensors"))
DATA = plurals(12)


def scores(model):
    return model.score(DATA.sources, DATA.targets, DATA.features)


def test_the_released_models_are_there():
    assert len(RELEASED) >= 11
    assert {Transducer.load(path).settings.decoder for path in RELEASED} == set(DECODERS)


@pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")
@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_models_of_every_release_open_whole(path, tmp_path):
    """If this fails, add a migration. Never rewrite the files."""
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    pairs = expected["sources"], expected["targets"], expected["features"]
    Transducer.load(path).save(tmp_path / "again.safetensors")
    for model in map(Transducer.load, (path, tmp_path / "again.safetensors")):
        states = {"final": model} | {str(step): m for step, m in model.snapshots.items()}
        assert states.keys() == expected["scores"].keys()
        for name, state in states.items():
            wanted = [-np.inf if score is None else score for score in expected["scores"][name]]
            assert state.score(*pairs) == pytest.approx(wanted, abs=1e-4)
        predictions = model.predict(expected["sources"], expected["features"])
        assert [p.prediction for p in predictions] == expected["predictions"]
        assert model.best_epoch == expected["best_epoch"]
        assert model.settings.as_documented().items() >= expected["settings"].items()
        notation = json.loads(json.dumps(model.checkpoint.notation._asdict()))
        assert notation.items() >= expected.get("layout", {"normalize": None}).items()
        for record, saved in zip(model.history, expected["history"], strict=True):
            assert asdict(record).items() >= saved.items()


@pytest.mark.filterwarnings("ignore:Training never showed")
@pytest.mark.parametrize("path", sorted(SAVED.glob("v*/ensemble/*.safetensors")), ids=str)
def test_a_released_ensemble_opens_whole(path):
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    wanted = [-np.inf if score is None else score for score in expected.pop("scores")]
    assert Ensemble.load(path).score(**expected) == pytest.approx(wanted, abs=1e-4)


def test_a_run_of_format_1_may_be_repeated_over_its_file(tmp_path):
    saved = json.loads((SAVED / "v1/sum.json").read_text(encoding="utf-8"))
    (tmp_path / "sum.safetensors").write_bytes((SAVED / "v1/sum.safetensors").read_bytes())
    settings = make_settings(**saved["settings"] | {"save_path": tmp_path, "hallucination": 0})
    model = Transducer(settings).fit(TRAIN, TRAIN)
    assert Transducer.load(tmp_path / "sum.safetensors").history == model.history


def test_saving_and_loading_keeps_everything(trained, tmp_path):
    path = tmp_path / "new/folder/модель.safetensors"
    trained.save(path)
    loaded = Transducer.load(str(path))
    assert list(path.parent.iterdir()) == [path]
    path.write_bytes(b"the model no longer needs its file")
    assert (loaded.settings, loaded.history) == (trained.settings, trained.history)
    assert np.array_equal(scores(loaded), scores(trained))
    assert loaded.snapshots.keys() == trained.snapshots.keys()
    for step, snapshot in trained.snapshots.items():
        assert np.array_equal(scores(loaded.snapshots[step]), scores(snapshot))


def test_a_file_does_not_name_the_home_folder_and_still_knows_its_place(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "annabel"))
    model = Transducer(tiny_settings(tmp_path / "annabel/models")).fit(DATA)
    path = tmp_path / "annabel/models/tiny.safetensors"
    assert b"annabel" not in path.read_bytes()
    assert Transducer.load(path).settings == model.settings


@pytest.mark.parametrize(
    ("changes", "data", "dev"),
    [({"seed": 1}, DATA, None), ({}, plurals(13), None), ({}, DATA, plurals(3))],
)
def test_another_run_is_refused_before_it_trains(tmp_path, monkeypatch, changes, data, dev):
    Transducer(tiny_settings(tmp_path)).fit(DATA)
    path = tmp_path / "tiny.safetensors"
    before = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train", lambda *_: pytest.fail("training started"))
        with pytest.raises(FileExistsError, match="overwrite=True"):
            Transducer(tiny_settings(tmp_path, **changes)).fit(data, dev)
    assert path.read_bytes() == before
    other = Transducer(tiny_settings(tmp_path, overwrite=True, **changes)).fit(data, dev)
    assert path.read_bytes() != before
    assert Transducer.load(path).history == other.history
    assert not Transducer.load(path).settings.overwrite


def test_the_same_run_may_be_repeated_and_writes_the_same_bytes(tmp_path):
    model = Transducer(tiny_settings(tmp_path)).fit(DATA)
    before = (tmp_path / "tiny.safetensors").read_bytes()
    model.fit(DATA)
    assert (tmp_path / "tiny.safetensors").read_bytes() == before


def test_save_replaces_other_files_only_when_told_to(trained, tmp_path):
    path = tmp_path / "notes"
    path.write_text("mine")
    with pytest.raises(FileExistsError):
        trained.save(path)
    assert path.read_text() == "mine"
    trained.save(path, overwrite=True)
    with pytest.raises(FileExistsError):
        trained.snapshots[0].save(path)
    with pytest.raises(IsADirectoryError, match="name a file"):
        trained.save(tmp_path, overwrite=True)


@pytest.mark.filterwarnings("ignore:Training goes on")
def test_a_failed_write_leaves_the_old_file_whole_and_the_model_usable(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    path = tmp_path / "tiny.safetensors"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    model = Transducer(tiny_settings(tmp_path, overwrite=True))
    with pytest.raises(OSError, match="No space"):
        model.fit(DATA)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
    assert np.isfinite(scores(model)).all()


def rewritten(path, **changes):
    with safetensors.safe_open(path, "pt") as file:
        metadata = json.loads(file.metadata()["hardattn"]) | changes
    tensors = safetensors.torch.load(path.read_bytes())
    return safetensors.torch.save(tensors, {"hardattn": json.dumps(metadata)})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.read_bytes()[:-10], "cut short"),
        (lambda path: b"", "cut short"),
        (lambda path: torch.save({}, path) or path.read_bytes(), "no model file"),
        (lambda path: safetensors.torch.save({"x": torch.ones(1)}), "no hardattn model"),
        (lambda path: rewritten(path, format_version=99), "version 99.*upgrade"),
        (lambda path: rewritten(path, history=None), "damaged metadata"),
        (
            lambda path: rewritten(path, vocabularies={"source": [], "target": [], "features": []}),
            "do not fit",
        ),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_plain_message(trained, tmp_path, damage, message):
    path = tmp_path / "model"
    trained.save(path)
    path.write_bytes(damage(path))
    with pytest.raises(ValueError, match=message):
        Transducer.load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no model file at .*absent"):
        Transducer.load(tmp_path / "absent")
