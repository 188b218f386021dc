"""The Python side of the form in which a user says how to read their file."""

import json
from pathlib import Path

import pytest

from hardattn.views import choose_data


@pytest.fixture
def chooser(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nouns.tsv").write_text("".join(f"ba{c}\tba{c}er\tN;PL\n" for c in "bdfgklmnprst"))
    form = choose_data()
    form.open_file(Path("nouns.tsv"))
    return form


def role_menus(chooser):
    return [box.children[0] for box in chooser.columns.children]


def test_a_new_source_hands_its_role_to_the_former_source(chooser):
    role_menus(chooser)[1].value = "source"
    assert [menu.value for menu in role_menus(chooser)] == ["target", "source", "features"]
    chooser.menus["delimiter"].label = "tab"  # This decides anew what the columns are.
    assert [menu.value for menu in role_menus(chooser)] == ["source", "target", "features"]


def test_only_what_the_user_chose_is_saved_and_shown_again(chooser):
    assert chooser.menus["source_sep"].label == "detected: characters"
    chooser.menus["normalize"].label = "no"
    chooser.menus["target_sep"].label = "between spaces"
    chooser.menus["target_sep"].label = "detect"
    chooser.save.click()
    saved = json.loads(Path("my-data/nouns.choice.json").read_bytes())
    assert saved["read_options"] == {"normalize": None}
    assert choose_data().menus["normalize"].label == "no"


@pytest.mark.parametrize(
    "text",
    [
        "Concept,Upper,Middle,Lower\nstone,kaʃo,,kaso\nrain,,ʃumi,sumi\n",
        "DOCULECT,CONCEPT,IPA,COGID\nUpper,stone,kaʃo,1\nMiddle,stone,tu,2\nLower,stone,kaso,1\n",
    ],
)
def test_two_menus_choose_the_languages_of_a_word_list(chooser, text):
    assert not any(chooser.languages[0].options)
    Path("list.csv").write_text(text, "utf-8")
    chooser.open_file(Path("list.csv"))
    source, target = chooser.languages
    assert source.options == ("", "Upper", "Middle", "Lower")
    source.value = "Lower"
    assert chooser.save.disabled
    target.value = "Upper"
    assert "1 pair of Lower and Upper" in chooser.preview.value
    chooser.save.click()
    saved = json.loads(Path("my-data/list.choice.json").read_bytes())
    assert saved["read_options"] == {"languages": ["Lower", "Upper"]}
    assert [menu.value for menu in choose_data().languages] == ["Lower", "Upper"]
