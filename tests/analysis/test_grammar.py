"""Rules, inflection classes and morphs, on made-up languages whose grammar is known."""

import random
from dataclasses import replace

import openpyxl
import pytest
from helpers import spellings, tiny_settings

from hardattn import RawDataset, Transducer, inflection_classes, rules, segmentations, write_grammar
from hardattn.analysis.correspondences import tabulate
from hardattn.analysis.grammar.words import Alphabet
from hardattn.dataset import select_rows
from hardattn.errors import DataError

CELLS = ["N;NOM;SG", "N;GEN;SG", "N;NOM;PL", "N;DAT;PL", "N;VOC"]
# A lemma's class is drawn by lot, so no model can learn it. The first two differ in two cells.
PLANTED = [
    ["∅", "-es", "a → ä, -er", "a → ä, -ern", "o-"],
    ["∅", "-es", "-e", "-en", "o-"],
    ["∅", "-s", "-ku", "-kun", "ge-…-t"],
    ["-us → -o", "-us → -i", "-us → -a", "-us → -an", "-us → -um"],
]
pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")


def stems(count, seed=0, vowels="aeiou"):
    rng, found = random.Random(seed), {}
    while len(found) < count:
        syllables = [rng.choice("bdgklmnprst") + rng.choice(vowels) for _ in range(2)]
        found["".join(syllables)] = None
    return list(found)


def inflected(stem, rule):
    *change, affix = rule.removeprefix("-us → ").split(", ")
    before, _, after = affix.rpartition("…") if not affix.endswith("-") else (affix, "", "")
    return before.strip("-") + (stem.replace("a", "ä") if change else stem) + after.strip("-∅")


def dataset(rows):
    lemmas, forms, tags = zip(*rows, strict=True)
    return RawDataset(map(list, lemmas), map(list, forms), [each.split(";") for each in tags])


def planted(gaps, seed):
    rng, rows, truth = random.Random(seed), [], {}
    for number, start in enumerate(stems(120, seed, "eiou")):
        stem, own = start[:3] + "a" + rng.choice("bdgklmnprst"), number % len(PLANTED)
        lemma = stem + "us" * (own == 3)
        known = [at for at in range(len(CELLS)) if rng.random() >= gaps]
        if known and lemma not in truth:
            rows += [(lemma, inflected(stem, PLANTED[own][at]), CELLS[at]) for at in known]
            truth[lemma] = own, known
    return dataset(rows), truth


@pytest.fixture(scope="module")
def model():
    """A model so weak that many of its alignments are wrong."""
    return Transducer(tiny_settings(None, name=None, epochs=1, batch=50)).fit(planted(0, 0)[0])


def rules_by_cell(model, data):
    return rules(model, data).groupby("tags")["rule"].agg(set).to_dict()


@pytest.mark.parametrize(("gaps", "seed"), [(0, 0), (0.2, 1), (0.2, 2), (0.2, 3)])
def test_planted_classes_and_affixes_are_found_exactly(model, gaps, seed):
    data, truth = planted(gaps, seed)
    assert rules_by_cell(model, data) == {
        cell: {own[at] for own in PLANTED} for at, cell in enumerate(CELLS)
    }
    found = inflection_classes(model, data).set_index("lemma")["class"]
    pairs = set()
    for lemma, (own, known) in truth.items():
        allowing = [c for c in PLANTED if all(c[at] == PLANTED[own][at] for at in known)]
        assert (found[lemma] == "undecided") == (len(allowing) > 1), lemma
        pairs |= {(own, found[lemma])} if len(allowing) == 1 else set()
    assert len(pairs) == len({name for _, name in pairs}) == len(PLANTED)


def test_an_affix_is_cut_where_another_cell_shows_its_start(model):
    nouns = {
        "Haus": "Haus Haus-es Häus-er Häus-er-n",
        "Tag": "Tag Tag-es Tag-e Tag-e-n",
        "Apfel": "Apfel Apfel-s Äpfel Äpfel-n",
        "Vater": "Vater Vater-s Väter Väter-n",
        "Frau": "Frau Frau Frau-en Frau-en",
    }
    cuts = [(n, cut, CELLS[at]) for n in nouns for at, cut in enumerate(nouns[n].split())]
    data = dataset((noun, cut.replace("-", ""), cell) for noun, cut, cell in cuts)
    assert segmentations(model, data)["morphs"].tolist() == [cut for _, cut, _ in cuts]
    classes = inflection_classes(model, data).set_index("lemma")["class"]
    assert classes["Apfel"] == classes["Vater"] != classes["Haus"]
    alone = dataset([("Haus", "Häusern", "N;DAT;PL"), ("Haus", "Hauses", "N;GEN;SG")])
    assert segmentations(model, alone)["morphs"].tolist() == ["Häus-ern", "Haus-es"]


def test_a_rule_names_its_endings_and_exceptions_and_its_variants_share_a_class(model):
    words = stems(60)
    rows = [(w, w + "n", "PL") for w in words[:25]] + [
        (w + "t", w + "ten", "PL") for w in words[25:]
    ]
    data = dataset([*rows, ("auto", "autos", "PL"), ("gut", "besser", "PL")])
    table = rules(model, data).set_index("rule")
    assert table["count"].to_dict() == {"-en": 35, "-n": 25, "-s": 1, "suppletion": 1}
    assert table["where"].tolist()[:3] == ["after -t", "after a vowel", "in some words"]
    assert table["exceptions"].tolist()[:2] == ["gut → besser", "auto → autos"]
    assert table.loc["-n", "share"] == 25 / 62
    assert inflection_classes(model, data)["class"].value_counts().tolist() == [60, 1, 1]


@pytest.mark.parametrize(
    ("rule", "cut"),
    [
        ("CV-", lambda w: f"{w[:2]}~{w}"),
        ("-CV", lambda w: f"{w}~{w[-2:]}"),
        ("STEM-STEM", lambda w: f"{w}~{w}"),
        ("nag-CV-", lambda w: f"nag-{w[:2]}~{w}"),
        ("-um-", lambda w: f"{w[0]}<um>{w[1:]}"),
        ("-um-, CV-", lambda w: f"{w[0]}<um>{w[1]}~{w}"),
    ],
)
def test_reduplication_and_infixes_are_named(model, rule, cut):
    words = [word + "la" * (number % 2) for number, word in enumerate(stems(20, 5, "aeio"))]
    data = dataset((w, "".join(filter(str.isalpha, cut(w))), "PL") for w in words)
    assert rules_by_cell(model, data) == {"PL": {rule}}
    assert segmentations(model, data)["morphs"].tolist() == list(map(cut, words))


def test_given_links_decide_for_every_form_that_their_rule_makes(model):
    data = dataset((w + "e", w + "en", "PL") for w in stems(6))
    assert rules_by_cell(model, data) == {"PL": {"-n"}}
    corrected = replace(data, links=[[(at, at) for at in range(4)]] + [None] * 5)
    assert rules_by_cell(model, corrected) == {"PL": {"-e → -en"}}


def test_symbols_of_several_characters_stay_whole(model):
    data = RawDataset(
        [["tʃ", "aː"], ["k", "aː"]], [["tʃ", "aː", "ts"], ["k", "aː", "ts"]], [["PL"]] * 2
    )
    assert rules_by_cell(model, data) == {"PL": {"-ts"}}


def test_data_without_stems_is_refused(speller):
    with pytest.raises(DataError, match="use correspondences"):
        rules(speller, spellings(20))
    with pytest.raises(DataError, match="data is empty"):
        inflection_classes(speller, RawDataset([], []))


def test_a_sketch_keeps_text_as_text_and_replaces_only_itself(model, tmp_path):
    data = dataset([("=ka", "=kan", "P_L"), ("b&o%", "b&o%n", "P_L"), ("=ka", "=kas", "[GEN]")])
    book = openpyxl.load_workbook(write_grammar(model, data, tmp_path / "sketch.xlsx"))
    assert book.sheetnames == ["rules", "classes", "lemmas", "forms"]
    assert {sheet.freeze_panes for sheet in book} == {"B2"}
    assert [cell.value for cell in book["forms"][2]] == ["=ka", "P_L", "=kan", "=ka-n", "-n"]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {
        "s",
        "n",
        "inlineStr",
    }
    tex = write_grammar(model, data, tmp_path / "sketch.tex")
    assert r"b\&o\% $\to$ b\&o\%n" in tex.read_text(encoding="utf-8")
    assert r"{[}GEN{]} & \textit{=ka-s}" in tex.read_text(encoding="utf-8")
    write_grammar(model, data, tmp_path / "sketch.xlsx")
    tex.write_text("My own grammar")
    with pytest.raises(FileExistsError):
        write_grammar(model, data, tex)
    with pytest.raises(DataError, match=r"must end in \.xlsx or \.tex"):
        write_grammar(model, data, tmp_path / "sketch.pdf")


def test_correspondences_explain_a_change_by_its_tags_and_repeat_no_example():
    rows = [
        (noun, noun.replace("a", "ä") if "PL" in cell and noun != "Kalk" else noun, cell)
        for noun in ("Kamm", "Hand", "Gast", "Kalk")
        for cell in CELLS
    ]
    data = replace(dataset(rows), links=[[(at, at) for at in range(4)]] * len(rows))
    [change] = tabulate(data).query("target == 'ä'").itertuples()
    assert change.neighbourhood.startswith("PL")
    assert change.examples == "Kamm, Hand, Gast"
    [change] = tabulate(select_rows(data, range(5))).query("target == 'ä'").itertuples()
    assert change.neighbourhood == "PL: in some words"


def test_other_vowels_make_another_class_unless_they_harmonise(model):
    def classes(is_front):
        data = dataset((w, w + ("ler" if is_front(w) else "lar"), "PL") for w in words)
        return inflection_classes(model, data)["class"].nunique()

    words = [stem + "kt"[number % 2] for number, stem in enumerate(stems(60))]
    assert classes(lambda word: word[-2] in "ei") == 1
    assert classes(lambda word: word[-1] == "t") == 2


def test_an_empty_affix_has_no_last_vowel(trained):
    alphabet = Alphabet([list("bald")], trained.spelling)
    assert [alphabet.last_vowel(word) for word in ("", "ld", "bald")] == ["", "", "a"]
