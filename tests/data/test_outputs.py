"""An output replaces its own earlier version, and any other file only with overwrite=True."""

import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from sheets import lines, save, tsv, workbook

from hardattn.cli.main import main
from hardattn.runs import (
    export_table,
    predict_file,
    write_metrics,
)

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")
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


def test_an_output_that_the_log_does_not_list_is_the_users(trained, tmp_path):
    write(trained, path := tmp_path / "answers.jsonl", 1)
    (tmp_path / ".hardattn-outputs").unlink()
    with pytest.raises(FileExistsError, match="does not recognise it"):
        write(trained, path, 2)
