"""Files as people really keep them. Each sample stands for a kind, so its kin are here too."""

import ast
import re
from pathlib import Path

import pytest
from helpers import tiny_settings
from sheets import ROWS, as_csv, lines_of, said, save, tsv, workbook

from hardattn import Transducer, read_dataset
from hardattn.runs import load_data, predict_file

ORDINARY = Path(__file__).with_name("ordinary")
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:Training never showed")


# Each file has its number of rows, one of those rows, and a part of its description.
SAMPLES = {
    "lingpy_comment_lines.tsv": (2, "kaʃo k.a.s.o", "2 pairs of Upper and Lower"),
    "cldf_forms.csv": (2, "mitu m.i.d.u", "2 pairs"),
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
    "dash_gap.csv": (5, "miluk miluken N+PL", "1 gap; 2 forms marked as not existing"),
    "para_id.csv": (3, "miluk miluk N+SG", "1 gap"),
    "gloss_sheet.csv": (7, "kala kalat Nom+Pl", "2 gaps"),
    "para_person_up.csv": (6, "tasko taskot 3SG", "0 gaps"),
    "two_hdr_merged.xlsx": (7, "tasko taskoem PL+DAT", "1 gap"),
    "para_section.csv": (4, "miluk miluken N+PL", "0 gaps"),
    "subject_object.csv": (4, "kal takalmi subject=3SG+object=1SG", ""),
    "sections_and_dashes.csv": (8, "pirat pirati N+PL", "8 forms and 2 gaps; 2 forms marked"),
    "long_with_gaps.csv": (4, "tasko taskom DAT+SG", "4 forms and 1 gap; 1 form marked"),
    "two_forms_in_cell.tsv": (12, "melo meloi N+PL", "1 gap"),
    "pos_column.csv": (3, "tasko taskoen N+PL", "3 forms and 1 gap"),
    "compound_tense_columns.csv": (45, "tocar has tocado perfect+form_2s", "0 gaps"),
    "key_value_commas.tsv": (4, "blick blickte pos=V+tense=PST+num=SG", ""),
    "reinflection_four_columns.tsv": (
        3,
        "blickt blickte tags1=pos=V+tags1=tense=PRS+tags2=pos=V+tags2=tense=PST",
        "",
    ),
    "r_row_names.tsv": (2, "tasko taskoen N+PL", ""),
    "variants_from_one.csv": (6, "BOW b.ˈəʊ", ""),
    "tab_comment.txt": (3, "DOG D.AO1.G", ""),
    "spaced_rows_before_tabbed.txt": (12, "ant ae.n.t", ""),
    "pos_between_word_and_phones.txt": (6, "wind w.ˈɪ.n.d NN", ""),
    "ipa_dict_odd_row.txt": (4, "lilla lɪla", ""),
    "kaldi_weights.txt": (4, "read r.eh.d", ""),
    "plus.conllup": (4, "slept sleep VERB+Tense=Past", "CoNLL-U"),
    "formula.xlsx": (3, "tasko tasko N+SG", "1 gap"),
    "merged_column.xlsx": (3, "tasko taskoen N+PL", "1 gap"),
}
DOUBTS = {
    "count_column.tsv": r"\[3\] were left out",
    "numbered_tags.tsv": r"\[1\] were left out",
    "err.csv": "lines 2, 4: .* error or date",
}


REFUSED = {
    "toolbox.sfm": "is a Toolbox file.*export a table",
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_of_another_kind_is_refused_by_the_name_of_its_kind(name):
    with pytest.raises(ValueError, match=REFUSED[name]):
        read_dataset(ORDINARY / name)


@pytest.mark.parametrize("name", sorted({path.name for path in ORDINARY.iterdir()} - {*REFUSED}))
def test_a_sample_reads_as_it_was_meant(name):
    data, messages = said(lambda: read_dataset(ORDINARY / name))
    count, row, described = SAMPLES[name]
    assert re.search(DOUBTS.get(name, r"\A\Z"), messages)
    assert (len(data), row in lines_of(data), described in data.description) == (count, True, True)


KIN = {
    "# k a t\tk a d\n# p i\tb i\n": "#kat k.a.d|#pi b.i",
    "lemma,tense,conjugation\nwalk,past,walked\n": "walk walked past",
    "wind (n) w ɪ n d\nwind (v) w aɪ n d\ncup k ʌ p\n": (
        "wind w.ɪ.n.d (n)|wind w.aɪ.n.d (v)|cup k.ʌ.p _"
    ),
    '"lemma" "form" "tags"\n"1" "bela" "belaen" "N;PL"\n': "bela belaen N+PL",
    '"SG"\t"PL"\n"bela"\t"bela"\tNA\n"oma"\t"oma"\t"omae"\n': "bela bela SG|oma oma SG|oma omae PL",
    "cat\tK AE1 T\ndog\tD AO1 G\t# animal\n": "cat K.AE1.T|dog D.AO1.G",
    "# my words\ncat\tk æ t\n# more words\nan ox\tə n # ɒ k s\n": "cat k.æ.t|an ox ə.n.#.ɒ.k.s",
    "fin\tf i n\ngum\tg u m\nant ae n t\n": "fin f.i.n|gum g.u.m|ant ae.n.t",
    "WIND NN W IH1 N D\nWIND VB W AY1 N D\n": "WIND W.IH1.N.D NN|WIND W.AY1.N.D VB",
    "word,ipa\nNouns,\ncat,kæt\n": "cat kæt",
    "cat\t/kæt/ (rare)\nread\tɹid, ɹɛd\n": "cat kæt|read ɹid|read ɹɛd",
    "be\twas/were\tV;PST\nwalk\twalk/ed\tV;PST\n": "be was V+PST|be were V+PST|walk walk/ed V+PST",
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
