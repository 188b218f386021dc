"""Comparative word lists give the cognates of two languages, cut into sounds."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from hardattn import Transducer, read_dataset
from hardattn.cli.main import main
from hardattn.errors import DataError
from hardattn.text.ipa import split_sounds

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:Training never showed")
BOTH = "Upper", "Lower"
PAIRS = ["tʃ a tʰ o>s a t o", "m aɪ>m eː"]
# Only Upper has "fire", the words for "dog" are not cognate, and Middle is not asked for.
WORDS = [
    ("Upper", "stone", "tʃatʰo", "1"),
    ("Middle", "stone", "ʃato", "1"),
    ("Lower", "stone", "sato", "1"),
    ("Upper", "rain", "maɪ", "2"),
    ("Lower", "rain", "meː", "2"),
    ("Lower", "rain", "tulu", "3"),
    ("Upper", "fire", "pana", "4"),
    ("Upper", "dog", "kuri", "0"),
    ("Lower", "dog", "aso", "0"),
]
WIDE = "Concept,Upper,Middle,Lower\nstone,tʃatʰo,ʃato,sato\nrain,maɪ,,meː\nfire,pana,,\ndog,,,aso\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def pairs(file, languages=BOTH):
    data = read_dataset(file, languages=languages)
    rows = zip(data.sources, data.targets, strict=True)
    return [f"{' '.join(source)}>{' '.join(target)}" for source, target in rows]


def lingpy(words=WORDS, header="DOCULECT\tCONCEPT\tIPA\tCOGID"):
    rows = ("\t".join([str(number), *word]) for number, word in enumerate(words, 1))
    return saved(
        "list.qlc", "# Wordlist\n@author: A. B.\n" + "\n#\n".join([f"ID\t{header}", *rows])
    )


def cldf():
    """A data set whose table of forms has a name and headings of its own."""
    forms = (f"{n},{w[0][:2]},{w[1]},{' '.join(split_sounds(w[2]))}" for n, w in enumerate(WORDS))
    sets = (f"c{n},{n},{w[3]}" for n, w in enumerate(WORDS) if w[3] != "0")
    saved("set/cldf/words.csv", "\n".join(["ID,Lect,Parameter_ID,Segments", *forms]))
    saved("set/cldf/cognates.csv", "\n".join(["ID,Form_ID,Cognateset_ID", *sets]))
    saved("set/cldf/languages.csv", "ID,Name\nUp,Upper\nMi,Middle\nLo,Lower")
    terms = "http://cldf.clld.org/v1.0/terms.rdf#"
    schema = {"columns": [{"name": "Lect", "propertyUrl": f"{terms}languageReference"}]}
    tables = [
        {"url": f"{name}.csv", "dc:conformsTo": f"{terms}{kind}Table", "tableSchema": schema}
        for name, kind in [("words", "Form"), ("cognates", "Cognate"), ("languages", "Language")]
    ]
    return saved("set/cldf/cldf-metadata.json", json.dumps({"tables": tables}))


def test_every_kind_of_list_gives_the_same_cognates():
    wide, metadata = saved("wide.csv", WIDE), cldf()
    archive = shutil.make_archive("set", "zip", ".", "set")
    for file in (wide, pd.read_csv(wide), lingpy(), metadata, "set", "set/cldf", archive):
        assert pairs(file) == PAIRS
    assert pairs("set", ["lo", "up"])[0] == "s a t o>tʃ a tʰ o"


def test_sets_that_are_numbered_for_each_concept_do_not_join_concepts():
    words = [(*word[:3], "1") for word in WORDS[:5]]
    assert pairs(lingpy(words)) == PAIRS


def test_a_cognate_may_have_another_meaning_or_be_part_of_a_compound():
    words = [("Upper", "day", "t a k", "1"), ("Lower", "noon", "m i + d a x", "2 1")]
    words += [("Upper", "rain", "m a", "3"), ("Lower", "rain", "t u", "4")]
    assert pairs(lingpy(words, "DOCULECT\tCONCEPT\tTOKENS\tCOGIDS")) == ["t a k>m i + d a x"]


def test_segments_stay_whole_even_if_most_words_have_only_one():
    words = [("Upper", "egg", "ai", "1"), ("Lower", "egg", "eːi", "1")]
    words += [("Upper", "eye", "o g", "NA"), ("Lower", "eye", "u", "NA")]
    assert pairs(lingpy(words, "DOCULECT\tCONCEPT\tTOKENS\tCOGID")) == ["ai>eːi"]


def test_without_cognate_sets_words_are_paired_by_meaning_with_a_warning():
    with pytest.warns(UserWarning, match="no cognate sets"):
        found = pairs(lingpy([word[:3] for word in WORDS], "DOCULECT\tCONCEPT\tIPA"))
    assert found == [*PAIRS, "m aɪ>t u l u", "k u r i>a s o"]


def test_a_cell_may_hold_synonyms_remarks_and_marks():
    file = saved("wide.tsv", "Upper\tLower\npa, /ba/\tfa (rare)\nta\t-\n?\tka\nna\t?\n")
    assert pairs(file) == ["p a>f a", "b a>f a"]
    assert "with 1 gap" in read_dataset(file, languages=BOTH).description


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        (None, r"are Upper, Middle, Lower.*pass languages=\['Upper', 'Middle'\]"),
        (("Upper", "Lowr"), "no words of 'Lowr'.*'Lower'"),
        (("Upper", "upper"), "two different languages"),
        ("Upper", "two different languages"),
    ],
)
def test_a_wrong_choice_of_languages_is_explained(languages, message):
    for file in (saved("wide.csv", WIDE), lingpy(), cldf()):
        with pytest.raises(DataError, match=message):
            read_dataset(file, languages=languages)


def test_a_data_set_that_is_incomplete_or_damaged_is_explained():
    metadata = cldf()
    Path("set/cldf/words.csv").unlink()
    with pytest.raises(DataError, match="table of forms is not beside it"):
        pairs(metadata)
    with pytest.raises(DataError, match="no CLDF metadata"):
        pairs(saved(metadata, Path(metadata).read_text()[:-5]))


def test_only_related_words_in_ipa_are_cut_into_sounds():
    related = saved("related.tsv", "tsʊŋə\ttʰʌŋ\nʃtaɪn\tstəʊn\nhant\thænd\n")
    assert read_dataset(related).sources[:2] == [["ts", "ʊ", "ŋ", "ə"], ["ʃ", "t", "aɪ", "n"]]
    assert read_dataset(related, source_sep="").sources[0] == list("tsʊŋə")
    spelt = saved("spelt.tsv", "cats\tkʰæts\nstone\tstəʊn\n")
    assert read_dataset(spelt).targets[0] == list("kʰæts")


def test_the_command_trains_on_a_list_and_fills_its_gaps(capfd):
    small = "--epochs", "2", "--hidden-size", "8", "--teachers", "0"
    main(
        ["train", saved("wide.csv", WIDE), "--languages=Upper,Lower", "-o", "m.safetensors", *small]
    )
    model = Transducer.load("m.safetensors")
    assert model.settings.alignment_prior == "phonetic"
    assert model.lattice("tʃatʰo", "meː").target == ("m", "eː")
    assert model.links(["tʃatʰo"], ["ato"]) == [[(1, 0), (2, 1), (3, 2)]]
    [answer] = model.predict(["tʰaɪ"])
    assert [each.symbol for each in answer.alignment[1:-1]] == ["tʰ", "aɪ"]
    main(["predict", "m.safetensors", "wide.csv", "-o", "filled.csv"])
    filled = pd.read_csv("filled.csv", keep_default_na=False)
    assert list(filled["Lower"]) == [
        "sato",
        "meː",
        "".join(model.predict(["pana"])[0].prediction),
        "aso",
    ]
    capfd.readouterr()
    main(["predict", "m.safetensors", lingpy()])
    asked = [line.split("\t")[0] for line in capfd.readouterr().out.splitlines()]
    assert asked == ["tʃatʰo", "maɪ", "pana", "kuri"]
