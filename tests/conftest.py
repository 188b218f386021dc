import io
import sys
from contextlib import redirect_stdout
from dataclasses import replace

import forked_kernels
import kept_toys
import pytest
import torch
from helpers import ROOT, SMALL_RUN, doubling_links, plurals, spellings, tiny_settings
from hypothesis import settings
from playwright.sync_api import expect

from hardattn import Transducer, make_settings
from hardattn.data import shared_tasks
from hardattn.data.split import Corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)

# The tests in these folders take longest, so they start first and the workers end together.
SLOW_FOLDERS = ["runs", "released", "views"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Give tests that share a costly fixture to one of xdist's workers, which builds it once."""
    if not hasattr(config, "workerinput"):
        return
    for item in items:
        group = "suite" if "suite" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


@pytest.fixture(scope="session", autouse=True)
def _faster_notebooks(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(kept_toys.FOLDER_VARIABLE, str(shared / "toys"))
        if sys.platform == "linux":  # Elsewhere, a fork after these imports is not safe.
            launcher = "jupyter_client.provisioning.local_provisioner.launch_kernel"
            patch.setattr(launcher, forked_kernels.launch_kernel)
        yield


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """No test reads a mirror or reaches a host that it did not set up."""
    monkeypatch.delenv("HARDATTN_DATA", raising=False)
    monkeypatch.setattr(shared_tasks, "_HOST", "offline://")


@pytest.fixture(autouse=True)
def _patience(request):
    """Give up soon on a saved page. In JupyterLab, an answer may have to wait for training."""
    expect.set_options(timeout=10_000 if "show" in request.fixturenames else 120_000)


@pytest.fixture
def short_training(monkeypatch):
    """Train a narrow network for at most two epochs, whatever a program asks for."""
    initialise = Transducer.__init__

    def shortened(model, asked=None):
        asked = asked or make_settings()
        epochs = min(asked.epochs or 2, 2)
        initialise(model, replace(asked, epochs=epochs, hidden_size=16, embedding_size=8))

    monkeypatch.setattr(Transducer, "__init__", shortened)


@pytest.fixture
def run_examples(tmp_path, monkeypatch, capsys):
    """Return a function that runs the Python examples of one page, on tiny corpora."""
    monkeypatch.chdir(tmp_path)

    def tiny_corpus(name):
        return Corpus(*map(spellings if name == "cmudict" else plurals, (8, 4, 4)))

    def run(examples):
        monkeypatch.setattr("hardattn.load_corpus", tiny_corpus)
        scope = {}
        for example in examples:
            exec(example, scope)
        assert capsys.readouterr().out or any(tmp_path.iterdir())

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A model that has learnt the toy plural."""
    chosen = tiny_settings(
        tmp_path_factory.mktemp("trained"), hidden_size=32, epochs=12, snapshots=3, dropout=0.1
    )
    return Transducer(chosen).fit(plurals(200), plurals(40, seed=1))


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    """The output folder and the printed text of a small run of every notebook."""
    # Importing this takes seconds, which a run of the library's own tests is spared.
    from hardattn.runs.suite import run_notebooks

    folder = tmp_path_factory.mktemp("suite")
    with redirect_stdout(io.StringIO()) as printed:
        run_notebooks(sorted(ROOT.glob("notebooks/*.ipynb")), folder, SMALL_RUN)
    return folder, printed.getvalue()


@pytest.fixture(scope="session")
def speller():
    """A model that has learnt the toy dictionary, with each doubled phone at its first letter."""
    data = spellings(300)
    links = [doubling_links(word, 0) for word in data.sources]
    chosen = tiny_settings(None, name=None, use_features=False, hidden_size=32, epochs=8)
    return Transducer(chosen).fit(replace(data, links=links))
