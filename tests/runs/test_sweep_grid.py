"""Grid files, the runs that they stand for, and the tables of a sweep; no cluster is started."""

import csv
import subprocess
import sys

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from sheets import ROWS, save, tsv

from hardattn import load_corpus
from hardattn.cli.main import main
from hardattn.runs import export_table, read_sweep, sweep_means
from hardattn.runs.sweeps.export import as_csv
from hardattn.runs.sweeps.grid import read_grid
from hardattn.runs.sweeps.languages import read_languages, unpack
from hardattn.runs.sweeps.plan import plan_runs
from hardattn.runs.sweeps.table import SCORES
from hardattn.views import plot_sweep

OWN = "train_file: '{lang}.trn'\n"
NESTED_ALIASES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)
pytestmark = pytest.mark.filterwarnings("ignore:.*flatters")


@pytest.fixture
def grid(tmp_path):
    for name in ("no.trn", "nan.trn", "nan.dev"):
        save(tmp_path / name, tsv(ROWS))
    return lambda text: save(tmp_path / "grid.yaml", text)


def runs_of(grid_file):
    grid, folder = read_grid(grid_file), grid_file.parent
    return plan_runs(grid, read_languages(grid, folder), "")


def test_a_grid_is_the_product_of_its_lists_with_ensembles_after_their_members(grid):
    text = "languages: no\ndecoders: [fixed, lstm]\nsettings: {tau: [2, 3], lr: 1e-3}\n"
    runs = runs_of(grid(OWN + text + "seeds: [4, 5]\nensemble: true\nmix_decoders: true"))
    assert [run.system for run in runs if run.seed != 5] == [
        "fixed, tau=2",
        "fixed ×2, tau=2",
        "lstm",
        "lstm ×2",
        "fixed+lstm ×4, tau=2",
        "fixed, tau=3",
        "fixed ×2, tau=3",
        "fixed+lstm ×4, tau=3",
    ]
    assert [str(member) for member in runs[-1].members] == [
        f"no: {system}, seed {seed}" for system in ("fixed, tau=3", "lstm") for seed in (4, 5)
    ]
    assert runs[0].settings == {"tau": 2, "lr": 0.001}


def test_a_run_keeps_its_folder_when_the_grid_grows_but_not_when_its_model_would_change(grid):
    def folders(text):
        return {run.folder for run in runs_of(grid(OWN + text))}

    small = folders("settings: {lr: 0.1}")
    assert small < folders("settings: {lr: [0.2, 0.1]}\nseeds: [0, 1]")
    assert small == folders("settings: {lr: 0.1, threads: [2, 3]}")
    assert not small & folders("settings: {lr: 0.1}\nfull_training: false")
    assert not small & folders("settings: {lr: 0.1}\nmax_pairs: 2")


def test_a_pattern_finds_its_languages_and_not_their_dev_files(grid, tmp_path):
    for name in ("deu/deu.tsv", "deu/other.tsv", "a.tsv", "a.dev.tsv", "._a.tsv"):
        (tmp_path / "[1]" / name).parent.mkdir(parents=True, exist_ok=True)
        save(tmp_path / "[1]" / name, tsv(ROWS))
    for text, expected in {
        OWN: ["nan", "no"],
        "train_file: no.trn": ["no"],
        "train_file: '[1]/{lang}/{lang}.tsv'": ["deu"],
        "train_file: '[1]/{lang}.tsv'\ndev_file: '[1]/{lang}.dev.tsv'": ["a"],
    }.items():
        assert [run.language.name for run in runs_of(grid(text))] == expected


def test_a_worker_gets_a_named_corpus_without_the_test_targets(grid):
    [run] = runs_of(grid("corpora: toy-*"))
    data, corpus = unpack(run.language.packed), load_corpus("toy-harmony")
    assert (data.train, data.dev) == (corpus.train, corpus.dev)
    assert (data.test.sources, data.test.targets) == (corpus.test.sources, None)
    assert run.language.score(corpus.test.targets).accuracy == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a grid is a mapping"),
        ("seeds: [1]", "name some corpora"),
        ("corpus: cmudict", "Did you mean 'corpora'"),
        ("corpora: [cmudcit]", "Did you mean 'cmudict'"),
        ("corpora: cmudict\ndev_file: x", "need a train_file"),
        ("train_file: {lang}.trn", "single quotes around a value that starts with {lang}"),
        ("train_file: '{lang}.train'", "No file matches"),
        ("# für\n".encode("cp1252"), "is not UTF-8"),
        (OWN + "dev_file: '{lang}.dev'", "There is no file .*no.dev"),
        (OWN + "languages: [007]", r"languages must be a list of texts \(put numbers in quotes"),
        (OWN + "seeds: [0]\nseeds: [1]", "seeds is given again in line 3"),
        (OWN + "seeds: [1, 1]", "each once"),
        (OWN + "epochs: 3", "put it under settings"),
        (OWN + "settings: {hiden_size: 3}", "Did you mean 'hidden_size'"),
        (OWN + "settings: {dropout: [0.1, 2]}", "dropout must be a number"),
        (OWN + "settings: {seed: 3}", "list the seeds under seeds"),
        (OWN + "settings: {tau: 3}", "none of the decoders"),
        (OWN + "decoders: [lsmt]", "decoder must be one of"),
        (OWN + "ensemble: true", "two seeds or more"),
        (OWN + "mix_decoders: true", "two decoders or more"),
        (OWN + "score_test: maybe", "score_test must be True or False"),
        (OWN + "score_test: true", "has no test rows"),
        (OWN + "#" * 200_000, "larger than the limit of 200,000 bytes"),
        (OWN + "seeds: &self [*self]", "aliases expand the grid beyond the limit"),
        (OWN + NESTED_ALIASES, "aliases expand the grid beyond the limit"),
        (OWN + "seeds: " + "[" * 5000, "is not YAML"),
        (OWN + f"seeds: {list(range(5001))}", "limit of 10,000 runs"),
        (
            OWN + f"settings: {{epochs: &n {list(range(1, 999))}, batch: *n, hidden_size: *n}}",
            "limit of 10,000 runs",
        ),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_a_bad_grid_is_refused_before_anything_is_written(grid, tmp_path, text, message):
    with pytest.raises(SystemExit, match=message):
        main(["sweep", str(grid(text))])
    assert not (tmp_path / "results").exists()


def test_predictions_never_replace_an_input_file(grid, tmp_path):
    (tmp_path / "predictions").mkdir()
    save(tmp_path / "predictions/deu.tsv", tsv(ROWS))
    with pytest.raises(SystemExit, match="one of your input files"):
        main(["sweep", str(grid("train_file: predictions/{lang}.tsv\noutput_dir: ."))])


def test_a_scheduler_needs_dask_and_the_command_says_so(grid):
    program = (
        "import sys; sys.modules['dask'] = sys.modules['distributed'] = None\n"
        "from hardattn.cli.main import main; main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", program, "sweep", grid(OWN), "--scheduler", "unused"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert result.stderr.startswith("hardattn: --scheduler needs Dask")
    assert "pip install distributed" in result.stderr


@pytest.fixture
def results(tmp_path):
    """Languages with awkward names; the system b lacks one."""
    scores = [
        ("nan", "a_1", 0.5),
        ("nan", "a_1", 0.7),
        ("nan", "b ×2", 0.9),
        ("=1+$x^$", "a_1", 0.2),
        ("=1+$x^$", "b ×2", None),
    ]
    table = pd.DataFrame(scores, columns=["language", "system", "accuracy"])
    others = dict.fromkeys(SCORES[1:], 0.25)
    save(tmp_path / "results.csv", as_csv(table.assign(split="dev", status="finished", **others)))
    return read_sweep(tmp_path)


@pytest.fixture
def means(results):
    with pytest.warns(UserWarning, match="1 of 5 runs have no dev score"):
        return sweep_means(results)


def test_each_language_counts_once_and_a_system_that_lacks_one_has_no_mean(results, means):
    assert means["a_1"].to_dict() == pytest.approx({"nan": 60, "=1+$x^$": 20, "mean": 40})
    assert list(means["b ×2"].isna()) == [False, True, True]
    assert sweep_means(results, "edit_distance").loc["mean", "a_1"] == 0.25
    with pytest.raises(ValueError, match="score_test: true"):
        sweep_means(results, split="test")


def test_exports_keep_text_as_text(means, tmp_path):
    with export_table(means, tmp_path / "means.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["dev accuracy (%)", "a_1", "b ×2"],
            ["nan", "60.0", "90.0"],
            ["'=1+$x^$", "20.0", ""],
            ["mean", "40.0", ""],
        ]
    latex = export_table(means, tmp_path / "means.tex", decimals=1).read_text("utf-8")
    assert latex.splitlines()[2:8] == [
        r"dev accuracy (\%) & a\_1 & b $\times$2 \\",
        r"\midrule",
        r"nan & 60.0 & 90.0 \\",
        r"=1+\$x\textasciicircum \$ & 20.0 & -- \\",
        r"\midrule",
        r"mean & 40.0 & -- \\",
    ]
    with pytest.raises(ValueError, match="is not a table as `hardattn sweep` writes it"):
        read_sweep(tmp_path / "means.csv")


def test_the_figure_shows_every_score_and_marks_the_best(means):
    figure, ax = plt.subplots()
    assert plot_sweep(means, ax=ax) is ax
    figure.canvas.draw()
    assert [text.get_text() for text in ax.texts] == ["60.0", "20.0", "40.0", "90.0", "–", "–"]
    best = [text.get_text() for text in ax.texts if text.get_fontweight() == "bold"]
    assert best == ["20.0", "40.0", "90.0"]
    plt.close(figure)


def test_latex_escapes_every_label_and_keeps_whole_numbers(tmp_path):
    table = pd.DataFrame([[1, 0.5, "<a|b>"]], [("[x", "_")], ["n", "n", 7]).rename_axis("*")
    header, _, row = export_table(table, tmp_path / "t.tex").read_text("utf-8").splitlines()[2:5]
    assert header == r"{*} & n & n & 7 \\"
    assert row == r"('{[}x', '\_') & 1 & 0.50 & \textless{}a\textbar{}b\textgreater{} \\"
