"""An output replaces its own earlier version, and any other file only with overwrite=True."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from sheets import lines, save, tsv, workbook

from hardattn.cli.main import main
from hardattn.runs import (
    export_table,
    load_data,
    predict_file,
    read_sweep,
    sweep_means,
    train_or_reuse,
    write_metrics,
)

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")
OLD_SETTINGS = {"epochs": 1, "hidden_size": 8, "verbose": False}
ROWS = [[f"b{'a' * n}", f"b{'ä' * n}", "N;PL"] for n in range(1, 6)]
USERS_FILES = {
    "train.tsv": tsv(ROWS).encode(),
    "rows.jsonl": b'{"source": "bb", "target": "bb"}\n',
    "rows.xlsx": workbook(nouns=[["source", "target", "tags"], *ROWS * 200]),
    "table.csv": b"language,score\nnan,1\n",
    "table.tex": b"\\section{Results}\n",
    "notes.json": b'{"mine": 1}',
}


def write(model, path, version, **options):
    """Write one of several versions of the output that suits the path's suffix."""
    if path.suffix == ".json":
        write_metrics(path.parent, path.stem, version=version, **options)
    elif path.suffix in (".csv", ".tex"):
        export_table(pd.DataFrame({"version": [version]}), path, **options)
    else:
        predict_file(model, words=f"{'b' * version} N;PL").write(path.parent, path, **options)
    return path.read_bytes()


@pytest.mark.filterwarnings("error:.*kept as")
@pytest.mark.parametrize("name", USERS_FILES)
def test_every_writer_replaces_only_its_own_unedited_file(trained, tmp_path, name):
    path = save(tmp_path / name, USERS_FILES[name])
    users = path.read_bytes()
    with pytest.raises(FileExistsError, match="pass overwrite=True"):
        write(trained, path, 1)
    assert path.read_bytes() == users
    versions = [write(trained, path, 1, overwrite=True), write(trained, path, 2)]
    assert len({users, *versions}) == 3

    path.write_bytes(edited := versions[1] + b"\n")
    with pytest.raises(FileExistsError, match="has been changed since"):
        write(trained, path, 3)
    assert path.read_bytes() == edited


def test_a_new_process_knows_its_answers_from_the_training_file(trained, tmp_path):
    trained.save(tmp_path / "model")
    save(tmp_path / "train.tsv", tsv(ROWS))
    write(trained, tmp_path / "answers.tsv", 1)
    program = """from hardattn.runs import load_model, predict_file
for name in ("answers.tsv", "train.tsv"):
    predict_file(load_model("model"), words="bb N;PL").write(".", name)
"""
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert b"FileExistsError: train.tsv exists" in result.stderr
    assert (lines(tmp_path / "train.tsv"), lines(tmp_path / "answers.tsv")[0][0]) == (ROWS, "bb")


def test_the_gold_answers_to_the_same_questions_are_the_users(trained, tmp_path):
    gold = save(tmp_path / "deu.test.tsv", tsv([["bad", "gold", "N;PL"]]))
    with pytest.raises(FileExistsError):
        predict_file(trained, words="bad N;PL").write(tmp_path, gold)


def test_if_one_of_the_three_formats_is_refused_none_is_written(trained, tmp_path):
    first, *_, last = predict_file(trained, words="bad N;PL").write(tmp_path)
    book = openpyxl.load_workbook(last)
    book.active["C2"] = "corrected"
    book.save(last)
    with pytest.raises(FileExistsError, match=r"predictions\.xlsx has been changed"):
        predict_file(trained, words="lok N;PL").write(tmp_path)
    assert lines(first)[0][0] == "bad"


def test_notebook_10_refuses_a_users_workbook_before_it_trains(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = save(tmp_path / "mine.xlsx", USERS_FILES["rows.xlsx"])
    command = ["run", "10", "-p", "output_file", "mine.xlsx", "-p", "words", "bad N;PL"]
    with pytest.raises(SystemExit, match=r"mine\.xlsx exists.*--overwrite"):
        main([*command, "-p", "max_pairs", "9", "-p", "settings", "{epochs: 1}"])
    assert openpyxl.load_workbook(book).active.max_row == 1001
    assert not Path("results/models").exists()

    trained.save("model")
    save(tmp_path / "results/10_predict.json", USERS_FILES["notes.json"])
    main([*command, "-p", "model_file", "model", "--overwrite"])
    assert openpyxl.load_workbook(book).active.max_row == 2


@pytest.mark.parametrize(
    "name",
    ["report.html", "report/10_predict.html", "notebooks/10_predict.ipynb", "10_predict.json"],
)
def test_run_refuses_a_users_file_before_any_notebook_starts(tmp_path, capsys, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    path = save(tmp_path / name, '{"metadata": {}}')
    with pytest.raises(SystemExit, match=f"{path.name} exists"):
        main(["run", "00", "10", "-p", "output_dir", str(tmp_path), "-p", "n_best", "1"])
    assert "Running" not in capsys.readouterr().out


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A folder in which release 0.2.0 ran a sweep, some notebooks, and a script of hardattn.runs.

    In the archive, the folder's own path is replaced by FOLDER. To keep the archive small, the
    sweep's models, the notebooks' cells and one chapter of the report are empty.
    """
    with zipfile.ZipFile(Path(__file__).with_name("outputs-0.2.0.zip")) as archive:
        archive.extractall(tmp_path)
    metrics = tmp_path / "results/10_predict.json"
    metrics.write_bytes(metrics.read_bytes().replace(b"FOLDER", os.fsencode(tmp_path.as_posix())))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def copies(folder):
    return {path.read_bytes() for path in folder.rglob("*.earlier-*")}


def test_a_model_that_was_saved_without_its_combining_marks_is_reused(released):
    data = load_data("", train_file="कुताब.tsv")
    [old] = released.glob("script/models/*/*.safetensors")
    _, path = train_or_reuse(data, OLD_SETTINGS, output_dir="script")
    assert (data.name, old.stem, path.resolve()) == ("कुताब", "क-त-ब", old)


def test_a_released_script_runs_again_and_doubtful_files_are_kept(trained, released):
    files = [path for path in Path("script").rglob("*.*") if "models" not in path.parts]
    before = {path.read_bytes() for path in files}
    predictions = predict_file(trained, "a.trn")
    means = sweep_means(read_sweep("results/grid")) + 1
    with pytest.warns(UserWarning, match="kept as"):  # noqa: PT031
        predictions.write("script")
        for suffix in ("tsv", "jsonl", "xlsx"):
            predictions.write("script", f"script/mine.{suffix}")
        for suffix in ("csv", "tex"):
            export_table(means, f"script/means.{suffix}")
            export_table(means.T, f"script/meansT.{suffix}")
        write_metrics("script", "custom", x=2)
    assert copies(released) == before
    assert before.isdisjoint(path.read_bytes() for path in files)


def test_released_notebooks_and_sweeps_replace_their_outputs_without_copies(released, capsys):
    main(["sweep", "grid.yaml"])
    assert "2 finished before, 0 to do" in capsys.readouterr().out
    [model] = released.glob("script/models/*/*.safetensors")
    given = {
        "train_file": "कुताब.tsv",
        "model_file": str(model),
        "output_file": "out.tsv",
        "n_best": 1,
    }
    main(["run", "00", "10", "-y", json.dumps(given)])
    assert json.loads(Path("results/10_predict.json").read_bytes())["data"] == "कुताब"
    assert not copies(released)
