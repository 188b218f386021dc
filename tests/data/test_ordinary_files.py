"""Files as people really keep them. Each sample stands for a kind, so its kin are here too."""

import ast
import re
import warnings
from pathlib import Path

import pytest
from helpers import tiny_settings
from sheets import ROWS, as_csv, save, tsv, workbook

from hardattn import Transducer, read_dataset
from hardattn.runs import load_data, predict_file

ORDINARY = Path(__file__).with_name("ordinary")
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:Training never showed")


def lines_of(data):
    """Each row as text, with a dot between target symbols that are not single characters."""
    spaced = data.layout.target_sep == " "
    columns = [["".join(row) for row in data.sources]]
    columns += [[("." * spaced).join(row) for row in data.targets]] if data.targets else []
    columns += [["+".join(row) for row in data.features]] if data.features else []
    return [" ".join(row) for row in zip(*columns, strict=True)]


def said(call):
    """The result of a call, and its warnings and error as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result, error = call(), []
        except ValueError as refusal:
            result, error = None, [refusal]
    return result, "\n".join(map(str, [*(warning.message for warning in caught), *error]))


# Each file has its number of rows, one of those rows, and a part of its description.
SAMPLES = {
    "kaldi_lexicon.txt": (4, "book b.uh.k", ""),
    "kaldi_lexiconp.txt": (4, "read r.eh.d", ""),
    "mfa_mixed_rows.dict": (3, "fish f.ɪ.ʃ", ""),
    "ipa_dict_variants.txt": (4, "read ɹɛd", ""),
    "numbered_variants.tsv": (4, "read ɹ.ɛ.d", ""),
    "count_column.tsv": (4, "घर ghar", ""),
    "long_phones.tsv": (4, "中国 zh.ong_T1.g.uo_T2", ""),
    "korean_multiword.tsv": (4, "먹다 먹을 거예요 V+FUT", ""),
    "direction_marks.tsv": (3, "ספר ספרים N+PL", ""),
    "cr.xlsx": (2, "tasko taskoen N+PL", ""),
    "err.csv": (4, "miluk miluken N+PL", ""),
    "sing_plur.csv": (3, "tasko taskoen", ""),
    "capitals.tsv": (3, "CAT CATS", ""),
    "numbered_tags.tsv": (3, "bela N+PL", ""),
    "lower_tags.tsv": (3, "tasko taskoen n+pl", ""),
    "ud.tsv": (2, "tasko taskoen Case=Nom+Number=Plur", ""),
    "tag_columns.csv": (3, "kala kalat NOM+PL", ""),
    "reordered_header.csv": (6, "tasko taskoen N+PL", ""),
    "dash_gap.csv": (5, "miluk miluken N+PL", "3 gaps"),
    "para_id.csv": (3, "miluk miluk N+SG", "1 gap"),
    "gloss_sheet.csv": (7, "kala kalat Nom+Pl", "2 gaps"),
    "para_person_up.csv": (6, "tasko taskot 3SG", "0 gaps"),
    "two_hdr_merged.xlsx": (7, "tasko taskoem PL+DAT", "1 gap"),
    "para_section.csv": (4, "miluk miluken N+PL", "4 gaps"),
    "formula.xlsx": (3, "tasko tasko N+SG", "1 gap"),
    "merged_column.xlsx": (3, "tasko taskoen N+PL", "1 gap"),
}
DOUBTS = {
    "count_column.tsv": r"\[3\] were left out",
    "numbered_tags.tsv": r"\[1\] were left out",
    "err.csv": "2 row.* error or date, first line 2",
}


@pytest.mark.parametrize("name", sorted(path.name for path in ORDINARY.iterdir()))
def test_a_sample_reads_as_it_was_meant(name):
    data, messages = said(lambda: read_dataset(ORDINARY / name))
    count, row, described = SAMPLES[name]
    assert re.search(DOUBTS.get(name, r"\A\Z"), messages)
    assert (len(data), row in lines_of(data), described in data.description) == (count, True, True)


KIN = {
    "bela,belaen,Case=Nom|Number=Plur\n": "bela belaen Case=Nom+Number=Plur",
    "Case=Nom\tbela\tbelaen\n": "bela belaen Case=Nom",
    "haus h aU s\nhund h U n t\nja j a:\n": "haus h.aU.s|hund h.U.n.t|ja j.a:",
    "你好 n i3 h ao3\n中国 zh ong1 g uo2\n": "你好 n.i3.h.ao3|中国 zh.ong1.g.uo2",
    "cat 1 k ae t\nread 0.5 r iy d\n": "cat k.ae.t|read r.iy.d",
    "cat\t1.0\tk æ t\ndog\t0.5\td ɒ ɡ\n": "cat k.æ.t|dog d.ɒ.ɡ",
    "word,ipa\nread,ɹid\nread(2),ɹɛd\n": "read ɹid|read ɹɛd",
    "cat\t[kæt]\nread\t[ɹid] ~ [ɹɛd]\n": "cat kæt|read ɹid|read ɹɛd",
    "12\tcat\tk æ t\n7\tdog\td ɒ ɡ\n": "cat k.æ.t|dog d.ɒ.ɡ",
    "word\tipa\tfrequency\ncat\tkæt\t12\n": "cat kæt",
    "N;PL\tHund\tHunde\nN;PL\tTag\tTage\n": "Hund Hunde N+PL|Tag Tage N+PL",
    "Hund\tHunde\tN\tNOM\tPL\nTag\tTagen\tN\tDAT\tPL\n": "Hund Hunde N+NOM+PL|Tag Tagen N+DAT+PL",
    "kala\tkalat\tnom pl\ntalo\ttalon\tgen sg\n": "kala kalat nom+pl|talo talon gen+sg",
    "lemma,form,person,tense\ngo,goes,3,present\ngo,went,,past\n": "go goes 3+present|go went past",
    "Wort,Plural\nHund,Hunde\nTag,Tage\n": "Hund Hunde|Tag Tage",
    "DVD\tDVDS\ncat\tcats\n": "DVD DVDS|cat cats",
    "infinitive,past,past participle\nwalk,walked,?\n": "walk walked past",
    "Nr.;Wort;Bedeutung;Nom Sg;Ill Pl\n1;kala;Fisch;kala;kaloihin\n": (
        "kala kala Nom+Sg|kala kaloihin Ill+Pl"
    ),
    "Wort,Einzahl,Mehrzahl\nHund,Hund,Hunde\nTag,Tag,\n": (
        "Hund Hund Einzahl|Hund Hunde Mehrzahl|Tag Tag Einzahl"
    ),
    "verb,1sg,2sg\ntasko,taskom,n/a\n": "tasko taskom 1sg",
    "lemma,gender,SG,PL\nHund,m,Hund,Hunde\n": "Hund Hund m+SG|Hund Hunde m+PL",
    ",SG,,PL,\nlemma,NOM,DAT,NOM,DAT\nbela,bela,,,belaem\n": "bela bela SG+NOM|bela belaem PL+DAT",
    "verb,Singular,,Plural\n,1,2,1\nbela,belam,belas,\n": (
        "bela belam Singular+1|bela belas Singular+2"
    ),
    "lemma,form,tags\nClass I,,\nbela,belaen,N;PL\nmiluk,,N;PL\n": "bela belaen N+PL",
}


@pytest.mark.parametrize("content", KIN)
def test_a_file_of_the_same_kind_reads_too(tmp_path, content):
    data, messages = said(lambda: read_dataset(save(tmp_path / "data.txt", content)))
    assert data is not None, messages
    assert lines_of(data) == KIN[content].split("|")


def test_a_header_decides_whatever_order_the_training_file_had(tmp_path):
    data = read_dataset(save(tmp_path / "train.csv", as_csv([["Lemma", "Form", "Tags"], *ROWS])))
    Transducer(tiny_settings(tmp_path, name="m", epochs=1)).fit(data)
    model = Transducer.load(tmp_path / "m.safetensors")
    table = predict_file(model, ORDINARY / "reordered_header.csv").table()
    assert table[["source", "target"]].to_numpy().tolist()[2] == ["tasko", "taskoen"]


UNSURE = [
    *((ORDINARY / name).read_bytes() for name in ("count_column.tsv", "numbered_tags.tsv")),
    workbook(Nouns=ROWS, Verbs=ROWS),
    workbook(notes=[["About these words"]], Nouns=ROWS),
    "Wort\tWortform\tMerkmale\n" + tsv(ROWS),
    "lemma\tMehrzahl\nEi\tEier\n",
    "word\tlemma\ttags\nEier\tEi\tN\n",
    "a\tb\tc\nd\te\tf\n",
    "a,b;c\nd,e;f\n",
    "Ei Eier N;PL\n",
    "eau\to\nbon\tb ɔ\nchat\tʃ a\n",
    "lemma\tN;SG\tN;PL\nEi\tEi\tEier\tx\n",
    "lemma,form,tags,other\nEi,Eier,N;PL,egg\n",
    "k n i t\t- n ɪ t\n",
    "a\tMa\u0308use\n",
    as_csv(ROWS).encode("cp1252"),
    tsv(ROWS).replace("N;PL", '"N;PL"'),
]


@pytest.mark.parametrize("content", UNSURE, ids=range(len(UNSURE)))
def test_the_first_advice_settles_the_doubt_when_it_is_typed_as_shown(tmp_path, content):
    path = save(tmp_path / "data.txt", content)
    _, messages = said(lambda: read_dataset(path))
    name, value = re.search(r"pass (\w+)=(\[.*?\]|'.*?'|None)", messages).groups()
    as_argument, remaining = said(lambda: read_dataset(path, **{name: ast.literal_eval(value)}))
    assert (len(as_argument) > 0, remaining) == (True, "")

    if as_argument.targets:
        typed = {}
        _, messages = said(lambda: load_data("", train_file=path))
        exec(re.search(r"set (read_options = \{.*?\})", messages)[1], {}, typed)
        assert load_data("", train_file=path, **typed).train == as_argument


@pytest.mark.parametrize(
    "words",
    [
        "bad N,PL\nla lok N,SG",
        "bad N PL\nla lok N SG",
        "bad n;pl\nla lok n sg",
        "bad, N, PL\nla lok,N|SG",
        "bad\tN\tPL\nla lok\tN\tSG",
        "bad\tn\tpl\nla lok\tn\tsg",
    ],
)
def test_tags_are_found_however_they_are_typed(trained, tmp_path, words):
    expected = predict_file(trained, words="bad N;PL\nla lok N;SG").table().drop(columns="tags")
    for given in ({"words": words}, {"input_file": save(tmp_path / "words.txt", words)}):
        if "input_file" not in given or "," not in words.split()[0]:
            assert predict_file(trained, **given).table().drop(columns="tags").equals(expected)
