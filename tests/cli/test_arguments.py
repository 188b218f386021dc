"""Settings may stand before or after the file."""

import pytest

from hardattn.cli.arguments import parse


@pytest.mark.parametrize(
    "line",
    [
        "words.tsv --epochs 5 --effort quick --beam-search",
        "--epochs 5 --effort quick --beam-search words.tsv",
        "--beam-search --epochs=5 --effort quick words.tsv",
        "--epochs 5 -o 5 --beam-search words.tsv --effort quick",
    ],
)
def test_train_finds_its_file_among_the_settings(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.tsv").touch()
    flags = parse(["train", *line.split()])
    assert flags.file == "words.tsv"
    assert flags.settings == {"epochs": 5, "effort": "quick", "beam_search": True}


def test_a_missing_file_is_still_taken_for_the_file():
    assert parse(["train", "--epochs", "5", "missing.tsv"]).file == "missing.tsv"
