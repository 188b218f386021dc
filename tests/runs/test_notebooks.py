import hashlib
import json
import re
from importlib.metadata import version
from pathlib import Path

import nbformat
import papermill
import pytest
from helpers import ROOT, SMALL_RUN

from hardattn import Transducer, __version__, evaluate
from hardattn.dataset import content_hash
from hardattn.runs import (
    choose_example,
    load_data,
    load_model,
    predict_file,
    report_model,
    train_or_reuse,
    write_metrics,
)
from hardattn.runs import suite as runner
from hardattn.training import resuming

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
WITH_DATA = [*NOTEBOOKS[1:12], NOTEBOOKS[13]]


def metrics(folder, notebook):
    return json.loads((folder / f"{notebook}.json").read_text(encoding="utf-8"))


def outputs(path):
    return [o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", [])]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_has_parameters_and_no_outputs(path):
    common = {"corpus", "train_file", "output_dir"} if path in WITH_DATA else {"output_dir"}
    assert common <= papermill.inspect_notebook(str(path)).keys()
    assert outputs(path) == []


@pytest.mark.filterwarnings("ignore:Training never showed")
def test_the_suite_runs_every_notebook_and_reports_the_models_real_score(suite):
    folder, printed = suite
    assert {p.stem for p in folder.glob("*.json")} == {p.stem for p in NOTEBOOKS}
    saved = metrics(folder, "02_train_autoregressive")
    test = load_data("german-nouns", max_pairs=SMALL_RUN["max_pairs"]).test
    predictions = Transducer.load(saved["model_file"]).predict(test.sources, test.features)
    expected = evaluate(predictions, test.targets, test.sources, test.features)
    assert saved["test"] == vars(expected)
    assert str(expected) in printed
    assert str(folder / "report.html") in printed


def test_training_shows_a_full_bar_and_curves_and_the_explorer_reuses_its_model(suite):
    folder, _ = suite
    shown = [o.get("data", {}) for o in outputs(folder / "notebooks/02_train_autoregressive.ipynb")]
    assert any(data.get("text/plain", "").startswith("100%") for data in shown)
    assert any("image/png" in data for data in shown)
    assert "Reusing" in str(outputs(folder / "notebooks/06_explore_alignments.ipynb"))
    assert "Reusing" in str(outputs(folder / "notebooks/10_predict.ipynb"))


def test_every_run_records_what_it_takes_to_repeat_it(suite):
    folder, _ = suite
    for notebook in WITH_DATA:
        run = metrics(folder, notebook.stem)["run"]
        corpus = "cmudict" if notebook.stem.startswith("11") else "german-nouns"
        train = load_data(corpus, max_pairs=SMALL_RUN["max_pairs"]).train
        assert run["parameters"]["max_pairs"] == SMALL_RUN["max_pairs"]
        assert run["data"]["train"]["sha256"] == content_hash(train)
        assert run["versions"]["torch"] == version("torch")

    saved = metrics(folder, "02_train_autoregressive")
    file = (ROOT / "data/german-nouns/train.tsv").read_bytes()
    beside_model = json.loads(Path(saved["model_file"]).with_suffix(".run.json").read_bytes())
    for run in (saved["run"], beside_model):
        assert (run["seed"], run["settings"]) == (0, saved["settings"])
        assert run["data"]["train"]["file_sha256"] == hashlib.sha256(file).hexdigest()
        assert run["versions"]["hardattn"] == __version__


@pytest.mark.parametrize("path", WITH_DATA, ids=lambda path: path.stem)
def test_a_notebook_runs_alone_on_a_tiny_own_file(path, tmp_path):
    (tmp_path / "my words.tsv").write_text("nan\tn a n\n<b>\t$ b $\n007\tz z s\n", encoding="utf-8")
    parameters = {"train_file": "my words.tsv"}
    if "settings" in papermill.inspect_notebook(str(path)):
        parameters["settings"] = SMALL_RUN["settings"]
    papermill.execute_notebook(
        path, tmp_path / "out.ipynb", parameters, cwd=tmp_path, progress_bar=False
    )
    assert metrics(tmp_path / "results", path.stem)["data"] == "my-words"


def test_notebooks_that_run_side_by_side_give_the_same_scores(suite, tmp_path, capsys):
    given = SMALL_RUN | {"settings": SMALL_RUN["settings"] | {"threads": 2}}
    runner.run_notebooks([*NOTEBOOKS[2:4], NOTEBOOKS[10]], tmp_path, given)
    assert "Running 02_train_autoregressive, 03_train_fixed_tau ..." in capsys.readouterr().out
    for notebook in NOTEBOOKS[2:4]:
        assert (
            metrics(tmp_path, notebook.stem)["history"]
            == metrics(suite[0], notebook.stem)["history"]
        )
    assert "Reusing" in str(outputs(tmp_path / "notebooks/10_predict.ipynb"))


def test_a_model_is_reused_only_when_data_and_settings_match(tmp_path):
    def run(pairs=20, **changes):
        settings = SMALL_RUN["settings"] | {"verbose": False} | changes
        data = load_data("toy-harmony", max_pairs=pairs)
        path = train_or_reuse(data, settings, output_dir=tmp_path)[1]
        return path, path.stat().st_ino

    first = run()
    assert len({first[0], run(seed=1)[0], run(pairs=21)[0]}) == 3
    assert run() == first


@pytest.fixture
def files(tmp_path):
    (tmp_path / "train").write_text("".join(f"w{n}\tw {n}\n" for n in range(30)))
    (tmp_path / "other").write_text("o\tAH\n")
    return {"train_file": tmp_path / "train", "other": tmp_path / "other"}


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        ([], (24, 3, 3)),
        (["test_file"], (27, 3, 1)),
        (["dev_file"], (30, 1, 0)),
        (["dev_file", "test_file"], (30, 1, 1)),
    ],
)
def test_own_files_are_split_as_needed_and_read_like_the_training_file(files, given, sizes):
    data = load_data("", train_file=files["train_file"], **dict.fromkeys(given, files["other"]))
    assert (len(data.train), len(data.dev), len(data.test)) == sizes
    for name in given:
        assert getattr(data, name.removesuffix("_file")).targets == [["AH"]]


def test_a_typed_example_is_split_like_the_data():
    assert choose_example(load_data("cmudict"), "ox", "AA1 K S") == (
        ["o", "x"],
        ["AA1", "K", "S"],
        None,
    )
    nouns = load_data("german-nouns")
    assert choose_example(nouns, "Ei", tags="N;PL") == (["E", "i"], None, ["N", "PL"])
    with pytest.raises(ValueError, match="needs them too"):
        choose_example(nouns, "Ei")


def test_parameters_of_the_wrong_type_say_how_to_pass_them(files, tmp_path):
    data = load_data("toy-harmony")
    for call, message in [
        (lambda: choose_example(data, 7), "source must be text, not 7. Pass it with -r"),
        (lambda: load_data("cmudict", max_pairs="9"), "max_pairs must be a whole number"),
        (lambda: load_data("cmudict", dev_file="x"), "need a train_file"),
        (lambda: load_data("", train_file=files["other"]), "has no targets"),
        (lambda: load_data("", train_file="x", read_options={"column": 1}), "mean 'columns'"),
        (lambda: train_or_reuse(data, "{}", output_dir=tmp_path), "-y 'settings: {"),
        (lambda: train_or_reuse(data, {}, output_dir=tmp_path, full_training="true"), "True or"),
    ]:
        with pytest.raises(ValueError, match=re.escape(message)):
            call()


def test_metrics_are_strict_json(tmp_path):
    write_metrics(tmp_path, "run", log_prob=float("-inf"), word=["ä"])
    assert metrics(tmp_path, "run") == {"log_prob": None, "word": ["ä"]}


@pytest.mark.filterwarnings("ignore:Training never showed")
@pytest.mark.parametrize("change", [{"beam_search": True}, {"num_beams": 2}, {"threads": 2}])
def test_a_setting_that_does_not_affect_training_reuses_the_model(tmp_path, monkeypatch, change):
    data, settings = (
        load_data("toy-harmony", max_pairs=9),
        SMALL_RUN["settings"] | {"verbose": False},
    )
    _, path = train_or_reuse(data, settings, output_dir=tmp_path)
    monkeypatch.delattr(Transducer, "fit")
    model, same_path = train_or_reuse(data, settings | change, output_dir=tmp_path)
    assert same_path == path
    assert change.items() <= model.settings.as_documented().items()


@pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")
def test_the_scores_of_interrupted_training_are_marked_everywhere(tmp_path, monkeypatch, capsys):
    def stop(*_, **__):
        raise KeyboardInterrupt

    def train_and_report(_notebook, executed, *_):
        model, path = train_or_reuse(data, SMALL_RUN["settings"], output_dir=tmp_path)
        report_model(model, path, data, output_dir=tmp_path, notebook=notebook.stem)
        nbformat.write(nbformat.v4.new_notebook(), executed)

    data, notebook = load_data("toy-harmony", max_pairs=9), NOTEBOOKS[2]
    monkeypatch.setattr(runner, "execute", train_and_report)
    with monkeypatch.context() as stop_button:
        stop_button.setattr("hardattn.transducer.in_notebook", lambda: True)
        stop_button.setattr(resuming, "write_atomically", stop)  # This is called after each epoch.
        report = runner.run_notebooks([notebook], tmp_path, {})
    saved = metrics(tmp_path, notebook.stem)
    assert saved["finished"] is False
    assert capsys.readouterr().out.count("(training unfinished): accuracy") == 3
    assert "(training unfinished)" in report.read_text("utf-8")

    with pytest.warns(UserWarning, match="is unfinished"):
        predictions = predict_file(load_model(saved["model_file"]), words="ev N;PL")
    write_metrics(tmp_path, "later", data=predictions.name, model_file=saved["model_file"])
    assert metrics(tmp_path, "later")["finished"] is False

    runner.run_notebooks([notebook], tmp_path, {})
    assert metrics(tmp_path, notebook.stem)["finished"] is True
    assert "unfinished" not in report.read_text("utf-8")


def test_two_projects_of_one_name_never_get_each_others_record(tmp_path):
    small, large = (load_data("toy-harmony", max_pairs=pairs) for pairs in (5, 9))
    write_metrics(tmp_path, "small", data=small)
    assert metrics(tmp_path, "small")["data"] == "toy-harmony"
    assert metrics(tmp_path, "small")["run"]["data"]["train"]["rows"] == 5
    with pytest.warns(UserWarning, match="pass the result itself"):
        write_metrics(tmp_path, "large", data=large.name)
    assert metrics(tmp_path, "large") == {"data": "toy-harmony"}


@pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")
def test_a_name_stands_for_the_callers_project_or_predictions(trained, tmp_path):
    data = load_data("german-nouns", max_pairs=3)
    assert type(data.name) is str
    write_metrics(tmp_path, "data", data=data.name)
    predictions = predict_file(trained, sample_of=data)
    write_metrics(tmp_path, "answers", data=predictions.name)
    assert list(metrics(tmp_path, "data")["run"]["data"]) == ["train", "dev", "test"]
    assert list(metrics(tmp_path, "answers")["run"]["data"]) == ["train", "dev", "test", "input"]
