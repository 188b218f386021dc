"""What people write in a sheet besides its forms: dashes, alternatives, headings and notes."""

import pytest
from sheets import lines_of, said, save, workbook

from hardattn import read_dataset
from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_file

WIDE = ["no,lemma,gloss,SG,PL", "1,tasko,bag,tasko,taskoen", "2,miluk,milk,miluk,", "3,oma,gran,,"]
LONG = ["lemma,form,case,number", "tasko,tasko,NOM,SG", "tasko,,NOM,PL", "oma,omam,DAT,SG"]


@pytest.fixture
def read(tmp_path):
    """Return the forms, the gaps and the messages of a file with these lines."""

    def read(*lines, name="sheet.csv"):
        path = save(tmp_path / name, "\n".join(lines) if isinstance(lines[0], str) else lines[0])
        reading, messages = said(lambda: read_file(path, ReadOptions()))
        assert reading is not None, messages
        gaps = [f"{gap.source} {gap.tags}" for gap in reading.gaps]
        assert reading.gap_count == len(gaps)
        return lines_of(reading.dataset()), gaps, messages

    return read


@pytest.mark.parametrize("mark", ["-", "--", "–", " — ", "n/a", "N/A", "∅", "Ø", "#DEF#", "none"])
def test_a_form_that_does_not_exist_is_neither_a_gap_nor_a_target(read, mark):
    assert read("lemma,SG,PL", f"Milch,Milch,{mark}") == (["Milch Milch SG"], [], "")
    assert read(*LONG, f"Milch,{mark},NOM,PL") == read(*LONG)
    pairs = ["Elch\tElche\tN;PL"]
    assert read(*pairs, f"Milch\t{mark}\tN;PL", name="a.tsv") == read(*pairs, name="a.tsv")


@pytest.mark.parametrize("mark", ["", "?", "???", "(?)", "NA"])
def test_a_blank_or_a_question_mark_is_a_gap(read, mark):
    assert read("lemma,SG,PL", f"Weg,Weg,{mark}") == (["Weg Weg SG"], ["Weg PL"], "")
    assert read(*LONG, f"Weg,{mark},NOM,PL")[1:] == (["tasko NOM;PL", "Weg NOM;PL"], "")


def test_a_mark_is_a_word_if_its_source_is_one(read):
    pairs = ["-\t-", "–\t-", "?\t?", "n/a\tn/a", "noon\tnone"]
    assert read(*pairs, name="a.tsv")[0] == [pair.replace("\t", " ") for pair in pairs]


NOTES = [
    "Class II",
    "Irregular nouns",
    "a-stems",
    "* attested only once",
    "Note: ask again",
    "These forms were elicited in May",
    "# second visit",
]


@pytest.mark.parametrize("note", NOTES)
@pytest.mark.parametrize("sheet", [WIDE, LONG], ids=["wide", "long"])
def test_a_heading_or_a_footnote_may_stand_in_any_row_and_column(read, sheet, note):
    clean, width = read(*sheet), sheet[0].count(",") + 1
    for column in range(width + 1):
        for line in (
            "," * column + note,
            ",".join(note * (at == column) for at in range(width + 1)),
        ):
            for row in range(1, len(sheet) + 1):
                assert read(*sheet[:row], line, *sheet[row:]) == clean, (line, row)


@pytest.mark.parametrize("heading", ["Animals", "BODY PARTS", "Животные", "2. kinship", "tools:"])
def test_a_word_that_is_unlike_the_lemmas_is_left_out_and_named(read, heading):
    forms, gaps, messages = read(WIDE[0], f",{heading},,,", *WIDE[1:])
    assert (forms, gaps) == read(*WIDE)[:2]
    assert "line 2: left out as a heading" in messages
    # That is what the message advises.
    assert f"{heading} PL" in read(WIDE[0], f",{heading},,?,", *WIDE[1:])[1]


def test_a_lemma_without_forms_is_no_heading(read):
    assert read("lemma,PST", "walk,walked", "look up,", "class,", "jump,jumped")[0][1:] == [
        "jump jumped"
    ]
    _, gaps, messages = read("lemma,SG,PL", "Hund,Hund,Hunde", "Weg,,", "Tag,Tag,Tage")
    assert (gaps, messages) == (["Weg SG", "Weg PL"], "")


def test_a_heading_in_any_language_lacks_the_gloss_that_the_lemmas_have(read):
    rows = ["lemma,gloss,SG,PL", "Hund,dog,Hund,Hunde", "Tiere,,,", "Tag,day,,", "Weg,,,"]
    assert read(*rows)[1] == ["Tag SG", "Tag PL", "Weg SG", "Weg PL"]
    assert read(*WIDE, "Total,3,,2,1") == read(*WIDE)


def test_a_column_that_tells_the_rows_of_a_lemma_apart_holds_tags(read):
    rows = ["mirar,presente,miro,miras", ",perfecto,he mirado,", "tocar,presente,toco,tocas"]
    forms, gaps, _ = read("lemma,Tiempo,1SG,2SG", *rows, ",perfecto,he tocado,has tocado")
    assert (forms[2], gaps) == ("mirar he mirado perfecto+1SG", ["mirar perfecto;2SG"])
    rows = [f"{stem},{stem}{a}{b},{a},{b}" for stem in ("kal", "sor") for a, b in ("13", "31")]
    assert read("lemma,form,agent,patient", *rows)[0][0] == "kal kal13 agent=1+patient=3"


def test_a_footnote_that_a_comma_cut_in_two_is_still_one(read):
    assert read(*LONG, "* attested once, in a song") == read(*LONG)
    assert read("lemma,SG,PL", "oma,oma,", "All forms were elicited, then checked")[1] == ["oma PL"]


IDIOMS = [
    ("to be fed up with", "was fed up"),
    ("sich auf den Weg machen", "machte"),
    ("jemandem auf die Nerven gehen", "ging auf die Nerven"),
    ("Rede und Antwort stehen", "stand Rede und Antwort"),
]


@pytest.mark.parametrize(("lemma", "form"), IDIOMS)
def test_a_lemma_that_looks_like_a_sentence_is_read_with_its_forms(read, lemma, form):
    forms, gaps, messages = read(*WIDE, f"4,{lemma},idiom,{form},")
    assert (forms[-1], gaps[-1], messages) == (f"{lemma} {form} SG", f"{lemma} PL", "")
    for rows in [f"{lemma},{form},remote"], [f"{lemma},,", f",{form},remote"]:
        forms, _, messages = read("lemma,form,tense", "walk,walked,remote", *rows)
        assert (forms[1:], messages) == ([f"{lemma} {form} remote"], "")


@pytest.mark.parametrize("lemma", ["be at sixes and sevens", "Be at sixes and sevens"])
def test_a_phrase_with_an_unrelated_form_is_named_and_a_question_mark_keeps_it(read, lemma):
    assert "line 5: left out as a heading" in read(*WIDE, f"4,{lemma},,was,")[2]
    assert read(*WIDE, f"4,{lemma},,was,?")[0][-1] == f"{lemma} was SG"


@pytest.mark.parametrize(
    "note",
    [
        "The verbs below are irregular, they were checked twice",
        "These forms were elicited in May, in March, in June",
        "Irregular nouns,see the nouns above,",
        "Class II,—,—",
        "* only Anna says tasko, taskoen",
    ],
)
def test_a_note_that_reaches_into_the_columns_of_forms_is_left_out(read, note):
    sheet = ["lemma,SG,PL", "oma,oma,omae", "bela,bela,"]
    assert read(*sheet, note) == read(*sheet)


def test_a_note_whose_commas_leave_single_words_is_left_out_and_named(read):
    sheet = ["lemma,SG,PL", "oma,oma,omae", "bela,bela,"]
    forms, gaps, messages = read(*sheet, "These forms were elicited in May, March, June")
    assert (forms, gaps) == read(*sheet)[:2]
    assert "line 4: left out as a heading or a note" in messages


@pytest.mark.parametrize("title", [[], [["Nouns"], []], [["Nouns"], ["Exported", "2024-01-02"]]])
@pytest.mark.parametrize(
    ("rows", "spans"),
    [
        (["lemma,SG,,PL,", ",NOM,DAT,NOM,DAT", "oma,oma,omam,omae,"], ["BC", "DE"]),
        ([",SG,,PL,", "lemma,NOM,DAT,NOM,DAT", "oma,oma,omam,omae,"], ["BC", "DE"]),
        (["PL,,SG,,lemma", "DAT,NOM,DAT,NOM,", ",omae,omam,oma,oma"], ["AB", "CD"]),
        (["lemma,,SG,,,PL,", ",,NOM,,DAT,NOM,DAT", "oma,,oma,,omam,omae,"], ["CE", "FG"]),
    ],
    ids=["plain", "lemma below", "reversed", "empty columns"],
)
def test_a_merged_header_of_two_rows_reads_in_any_arrangement(read, title, rows, spans):
    book, top = workbook(a=[*title, *(row.split(",") for row in rows)]), len(title) + 1
    for left, right in spans:
        book["a"].merge_cells(f"{left}{top}:{right}{top}")
    forms, gaps, messages = read(book, name="a.xlsx")
    assert sorted(forms) == ["oma oma SG+NOM", "oma omae PL+NOM", "oma omam SG+DAT"]
    assert (gaps, messages) == (["oma PL;DAT"], "")


def test_a_heading_in_merged_cells_is_one_cell(read):
    book = workbook(a=[["no", "lemma", "SG", "PL"], ["", "Class I"], [1, "oma", "oma", ""]])
    book["a"].merge_cells("B2:D2")
    assert read(book, name="a.xlsx") == (["oma oma SG"], ["oma PL"], "")


@pytest.mark.parametrize(
    "rows",
    [
        ["go,goes,PRS", ",went,PST", ",going,PTCP", ",,INF"],
        ["go,,", ",goes,PRS", ",went,PST", ",going,PTCP", ",,INF"],
        ["go,goes,PRS", '"""",went,PST', "〃,going,PTCP", "〃,,INF"],
    ],
)
def test_a_lemma_holds_until_the_next_one(read, rows):
    forms, gaps, messages = read("lemma,form,tags", *rows, "walk,walked,PST")
    assert forms == ["go goes PRS", "go went PST", "go going PTCP", "walk walked PST"]
    assert (gaps, messages) == (["go INF"], "")


def test_a_row_of_second_forms_has_no_gaps(read):
    forms, gaps, _ = read("lemma,SG,PL", "kato,kato,katos", ",,katoi", "melo,melo,")
    assert (forms[2], gaps) == ("kato katoi PL", ["melo PL"])


@pytest.mark.parametrize(
    "cell", ["katos/katoi", "katos / katoi", '"katos, katoi"', "katos ~ katoi", '"katos\nkatoi"']
)
def test_a_cell_may_hold_two_forms(read, cell):
    assert read("lemma,form,tags", f"kato,{cell},PL") == (
        ["kato katos PL", "kato katoi PL"],
        [],
        "",
    )


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("katos/i", "a slash"), ("kato(s)", "brackets"), ("katos2", "digits"), ("$katos", "a mark")],
)
def test_a_few_cells_with_marks_that_the_rest_lack_are_named(read, cell, cause):
    forms, _, messages = read(*WIDE, f"4,kato,cat,kato,{cell}")
    assert forms[-1] == f"kato {cell} PL"
    assert f"line 5: the target {cell!r} has {cause}" in messages


def test_a_column_or_a_word_that_has_nothing_of_its_lemmas_is_named(read):
    rows = ["tasko\tbag\tN;SG", "miluk\tstone\tN;SG", "oma\triver\tN;SG"]
    assert "lines 1, 2, 3: the targets in column B" in read(*rows, name="a.tsv")[2]
    rows = [f"{lemma},{lemma},x" for lemma in ("tasko", "miluk", "oma")]
    messages = read("lemma,SG,PL", "bela,bela,belaen", *rows)[2]
    assert "lines 3, 4, 5: 'x' was read as a form of several unrelated words" in messages


def test_a_column_of_classes_or_glosses_is_no_column_of_forms(read):
    forms, gaps, _ = read(
        "lemma,TYPE,ENGLISH,SG,PL", "oma,weak,gran,oma,", "bela,weak,pot,bela,belae"
    )
    assert (forms, gaps) == (["oma oma SG", "bela bela SG", "bela belae PL"], ["oma PL"])
    assert read("lemma,class,SG,PL", "oma,weak,oma,", "bela,strong,,")[0] == ["oma oma weak+SG"]
    assert read("lemma,form,tags,source", "oma,omae,PL,Survey1990") == (["oma omae PL"], [], "")


def test_a_tag_that_was_typed_in_another_letter_case_is_the_same_tag(read):
    assert read(*LONG, "oma,oma,nom,Sg")[0][-1] == "oma oma NOM+SG"


def test_tags_keep_their_column_only_where_they_could_be_confused(tmp_path, read):
    assert read(*LONG)[0][0] == "tasko tasko NOM+SG"
    rows = [f"{lemma},{owner},{lemma}mi," for lemma in ("kal", "sor") for owner in ("1SG", "3SG")]
    assert read("lemma,owner,1SG,3SG", *rows)[0][1] == "kal kalmi owner=3SG+1SG"
    header = ["lemma,1SG,,3SG,", ",1SG,3SG,1SG,3SG"]
    assert read(*header, "kal,,kalti,kalmi,")[0] == [
        "kal kalti upper=1SG+3SG",
        "kal kalmi upper=3SG+1SG",
    ]
    ragged = save(tmp_path / "a.tsv", "kal\tkalen\tNOM\tPL\nsor\tsoren\tPL\tPST\n")
    assert read_dataset(ragged).features == [["NOM", "PL"], ["PL", "PST"]]
    joined = save(tmp_path / "b.tsv", "kal\tkalen\tCase=Acc,Nom\nsor\tsoren\tpos=N, Case=Acc,Nom\n")
    assert read_dataset(joined).features == [["Case=Acc,Nom"], ["pos=N", "Case=Acc,Nom"]]
