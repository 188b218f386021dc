"""The `hardattn` command, and the parameters that papermill passes to a notebook."""

import json
import subprocess
import sys

import nbformat
import openpyxl
import pytest
import zmq
from helpers import ROOT, SMALL_RUN
from IPython.core.interactiveshell import InteractiveShell
from papermill.translators import PythonTranslator
from sheets import PARADIGMS, ROWS, save, tsv, workbook
from traitlets.config import Config

from hardattn.cli.main import main
from hardattn.runs import parameters
from hardattn.runs.catalogue import find_notebooks

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
TRAINING = ROOT / "notebooks/02_train_autoregressive.ipynb"


def code_cells(notebook):
    return [cell for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code"]


def test_plain_papermill_stops_at_a_misspelt_parameter_before_training(tmp_path):
    command = [sys.executable, "-m", "papermill", TRAINING, "out.ipynb", "-p", "max_pair", "9"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode != 0
    assert "There is no parameter 'max_pair'. Did you mean 'max_pairs'?" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["out.ipynb"]


@pytest.fixture
def start(monkeypatch):
    """Return a function that runs a parameters cell and then papermill's, as a kernel does."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # The shell replaces it.
    shell = InteractiveShell(config=Config(HistoryManager=Config(hist_file=":memory:")))
    monkeypatch.setattr(parameters, "get_ipython", lambda: shell)

    def start(cell, **given):
        shell.reset()
        for code in (cell, PythonTranslator.codify(given), "import math\nseed = 1"):
            shell.run_cell(code, store_history=True)
        return parameters.notebook_parameters()

    return start


@pytest.mark.parametrize("notebook", [*NOTEBOOKS[1:12], NOTEBOOKS[13]], ids=lambda path: path.stem)
def test_every_notebook_with_data_checks_its_parameters_first(start, notebook):
    cells = [cell for cell in code_cells(notebook) if cell.id != "choose-data"]
    declaring, following, *_ = cells
    assert "parameters" in declaring.metadata.tags
    assert "load_data(" in following.source
    with pytest.raises(ValueError, match="Did you mean 'output_dir'"):
        start(declaring.source, outputdir="x")
    with pytest.raises(ValueError, match="output_dir must be text or a path, not 7"):
        start(declaring.source, output_dir=7)


def test_parameters_are_checked_only_against_a_notebook_of_ours(start):
    assert start("rate = 1", other=2) == {}
    cell = code_cells(TRAINING)[0].source
    with pytest.raises(ValueError, match=r"It is a setting: pass it as -y 'settings: \{epochs"):
        start(cell, epochs=3)
    with pytest.raises(
        ValueError, match="full_training must be True or False, not the text 'true'"
    ):
        start(cell, full_training="true")
    assert start(cell, source="Haus", max_pairs=5)["max_pairs"] == 5
    assert start(cell + "\nlanguage = 'de'", language="nl")["language"] == "nl"
    assert start(cell.replace("output_dir", "epochs = 1\noutput_dir"), epochs=2)["epochs"] == 2
    assert start(cell.replace("train_file =", "import os\ntrain_file ="))["max_pairs"] == 0
    assert start(cell) == parameters.declared_parameters(TRAINING)


def test_a_notebook_with_a_user_keeps_any_variable(start, monkeypatch):
    monkeypatch.setattr(parameters, "has_a_user", lambda: True)
    assert start(code_cells(TRAINING)[0].source, epochs=3)["epochs"] == 3


def test_init_copies_the_notebooks_and_keeps_edited_ones(tmp_path, capsys):
    folder = tmp_path / "my course"
    main(["init", str(folder)])
    assert {p.name: p.read_bytes() for p in folder.iterdir()} == {
        p.name: p.read_bytes() for p in [*NOTEBOOKS, *ROOT.glob("notebooks/*.md")]
    }
    edited, lost = (folder / notebook.name for notebook in NOTEBOOKS[:2])
    edited.write_bytes(b"my notes")
    lost.unlink()
    main(["init", str(folder)])
    assert (edited.read_bytes(), lost.read_bytes()) == (b"my notes", NOTEBOOKS[1].read_bytes())
    assert f"{edited}: kept" in capsys.readouterr().out


def test_a_users_copy_goes_before_the_packaged_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_notebooks([]) == NOTEBOOKS
    save(tmp_path / TRAINING.name, "{}")
    found = [path.resolve() for path in find_notebooks(["02", "01_prepare_data"])]
    assert found == [tmp_path / TRAINING.name, NOTEBOOKS[1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "corpu", "cmudict"], "Did you mean 'corpus'"),
        (["-p", "n_best", "many"], "n_best must be a whole number"),
        (["-p", "n_best", "10000000"], "limits are 1 and 10,000"),
        (["-y", "max_pairs"], "-y takes a mapping"),
        (["10_predcit"], "Did you mean '10_predict'"),
    ],
)
def test_run_refuses_bad_arguments_before_any_notebook_starts(
    tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["run", *arguments])
    assert not list(tmp_path.iterdir())


def test_run_fills_a_paradigm_sheet_with_a_saved_model(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained.save("007")
    save(tmp_path / "nouns.xlsx", workbook(nouns=PARADIGMS, verbs=PARADIGMS[:2]))
    given = {
        "model_file": "007",
        "input_file": "nouns.xlsx",
        "input_options": "{sheet: nouns}",
        "output_dir": "{out}",
    }
    main(["run", "10", *(word for pair in given.items() for word in ("-p", *pair))])
    saved = json.loads((tmp_path / "{out}/10_predict.json").read_bytes())
    assert (saved["data"], saved["rows"]) == ("nouns", 4)
    assert saved["run"]["settings"]["hidden_size"] == trained.settings.hidden_size
    assert openpyxl.load_workbook(saved["files"][-1])["nouns"]["C2"].value == "bäder"
    assert any("bäder" in page.read_text("utf-8") for page in tmp_path.glob("{out}/**/*.html"))
    assert not (tmp_path / "{out}/models").exists()


def test_overwrite_replaces_the_users_json_and_keeps_it_private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "from hardattn.runs import write_metrics; write_metrics(output_dir, 'mine', answer=42)"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), "mine.ipynb")
    (tmp_path / "results").mkdir()
    (written := save(tmp_path / "results/mine.json", "my notes")).chmod(0o600)
    before = written.stat().st_mode
    main(["run", "mine.ipynb", "--overwrite"])
    assert (json.loads(written.read_bytes()), written.stat().st_mode) == ({"answer": 42}, before)


@pytest.mark.parametrize("arguments", [["--help"], ["sweep", "grid.yaml", "--dry-run"]])
def test_help_and_the_planning_of_a_sweep_do_not_import_torch(tmp_path, arguments):
    save(tmp_path / "grid.yaml", "corpora: toy-harmony")
    command = [sys.executable, "-X", "importtime", "-m", "hardattn", *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "argparse" in imported
    assert "torch" not in imported


@pytest.mark.parametrize("obstacle", ["foreign kernel", "no curve"])
def test_run_uses_its_own_interpreter_with_any_build_of_pyzmq(tmp_path, monkeypatch, obstacle):
    monkeypatch.chdir(tmp_path)
    if obstacle == "no curve":
        monkeypatch.setattr(zmq, "has", lambda capability: capability != "curve")
    else:
        monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
        (tmp_path / "kernels/python3").mkdir(parents=True)
        broken = {
            "argv": [sys.executable, "-c", "exit(1)"],
            "display_name": "",
            "language": "python",
        }
        save(tmp_path / "kernels/python3/kernel.json", json.dumps(broken))
    notebook = nbformat.read(NOTEBOOKS[0], 4)
    notebook.cells = [nbformat.v4.new_code_cell("import sys; print(sys.executable.encode().hex())")]
    nbformat.write(notebook, "mine.ipynb")
    main(["run", "mine.ipynb"])
    [printed] = code_cells("results/notebooks/mine.ipynb")[-1].outputs  # A path would be shortened.
    assert bytes.fromhex(printed.text).decode() == sys.executable


def test_models_their_records_and_executed_copies_name_no_folder_of_the_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a.tsv", tsv(ROWS))
    main(["run", "02", "-y", json.dumps(SMALL_RUN | {"train_file": "a.tsv"})])
    handed_on = [*tmp_path.glob("results/models/*/a.*"), *tmp_path.glob("results/notebooks/02*")]
    assert len(handed_on) == 3
    for file in handed_on:
        for folder in (tmp_path, ROOT, sys.prefix):
            assert f"{folder}/".encode() not in file.read_bytes(), file
