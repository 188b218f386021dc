"""Alignments as text: aligned rows, Pharaoh, Phonetisaurus, and the corrections file."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import save, workbook

from hardattn import RawDataset, read_dataset, write_alignments
from hardattn.data.corrections import CorrectionsFile
from hardattn.dataset import select_rows
from hardattn.errors import DataError

ROWS = "k n i g h t\t- n aɪ - - t\ns i x -\ts ɪ k s\n"
DATA = RawDataset(
    [list("knight"), list("six")],
    [["n", "aɪ", "t"], list("sɪks")],
    links=[[(1, 0), (2, 1), (5, 2)], [(0, 0), (1, 1), (2, 2)]],
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", ROWS),
        ("a.tsv", "My alignments\n\nSource\tTarget\r\n" + ROWS.replace(" ", "  ")),
        ("a.csv", ROWS.replace("\t", ";").replace("-", "–")),
        (
            "a.tsv",
            ROWS.replace("\t", " -\t- ")
            .replace("- - n", "- n")
            .replace(" t\n", " t -\n", 1)
            .replace("- s ɪ k s", "s ɪ k s -"),
        ),
        ("a.xlsx", workbook(rows=[line.split("\t") for line in ROWS.splitlines()])),
    ],
)
def test_aligned_rows_are_read_as_people_save_them(tmp_path, name, content):
    assert read_dataset(save(tmp_path / name, content), layout="aligned") == DATA


def test_rows_without_spaces_are_aligned_by_character(tmp_path):
    data = read_dataset(save(tmp_path / "a.tsv", "Haus--\tHäuser\tN;PL\n"), layout="aligned")
    assert (data.sources, data.features) == ([list("Haus")], [["N", "PL"]])
    assert data.links == [[(s, s) for s in range(4)]]


def test_a_missing_gap_or_a_missing_layout_is_named(tmp_path):
    with pytest.raises(DataError, match=r"line 2: the source has 3 .* but the target has 4"):
        read_dataset(save(tmp_path / "a.tsv", ROWS.replace("x -", "x")), layout="aligned")
    with pytest.warns(UserWarning, match="pass layout='aligned'"):
        read_dataset(save(tmp_path / "b.tsv", ROWS))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("aligned", "source\ttarget\n" + ROWS),
        ("pharaoh", "1-0 2-1 5-2\n0-0 1-1 2-2\n"),
        ("phonetisaurus", "k}_ n}n i}aɪ g}_ h}_ t}t\ns}s i}ɪ x}k|s\n"),
    ],
)
def test_each_format_is_written_and_spares_the_users_files(tmp_path, format, text):
    write_alignments(None, select_rows(DATA, [1]), tmp_path / "out", format=format)
    assert write_alignments(None, DATA, tmp_path / "out", format=format).read_text() == text
    with pytest.raises(FileExistsError):
        write_alignments(None, DATA, save(tmp_path / "mine", "notes"), format=format)


def test_what_cannot_be_written_is_named(tmp_path):
    for data, format, message in [
        (replace(DATA, links=[[], None]), "aligned", "no alignment .* first row 1"),
        (RawDataset([["a", " "]], [["a"]], links=[[]]), "phonetisaurus", "row 0: .* symbol ' '"),
        (DATA, "giza", "pharaoh"),
    ]:
        with pytest.raises(DataError, match=message):
            write_alignments(None, data, tmp_path / "out", format=format)


WORDS = st.lists(st.text('as-–\\u0 \t\n\u00a0\u200e",;#=', min_size=1, max_size=3), max_size=4)


@given(WORDS, WORDS, st.integers(0, 3))
def test_any_symbols_read_back_as_they_were_written(tmp_path_factory, source, target, shift):
    source, target = [*source, "a"], ["b", *target]
    links = [(s, s + shift) for s in range(min(len(source), len(target) - shift))]
    data = RawDataset([source, ["x", "y"]], [target, ["z"]], links=[links, []])
    path = write_alignments(None, data, tmp_path_factory.mktemp("any") / "out.tsv")
    assert read_dataset(path, layout="aligned") == data


def test_corrections_replace_their_own_pair_and_keep_the_users_lines(tmp_path):
    own = "source\ttarget\tnote\n\nk n i g h t\tn - aɪ - - t\nc a t\tk æ t\tchecked twice\n"
    file = CorrectionsFile(save(tmp_path / "c.tsv", own), has_tags=False)
    file.keep(select_rows(DATA, [0]))
    assert file.path.read_text() == (
        "source\ttarget\tnote\n\nc a t\tk æ t\tchecked twice\nk n i g h t\t- n aɪ - - t\n"
    )
    file.undo()
    assert file.path.read_text() == own


def test_corrections_start_empty_and_undo_never_loses_an_edit_made_elsewhere(tmp_path):
    file = CorrectionsFile(tmp_path / "new/c.tsv", has_tags=False)
    assert not file.read()
    for row in range(2):
        file.keep(select_rows(DATA, [row]))
    assert CorrectionsFile(file.path, has_tags=False).read() == DATA
    for row in range(2):
        file.remove(select_rows(DATA, [row]))
    assert not file.read()
    file.path.write_text(edited := file.path.read_text() + "a\tb\n")
    with pytest.raises(DataError, match="edited elsewhere"):
        file.undo()
    assert file.path.read_text() == edited


@pytest.mark.parametrize("own", ["target\tsource\nk æ t\tc a t\n", "c a t,k æ t\n", "cat\tk æ t\n"])
def test_a_file_of_another_form_is_never_changed(tmp_path, own):
    file = CorrectionsFile(save(tmp_path / "c.tsv", own), has_tags=False)
    with pytest.raises(DataError, match=r"c\.tsv"):
        file.keep(select_rows(DATA, [0]))
    assert file.path.read_text() == own
