import io
from contextlib import redirect_stdout
from dataclasses import replace

import pytest
import torch
from helpers import ROOT, SMALL_RUN, doubling_links, plurals, spellings, tiny_settings
from hypothesis import settings

from hardattn import Transducer
from hardattn.data import shared_tasks

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """No test reads a mirror or reaches a host that it did not set up."""
    monkeypatch.delenv("HARDATTN_DATA", raising=False)
    monkeypatch.setattr(shared_tasks, "_HOST", "offline://")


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
    # The library's own tests do not need Jupyter.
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
