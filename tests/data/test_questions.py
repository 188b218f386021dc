"""Questions come as text has them, and are read as the model's training file was."""

import math
import random
import warnings

import pytest
from helpers import ROOT, tiny_settings
from sheets import as_csv, save, tsv, workbook

from hardattn import Ensemble, RawDataset, Transducer, read_dataset
from hardattn.runs import load_data, predict_file

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")
LEARNS = {"epochs": 25, "hidden_size": 24, "batch": 16, "lr": 0.02, "dropout": 0}
STEMS = [
    "".join(random.Random(n).choices("adeiklmnort'"[: 11 + (n < 20)], k=4)) for n in range(120)
]
STEMS = ["k" + stem + "t" for stem in STEMS]


def fit(folder, content, name="train.tsv", settings=LEARNS, **options):
    data = read_dataset(save(folder / name, content), **options)
    changes = settings | {"use_features": data.features is not None, "hallucination": 0}
    Transducer(tiny_settings(folder, **changes)).fit(data)
    return Transducer.load(folder / "tiny.safetensors")


def answers(model, *lines):
    return list(predict_file(model, words=lines).table()["prediction"])


def read_as(model, text, tags=None):
    return ["".join(word) for word in model.spelling.questions([text], tags and [tags]).words]


@pytest.fixture(scope="module")
def normaliser(tmp_path_factory):
    rows = [
        [start + stem[1:], start.replace("v", "u") + stem[1:]] for stem in STEMS for start in "vk"
    ]
    return fit(
        tmp_path_factory.mktemp("normaliser"), tsv([*rows, ["vnd", "und"], ["etc.", "etc."]])
    )


TEXTS = {
    "(vnd)": "(und)",
    "1543": "1543",
    "Vnd": "Und",
    "VND KORT.": "UND KORT.",
    "vnd kalt, vnd  kaLt!": "und kalt, und  kaLt!",
    "„vnd“ – vnd": "„und“ – und",
    "a kort a vnd": "a kort a und",
}


def test_text_is_answered_word_by_word_and_keeps_all_else(normaliser, tmp_path):
    expected = list(TEXTS.values())
    assert answers(normaliser, *TEXTS) == expected
    for model in (normaliser, Ensemble([normaliser])):
        assert ["".join(each.prediction) for each in model.predict(TEXTS)] == expected
    for text, answer in TEXTS.items():  # A file of one line must not be taken for a table.
        table = predict_file(normaliser, save(tmp_path / "text.txt", text)).table()
        assert list(table["prediction"]) == [answer]


def test_a_sentence_has_the_product_of_its_words_probabilities_and_one_alignment(normaliser):
    [ranked], words = normaliser.nbest(["vnd, kalt"], n=3), normaliser.nbest(["vnd", "kalt"], n=3)
    sums = sorted((a.log_prob + b.log_prob for a in words[0] for b in words[1]), reverse=True)
    assert [each.log_prob for each in ranked] == pytest.approx(sums[:3], abs=1e-4)
    for each in ranked:
        assert [step.symbol for step in each.alignment] == [None, *"vnd, kalt", None]
        assert [s for step in each.alignment for s in step.predictions] == each.prediction
    assert math.exp(normaliser.nbest(["1543"])[0][0].log_prob) == 1


def test_the_length_limit_is_for_words_and_a_list_of_symbols_is_not_cut(normaliser):
    assert answers(normaliser, "vnd " * 200 + "vnd") == ["und " * 200 + "und"]
    [result] = normaliser.predict([list("(Vnd)")])
    assert [step.symbol for step in result.alignment][1:-1] == list("(Vnd)")


def test_a_curly_apostrophe_is_read_as_the_straight_one_of_training(normaliser):
    assert read_as(normaliser, "don’t") == ["don't"]


def test_what_is_taught_later_is_read_as_it_was_taught(normaliser):
    taught = normaliser.fine_tune(RawDataset([list("Dr.")], [list("Doktor")]))
    assert (read_as(normaliser, "Dr."), read_as(taught, "Dr.")) == (["dr"], ["Dr."])
    assert read_as(taught, "Vnd") == ["vnd"]


@pytest.mark.parametrize(
    ("rows", "text", "words"),
    [
        ([["Haus", "Häuser"], ["Uhu", "Uhus"]], "HAUS haus", ["Haus"]),
        ([["CAT", "K AE1 T"], ["TACT", "T AE1 K T"]], "cat, Tact", ["CAT", "TACT"]),
        ([["kız", "kızlar"], ["iz", "izler"]], "KIZ İz", ["kız", "iz"]),
        ([["kRta", "krita"], ["rAma", "raama"]], "rAma Rama", ["rAma", "Rama"]),
        ([["ma1 ma3", "mama"], ["a3", "a"]], "(ma3 a1)", ["ma3 a1"]),
    ],
    ids=["capitalised", "capitals", "dotless i", "capitals are letters", "digits and spaces"],
)
def test_training_shows_what_is_part_of_the_task(tmp_path, rows, text, words):
    model = fit(tmp_path, tsv(rows), settings={"epochs": 1}, source_sep="", header_rows=[])
    assert read_as(model, text) == words


def conllu(*words):
    rows = (
        [str(n), *word.split(), "_", "_", "0", "dep", "_", "_"] for n, word in enumerate(words, 1)
    )
    return tsv(rows) + "\n"


@pytest.mark.parametrize("kind", ["treebank", "table"])
def test_a_lemma_has_the_case_of_a_dictionary_whatever_else_its_file_holds(tmp_path, kind):
    if kind == "treebank":
        sentences = (conllu(f"{s.title()}s {s} NOUN", f"{s}s {s} NOUN") for s in STEMS)
        names = conllu(*(f"{s.title()} {s.title()} PROPN" for s in STEMS[20:]))
        model = fit(tmp_path, "".join(sentences) + names, "train.conllu")
        assert answers(model, "Kalt PROPN", "KALT PROPN") == ["Kalt", "Kalt"]
    else:
        rows = [[stem, f"{stem}s", "NOUN"] for stem in STEMS]
        model = fit(tmp_path, tsv(rows), columns=["target", "source", "features"])
    assert answers(model, "kalts NOUN", "Kalts NOUN", "KALTS NOUN") == ["kalt"] * 3
    for others in ("", conllu("korts _ NOUN", *["Korts _ NOUN"] * 5)):
        file = save(tmp_path / "new.conllu", conllu("Kalts _ NOUN", "KALTS _ NOUN") + others)
        assert list(predict_file(model, file).table()["prediction"][:2]) == ["kalt"] * 2


def test_spaced_sources_are_not_taken_for_a_dictionary(tmp_path):
    rows = [["ship", "SH IH1 P"], ["thing", "TH IH1 NG"]]
    model = fit(tmp_path, tsv(rows), settings={"epochs": 1}, columns=["target", "source"])
    for content in ("SH IH1 P\nTH IH1 NG\n", "ship SH IH1 P\nthing TH IH1 NG\n"):
        table = predict_file(model, save(tmp_path / "new.txt", content)).table()
        assert list(table["source"]) == ["SH IH1 P", "TH IH1 NG"]


def test_a_word_needs_no_tag_if_the_lexicon_has_words_without_one(tmp_path):
    lexicon = (ROOT / "tests/data/ordinary/pos_between_word_and_phones.txt").read_bytes()
    model = fit(tmp_path, lexicon, settings=LEARNS | {"epochs": 80})
    assert answers(model, "wind VB", "wind NN", "cup") == ["w ˈaɪ n d", "w ˈɪ n d", "k ˈʌ p"]
    assert answers(model, "cup") == ["k ˈʌ p"]


def test_tags_keep_their_columns_in_every_later_question(tmp_path):
    train = (ROOT / "tests/data/ordinary/subject_object.csv").read_bytes()
    model = fit(tmp_path, train, "train.csv", LEARNS | {"epochs": 80})
    assert answers(model, "kal 1SG 3SG", "kal 3sg;1sg") == ["nikalti", "takalmi"]
    for content in ("object,subject,lemma\n1SG,3SG,kal\n", "kal\t3SG\t1SG\n"):
        assert (
            predict_file(model, save(tmp_path / "new", content)).table()["prediction"][0]
            == "takalmi"
        )


@pytest.mark.parametrize(
    ("name", "old_tags"),
    [
        ("subject_object.csv", lambda tags: [tag.partition("=")[2] for tag in tags]),
        ("key_value_commas.tsv", lambda tags: [",".join(tags)]),
    ],
)
def test_a_model_that_learnt_a_files_tags_in_another_form_still_knows_them(
    tmp_path, name, old_tags
):
    data = read_dataset(path := ROOT / "tests/data/ordinary" / name)
    old = RawDataset(data.sources, data.targets, map(old_tags, data.features))
    model = Transducer(tiny_settings(tmp_path, epochs=1)).fit(old)
    scores = [model.score(d.sources, d.targets, d.features).tolist() for d in (old, data)]
    assert scores[0] == scores[1]
    assert "unknown tag" not in predict_file(model, path).table().to_csv()


def test_the_chosen_sheet_and_columns_hold_for_later_files(tmp_path):
    rows = [
        ["Glosse", "Wort", "Einzahl", "Mehrzahl"],
        ["dog", "Hund", "Hund", "Hunde"],
        ["way", "Weg", "Weg", ""],
    ]
    book = workbook(Verben=[["a", "b"], ["c", "d"]], Nomen=rows)
    options = {
        "sheet": "Nomen",
        "columns": [None, "source", "target", "target"],
        "header_rows": [1],
    }
    model = fit(tmp_path, book, "a.xlsx", {"epochs": 1}, **options)
    for file in (tmp_path / "a.xlsx", save(tmp_path / "b.csv", as_csv(rows))):
        table = predict_file(model, file).table()
        assert table[["source", "tags"]].to_numpy().tolist() == [["Weg", "Mehrzahl"]]


@pytest.mark.parametrize(
    "content",
    ["lemma,N;SG,N;PL,N;DU\nlok,lok,,\n", "lemma,form,tags\nlok,lok,N;SG\nlok,,N;PL\nlok,,N;DU\n"],
    ids=["wide", "long"],
)
def test_a_gap_whose_tag_no_known_form_has_stays_empty(trained, tmp_path, content):
    with warnings.catch_warnings(action="error"):
        table = predict_file(trained, save(tmp_path / "a.csv", content)).table()
    assert table[["prediction", "remark"]].to_numpy().tolist() == [
        ["loker", ""],
        ["", "no known form has the tag 'DU'"],
    ]


def test_a_lemma_stays_in_one_split_even_if_most_lemmas_have_one_form(tmp_path):
    rows = [[f"w{n}{end}", f"w{n}"] for n in range(200) for end in ["a", "b"][: 1 + (n % 3 == 0)]]
    data = load_data("", train_file=save(tmp_path / "a.tsv", tsv(rows)))
    train, test = ({tuple(lemma) for lemma in split.targets} for split in (data.train, data.test))
    assert (len(test), train & test) == (20, set())
