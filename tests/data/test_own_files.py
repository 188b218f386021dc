"""From a user's file, through a tiny model, to predictions."""

import json
import os
import subprocess
import sys
import unicodedata
import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import plurals, tiny_settings
from sheets import HEADER, ROWS, as_csv, lines, save, tsv, workbook

from hardattn import Transducer, evaluate, load_corpus, read_dataset
from hardattn.data import shared_tasks
from hardattn.runs import load_data, predict_file, train_or_reuse

QUICK = {"epochs": 1, "hidden_size": 8, "embedding_size": 8, "verbose": False}
BY_HEART = {
    "epochs": 60,
    "hidden_size": 24,
    "batch": 16,
    "lr": 0.03,
    "dropout": 0,
    "symbol_dropout": 0,
    "hallucination": 0,
}


@pytest.fixture
def fit(tmp_path):
    def fit(content, settings=None, **options):
        data = read_dataset(save(tmp_path / "train", content), **options)
        changes = {"use_features": data.features is not None, "overwrite": True} | (settings or {})
        return Transducer(tiny_settings(tmp_path, **changes)).fit(data)

    return fit


def same_weights(one, other):
    pairs = zip(one.network.parameters(), other.network.parameters(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


def best(model, words):
    return list(predict_file(model, words=words).table()["prediction"])


def test_a_messy_file_trains_the_same_model_as_the_clean_one(fit):
    rows = [["Nouns"], [], [" LEMMA", "Form ", "tags", ""], *([*row, "", ""] for row in ROWS)]
    clean = fit(tsv(ROWS))
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert same_weights(clean, fit(as_csv(rows, ";").encode("cp1252")))
    assert same_weights(clean, fit(workbook(words=rows)))
    assert not same_weights(clean, fit(tsv(ROWS).replace("Mäuse", "Mäusen")))


def test_nfd_and_nfc_give_the_same_model_and_scores(fit):
    composed = fit(tsv(ROWS))
    with pytest.warns(UserWarning, match="changed 2 of 3 targets"):
        decomposed = fit(unicodedata.normalize("NFD", tsv(ROWS)))
    assert same_weights(composed, decomposed)
    score = composed.score(["Maus"], ["Mäuse"], ["N;PL"])
    assert np.isfinite(score)
    assert decomposed.score(["Maus"], ["Ma\u0308use"], ["N;PL"]) == score


@pytest.mark.filterwarnings("ignore:.*differs from the published", "ignore:.*flatters")
def test_a_shared_task_is_not_normalised_and_is_echoed_byte_for_byte(tmp_path, monkeypatch):
    monkeypatch.setenv("HARDATTN_DATA", str(tmp_path))
    rows = [["e\u0301é", " V;NOM(1,SG) ", "e\u0301éa"], ["a  b\u00a0", "V; PST", "ab\u200e"]]
    for file in shared_tasks.shared_corpora()["sigmorphon2023/tur"][0]:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        save(tmp_path / file, tsv(rows))
    with pytest.warns(UserWarning, match="changed 1 of 2 targets"):
        assert load_corpus("sigmorphon2023/tur", normalize="NFC").train.sources[0] == list("éé")
    model, _ = train_or_reuse(load_data("sigmorphon2023/tur"), QUICK, output_dir=tmp_path)
    assert "\u0301" in model.network.vocabularies.source

    covered = save(tmp_path / "covered", tsv(row[:2] for row in rows))
    [written] = predict_file(model, covered).write(tmp_path, tmp_path / "out.tsv")
    assert [line[:2] for line in lines(written)] == [row[:2] for row in rows]
    assert {len(line) for line in lines(written)} == {3}


@pytest.mark.parametrize("normalize", ["NFC", None])
def test_hangul_is_jamo_inside_and_syllables_in_the_output(fit, normalize):
    model = fit("가다\t간다\n보다\t본다\n", BY_HEART, normalize=normalize)
    assert list(model.lattice("가다", "간다").target) == list(unicodedata.normalize("NFD", "간다"))
    assert best(model, "가다\n보다") == ["간다", "본다"]


def test_odd_words_are_text_from_file_to_output_even_in_the_c_locale(tmp_path):
    words = ["null", "nan", "None", "NA", "007", '"a', "#", "_", "<unk>", "<s>", "t͡ʃ", "AH0", "=x"]
    rows = [[word, f"{word} ə"] for word in words]
    save(tmp_path / "train.csv", as_csv(rows))
    save(tmp_path / "words.txt", "\n".join(words))
    program = f"""
from hardattn import Transducer, make_settings, read_dataset
from hardattn.runs import load_model, predict_file
required = dict(use_features=False, autoregressive=True, name="m", save_path=".")
settings = make_settings(**required, **{BY_HEART})
Transducer(settings).fit(read_dataset("train.csv", source_sep=" ", target_sep=" "))
predict_file(load_model("m.safetensors"), "words.txt").write(".")
"""
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | ascii_only, check=True
    )
    written = tmp_path / "predictions/words-predictions"
    assert lines(written.with_suffix(".tsv")) == rows
    records = map(json.loads, written.with_suffix(".jsonl").read_bytes().splitlines())
    assert [[record["source"], record["prediction"]] for record in records] == rows
    sheet = pd.read_excel(written.with_suffix(".xlsx"), dtype=object, keep_default_na=False)
    assert sheet[["source", "prediction"]].to_numpy().tolist() == rows


def test_a_form_with_spaces_is_written_as_characters(fit):
    model = fit("sagen\thabe gesagt\tV;PRF\nloben\thabe gelobt\tV;PRF\n", BY_HEART)
    assert model.predict(["sagen"], ["V;PRF"])[0].prediction == list("habe gesagt")
    assert best(model, "loben V;PRF") == ["habe gelobt"]


def test_the_order_of_tags_does_not_count_but_repeats_and_nesting_do(fit):
    forms = {
        "V;PST;3": "ab",
        "V;PST;PST;3": "ac",
        "NOM(1,SG);ACC(3,PL)": "ad",
        "NOM(3,SG);ACC(1,PL)": "ae",
    }
    model = fit(tsv(["a", form, tags] for tags, form in forms.items()), BY_HEART)
    assert best(model, [f"a {tags}" for tags in [*forms, "3;V;PST"]]) == [*forms.values(), "ab"]
    one, other = model.score(["a", "a"], ["ab", "ab"], ["V;PST;3", "3;V;PST"])
    assert one == pytest.approx(other, abs=1e-5)


def test_alternatives_are_all_kept_count_as_right_and_stay_together(tmp_path):
    rows = [
        [f"w{n}", f"w{n}{end}", tags]
        for end, tags in [("e", "PL"), ("s", "PL"), ("", "SG")]
        for n in range(20)
    ]
    data = load_data("", train_file=save(tmp_path / "train", tsv(rows)))
    assert [len(split) for split in (data.train, data.dev, data.test)] == [48, 6, 6]
    assert len({tuple(source) for source in data.test.sources}) == 2
    test = data.test
    answers = [
        s + ["s"] * (tags == ["PL"]) for s, tags in zip(test.sources, test.features, strict=True)
    ]
    assert evaluate(answers, test.targets, test.sources, test.features).accuracy == 1


def test_a_question_that_is_in_two_given_splits_is_reported(tmp_path):
    train = save(tmp_path / "train", tsv(ROWS))
    dev = save(tmp_path / "dev", "Maus\tMaus\tN;SG\n\nMaus\tMäus\tPL;N\n")
    with pytest.warns(
        UserWarning,
        match=r"1 of 2 dev rows .* same source and tags .*dev, line 3, like .*train, line 1",
    ):
        assert len(load_data("", train_file=train, dev_file=dev).dev) == 2


def test_unseen_letters_are_copied_and_named_in_one_warning(trained):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        answers = best(trained, "dñúb N;SG\nHELLO N;SG;DUAL\nbod N;SG")
    assert answers == ["dñúb", "HELLO", "bod"]
    [warning] = caught
    assert all(repr(symbol) in str(warning.message) for symbol in ("ñ", "ú", "h", "DUAL"))


def test_three_pairs_with_no_dev_set_are_enough(tmp_path):
    data = load_data("", train_file=pd.DataFrame(ROWS, columns=HEADER))
    model, _ = train_or_reuse(data, QUICK, output_dir=tmp_path)
    assert (len(data.dev), model.predict([], [])) == (0, [])
    assert list(predict_file(model, sample_of=data).table()["target"]) == [row[1] for row in ROWS]


def test_missing_features_and_unequal_lists_are_errors_that_say_so(trained, tmp_path):
    with pytest.raises(ValueError, match=r"has no features.*list.txt: a word list"):
        predict_file(trained, save(tmp_path / "list.txt", "bad\nlok\n"))
    with pytest.raises(ValueError, match="line 2: 1 column"):
        predict_file(trained, words="bad N;PL\nlok")
    with pytest.raises(ValueError, match="2 sources but 1 features"):
        trained.predict(["bad", "lok"], ["N;PL"])
    with pytest.raises(ValueError, match="dev has no tags, but the training file has"):
        load_data(
            "",
            train_file=save(tmp_path / "train", tsv(ROWS)),
            dev_file=save(tmp_path / "dev", "lemma\tform\na\tb\n"),
        )


@pytest.mark.parametrize("long_one", ["train_file", "test_file"])
def test_a_long_sequence_is_refused_before_training_with_its_line(trained, tmp_path, long_one):
    long = save(tmp_path / "long.tsv", tsv([HEADER, [], ["a", "a", "N"], ["a" * 513, "a", "N"]]))
    files = {"train_file": save(tmp_path / "fine.tsv", tsv(ROWS)), long_one: long}
    message = "long.tsv, line 4: .* 513 symbols.*max_sequence_length is 512"
    with pytest.raises(ValueError, match=message):
        train_or_reuse(load_data("", **files), QUICK, output_dir=tmp_path)
    assert not (tmp_path / "models").exists()
    with pytest.raises(ValueError, match=message):
        predict_file(trained, long)


def test_dev_files_follow_their_own_header_and_the_training_files_symbols(tmp_path):
    train = save(tmp_path / "train.dict", "OX  AA1 K S\nAX  AE1 K S\n")
    dev = save(tmp_path / "dev.xlsx", workbook(dev=[["IPA", "word"], ["OW1", "O"]]))
    data = load_data("", train_file=train, dev_file=dev)
    assert (data.dev.sources, data.dev.targets) == ([["O"]], [["OW1"]])
    assert len(data.description.splitlines()) == 2


@pytest.mark.filterwarnings("ignore:Training never showed")
def test_a_lemmatiser_reads_the_forms_of_its_input(fit, tmp_path):
    model = fit(tsv([HEADER, *ROWS]), columns=["target", "source", "features"])
    covered = [["", form, tags] for _, form, tags in ROWS]
    for rows in (
        ROWS,
        covered,
        [HEADER, *covered],
        [row[1:] for row in (HEADER, *ROWS)],
        [HEADER, *ROWS],
        [row[::-1] for row in (HEADER, *ROWS)],
    ):
        table = predict_file(model, save(tmp_path / "input", tsv(rows))).table()
        assert list(table["source"]) == [row[1] for row in ROWS]

    # A training file without a header leaves the direction in doubt.
    model = fit(tsv(ROWS), columns=["target", "source", "features"])
    with pytest.warns(UserWarning, match=r"'lemma' was read as the source.*'columns': \['target'"):
        predict_file(model, save(tmp_path / "input", tsv([HEADER, *ROWS])))


def test_a_model_from_a_sheet_with_plain_headings_fills_such_a_sheet(fit, tmp_path):
    model = fit("noun\tone\tmany\nab\tab\tabba\nba\tba\t\n", layout="wide")
    table = predict_file(model, tmp_path / "train").table()
    assert table[["source", "tags"]].to_numpy().tolist() == [["ba", "many"]]


def test_a_file_in_the_other_tasks_order_is_not_misread(trained, tmp_path):
    data = plurals(5)
    rows = zip(data.sources, data.features, data.targets, strict=True)
    file = save(tmp_path / "2023", tsv(["".join(s), ";".join(f), "".join(t)] for s, f, t in rows))
    answers = [ranked[0] for ranked in trained.nbest(data.sources, data.features)]
    assert predict_file(trained, file).scores == evaluate(answers, data.targets)
