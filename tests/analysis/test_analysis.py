import numpy as np
import pytest
from helpers import EDIT_DECODERS, plurals, random_model, with_settings
from numpy.testing import assert_allclose

from hardattn import Action, Lattice, RawDataset, Transducer, audit, evaluate
from hardattn.analysis.alignments import each_lattice, most_ambiguous
from hardattn.analysis.edits import Edit, EditStep, edit_steps, expected_edits, first_divergence
from hardattn.analysis.precedents import Precedents
from hardattn.views import analyse_errors

POLICY = [0.1, 0.5, 0.2, 0.05, 0.15]
PLURAL = ["N", "PL"]
TINY = {"embedding_size": 12, "hidden_size": 24, "batch": 8}


def dataset(*rows):
    return RawDataset(*zip(*((list(s), list(t), tags) for s, t, tags in rows), strict=True))


@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_batched_lattices_are_those_of_single_pairs(decoder, tmp_path):
    model = random_model(tmp_path, dataset(("ab", "baaab", ["X"])), decoder=decoder)
    rows = [("abab", "bbaab", ["X"]), ("a", "", ["X"]), ("ba", "a", ["X"]), ("a", "z", ["X"])]
    found = dict(each_lattice(model, dataset(*rows)))
    for number, row in enumerate(rows):
        assert_allclose(found[number].log_forward, model.lattice(*row).log_forward)


@pytest.mark.filterwarnings("ignore:.*were cut at")
@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_verdicts_follow_the_exact_scores(decoder, tmp_path):
    model = with_settings(random_model(tmp_path, decoder=decoder), beam_search=False)
    sources = [list(word) for word in ("a", "b", "ab", "ba", "aab", "abb", "bab", "abab")]
    tags = [["X"]] * len(sources)
    greedy = [each.prediction for each in model.predict(sources, tags)]
    best = [top.prediction for [top] in model.nbest(sources, tags, n=1)]
    seen = set()
    for targets in (greedy, best, [["z"]] * len(sources)):
        rows = analyse_errors(model, RawDataset(sources, targets, tags)).rows
        gold, made = model.score(sources, targets, tags), model.score(sources, greedy, tags)
        assert_allclose(rows[["target_log_prob", "prediction_log_prob"]].T, [gold, made])
        same = [a == b for a, b in zip(targets, greedy, strict=True)]
        names = ["correct", "unreachable", "search error"]
        wanted = np.select([same, gold == -np.inf, gold > made], names, "model error")
        assert list(rows["verdict"]) == list(wanted)
        seen.update(wanted)
    assert seen >= set(names)


def test_any_listed_alternative_is_correct_as_in_evaluate(trained):
    data = dataset(("bad", "bade", PLURAL), ("bad", "bäder", PLURAL), ("kol", "kol", PLURAL))
    analysis = analyse_errors(trained, data)
    predictions = trained.predict(data.sources, data.features)
    score = evaluate(predictions, data.targets, data.sources, data.features)
    assert list(analysis.rows["verdict"]) == ["correct", "correct", "model error"]
    assert analysis.verdicts["correct"] == round(3 * score.accuracy)
    assert analysis.accuracy_by_length.to_numpy().tolist() == [[3, 3, 2 / 3]]
    confidence = np.exp(analysis.rows["prediction_log_prob"])
    table = analysis.calibration
    assert table["confidence"] @ table["rows"] == pytest.approx(confidence.sum())
    assert table["accuracy"] @ table["rows"] == pytest.approx(2)
    assert analysis.calibration_error >= abs(confidence.mean() - 2 / 3) - 1e-9


def test_a_comparison_names_what_was_fixed_and_broken(trained):
    data, early = plurals(20, seed=2), next(iter(trained.snapshots.values()))
    late, before = analyse_errors(trained, data), analyse_errors(early, data)
    gained = (late.rows["verdict"] == "correct") & (before.rows["verdict"] != "correct")
    assert gained.any()
    assert list(late.compare(before)["change"] == "fixed") == list(gained)
    assert list(before.compare(late)["change"] == "broken") == list(gained)
    assert set(late.compare(late)["change"]) == {"unchanged"}
    with pytest.raises(ValueError, match="same data"):
        late.compare(analyse_errors(trained, plurals(2)))


def test_expected_edits_read_each_source_symbol_and_write_each_target_symbol():
    counts = expected_edits(Lattice.from_policy(list("aba"), list("bbc"), POLICY))
    for side, wanted in (("reads", {"a": 2, "b": 1}), ("writes", {"b": 2, "c": 1})):
        for symbol, count in wanted.items():
            total = sum(n for edit, n in counts.items() if getattr(edit, side) == symbol)
            assert total == pytest.approx(count, abs=0.01)


def test_edit_counts_find_the_rule_and_the_tag_that_triggers_it(trained):
    data = plurals(40, seed=3)
    analysis = analyse_errors(trained, data)
    umlauts = sum(target.count("ä") for target in data.targets)
    assert analysis.edit_counts.set_index("edit")["count"]["a→ä"] == pytest.approx(umlauts, 0.1)
    per_row = analysis.edits_by_tag.set_index(["tag", "edit"])["per_row"]
    assert per_row["PL", "+r"] == pytest.approx(1, 0.1)
    assert ("SG", "+r") not in per_row


@pytest.mark.parametrize(
    ("gold", "predicted", "parting"),
    [
        ("bäd", "bad", ["a→ä", "keep a"]),
        ("bd", "bad", ["−a", "keep a"]),
        ("bade", "bad", ["+e", "stop"]),
        ("baden", "bade", ["+en", "+e"]),
        ("bon", "bad", ["ad→on", "keep a"]),
        ("bad", "bad", []),
    ],
)
def test_the_first_divergence_is_where_the_strings_part(gold, predicted, parting):
    policy = np.tile(POLICY, (5, 1, 1))
    policy[0] = np.eye(5)[Action.DELETE]
    paths = [
        edit_steps(Lattice.from_policy(list("bad"), list(word), policy))
        for word in (gold, predicted)
    ]
    steps = first_divergence(*paths) or ()
    assert list(map(str, steps)) == parting
    assert len({(step.i, step.j) for step in steps}) <= 1


def test_the_most_ambiguous_pair_is_a_likely_one(trained):
    data = dataset(("bad", "dkbol", PLURAL), ("bad", "bäder", PLURAL), ("kol", "koler", PLURAL))
    unlikely, *likely = (
        trained.lattice(*row).entropy
        for row in zip(data.sources, data.targets, data.features, strict=True)
    )
    assert unlikely > max(likely)
    assert most_ambiguous(trained, data) == 1 + np.argmax(likely)


def test_precedents_use_the_edit_and_the_most_alike_come_first(trained):
    train = dataset(
        ("kola", "koläer", PLURAL),
        ("bad", "bad", ["N", "SG"]),
        ("bod", "boder", PLURAL),
        ("lad", "läder", PLURAL),
    )
    precedents = Precedents(trained, train)

    def found(reads, writes, before=""):
        step = EditStep(0, 0, Action.SUBSTITUTION, Edit(reads, writes), before)
        return precedents.find(step, list("bad"), PLURAL, 5)

    assert found("a", "ä") == [3]  # In the first row, that is only a part of a→äer.
    assert sorted(found("", "er")) == [2, 3]
    assert found("a", "a", before="d") == [1]
    assert found("", "e") == found("k", "z") == found("a", "a", before="l") == []


def test_the_audit_ranks_planted_typos_first_and_lists_rare_items():
    clean = plurals(240)
    targets, features = list(clean.targets), list(clean.features)
    typos = [row for row, source in enumerate(clean.sources) if len(source) == 6][:3]
    for row in typos:
        targets[row] = ["d", "k", *targets[row]]
    features[0] = ["NN", features[0][1]]
    found = audit(
        RawDataset(clean.sources, targets, features), folds=2, settings=TINY | {"epochs": 10}
    )
    assert sorted(found.rows["row"]) == list(range(240))
    assert set(typos) <= set(found.rows["row"][:12])
    by_row = found.rows.set_index("row").loc[typos]
    assert list(by_row["suggestion"]) == ["".join(clean.targets[row]) for row in typos]
    assert found.rare.to_numpy().tolist() == [["tag", "NN", 1, [0]]]


def test_the_audit_never_judges_a_row_by_a_model_that_saw_it(monkeypatch):
    def questions(sources, features):
        return {(*source, *tags) for source, tags in zip(sources, features, strict=True)}

    seen, judged, fit, score = [], [], Transducer.fit, Transducer.score

    def noting_fit(model, data):
        seen.append(questions(data.sources, data.features))
        return fit(model, data)

    def noting_score(model, sources, targets, features):
        judged.append(questions(sources, features))
        return score(model, sources, targets, features)

    monkeypatch.setattr(Transducer, "fit", noting_fit)
    monkeypatch.setattr(Transducer, "score", noting_score)
    once = plurals(10)
    twice = RawDataset(once.sources * 2, once.targets * 2, once.features * 2)
    found = audit(twice, sample=16, settings=TINY | {"epochs": 1, "decoder": "position"})
    assert len(found.rows) == 16
    assert [a & b for a, b in zip(seen, judged, strict=True)] == [set()] * 3


def test_bad_input_is_refused_with_its_cause(trained):
    data, unlabelled = plurals(4), RawDataset([["a"]], None, [PLURAL])
    for call, message in [
        (lambda: audit(unlabelled), "data has no targets"),
        (lambda: audit(plurals(1)), "at least two different rows"),
        (lambda: audit(data, folds=1), "folds must be a whole number of at least 2"),
        (lambda: audit(data, settings="fast"), "settings must be a dict"),
        (lambda: analyse_errors(trained, RawDataset([], [])), "data is empty"),
        (lambda: analyse_errors(trained, data, train=unlabelled), "train has no targets"),
        (lambda: analyse_errors(None, data), "must be a Transducer"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
