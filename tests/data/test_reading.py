"""Formats, layouts and their detection. Any warning that a test does not expect is an error."""

import csv
import datetime
import unicodedata
from types import SimpleNamespace

import pandas as pd
import pytest
from sheets import HEADER, PARADIGMS, ROWS, ROWS_READ, as_csv, save, tsv, workbook

from hardattn import RawDataset, read_dataset
from hardattn.data.options import ReadOptions
from hardattn.data.stream import open_questions
from hardattn.data.training_file import training_on

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
NOUNS, HEADED = tsv(ROWS), [HEADER, *ROWS]
TITLE = [["German words, 2024", "", ""], ["", "", ""], ["collected:", "May", ""]]
WIDE_READ = RawDataset(
    [list("bad"), list("lok")], [list("bad"), list("loker")], [["N", "SG"], ["N", "PL"]]
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.tsv", **options):
        return read_dataset(save(tmp_path / name, content), **options)

    return read


def texts(rows):
    return ["".join(row) for row in rows]


SAME_AS_CLEAN = {
    "2017 order": NOUNS,
    "2023 order": tsv([lemma, tags, form] for lemma, form, tags in ROWS),
    "BOM and CRLF": NOUNS.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": NOUNS.encode("utf-16"),
    "UTF-16 LE without a mark": NOUNS.encode("utf-16-le"),
    "UTF-16 BE without a mark": NOUNS.encode("utf-16-be"),
    "blank rows and columns": "\n" + NOUNS.replace("\n", "\t\t\n\t\n"),
    "stray spaces": NOUNS.replace("\t", "\u00a0\t ").replace(";", " ; "),
    "header": "Lemma\tFORM\t tags\n" + NOUNS,
    "header in another order": tsv(row[::-1] for row in HEADED),
    "title": tsv([["Nouns"], *TITLE, *HEADED]),
    "commas": as_csv(ROWS),
    "semicolons": as_csv(ROWS, ";"),
    "commas and a title": as_csv([*TITLE, *HEADED]),
    "semicolons, a title and empty columns": as_csv([[*r, "", ""] for r in TITLE + HEADED], ";"),
    "quoted, with stray spaces": as_csv(HEADED, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "R's quotes": as_csv(ROWS, "\t", quoting=csv.QUOTE_ALL),
    "pandas' row numbers": pd.DataFrame(ROWS, columns=HEADER).to_csv(),
    "Excel's hint": "sep=;\n" + as_csv(ROWS, ";"),
    "xlsx": workbook(words=ROWS),
    "xlsx from cell B1, with a title": workbook(words=[["", *r] for r in TITLE + HEADED], empty=[]),
}


@pytest.mark.parametrize("name", ["data.csv", "data"])
@pytest.mark.parametrize("variant", SAME_AS_CLEAN)
def test_a_file_is_read_the_same_however_it_was_saved(read, variant, name):
    assert read(SAME_AS_CLEAN[variant], name) == ROWS_READ


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (NOUNS.encode("cp1252"), "Windows-1252, which gives ß ä ü.*Windows-1250"),
        (NOUNS.replace("N;PL", '"N;PL"'), "quotes around 1 cell"),
        ("Wort\tWortform\tMerkmale\n" + NOUNS, "line 1 was taken for a header"),
        ("Nouns, verbs, others\n" + as_csv(HEADED), "line 2 was taken for a header"),
        (tsv([HEADER, ROWS[0], HEADER, *ROWS[1:]]), "line 3: left out as a copy of the header"),
        (tsv([[*row, "other"] for row in HEADED]), r"\['other'\] were left out"),
        ("Nouns\n" + NOUNS, "line 1: left out as a title"),
        (workbook(notes=[["About these words"]], words=HEADED), r"'words' was read.*'notes'"),
    ],
)
def test_a_guess_is_named_in_a_warning(read, content, warning):
    with pytest.warns(UserWarning, match=warning):
        assert read(content) == ROWS_READ


def test_what_was_detected_is_reported(read):
    data = read(as_csv([["Title"], ["word", "IPA"], ["chat", "ʃ a"]], ";").encode("utf-16"))
    assert data.description.endswith(
        "data.tsv: semicolon-separated text in UTF-16; header in line 2, below a title; 1 row of "
        "source, target; sources as characters; targets as space-separated symbols; "
        "normalised to NFC"
    )
    assert data.description in repr(data)


def test_everything_can_be_set(read):
    data = read(
        "pl\t7\tAB\tab|cd\n", columns=["features", None, "target", "source"], source_sep="|"
    )
    assert data == RawDataset([["ab", "cd"]], [["A", "B"]], [["pl"]])
    assert read("a\tb c\n", target_sep="").targets == [list("b c")]
    assert texts(read("żółw\tżółwie\n".encode("cp1250"), encoding="cp1250").targets) == ["żółwie"]
    assert texts(read("a,b;c\n", delimiter=";").sources) == ["a,b"]
    assert texts(read("a,b;c\n", layout="words").sources) == ["a,b;c"]
    assert texts(read('"a"\t"b"\n', columns=["source", "target"]).sources) == ['"a"']
    named = tsv([["Nr", "Plural", "Wort"], ["1", "Eier", "Ei"]])
    data = read(named, columns={"source": "wort", "target": "Plural"})
    assert data == RawDataset([list("Ei")], [list("Eier")])
    for sheet in ("verbs", 1):
        assert read(workbook(nouns=PARADIGMS, verbs=ROWS), sheet=sheet) == ROWS_READ


@pytest.mark.parametrize("row", ["{}\t{}", "{}\t\t{}", "{}\t{}\t", '{},,"{}"'])
def test_covered_files_have_no_targets(read, row):
    data = read("\n".join(row.format(lemma, tags) for lemma, _, tags in ROWS))
    assert data == RawDataset(ROWS_READ.sources, None, ROWS_READ.features)


@pytest.mark.parametrize("gap", ["\t", ","])
def test_spaced_phones_are_symbols_and_a_spaced_word_is_not(read, gap):
    data = read(f"much more{gap}m ʌ t͡ʃ m ɔː\nnew cat{gap}N\u00a0UW1  K AE1 T\n")
    assert data.sources == [list("much more"), list("new cat")]
    assert data.targets == [["m", "ʌ", "t͡ʃ", "m", "ɔː"], ["N", "UW1", "K", "AE1", "T"]]
    assert data.features is None
    assert read(f"cat{gap}K AE1 T\nox{gap}AA1 K S\n").sources == [list("cat"), list("ox")]


@pytest.mark.parametrize(
    "content",
    [
        ";;; # CMUdict\n;;;\n#SIGN  S AY1 N\n;A  AH0\nREAD  R EH1 D\nREAD(1)  R IY1 D\n",
        "#SIGN S AY1 N\n;A AH0 # an article, too\nREAD R EH1 D\nREAD(2) R IY1 D # present\n",
        "#SIGN\tS AY1 N\n;A\tAH0\nREAD\tR EH1 D\nREAD(2)\tR IY1 D\n",
    ],
)
def test_cmudict_keeps_variants_and_drops_comments(read, content):
    data = read(content)
    assert texts(data.sources) == ["#SIGN", ";A", "READ", "READ"]
    assert [" ".join(phones) for phones in data.targets] == ["S AY1 N", "AH0", "R EH1 D", "R IY1 D"]


def test_a_list_of_pronunciations_is_not_a_dictionary(read):
    assert read("K AE1 T\nAA1 K S\n") == RawDataset([["K", "AE1", "T"], ["AA1", "K", "S"]])


def test_text_that_looks_like_something_else_stays_text(read):
    words = ["word", "null", "nan", "None", "NA", "007", '"a', "#", "_", "<s>", "a\u2028b", "a, b"]
    pairs, expected = [[word, word] for word in words], [list(word) for word in words]
    for content in (tsv(pairs), as_csv(pairs), as_csv(pairs, ";"), workbook(words=pairs)):
        assert read(content) == RawDataset(expected, expected)
    assert read_dataset(pd.DataFrame(pairs)) == RawDataset(expected, expected)
    assert read("\n".join(words)) == RawDataset(expected)


@pytest.mark.parametrize("first", [["word", "words", "N;PL"], ["form", "input", "N;PL"]])
def test_a_pair_that_starts_with_a_heading_is_data(read, first):
    assert len(read(tsv([first, *ROWS]))) == 4


def test_a_row_that_may_be_a_header_is_kept_and_named(read):
    with pytest.warns(UserWarning, match="line 1 was read as data, but may be a header"):
        assert len(read("lemma\tMehrzahl\nEi\tEier\n")) == 2


def test_a_doubtful_tokenisation_is_named(read):
    with pytest.warns(UserWarning, match="many look like spaced symbols. .* pass target_sep=' '"):
        assert read("eau\to\nbon\tb ɔ\nchat\tʃ a\n").targets[1] == list("b ɔ")


def test_a_no_break_space_inside_a_form_is_named(read):
    content = NOUNS.replace(" ", "\u00a0")
    with pytest.warns(UserWarning, match="line 2: a word holds a no-break space"):
        assert read(content).targets[1] == list("habe\u00a0gesagt")
    with pytest.warns(UserWarning, match="NFKC changed 1 of 3"):
        assert read(content, normalize="NFKC") == ROWS_READ


def test_nested_and_repeated_tags_are_kept(read):
    data = read("a\tV;NOM(2,PL);ABL(PL;PSS(1,SG));PRF;PRF\tb\n")
    assert data.features == [["V", "NOM(2,PL)", "ABL(PL;PSS(1,SG))", "PRF", "PRF"]]


def test_normalising_is_counted_and_can_be_turned_off(read):
    decomposed = unicodedata.normalize("NFD", NOUNS)
    with pytest.warns(UserWarning, match="lines 1, 3: normalising to NFC changed 2 of 3 targets"):
        assert read(decomposed) == ROWS_READ
    assert read(decomposed, normalize=None).targets[0] == list("Ma\u0308use")


@pytest.mark.parametrize(
    "content",
    [
        tsv(PARADIGMS),
        tsv(PARADIGMS).replace("\t\n", "\n"),
        as_csv(PARADIGMS),
        as_csv([*row[1:], row[0]] for row in PARADIGMS),
        as_csv([["", *PARADIGMS[0][1:]], *PARADIGMS[1:]], ";"),
        workbook(nouns=[["Nouns"], [], *PARADIGMS]),
    ],
)
@pytest.mark.parametrize("layout", [None, "wide"])
def test_a_paradigm_sheet_gives_its_filled_cells(read, content, layout):
    data = read(content, layout=layout)
    assert data == WIDE_READ
    assert "2 forms and 4 gaps" in data.description


def test_a_paradigm_sheet_may_have_plain_headings_or_other_columns(read):
    plain = read("noun\tsingular\tplural\nEi\tEi\tEier\n", layout="wide")
    assert plain.features == [["singular"], ["plural"]]
    glossed = tsv([lemma, "gloss", *forms] for lemma, *forms in PARADIGMS)
    assert read(glossed) == WIDE_READ
    assert "not read: gloss" in read(glossed).description
    assert read(glossed, layout="wide", columns=["source", None, "target", "target"]) == WIDE_READ


def test_a_dataframe_is_read_by_its_labels_or_its_content():
    for columns in (HEADER, ["a", "b", "c"], None):
        assert read_dataset(pd.DataFrame(ROWS, columns=columns)) == ROWS_READ
    wide = pd.DataFrame(PARADIGMS[1:], columns=PARADIGMS[0]).replace("", None)
    assert read_dataset(wide) == read_dataset(wide.set_index("lemma")) == WIDE_READ
    with pytest.raises(ValueError, match=r"row 1: the target is empty.*keep_default_na"):
        read_dataset(pd.DataFrame({"source": ["a", "b"], "target": ["a", float("nan")]}))


def test_numbers_and_merged_cells_are_read_as_a_sheet_shows_them(read):
    book = workbook(words=[["Title"], HEADER, [7, 86.0, "N;SG"], ["", 1.5, "N;PL"]])
    sheet = book["words"]
    sheet["A3"].number_format = "000"
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A3:A4")
    data = read(book)
    assert (texts(data.sources), texts(data.targets)) == (["007", "007"], ["86", "1.5"])


def with_cell(value):
    return workbook(words=[*HEADED, ["a", value, "N"]])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (NOUNS + "\nHaus\tHäuser\n", {}, r"data.tsv, line 5: 2 .* but 3 are needed"),
        (NOUNS + "Haus\t\tN;PL\n", {}, "data.tsv, line 4: the target is empty"),
        (NOUNS + "\tHäuser\tN;PL\n", {}, "line 4: the source is empty"),
        ("lemma;form;tags\nEi;Eier;N;PL\n", {}, "line 2: 4 columns, but the header has 3"),
        ("form\ttags\nEier\tN\n", {}, r"line 1: none of \['form', 'tags'\] is the source"),
        ("word\tlemma\ttags\nEier\tEi\tN\n", {}, "line 1: both 'word' and 'lemma'.*columns="),
        ("a\tb\tc\n", {}, r"line 1: cannot tell which of the columns \[2, 3\].*columns="),
        ("a,b;c\nd,e;f\n", {}, "line 1: cannot tell whether ',' or ';'.*delimiter="),
        ("Ei Eier N;PL\n", {}, "line 1: there are tags.*delimiter=' '"),
        ('a,b\n"c,d\ne,f\n', {}, "line 2: a quote is not closed"),
        ('a,b\n"c,d\ne",f\n', {}, "line 2: the cell .* runs over several lines"),
        ("a\tb\nкошка\tкошки\n".encode("cp1251"), {}, "line 2: this is not UTF-8.*encoding="),
        ("byť\tsom\n".encode("cp1250"), {}, "line 1: this is not UTF-8.*cp1250"),
        (NOUNS.encode("cp1252"), {"encoding": "utf-8"}, "line 1: this is not utf-8"),
        (NOUNS + "a\0\tb\tN\n", {}, "line 4: NUL bytes"),
        ("A  AH0\nAN  AE1 N\nAT  AE1 T\nLOST\n", {}, "line 4: "),
        (workbook(a=[["IPA"], ["ʃ a"]]), {}, r"none of \['IPA'\] is the source"),
        ("lemma\tN;SG\tN;PL\nEi\tEi\tEier\tx\n", {}, "line 2: column 4 has no tags above it"),
        (workbook(a=HEADED, b=HEADED), {}, r"sheets \['a', 'b'\].*sheet='a'"),
        (workbook(nouns=HEADED), {"sheet": "Nouns"}, "no sheet 'Nouns'.*Did you mean 'nouns'"),
        (with_cell(datetime.date(2024, 3, 1)), {}, "row 5: cell B5 was turned into the date"),
        (with_cell(True), {}, "cell B5 was turned into the truth value"),
        (with_cell("=-ung"), {}, "cell B5 is the formula =-ung"),
        (with_cell("#NAME?"), {}, "cell B5 holds the error"),
        (b"PK\x03\x04 cut short", {}, "is damaged, or is no xlsx"),
        (b"\xd0\xcf\x11\xe0", {}, "old .xls file"),
        ("\n \n", {}, "is empty"),
        ("lemma\tform\n", {}, "no rows"),
        (NOUNS, {"columns": ["source", "target"]}, "has 3 column"),
        ("a\tb\n", {"columns": ["source", "target", "features"]}, "has 2 column"),
        (NOUNS, {"columns": ["source", "form", "features"]}, "must be a list of"),
        (tsv(HEADED), {"columns": {"source": "lema"}}, "Did you mean 'lemma'"),
        (NOUNS, {"layout": "broad"}, "layout must be one of"),
        (NOUNS, {"normalize": "None"}, "spelt null"),
        (NOUNS, {"encoding": "ansi-ish"}, "a text encoding.*'ansi-ish'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and value.isprintable() else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_a_file_in_two_encodings_shows_the_letters_that_it_was_read_as(tmp_path):
    path = save(tmp_path / "mixed.tsv", "a\tä\n".encode() + "b\tö\n".encode("cp1252"))
    with pytest.warns(UserWarning, match="is not UTF-8.*which gives ¤ Ã ö"):
        read_dataset(path)


def test_a_pipe_that_has_sent_only_its_header_is_waited_for():
    chunks = [b"lemma\ttags\n", b"bad\tN;PL\n", b"", b""]
    pipe = SimpleNamespace(read1=lambda _: chunks.pop(0))
    training = training_on(read_dataset(pd.DataFrame(ROWS)))._replace(to_predict=True)
    _, [(header, question), *_] = open_questions(pipe, "pipe", ReadOptions(), training)
    assert (header.entry, question.entry.source) == (None, "bad")
