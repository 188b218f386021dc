import json
import re
from itertools import pairwise

import nbformat
import numpy as np
import papermill
import pytest
import torch
from helpers import ROOT
from kept_toys import train_toy

from hardattn import MultiheadAttention, evaluate
from hardattn.course import check, show_source, solution, toy_task
from hardattn.course.checking import EXERCISES

LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def exercises(path):
    """Each exercise's name, its cell as handed out, and the solution in the cell after it."""
    cells = nbformat.read(path, 4).cells
    for cell, after in pairwise(cells):
        if "exercise" in cell.metadata.get("tags", []):
            pattern = r"(?:<details>.*```python|@solution.*?)\n(.*?)(?:```|\Z)"
            [solved] = re.findall(pattern, after.source, re.DOTALL)
            yield re.search(r"check\((\w+)\)", cell.source)[1], cell.source, solved


ALL = {name: texts for path in LESSONS for name, *texts in exercises(path)}
# The solutions of 12 use what its earlier cells define.
GIVEN = {"check": check, "torch": torch, "nn": torch.nn, "MultiheadAttention": MultiheadAttention}
GIVEN |= {"SOS": 0, "EOS": 1, "DELETE": 0, "COPY_SHIFT": 1, "COPY": 2, "SUBSTITUTE": 3}
# Each likely mistake is a change to the solution: the exercise, the right text and the wrong one.
MISTAKES = [
    ("path_probability", "np.prod", "np.sum"),
    ("count_paths", "ways[m + 2, n]", "ways[m + 1, n]"),
    ("delete_posterior", " / beta[0, 0]", ""),
    ("delete_posterior", "beta[i + 1, j]", "beta[i, j]"),
    ("lattice_size", "len(x) + 2", "len(x) + 1"),
    ("share_seen", "in test) / len(test)", "in set(test)) / len(set(test))"),
    ("replay", 'not in ("Copy", "Insertion")', '!= "Insertion"'),
    ("log_add", "max(a, b) + np.log(1 + np.exp(-abs(a - b)))", "np.log(np.exp(a) + np.exp(b))"),
    ("smallest_tau", "np.ceil", "np.floor"),
    ("actions_taken", "(True) + 1", "(True)"),
    ("chance_of_a_mix", " - (1 - p) ** places", ""),
    ("slots_to_compute", "n + 1", "n"),
    ("settled_cell", "(1 - keep)", "keep"),
    ("expected_actions", "np.cumprod(stay)", "np.array(stay)"),
    ("expected_insertions", ":, 4]", ":, 3]"),
    ("left_after_ban", "* (1 - posterior)", "- posterior"),
    ("kind_of_error", "target > prediction", "target < prediction"),
    ("overconfidence", "return (", "return abs("),
    ("ensemble_log_prob", "np.log(np.mean(np.exp(log_probs)))", "np.mean(log_probs)"),
    ("sign_test", "abs(2 * k - n)", "2 * k - n"),
    ("swap_test", ">= abs", "> abs"),
    ("attention_weights", " / q.shape[1] ** 0.5", ""),
    ("attention_weights", "dim=-1", "dim=0"),
    ("split_heads", ".permute(1, 2, 0, 3)", ".reshape(states.shape[1], heads, len(states), -1)"),
    ("insertion_probability", "sum(", "(lambda ps: max(ps, default=0))("),
    ("accuracy_in_top", "[:k]", "[: k + 1]"),
    ("errors_found", "sorted(probabilities)", "probabilities"),
    ("links_of_row", 's + (a != "-")', "s + 1"),
    ("paths_for_links", "3**m", "2**m"),
    ("link_f1", "(len(found) + len(gold))", "len(gold) / 2"),
    ("suffix_rule", "lemma[shared:]", '""'),
    ("classes_that_fit", "all(", "any("),
    ("make_vocabulary", "sorted(set(", "list(dict.fromkeys("),
    ("to_ids", ', "EOS"]', "]"),
    ("Encoder", "batch_first=True, ", ""),
    ("Encoder", "size, batch_first=True, bidirectional=True", "2 * size, batch_first=True"),
    ("Encoder", "self.linear(outputs)", "outputs"),
    ("Decoder", "size, batch_first=True", "size // 2, batch_first=True, bidirectional=True"),
    ("Decoder", "self.lstm(self.embedding(written))[0]", "self.embedding(written)"),
    (
        "masked_policy",
        "logits.masked_fill(forbidden, -torch.inf).log_softmax(dim=-1)",
        "logits.log_softmax(dim=-1).masked_fill(forbidden, -torch.inf)",
    ),
    ("select_arcs", "None, 1:, None", "None, :-1, None"),
    ("forward_algorithm", "logsumexp(dim=0)", "max()"),
    ("forward_algorithm", "alpha[rows, columns - 1]", "alpha[rows, columns - 1].item()"),
    ("to_ids", "[vocabulary[symbol] for", "[float(vocabulary[symbol]) for"),
    ("Decoder", "(written))[0]", "(written))[0].squeeze()"),
    ("masked_policy", ".log_softmax(dim=-1)", ".softmax(dim=-1).log()"),
    ("forward_algorithm", "logsumexp(dim=0)", "double().exp().sum().log()"),
    ("forward_algorithm", "arcs[i - 1, j, 0:1]", "arcs[i - 1, j, 0].item() + torch.zeros(1)"),
    ("greedy_decode", "column < SUBSTITUTE + ids", "column < SUBSTITUTE"),
    ("greedy_decode", "written[1:]", "torch.tensor(written[1:])"),
    ("train_epoch", "optimizer.zero_grad()", ""),
    ("train_epoch", "-model(", "model("),
    ("greedy_decode", "written[1:]", "written"),
    ("greedy_decode", "column != COPY and ", ""),
    ("OtherEncoder", " + self.position(from_end)", ""),
]


def defined(name, code):
    scope = dict(GIVEN)
    exec(code, scope)
    return scope[name]


def named(name, function):
    function.__name__ = name
    return function


def test_every_lesson_has_exercises_and_every_exercise_a_lesson_and_a_mistake():
    assert all(len(list(exercises(path))) >= 2 for path in LESSONS)
    assert ALL.keys() == EXERCISES.keys() == {name for name, _, _ in MISTAKES}


@pytest.mark.parametrize("name", ALL)
def test_the_solution_passes_and_other_answers_do_not(name):
    handed_out, solved = (defined(name, code) for code in ALL[name])
    assert check(solved)
    assert check(handed_out).outcome == "unsolved"
    for wrong in (lambda *_: None, lambda *_: 1 / 0):
        assert check(named(name, wrong)).outcome == "wrong"


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(("name", "right", "wrong"), MISTAKES)
def test_a_likely_mistake_gets_feedback_that_shows_a_difference(name, right, wrong):
    verdict = check(defined(name, ALL[name][1].replace(right, wrong)))
    assert verdict.outcome == "wrong"
    assert " raised " not in verdict.message
    assert not re.search(r"(?:gave|it is) (.+), but should (?:give|be) \1\.$", verdict.message)


def test_a_solution_replaces_only_an_answer_that_is_not_right(monkeypatch):
    def ours():
        return named("paths_for_links", lambda m: 3**m)

    for answer, is_kept in [(ours(), True), (named("paths_for_links", lambda m: ...), False)]:
        monkeypatch.setitem(globals(), "paths_for_links", answer)
        chosen = solution(ours())
        assert (chosen is answer) == is_kept
        assert check(chosen)


def test_the_students_own_model_learns(tmp_path):
    papermill.execute_notebook(LESSONS[12], None, {"passes": 4}, cwd=tmp_path, progress_bar=False)
    scores = json.loads((tmp_path / "results/12_build_your_own.json").read_bytes())["dev_accuracy"]
    assert min(scores["your model"], scores["other encoder"]) > 0.5 > scores["always -en"]


def test_the_bibliography_has_every_work_that_is_cited():
    listed = (ROOT / "notebooks/bibliography.md").read_text("utf-8")
    files = [*LESSONS, *ROOT.glob("docs/*.md"), *ROOT.glob("hardattn/**/*.py")]
    citation = r"([A-Z][a-zý]+(?: and [A-Z][a-zć]+| et al\.)) \(?(\d{4}[ab]?)"
    cited = {" ".join(c) for file in files for c in re.findall(citation, file.read_text("utf-8"))}
    assert len(cited) > 20
    assert {work for work in cited if f"- {work}." not in listed} == set()


def test_a_verdict_shows_the_case_that_failed():
    verdict = check(named("smallest_tau", lambda m, n: -(-n // m)))
    assert repr(verdict) == "✗ smallest_tau(1, 6) gave 6, but should give 2."
    with pytest.raises(ValueError, match="mean 'smallest_tau'"):
        check(named("smalest_tau", lambda m, n: 1))


def test_the_source_shown_is_the_librarys_own():
    shown = show_source("lattice.plain.forward").data.removeprefix("```python\n").strip("`")
    assert shown in (ROOT / "hardattn/lattice/plain.py").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="no function or class"):
        show_source("lattice.plain.sideways")


def test_every_name_that_a_lesson_shows_exists():
    cells = [cell for path in LESSONS for cell in nbformat.read(path, 4).cells]
    names = {name for cell in cells for name in re.findall(r'show_source\("(.+?)"', cell.source)}
    assert names
    for name in names:
        assert re.search(rf"(def|class) {name.split('.')[-1]}\b", show_source(name).data)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "sufix"}, "task must be one of 'suffix', 'reordering'"),
        ({"count": -1}, "count must be a whole number of at least 0"),
        ({"count": "5"}, "not the text '5'"),
        ({"syllables": -2}, "syllables must be a whole number"),
        ({"seed": [1]}, "seed must be a whole number"),
    ],
)
def test_a_toy_task_refuses_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        toy_task(**{"task": "suffix"} | arguments)


def test_only_a_non_autoregressive_model_mixes_two_answers():
    mixed = {
        decoder: np.exp(
            train_toy("two answers", decoder).score(["kalo"] * 2, ["gekalon", "bekalot"])
        )
        for decoder in ("autoregressive", "position")
    }
    assert mixed["autoregressive"].sum() < 0.1 < 0.4 < mixed["position"].sum()


@pytest.mark.parametrize("decoder", ["autoregressive", "soft"])
@pytest.mark.parametrize("task", ["suffix", "reordering", "reduplication"])
def test_the_toys_show_what_their_lesson_says(task, decoder):
    model = train_toy(task, decoder)

    def accuracy(syllables):
        words = toy_task(task, syllables=syllables)
        found = model.nbest(words.sources, n=1)
        return evaluate([best for [best] in found], words.targets).accuracy

    assert accuracy(3) > 0.7
    if decoder == "soft" or task == "reduplication":
        assert accuracy(5) < 0.3
    elif task == "suffix":
        assert accuracy(5) > 0.9


def test_the_pointer_repeats_longer_words_than_training_showed():
    model = train_toy("reduplication", "autoregressive", pointer=True)
    words = toy_task("reduplication", syllables=5)
    assert evaluate(model.predict(words.sources), words.targets).accuracy > 0.9
