"""The notebooks and the manual's examples of the last release run unchanged on today's code."""

import ast
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import papermill
import papermill.cli
import pytest
import yaml
from browser import write_notebook
from examples import RELEASED, manual_code, notebook_code
from helpers import ROOT, SMALL_RUN
from nbformat.v4 import new_code_cell
from sheets import PARADIGMS, lines, save, tsv, workbook

from hardattn.cli.main import main

THEN = yaml.safe_load(RELEASED.read_bytes())
TODAY = {"notebooks": notebook_code(ROOT), "python": manual_code(ROOT, "python")}
# The other shell examples install software, start servers or run benchmarks.
OUR_COMMAND = re.compile(r"^(hardattn (train|predict|align|run)|papermill) ", re.MULTILINE)
SHELL_PAGES = [page for page, blocks in THEN["sh"].items() if OUR_COMMAND.search("".join(blocks))]
JSON_KEYS = {
    "00": "path_counts gradients",
    "01": "data read_as splits run",
    **dict.fromkeys(
        ["02", "03", "04", "05"], "data model_file dev test best_epoch history settings run"
    ),
    "06": "data model_file source target tags log_prob entropy path_count top_path_shares run",
    "07": "data model_file page_file split verdicts changes calibration_error audited_rows "
    "suspects run",
    "08": "data split accuracies paired_tests costs run",
    "09": "data curves toys run",
    "10": "data model_file read_as rows scores files run",
    "11": "data scores run",
    "12": "dev_accuracy",
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def has_changed(kind, name):
    """Whether the code differs from today's, which other tests run, by more than comments."""
    then, today = (
        [ast.dump(ast.parse(code)) for code in version[kind].get(name, [])]
        for version in (THEN, TODAY)
    )
    return then != today


def default_parameters(notebook):
    return {name: p["default"] for name, p in papermill.inspect_notebook(str(notebook)).items()}


@pytest.mark.parametrize("name", THEN["notebooks"])
def test_a_notebook_runs_and_todays_takes_its_parameters(name, suite, tmp_path):
    first, *others = THEN["notebooks"][name]
    first = new_code_cell(first, metadata={"tags": ["parameters"]})
    notebook = write_notebook(tmp_path / f"{name}.ipynb", first, *others)
    defaults = default_parameters(notebook)
    assert defaults.items() <= default_parameters(ROOT / "notebooks" / notebook.name).items()

    folders = [suite[0]]
    if has_changed("notebooks", name):
        shutil.copytree(suite[0] / "models", tmp_path / "results/models")
        small = {key: value for key, value in SMALL_RUN.items() if key in defaults}
        papermill.execute_notebook(notebook, None, small, cwd=tmp_path, progress_bar=False)
        folders.append(tmp_path / "results")
    for folder in folders:
        written = json.loads((folder / f"{name}.json").read_bytes())
        assert written.keys() >= set(JSON_KEYS[name[:2]].split())


@pytest.mark.parametrize("page", [page for page in THEN["python"] if has_changed("python", page)])
def test_the_python_examples_run(page, run_examples):
    run_examples(THEN["python"][page])


def test_the_example_that_reads_a_sweep_runs(run_examples):
    save(Path("grid.yaml"), yaml.safe_dump({"corpora": "toy-harmony", **SMALL_RUN}))
    main(["sweep", "grid.yaml"])
    reading, _needs_a_slurm_cluster = THEN["py"]["sweeps"]
    run_examples([reading])
    assert "toy-harmony" in Path("wer.tex").read_text("utf-8")


@pytest.fixture
def _users_files(tmp_path, monkeypatch):
    """Work in a folder that has a small version of each file that the shell examples name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "notebooks", "notebooks", ignore=shutil.ignore_patterns("results"))
    for corpus in ("cmudict", "german-nouns"):
        rows = tsv(lines(ROOT / "data" / corpus / "train.tsv")[:20])
        (folder := Path("data", corpus)).mkdir(parents=True)
        for split in ("train", "dev"):
            save(folder / f"{split}.tsv", rows)
    for name in ("lexicon.tsv", "pairs.tsv"):
        shutil.copy("data/cmudict/train.tsv", name)
    save(Path("words.txt"), "cat\ndog\n")
    nouns = [[f"ba{letter}", f"ba{letter}", f"ba{letter}er"] for letter in "fgklmnprst"]
    save(Path("nouns.xlsx"), workbook(Nouns=[*PARADIGMS, *nouns]))
    for name, lemma in {"train.conllu": "cat", "new.conllu": "_"}.items():
        save(Path(name), f"1\tcats\t{lemma}\tNOUN\t_\tNumber=Plur\t0\troot\t_\t_\n\n")


def run_line(line, monkeypatch, capfd):
    """Run a line of shell. Our commands run in this process, which has imported PyTorch already."""
    if not OUR_COMMAND.match(line):
        subprocess.run(line, shell=True, check=True)
        return
    files = dict(re.findall(r" ([<>]) (\S+)", line))
    program, *arguments = shlex.split(re.sub(r" [<>] \S+", "", line))
    if program == "papermill" or arguments[0] == "run":
        # A kernel does not see `short_training`, so its run is made small by its parameters.
        arguments = [word.replace("{seed:", "{epochs: 2, seed:") for word in arguments]
        arguments += ["-p", "max_pairs", "20"]
    stdin = Path(files["<"]).read_bytes() if "<" in files else b""
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
    if program == "papermill":
        papermill.cli.papermill.main(arguments, standalone_mode=False)
    else:
        main(arguments)
    printed = capfd.readouterr().out
    if ">" in files:
        assert printed, line


@pytest.mark.usefixtures("_users_files", "short_training")
@pytest.mark.parametrize("page", SHELL_PAGES)
def test_the_shell_examples_run(page, monkeypatch, capfd):
    before = set(Path().iterdir())
    for line in "".join(THEN["sh"][page]).replace("\\\n", "").splitlines():
        if line.startswith("hardattn train"):  # Each training starts an example of its own.
            Path(line.split()[-1]).unlink(missing_ok=True)
        run_line(line, monkeypatch, capfd)
    assert set(Path().iterdir()) > before
