"""Programs, notebooks and commands that were written against the last release keep working."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import papermill
import pytest
import surface
from helpers import ROOT, SMALL_RUN

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_bytes())
# These are the released notebooks without their text cells.
NOTEBOOKS = sorted((HERE / "notebooks").glob("*.ipynb"))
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
}


@pytest.fixture(scope="module")
def today():
    return surface.describe()


def positional(arguments):
    return [name for name, kind, _ in arguments if kind == "POSITIONAL_OR_KEYWORD"]


@pytest.mark.parametrize("name", RELEASED)
def test_every_released_call_is_still_valid(today, name):
    for member, released in RELEASED[name].items():
        current = today[name][member]
        # Users get a lattice from a model or from_policy, so its constructor was never public.
        if released is None or (name, member) == ("hardattn.Lattice", "()"):
            continue
        assert positional(current)[: len(positional(released))] == positional(released)
        defaults = {argument: default for argument, _, default in current}
        for argument, _, default in released:
            assert defaults.pop(argument) == default or default is None
        assert None not in defaults.values(), "A new argument must be optional."


def code(notebook):
    cells = json.loads(notebook.read_bytes())["cells"]
    return [cell["source"] for cell in cells if cell["cell_type"] == "code"]


def hardattn(*arguments, cwd):
    command = [sys.executable, "-m", "hardattn", *map(str, arguments)]
    return subprocess.check_output(command, cwd=cwd, encoding="utf-8")


@pytest.mark.parametrize("released", NOTEBOOKS, ids=lambda path: path.stem)
def test_released_notebooks_keep_their_parameters_and_still_run(released, suite, tmp_path):
    current = ROOT / "notebooks" / released.name
    before, now = (papermill.inspect_notebook(str(path)) for path in (released, current))
    assert {name: now[name]["default"] for name in before} == {
        name: parameter["default"] for name, parameter in before.items()
    }
    results, _ = suite
    if code(released) != code(current):  # Otherwise the suite has just run this very code.
        shutil.copytree(results / "models", tmp_path / "results/models")
        small = {name: value for name, value in SMALL_RUN.items() if name in before}
        hardattn("run", released, "-y", json.dumps(small), cwd=tmp_path)
        results = tmp_path / "results"
    written = json.loads((results / f"{released.stem}.json").read_bytes())
    assert written.keys() >= set(JSON_KEYS[released.stem[:2]].split())


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ([], ["init", "run", "sweep", "--version"]),
        (["init"], ["[folder]"]),
        (["run"], ["-p", "-r", "-y", "NOTEBOOK"]),
        (["sweep"], ["grid", "--workers", "--scheduler", "--dry-run"]),
    ],
)
def test_released_commands_keep_their_options(command, words, tmp_path):
    usage = hardattn(*command, "--help", cwd=tmp_path)
    assert [word for word in words if word not in usage] == []
