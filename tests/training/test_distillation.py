"""Synthetic sources, and learning from what teachers answer to them."""

import numpy as np
import pytest
from helpers import DECODERS, plurals, resolved, tiny_settings

from hardattn import RawDataset, Transducer, evaluate
from hardattn.models.inputs import MAX_BATCH_COST
from hardattn.training import optimizer
from hardattn.training.distillation import stage as distillation
from hardattn.training.distillation.agreement import agreed_answers
from hardattn.training.distillation.teachers import Teacher, mirrored
from hardattn.training.synthetic import synthetic_sources


def synthetic(data):
    return synthetic_sources(data, 200, np.random.default_rng(0))


def test_words_are_spliced_at_a_common_symbol_and_never_grow_past_the_longest():
    data = RawDataset(map(list, ["abc", "xby", "pqrb", ""]))
    new, origins = synthetic(data)
    words = {"".join(word) for word in new.sources}
    assert words == {"abc", "xby", "pqrb", "", "aby", "xbc", "ab", "xb"}
    assert [word[-1:] for word in new.sources] == [data.sources[row][-1:] for row in origins]


def test_a_word_gets_new_tags_only_of_its_own_part_of_speech():
    tags = [["N", "SG"], ["N", "PL"], ["V", "PST"], []]
    new, _ = synthetic(RawDataset(map(list, "abcd"), None, tags))
    rows = {(*word, *tags) for word, tags in zip(new.sources, new.features, strict=True)}
    nouns = {(word, "N", number) for word in "ab" for number in ("SG", "PL")}
    assert rows == nouns | {("c", "V", "PST"), ("d",)}


@pytest.mark.parametrize(
    ("pairs", "changes", "taught"),
    [
        (100, {}, True),
        (1000, {}, False),
        (100, {"use_features": False}, False),
        (100, {"epochs": 75}, True),
        (100, {"epochs": 200}, True),
        (100, {"epochs": 50}, False),
        (100, {"decoder": "soft"}, False),
        (100, {"teachers": 0}, False),
        (1000, {"teachers": 2, "epochs": 5}, True),
        (100, {"effort": "quick"}, False),
        (1000, {"effort": "best"}, True),
        (1000, {"effort": "best", "epochs": 5, "decoder": "soft"}, True),
        (1000, {"effort": "best", "teachers": 0}, False),
    ],
)
def test_teachers_are_for_little_data_unless_the_run_is_short(tmp_path, pairs, changes, taught):
    settings = resolved(tmp_path, plurals(pairs), **{"epochs": None} | changes)
    assert bool(settings.teachers) == taught


@pytest.mark.parametrize("decoder", DECODERS)
def test_every_decoder_is_taught_within_its_epochs(tmp_path, decoder, capsys):
    settings = tiny_settings(tmp_path, decoder=decoder, teachers=2, epochs=3, verbose=True)
    model = Transducer(settings).fit(plurals(4), plurals(4, seed=1))
    assert [record.epoch for record in model.history] == [1, 2, 3]
    assert model.best_epoch > 1
    assert "100%" in capsys.readouterr().err
    assert Transducer.load(tmp_path / "tiny.safetensors").settings.teachers == 2


def test_a_single_epoch_has_no_teachers_and_records_none(tmp_path):
    with pytest.warns(UserWarning, match="teachers=4 needs at least 2 epochs"):
        model = Transducer(tiny_settings(tmp_path, teachers=4, epochs=1)).fit(plurals(8))
    assert model.settings.teachers == 0
    assert model.history == Transducer(tiny_settings(tmp_path, epochs=1)).fit(plurals(8)).history


def test_patience_ends_the_supervised_stage_and_distillation_still_follows(tmp_path):
    data = plurals(8)
    contrary = RawDataset(data.sources, [list("ooo")] * 8, data.features)
    options = {"epochs": 30, "evaluate_every": 1, "patience": 1, "dev_metric": "loss", "lr": 0.05}
    model = Transducer(tiny_settings(tmp_path, teachers=2, **options)).fit(data, contrary)
    alone = Transducer(tiny_settings(tmp_path / "alone", **options)).fit(data, contrary)
    assert len(alone.history) < model.best_epoch <= len(model.history) < 15
    assert [record.epoch for record in model.history] == list(range(1, len(model.history) + 1))


def test_the_model_learns_what_distinct_teachers_answer(tmp_path, monkeypatch):
    """The teachers are made to answer with a suffix that the real pairs hardly show."""
    weights = []

    def with_suffix(teachers, data, limit, new):
        weights.extend(network.head.output.weight.sum().item() for network, _ in teachers)
        assert [teacher.right_to_left for teacher in teachers] == [False, True, False]
        return [(*source, "r") for source in data.sources]

    monkeypatch.setattr(distillation, "agreed_answers", with_suffix)
    settings = tiny_settings(tmp_path, teachers=3, epochs=5, hidden_size=16, lr=0.03)
    model, new = Transducer(settings).fit(plurals(30)), plurals(30, seed=7)
    wanted = [[*source, "r"] for source in new.sources]
    assert len(set(weights)) == 3
    assert evaluate(model.predict(new.sources, new.features), wanted).accuracy > 0.8


def test_long_synthetic_sources_keep_their_batches_within_the_memory_limit(tmp_path, monkeypatch):
    """Short words get the beginnings of the one long word, and so outgrow their origins."""
    words = [["a"] * 80] + [["a"]] * 7
    cells, collate = [], optimizer.collate

    def counting(examples, device):
        cells.append(sum(example.copyable.size for example in examples))
        return collate(examples, device)

    monkeypatch.setattr(optimizer, "collate", counting)
    monkeypatch.setattr(distillation, "agreed_answers", lambda _, data, *rest: data.sources)
    settings = tiny_settings(tmp_path, teachers=2, use_features=False)
    Transducer(settings).fit(RawDataset(words, words))
    assert MAX_BATCH_COST / 2 < max(cells) <= MAX_BATCH_COST


def test_a_teacher_that_reads_right_to_left_answers_in_the_usual_direction(tmp_path):
    settings = tiny_settings(tmp_path, epochs=8, hidden_size=24, lr=0.03)
    model, new = Transducer(settings).fit(mirrored(plurals(120))), plurals(20, seed=7)
    teacher = Teacher(model.network, right_to_left=True)
    assert evaluate(list(map(list, teacher.answers(new, 20))), new.targets).accuracy > 0.8
    backwards = mirrored(new)
    wanted = model.score(backwards.sources, backwards.targets, new.features)
    assert teacher.scores(new) == pytest.approx(wanted)


def test_a_majority_wins_and_otherwise_the_highest_mean_probability():
    probabilities = {"x": 0.1, "y": 0.6, "z": 0.3}

    class Scripted:
        def __init__(self, said):
            self.said = said

        def answers(self, data, limit):
            return [None if letter == "-" else (letter,) for letter in self.said]

        def scores(self, data):
            return np.log([probabilities[letter] for [letter] in data.targets])

    teachers = [Scripted("xx--"), Scripted("xy--"), Scripted("yzz-")]
    answers = agreed_answers(teachers, RawDataset([["a"]] * 4), 9, {})
    assert answers == [("x",), ("y",), ("z",), None]


def test_teachers_tell_the_model_the_classes_of_a_sheets_lemmas(tmp_path, monkeypatch):
    """Hallucination redraws all but the last letter, so only a lemma tag can give the class."""
    lemmas = [f"{a}a{b}as" for a in "bdkl" for b in "bdkl"]
    prefix = {lemma: "ui"[number % 3 == 0] for number, lemma in enumerate(lemmas)}

    def cells(columns):
        rows = [(w, prefix[w] + w + end, ["V", end.upper()]) for w in lemmas for end in columns]
        return RawDataset(*([list(row[k]) for row in rows] for k in range(3)))

    accuracies = []

    def recording(teachers, data, limit, new):
        asked = cells("xyz")
        for teacher in teachers:
            said = [list(answer or "") for answer in teacher.answers(asked, limit)]
            accuracies.append(evaluate(said, asked.targets).accuracy)
        return data.sources

    monkeypatch.setattr(distillation, "agreed_answers", recording)
    options = {"teachers": 2, "epochs": 25, "hidden_size": 24, "lr": 0.03, "hallucination": 1.0}
    model = Transducer(tiny_settings(tmp_path, dropout=0.0, **options)).fit(cells("xyz"))
    assert accuracies[0] < 0.8
    assert accuracies[1] > 0.9
    assert model.checkpoint.vocabularies.features.symbols == ["V", "X", "Y", "Z"]
