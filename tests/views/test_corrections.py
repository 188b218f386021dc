"""Correspondences, doubts, and the Python side of the explorer's corrections."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from helpers import SMALL_RUN, doubling_links, plurals, spellings

from hardattn import RawDataset, Transducer, correspondences, explore, read_dataset
from hardattn.analysis.teaching import Survey
from hardattn.cli.main import main
from hardattn.errors import DataError
from hardattn.runs import write_corrected
from hardattn.views.link_editing import best_links


def test_correspondences_name_outcomes_neighbourhoods_runs_and_exceptions(speller):
    data = spellings(100)
    odd = RawDataset([*data.sources, list("ma")], [*data.targets, list("TAM")])
    odd = replace(odd, links=[None] * 100 + [[(0, 0), (1, 1)]])
    table = correspondences(speller, odd).set_index(["source", "target"])
    assert (table["count"] == 1).is_monotonic_increasing
    table = table.sort_index()
    soft = [row for row, word in enumerate(data.sources) if "ce" in "".join(word)]
    assert table.loc["c", "S"][["neighbourhood", "rows"]].tolist() == ["_ e", soft]
    assert table.loc["c", "S"]["count"] == sum("".join(w).count("ce") for w in data.sources)
    assert table.loc["c", "K"]["neighbourhood"] == "elsewhere"
    assert table.loc["c"]["share"].sum() == pytest.approx(1)
    assert table.loc["l", ""]["neighbourhood"] == "l _"
    assert table.loc["l l", "L"]["share"] == 1
    assert "l a" not in table.index
    assert table[table["exception"]].index.tolist() == [("m", "T")]
    assert table.loc["", "M"][["neighbourhood", "examples"]].tolist() == ["a _ #", "ma"]


def test_worth_a_look_has_one_pair_of_each_kind(speller):
    doubts = Survey(speller, spellings(100), None).doubts
    assert len({doubt.symbols for doubt in doubts}) == len(doubts) > 3
    assert sum(1 + doubt.alike for doubt in doubts) == 100
    assert all(0 < doubt.probability <= 1 + 1e-6 for doubt in doubts)


def test_the_rows_and_the_pins_follow_each_other(speller):
    explorer = explore(speller, "malla")
    assert explorer.links == doubling_links("malla", 0)
    explorer._edit([3, 2])
    assert explorer.links == best_links(explorer.lattice) == doubling_links("malla", 1)
    explorer._edit([3, 2])
    assert explorer.links == [(0, 0), (1, 1), (4, 3)]
    explorer._edit(None)
    assert (explorer.links, explorer._view.constraints) == (doubling_links("malla", 0), [])
    explorer._view.constraints = [{"kind": "pin", "i": 4, "j": 2, "action": 2}]
    assert (3, 2) in explorer._editor.alignment["columns"]


def test_an_edit_of_the_rows_keeps_the_bans(speller):
    explorer, ban = explore(speller, "malla"), {"kind": "ban", "i": 1, "j": 0, "action": 4}
    explorer._view.constraints = [ban]
    explorer._edit([3, 2])
    assert ban in explorer._view.constraints
    assert best_links(explorer.lattice) == doubling_links("malla", 1)


def test_a_target_with_a_new_symbol_can_be_aligned_kept_and_taught(trained, tmp_path):
    explorer = explore(trained, "bad", "baçd", "N;SG", corrections=tmp_path / "c", data=plurals(60))
    assert explorer.links == [(0, 0), (1, 1), (2, 3)]
    explorer._edit([1, 2])
    explorer._obey("keep")
    assert (tmp_path / "c").read_text() == "source\ttarget\tfeatures\nb - a d\tb a ç d\tN;SG\n"
    explorer._obey("teach")
    assert explorer._panel.listing["entries"][0]["note"] == "your correction: learnt"
    assert explorer.model.predict(["bad"], ["N;SG"])[0].prediction == list("baçd")


def test_teaching_again_shows_the_newest_model(speller, tmp_path):
    explorer = explore(speller, "malla", corrections=tmp_path / "c.tsv", data=spellings(20))
    for link in ([3, 2], [2, 2]):
        explorer._edit(link)
        explorer._obey("keep")
        explorer._obey("teach")
        shown = explorer.lattice
        assert shown.log_prob == explorer.model.lattice(shown.source, shown.target).log_prob
        assert tuple(link) in explorer.links


def test_typing_a_source_brings_up_its_own_target(speller, tmp_path):
    data = RawDataset([list("ma"), list("to")], [list("MA"), list("TEL")])
    explorer = explore(speller, "ma", "MA", corrections=tmp_path / "c.tsv", data=data)
    for source, field, shown in [("to", "TEL", "TEL"), ("lalo", "", "LALO")]:
        explorer._type(source=source, target="")
        assert explorer._controls.answer["values"]["target"] == field
        assert explorer.lattice.target == tuple(shown)


def test_problems_are_shown_in_the_panel(speller, tmp_path):
    explorer = explore(speller, corrections=tmp_path / "c.tsv", data=spellings(20))
    explorer._obey("teach")
    assert "nothing to teach" in explorer._panel.status["text"]
    (tmp_path / "c.tsv").write_text("a b\tA\n")
    explorer._obey("keep")
    assert explorer._panel.status["isError"]
    assert "c.tsv, line 1" in explorer._panel.status["text"]
    with pytest.raises(DataError, match="pass both a file and the training rows"):
        explore(speller, "ma", corrections=tmp_path / "c.tsv")


def test_corrections_take_the_place_of_their_rows_in_the_written_corpus(speller, tmp_path):
    data = RawDataset(*(list(map(list, side.split())) for side in ("ma ma to", "MA ME TO")))
    fixes = RawDataset(
        *(list(map(list, s.split())) for s in ("ma to lo", "ME TA LO")), links=[[]] * 3
    )
    written = read_dataset(
        write_corrected(speller, data, fixes, tmp_path)["aligned"], layout="aligned"
    )
    assert list(map("".join, written.targets)) == ["MA", "ME", "TA", "LO"]
    assert written.links == [[(0, 0), (1, 1)], [], [], []]


def test_notebook_11_teaches_a_corrections_file_and_writes_the_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.tsv").write_text("b a l l\tB AO1 - L\n= a\tAA1 -\n")
    main(["run", "11", "-y", json.dumps(SMALL_RUN | {"corrections_file": "mine.tsv"})])
    metrics = json.loads((tmp_path / "results/11_correct_alignments.json").read_bytes())
    files = metrics["files"]
    assert (metrics["corrections"], metrics["scores"]["after"]["corrections followed"]) == (2, 1)
    links = [(0, 0), (1, 1), (3, 2)]
    assert Transducer.load(files["model"]).links(["ball"], ["B AO1 L"]) == [links]
    assert read_dataset(files["aligned"], layout="aligned").links[60] == links
    assert "'=" in pd.read_csv(files["correspondences"])["source"].tolist()
