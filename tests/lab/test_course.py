import re
from itertools import pairwise

import nbformat
import numpy as np
import pytest
from helpers import ROOT

from hardattn import evaluate
from hardattn.course import check, show_source, toy_task, train_toy
from hardattn.lab.course.exercises import EXERCISES

LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def exercises(path):
    """Each exercise's name, its cell as handed out, and the solution in the cell after it."""
    cells = nbformat.read(path, 4).cells
    for cell, after in pairwise(cells):
        if "exercise" in cell.metadata.get("tags", []):
            [solution] = re.findall(r"<details>.*```python\n(.*)```", after.source, re.DOTALL)
            yield re.search(r"check\((\w+)\)", cell.source)[1], cell.source, solution


ALL = {name: texts for path in LESSONS for name, *texts in exercises(path)}


def defined(name, code):
    scope = {"check": check}
    exec(code, scope)
    return scope[name]


def named(name, function):
    function.__name__ = name
    return function


def test_every_lesson_has_exercises_and_every_exercise_a_lesson():
    counts = {path.stem[:2]: len(list(exercises(path))) for path in LESSONS}
    assert all(2 <= count <= 3 for number, count in counts.items() if number not in ("01", "10"))
    assert ALL.keys() == EXERCISES.keys()


@pytest.mark.parametrize("name", ALL)
def test_the_solution_passes_and_wrong_answers_do_not(name):
    handed_out, solution = (defined(name, code) for code in ALL[name])
    assert check(solution)
    assert check(handed_out).outcome == "unsolved"
    first = solution(*next(EXERCISES[name]())[0])

    def slightly_off(*arguments):
        answer = solution(*arguments)
        return answer[:-1] if isinstance(answer, str) else answer * 1.001

    for wrong in (slightly_off, lambda *_: first, lambda *_: None, lambda *_: 1 / 0):
        assert check(named(name, wrong)).outcome == "wrong"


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


@pytest.mark.parametrize("folder", ["notebooks", "tests/released/notebooks"])
def test_every_name_that_a_lesson_shows_exists(folder):
    cells = [c for path in (ROOT / folder).glob("*.ipynb") for c in nbformat.read(path, 4).cells]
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


@pytest.mark.parametrize(("task", "learnt"), [("suffix", True), ("reduplication", False)])
def test_a_suffix_carries_over_to_longer_words_and_reduplication_does_not(task, learnt):
    words = toy_task(task, syllables=5)
    found = train_toy(task, "autoregressive").nbest(words.sources, n=1)
    accuracy = evaluate([best for [best] in found], words.targets).accuracy
    assert accuracy > 0.9 if learnt else accuracy < 0.1
