"""New bundles of tags, and the proportions that give their forms."""

import random

import numpy as np
import pytest
from helpers import plurals, resolved, tiny_settings

from hardattn import RawDataset, Transducer, evaluate
from hardattn.training.analogy import new_bundles, solutions
from hardattn.training.distillation.agreement import agreed_answers
from hardattn.training.synthetic import under_new_bundles

NUMBERS, CASES = {"SG": "", "PL": "ler"}, {"NOM": "", "ABL": "den", "LOC": "te", "GEN": "in"}
HELD_OUT = [("PL", "ABL")]
SHOWN = [(n, c) for n in NUMBERS for c in CASES if (n, c) not in HELD_OUT]


def nouns(count, cells=SHOWN, seed=0):
    rng, rows = random.Random(seed), []
    for row in range(count):
        stem, (number, case) = rng.choices("abkosu", k=rng.randint(2, 4)), cells[row % len(cells)]
        rows.append((stem, [*stem, *NUMBERS[number], *CASES[case]], ["N", number, case]))
    return RawDataset(*zip(*rows, strict=True))


@pytest.mark.parametrize(
    ("forms", "wanted"),
    [
        ("ev evler evden", {"evlerden", "evdenler"}),
        ("evin evlerin evden", {"evlerden"}),
        ("mache gemache machst", {"gemachst"}),
        ("kuol kuol kuolt", {"kuolt"}),
        ("amo amas amat", set()),
    ],
)
def test_a_proportion_makes_both_changes_unless_they_overlap(forms, wanted):
    assert {"".join(word) for word in solutions(*map(tuple, forms.split()))} == wanted


def test_a_new_bundle_completes_three_known_ones_and_keeps_the_order_of_tags():
    [(bundle, proportions)] = new_bundles(nouns(20)).items()
    assert bundle == ("N", "PL", "ABL")
    assert {each.base[2] for each in proportions} == {"NOM", "LOC", "GEN"}
    assert not new_bundles(nouns(20, SHOWN + HELD_OUT))
    assert not new_bundles(RawDataset([["a"]], [["a"]]))


def test_only_words_of_a_bundles_part_of_speech_are_given_it():
    data = nouns(7)
    data = RawDataset([*data.sources, ["z"]] * 2, None, [*data.features, []] * 2)
    new, origins = under_new_bundles(data, new_bundles(data), 60, np.random.default_rng(0))
    assert 30 < len(new) == len(origins) < 60
    assert ["z"] not in new.sources


def test_analogy_overrules_a_teacher_that_drops_an_affix():
    class Forgetful:
        def answers(self, data, limit):
            ends = (NUMBERS[n] + CASES[c] * ((n, c) in SHOWN) for _, n, c in data.features)
            return [(*source, *end) for source, end in zip(data.sources, ends, strict=True)]

        def scores(self, data):
            return np.log([0.9 if target == list("okler") else 1e-6 for target in data.targets])

    asked = RawDataset([list("ok")] * 2, None, [["N", "PL", "ABL"], ["N", "SG", "LOC"]])
    answers = agreed_answers([Forgetful()], asked, 20, new_bundles(nouns(20)))
    assert answers == [tuple("oklerden"), tuple("okte")]


@pytest.mark.parametrize(
    ("data", "changes", "teachers"),
    [
        (nouns(500), {}, 1),
        (nouns(500), {"effort": "quick"}, 0),
        (nouns(500), {"epochs": 5}, 0),
        (plurals(500), {}, 0),
    ],
)
def test_a_model_teaches_itself_only_if_analogy_finds_bundles(tmp_path, data, changes, teachers):
    assert resolved(tmp_path, data, **{"epochs": None} | changes).teachers == teachers


def test_a_model_learns_a_bundle_that_training_never_showed(tmp_path):
    options = {"teachers": 1, "epochs": 9, "hidden_size": 24, "embedding_size": 16, "batch": 16}
    model = Transducer(tiny_settings(tmp_path, **options)).fit(nouns(420))
    new = nouns(40, HELD_OUT, seed=1)
    assert evaluate(model.predict(new.sources, new.features), new.targets).accuracy > 0.9
