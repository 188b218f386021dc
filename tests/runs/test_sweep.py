"""Sweeps on this machine's own processes, and on a real Dask scheduler on loopback."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import yaml
from distributed import LocalCluster
from helpers import ROOT, plurals
from sheets import lines, save, tsv

from hardattn import Ensemble, Transducer, evaluate, read_dataset
from hardattn.cli.main import main
from hardattn.data.outputs import Output
from hardattn.runs import read_sweep
from hardattn.runs.sweeps import code_version

GRID = {
    "train_file": "data/{lang}.trn",
    "dev_file": "data/{lang}.dev",
    "test_file": "data/{lang}.tst",
    "settings": {"epochs": 4, "hidden_size": 16, "embedding_size": 8, "batch": 8, "lr": 0.03},
    "seeds": [0, 1],
    "ensemble": True,
}
pytestmark = pytest.mark.filterwarnings("ignore:.*flatters")


def rows(count, seed):
    data = plurals(count, seed)
    columns = zip(data.sources, data.features, data.targets, strict=True)
    return [["".join(source), ";".join(tags), "".join(target)] for source, tags, target in columns]


def sweep(folder, *arguments, **changes):
    """Return what the command printed, and its error message if it failed."""
    grid = save(folder / "grid.yaml", yaml.safe_dump(GRID | changes))
    with redirect_stdout(io.StringIO()) as printed:
        try:
            main(["sweep", str(grid), *arguments])
        except SystemExit as stop:
            return printed.getvalue(), stop.code
    return printed.getvalue(), None


def kill_a_busy_worker(workers):
    """Kill a worker that is running a notebook, and return its kernel."""
    worker, kernel = busy_worker(lambda: workers)
    worker.kill()
    return kernel


def busy_worker(workers):
    """Wait until one of the processes that `workers` lists has a kernel, and return both."""
    for _ in range(1200):
        with suppress(psutil.NoSuchProcess):
            for worker in workers():
                if kernels := [p for p in worker.children() if "ipykernel_launcher" in p.cmdline()]:
                    return worker, kernels[0]
        time.sleep(0.1)
    raise AssertionError("No worker started a kernel.")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """One language trains, the other has a row that is too long, and a worker is killed."""
    folder = tmp_path_factory.mktemp("sweep") / "my {task}"
    (folder / "data").mkdir(parents=True)
    for language, extra in {"nan": [], "long": [["a" * 513, "N;SG", "a"]]}.items():
        save(folder / f"data/{language}.trn", tsv(rows(60, 0) + extra))
        save(folder / f"data/{language}.dev", tsv(rows(20, 1)))
        save(folder / f"data/{language}.tst", tsv(row[:2] for row in rows(20, 2)))
    loopback = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    sizes = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0}
    with (
        LocalCluster(**sizes, **loopback, dashboard_address=None) as cluster,
        ThreadPoolExecutor(1) as background,
    ):
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        killing = background.submit(kill_a_busy_worker, workers)
        printed, failure = sweep(folder, "--scheduler", cluster.scheduler_address)
        orphan = killing.result()
    output = folder / "results/grid"
    return SimpleNamespace(**locals(), table=read_sweep(output))


@pytest.fixture
def again(first, tmp_path):
    """A copy of the first sweep's folder."""
    return shutil.copytree(first.folder, tmp_path / "moved")


def stamps(folder, pattern):
    return {path: path.stat().st_ino for path in folder.glob(f"results/grid/runs/nan/*/{pattern}")}


def test_a_local_sweep_opens_no_port_needs_no_dask_and_outlives_a_worker(again):
    grid = GRID | {"languages": ["nan"], "seeds": [7], "ensemble": False}
    program = (
        "import sys; sys.modules['dask'] = sys.modules['distributed'] = None\n"
        "from hardattn.cli.main import main; main(sys.argv[1:])"
    )
    arguments = "sweep", save(again / "grid.yaml", yaml.safe_dump(grid))
    with psutil.Popen([sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE) as own:
        worker, _ = busy_worker(own.children)
        sockets = [each for process in (own, worker) for each in process.net_connections("all")]
        worker.kill()
        printed, _ = own.communicate()
    assert [each for each in sockets if each.status == psutil.CONN_LISTEN] == []
    assert b"[1/1] nan: autoregressive, seed 7: dev accuracy" in printed


@pytest.fixture
def earlier(again):
    """The first sweep's folder as an earlier release wrote it, with no version in any name."""
    version, output = code_version.installed_version(), again / "results/grid"
    for folder in list(output.glob("runs/*/*")):
        folder.rename(str(folder).removesuffix(version))
    table = output / "results.csv"
    content = table.read_bytes().replace(version.encode(), b"")
    Output(table, "sweep results", overwrite=True).write(content)
    return output


def test_a_finished_sweep_of_another_version_opens_without_training(first, again, earlier):
    before = stamps(again, "*")
    printed, failure = sweep(again, languages=["nan"])
    assert (failure, stamps(again, "*")) == (None, before)
    assert "3 finished before, 0 to do.\nAnother version of hardattn trained them" in printed
    assert list(read_sweep(earlier)["accuracy"]) == list(first.table["accuracy"].dropna())


def test_a_resumed_sweep_mixes_no_versions_and_loses_no_result(again, earlier):
    files = {path: path.read_bytes() for path in earlier.rglob("*.*") if path.is_file()}
    printed, failure = sweep(again, languages=["nan"], seeds=[1, 2], ensemble=False)
    assert (failure, "0 finished before" in printed) == (None, True)
    assert read_sweep(earlier)["folder"].str.endswith(code_version.installed_version()).all()
    [kept] = earlier.glob("earlier-*")
    assert str(kept) in printed
    for path, content in files.items():
        if not path.name.startswith("."):
            name = path.relative_to(earlier)
            assert (path if name.parts[0] == "runs" else kept / name).read_bytes() == content


def test_the_version_changes_with_the_code_that_trains_and_with_no_other(tmp_path, monkeypatch):
    version = code_version.installed_version()
    package = shutil.copytree(code_version._PACKAGE, tmp_path / "moved")
    monkeypatch.setattr(code_version, "_PACKAGE", package)
    save(package / "cli/main.py", "changed = True")
    assert code_version.installed_version() == version
    save(package / "training/hallucination.py", "changed = True")
    assert code_version.installed_version() != version


def test_a_killed_worker_loses_no_run_and_leaves_no_kernel(first):
    assert list(first.table.query("language == 'nan'")["status"]) == ["finished"] * 3
    assert not first.table["error"].str.contains("Killed").any()
    assert not first.orphan.is_running() or first.orphan.status() == psutil.STATUS_ZOMBIE
    assert "[6/6]" in first.printed


def test_a_failed_run_is_reported_with_its_cause_and_its_notebook(first):
    *failed, ensemble = first.table.query("language == 'long'").itertuples()
    assert [run.status for run in (*failed, ensemble)] == ["failed"] * 3
    for run in failed:
        assert "long.trn, line 61: the source has 513 symbols" in run.error
        assert run.error in first.printed
        assert "513 symbols" in (first.output / run.folder / "run.ipynb").read_text("utf-8")
    assert "member failed" in ensemble.error
    assert "3 run(s) failed" in first.failure


@pytest.mark.filterwarnings("ignore:.*were cut at")
def test_the_table_and_the_predictions_are_those_of_the_models_and_their_ensemble(first):
    runs = first.table.query("language == 'nan'")
    models = [Transducer.load(first.output / f / "model.safetensors") for f in runs["folder"][:2]]
    assert [model.settings.seed for model in models] == [0, 1]
    assert list(runs["system"]) == ["autoregressive", "autoregressive", "autoregressive ×2"]
    dev, test = (read_dataset(first.folder / f"data/nan.{split}") for split in ("dev", "tst"))
    for model, run in zip([*models, Ensemble(models)], runs.itertuples(), strict=True):
        answers = model.predict(dev.sources, dev.features)
        scores = evaluate(answers, dev.targets, dev.sources, dev.features)
        assert (run.accuracy, run.edit_distance) == pytest.approx(
            (scores.accuracy, scores.edit_distance)
        )

    assert list(runs["chosen"]) == [False, False, True]
    answers = Ensemble(models).predict(test.sources, test.features)
    [written] = (first.output / "predictions").iterdir()
    assert written.name == "nan.tsv"
    assert lines(written) == [
        [*row[:2], "".join(answer.prediction)]
        for row, answer in zip(rows(20, 2), answers, strict=True)
    ]
    record = json.loads((first.output / runs["folder"].iloc[1] / "training.json").read_bytes())
    assert (record["seed"], record["data"]["dev"]["file_sha256"]) == (1, dev.origin.sha256)


def test_the_files_of_a_run_name_no_folder_of_the_user(first):
    files = list(first.output.glob("runs/*/*/[!.]*"))
    assert {file.name for file in files} >= {"run.ipynb", "training.json", "model.safetensors"}
    for file in files:
        for folder in (first.folder, ROOT, Path.home()):
            assert f"{folder}/".encode() not in file.read_bytes(), file


def test_failed_runs_and_those_with_changed_data_are_still_to_do(again):
    printed, _ = sweep(again, "--dry-run")
    assert "6 run(s): 3 finished before, 3 to do" in printed
    assert "to do    long: autoregressive, seed 0" in printed
    save(again / "data/nan.trn", tsv(rows(59, 0)))
    assert "0 finished before" in sweep(again, "--dry-run")[0]


def test_test_is_scored_only_on_request_and_that_repeats_no_run(first, again):
    assert set(first.table["split"]) == {"dev"}
    wanted = {"languages": ["nan"], "score_test": True}
    assert "nan.tst, line 1: there is no target" in sweep(again, **wanted)[1]

    save(again / "data/nan.tst", tsv(rows(20, 2)))
    before = stamps(again, "*")
    printed, failure = sweep(again, **wanted)
    assert (failure, stamps(again, "*")) == (None, before)
    assert "test accuracy (%)" in printed
    written = lines(again / "results/grid/predictions/nan.tsv")
    right = sum(line == row for line, row in zip(written, rows(20, 2), strict=True))
    [score] = read_sweep(again / "results/grid").query("chosen and split == 'test'")["accuracy"]
    assert score == right / 20 > 0


def test_new_test_rows_are_predicted_on_this_machine_without_training_again(again):
    save(again / "data/nan.tst", tsv(rows(3, 5)))
    trained = stamps(again, "training.json")
    _, failure = sweep(again, languages=["nan"], seeds=[0], ensemble=False)
    assert (failure, stamps(again, "training.json")) == (None, trained)
    written = lines(again / "results/grid/predictions/nan.tsv")
    assert [line[:2] for line in written] == [row[:2] for row in rows(3, 5)]


def test_a_sweep_goes_on_while_a_spreadsheet_locks_its_table(again, monkeypatch, capsys):
    def replace_unless_table(draft, path, replace=os.replace):
        if os.path.basename(path) == "results.csv":
            raise PermissionError(13, "Access is denied")
        replace(draft, path)

    wanted = {"languages": ["nan"], "seeds": [7], "ensemble": False}
    with monkeypatch.context() as lock:
        lock.setattr(os, "replace", replace_unless_table)
        printed, failure = sweep(again, **wanted)
    assert failure is None
    assert "[1/1] nan: autoregressive, seed 7: dev accuracy" in printed
    assert "results.csv could not be brought up to date" in capsys.readouterr().err
    assert "0 to do" in sweep(again, **wanted)[0]
    assert list(read_sweep(again / "results/grid")["seed"]) == [7]


@pytest.mark.parametrize("name", ["results.csv", "predictions/nan.tsv"])
def test_a_sweep_replaces_an_edited_file_only_on_request(again, name):
    path = again / "results/grid" / name
    path.write_bytes(edited := path.read_bytes() + b"my notes\n")
    assert "--overwrite" in sweep(again, languages=["nan"])[1]
    assert path.read_bytes() == edited
    assert sweep(again, "--overwrite", languages=["nan"])[1] is None
    assert b"my notes" not in path.read_bytes()
