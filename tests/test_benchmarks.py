"""Each script of benchmarks/ runs to its end at a toy size. No time or score is checked."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from helpers import ROOT
from sheets import lines, save, tsv

import hardattn
from hardattn.dataset import select_rows

ALIGNED = "p a t e r\tf a d e r\nt r e s\tθ r i -\nn o k t\tn a - t\n"
SMALL_LIMITS = SimpleNamespace(
    MAX_FILE_BYTES=99, MAX_CELL_CHARACTERS=9, MAX_CELLS=9, MAX_ALPHABET=9, MAX_SWEEP_RUNS=9
)
FEW_TIMINGS = {"_WORDS": 2, "_ROWS": 5, "_OPENINGS": 1, "_MOST_STEPS": 1}
TRIALS = [("sheets", "german-nouns", "quick", ("autoregressive",), (15, 8)), ("low", "cmudict")]
# Each script has its arguments, the constants that make it small, and a part of its last line.
RUNS = {
    "accuracy": ("cmudict --seeds 0 1 --keep .", {}, "ensemble of 2"),
    "alignments": ("--decoders position", {}, "`german-nouns` | `position`"),
    "checking": (".", {"TRIALS": TRIALS, "_ROUNDS": 1, "_CHECKS_PER_ROUND": 2}, "mean"),
    "efficiency": ("", {"_SQUARE": 8, "_ROUNDS": 1}, "`german-nouns`"),
    "efforts": ("--corpus cmudict --rounds 1 --efforts standard", {}, "hardattn standard"),
    "explorer_speed": ("", FEW_TIMINGS, "only opening 5 rows"),
    "exported_model": ("--decoders position", {"_WORDS": 2, "_ROUNDS": 1}, "`position`"),
    "fit_prior": (".", {}, "WEIGHTS"),
    "fit_confidence": (".", {"TRIALS": TRIALS}, "WEIGHTS_WITHOUT_EXPERIENCE"),
    "forgetting": ("german-nouns DAT", {}, "new dev rows"),
    "human_alignments": (". --families french", {}, "default"),
    "limits": ("", {"limits": SMALL_LIMITS}, "sweep"),
    "live_page": ("--decoders position", {"_WORDS": 2}, "`position`"),
    "pipes": ("--lines 3 --rounds 1", {"_LEXICON": Path("lexicon.tsv")}, "3 lines"),
    "planted_typos": ("", {}, "| all | 1 |"),
    "reduplication": ("--seeds 0", {"TRAINING_STEMS": 5, "TEST_STEMS": 2}, "whole stem"),
    "rules": ("german-nouns", {}, "`write_grammar`"),
    "scaling": ("20", {"_SYMBOLS": 40, "_SHORT_PAIRS": 2, "_LONGEST": 30}, "`soft`"),
    "search_speed": ("german-nouns model.safetensors", {"_ROUNDS": 1}, "`autoregressive`"),
    "side_by_side": ("--pairs 5 --rounds 1", {}, "default"),
    "teaching": ("cmudict", {}, "`fit` | second"),
    "training_speed": ("cmudict --epochs 1", {}, "`soft`"),
}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


def small_corpus(name, load=hardattn.load_corpus):
    """About 50 rows of each split of a bundled corpus."""
    corpus = load(name)
    splits = corpus.train, corpus.dev, corpus.test
    return type(corpus)(*(select_rows(s, range(0, len(s), len(s) // 50)) for s in splits))


@pytest.fixture
def _toy_files(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained.save("model.safetensors")
    save(tmp_path / "lexicon.tsv", tsv(lines(ROOT / "data/cmudict/train.tsv")[:20]))
    for family in ("bulgarian", "germanic", "french", "romance", "dutch", "sinitic"):
        for split in ("train", "test"):
            save(tmp_path / f"{family}_{split}.tsv", ALIGNED)


def test_every_script_is_run():
    # peer_yoyodyne.py is a part of efforts.py that needs yoyodyne's own environment.
    parts = "peer_yoyodyne", "confidence_trials"
    assert {path.stem for path in ROOT.glob("benchmarks/*.py")} == {*RUNS, *parts}


@pytest.mark.usefixtures("_toy_files", "short_training")
@pytest.mark.parametrize("name", RUNS)
def test_a_script_runs(name, monkeypatch, capsys):
    pytest.importorskip("resource", reason="The scripts measure memory as on Linux and macOS.")
    arguments, constants, ending = RUNS[name]
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(hardattn, "load_corpus", small_corpus)
    monkeypatch.setattr("hardattn.training.fine_tuning.recipe._FEWEST_STEPS", 10)
    monkeypatch.setattr("resource.setrlimit", lambda *_: None)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # This puts back what side_by_side.py removes.
    monkeypatch.setattr(sys, "argv", [name, *arguments.split()])
    script = import_module(name)
    for constant, value in constants.items():
        if constant == "TRIALS":
            value = [script.Trial(*trial) for trial in value]
        monkeypatch.setattr(script, constant, value)
    if hasattr(script, "ProcessPoolExecutor"):  # Another process would not see these patches.
        monkeypatch.setattr(script, "ProcessPoolExecutor", lambda *_, **__: ThreadPoolExecutor(1))
    script.main()
    torch.set_num_threads(1)  # efficiency.py ends on two threads.
    assert ending in capsys.readouterr().out.splitlines()[-1]
