"""Threads, rival writers, killed writers and read-only installs."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from helpers import plurals, random_model, tiny_settings

from hardattn import Ensemble, Transducer
from hardattn.models.encoders import SourceEncoder
from hardattn.storage.files import write_atomically


@pytest.fixture
def counts(monkeypatch):
    """Give the caller three threads, and collect the counts under which networks run."""
    seen = set()

    def forward(*arguments, real=SourceEncoder.forward):
        seen.add(torch.get_num_threads())
        return real(*arguments)

    monkeypatch.setattr(SourceEncoder, "forward", forward)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    torch.set_num_threads(3)
    yield seen
    torch.set_num_threads(1)


@pytest.mark.filterwarnings("ignore:.*were cut at")
@pytest.mark.parametrize(
    ("setting", "variable", "used"),
    [
        (None, None, 1),
        (None, "2", 2),
        (None, "2,4", 2),
        (None, "many", 1),
        (1, "2", 1),
        (2, None, 2),
    ],
)
def test_work_runs_on_the_chosen_threads_and_the_caller_keeps_its_own(
    tmp_path, monkeypatch, counts, setting, variable, used
):
    if variable:
        monkeypatch.setenv("OMP_NUM_THREADS", variable)
    model = Transducer(tiny_settings(tmp_path, epochs=1, threads=setting)).fit(plurals(4))
    for predictor in (model, Ensemble([model])):
        predictor.predict(["a"], ["N"])
        predictor.nbest(["a"], ["N"])
        predictor.score(["a"], ["a"], ["N"])
    model.align(["a"], ["a"], ["N"])
    model.lattice("a", "a", "N")
    assert (counts, torch.get_num_threads()) == ({used}, 3)
    assert Transducer.load(tmp_path / "tiny.safetensors").settings.threads is None


def test_the_caller_keeps_its_threads_after_an_error(tmp_path, counts):
    with pytest.raises(ValueError, match="diverged"):
        Transducer(tiny_settings(tmp_path, optimizer="sgd", lr=1e30, grad_clip=None)).fit(
            plurals(24)
        )
    assert (counts, torch.get_num_threads()) == ({1}, 3)


@pytest.mark.parametrize("hard_links", [True, False])
def test_of_two_models_saved_to_one_new_path_exactly_one_succeeds(
    tmp_path, monkeypatch, hard_links
):
    models = [random_model(tmp_path / str(seed), seed=seed) for seed in (0, 1)]
    path, both_written, waited = tmp_path / "new/model", threading.Barrier(2), set()

    def wait_for_the_rival(_):
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            both_written.wait(60)

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "fsync", wait_for_the_rival)
    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    with ThreadPoolExecutor(2) as pool:
        errors = [job.exception() for job in [pool.submit(model.save, path) for model in models]]
    assert {type(error) for error in errors} == {type(None), FileExistsError}
    assert Transducer.load(path).settings.seed == errors.index(None)
    assert list(path.parent.iterdir()) == [path]


def test_the_draft_of_a_killed_writer_is_removed_by_the_next_write(tmp_path):
    code = """
import os, pathlib
from hardattn.storage.files import write_atomically
os.fsync = lambda _: os._exit(9)
write_atomically(pathlib.Path("one"), b"half")
"""
    for _ in range(2):
        assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 9
    old, recent = tmp_path.iterdir()
    os.utime(old, (0, 0))
    write_atomically(tmp_path / "other", b"whole")
    assert set(tmp_path.iterdir()) == {recent, tmp_path / "other"}
    write_atomically(tmp_path / "one", b"whole")
    assert {path.name for path in tmp_path.iterdir()} == {"one", "other"}


def test_the_lattice_works_where_numba_can_write_no_cache():
    # Permissions do not stop root, so fail where Numba tests whether a folder is writable.
    code = """
from numba.core import caching
def read_only(_):
    raise PermissionError
caching._CacheLocator.ensure_cache_path = read_only
from hardattn import Action, Lattice, Transducer
print(Lattice.from_policy([], [], {Action.DELETE: 1.0}).log_prob)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0.0\n"


def test_gradient_clipping_demands_no_kernel_that_mps_lacks(tmp_path, monkeypatch):
    for check in ("_has_foreach_support", "_device_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, check, lambda *_: False)
    assert len(Transducer(tiny_settings(tmp_path)).fit(plurals(4)).history) == 2
