"""CoNLL-U in, and a copy with its lemmas out."""

import pytest
from helpers import tiny_settings
from sheets import save

from hardattn import Transducer, read_dataset
from hardattn.runs import predict_file


def sentence(*words):
    """Each word is "ID FORM LEMMA UPOS FEATS"."""
    rows = [word.split(" ") for word in words]
    lines = ["\t".join([*row[:4], "_", row[4], "0", "dep", "_", "Note=a  b"]) for row in rows]
    return "".join(f"{line}\r\n" for line in ["# text = x\ty", *lines, ""])


TREEBANK = (
    "\ufeff"
    + sentence(
        "1 „ „ PUNCT _",
        "2 Dogs dog NOUN Number=Plur",
        "3-4 can't _ _ _",
        "3 ca can AUX Mood=Ind|Tense=Pres",
        "4 n't not PART _",
        "4.1 see see VERB _",
        "5 dogs dog NOUN Number=Plur",
        "6 _ _ SYM _",
    )
    + sentence("1 Rome Rome PROPN _", "2 I I PRON _")
    + sentence("1 I I PRON _", "2 NATO NATO X _")
)


def rows(data):
    columns = zip(data.sources, data.targets, data.features, strict=True)
    return [("".join(form), "".join(lemma), ";".join(tags)) for form, lemma, tags in columns]


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_each_word_counts_once_and_loses_the_capital_of_its_sentence(tmp_path, name):
    data = read_dataset(save(tmp_path / name, TREEBANK))
    assert rows(data) == [
        ("„", "„", "PUNCT"),
        ("dogs", "dog", "NOUN;Number=Plur"),
        ("ca", "can", "AUX;Mood=Ind;Tense=Pres"),
        ("n't", "not", "PART"),
        ("_", "_", "SYM"),
        ("Rome", "Rome", "PROPN"),
        ("I", "I", "PRON"),
        ("NATO", "NATO", "X"),
    ]
    assert data.origin.numbers[:3] == [2, 3, 5]


def test_nouns_keep_their_capital_where_they_always_have_one(tmp_path):
    german = sentence("1 Hunde Hund NOUN _", "2 jagen jagen VERB _", "3 Mäuse Maus NOUN _")
    data = read_dataset(save(tmp_path / "a.conllu", german + sentence("1 Jagt jagen VERB _")))
    assert [form for form, _, _ in rows(data)] == ["Hunde", "jagen", "Mäuse", "jagt"]


@pytest.mark.parametrize("form", ["\u200b", "\u00a0"])
def test_a_word_that_is_only_a_space_is_its_own_lemma(trained, tmp_path, form):
    text = sentence("1 lok lok N _", f"2 {form} _ N _", "3 bad _ N _")
    path = save(tmp_path / "a.conllu", text)
    assert len(read_dataset(path)) == 1
    *_, copy = predict_file(trained, path).write(tmp_path)
    assert f"2\t{form}\t{form}\t" in copy.read_text("utf-8")


def test_the_copy_has_the_missing_lemmas_and_every_other_byte(tmp_path):
    data = read_dataset(save(tmp_path / "a.conllu", TREEBANK))
    by_heart = {"epochs": 60, "hidden_size": 24, "lr": 0.03, "dropout": 0, "hallucination": 0}
    model = Transducer(tiny_settings(tmp_path, **by_heart)).fit(data)
    own = TREEBANK.replace("\tnot\t", "\tmy own\t")
    blanked = own.replace("\tdog\t", "\t_\t").replace("\tcan\t", "\t_\t")
    *_, copy = predict_file(model, save(tmp_path / "b.conllu", blanked)).write(tmp_path)
    assert (copy.suffix, copy.read_bytes()) == (".conllu", own.encode())
    complete = predict_file(model, save(tmp_path / "c.conllu", own))
    assert (complete.scores.count, complete.scores.accuracy) == (10, 0.9)
    assert complete.write(tmp_path)[-1].read_bytes() == own.encode()


def test_a_treebank_reads_again_with_the_options_that_its_rows_record(tmp_path):
    """The audit does this to write its marked copy."""
    data = read_dataset(save(tmp_path / "a.conllu", TREEBANK))
    assert read_dataset(data.origin.path, **data.origin.options) == data


def test_a_faulty_line_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"a\.conllu, line 3: .*10 columns"):
        read_dataset(save(tmp_path / "a.conllu", TREEBANK.replace("Dogs\t", "Dogs ")))
