"""`hardattn export`: the module gives Python's answers, when imported and when run."""

import json
import os
import shutil
import subprocess

import pytest
from helpers import EDIT_DECODERS, plurals, random_model, tiny_settings

from hardattn import Ensemble, Transducer, read_dataset
from hardattn.cli.main import main

pytestmark = [
    pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="needs Node"),
    pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at"),
]
ASK = """
import { nbest, predict } from "./model.mjs";
const rows = JSON.parse(process.argv[1]);
console.log(JSON.stringify(rows.map((row) => [predict(...row), nbest(row[0], row[1], { n: 3 })])));
"""


@pytest.fixture
def node(tmp_path, monkeypatch):
    """Return a function that exports a model, and runs Node beside the module."""
    monkeypatch.chdir(tmp_path)

    def run(model, *arguments, lines=""):
        model.save("model.safetensors", overwrite=True)
        main(["export", "model.safetensors"])
        command = ["node", *arguments]
        return subprocess.run(command, input=lines, capture_output=True, encoding="utf-8")

    return run


def assert_answers_as_python(node, model, sources, tags=None):
    rows = [[source, tags or ""] for source in sources]
    run = node(model, "--input-type=module", "--eval", ASK, json.dumps(rows))
    model = Transducer.load("model.safetensors")
    features, join = tags and [tags] * len(sources), model.spelling.notation.target_sep.join
    wanted = model.predict(sources, features), model.nbest(sources, features, n=3)
    for (text, listed), best, ranked in zip(json.loads(run.stdout), *wanted, strict=True):
        assert text == join(best.prediction)
        assert [each["symbols"] for each in listed] == [each.prediction for each in ranked]
        log_probs = [each.log_prob for each in ranked]
        assert [each["logProb"] for each in listed] == pytest.approx(log_probs, abs=1e-4)


@pytest.mark.parametrize("asked", [*({"decoder": d} for d in EDIT_DECODERS), {"pointer": True}])
def test_each_decoder_answers_as_in_python(node, asked):
    model = Transducer(tiny_settings(None, name=None, epochs=1, **asked)).fit(plurals(40))
    assert_answers_as_python(node, model, ["ab", "bba", "axb", ["b", "a"]], "N;PL")


def test_case_and_punctuation_are_kept_as_in_python(node, trained, speller):
    assert_answers_as_python(node, trained, ["Bad", "KOLAB", "“dAb”", "bad lab", ""], "n pl")
    assert_answers_as_python(node, speller, ["Cello, MALTA!", "l’amo-te 7", "ca😀ce", "..."])


def test_unspaced_ipa_is_cut_into_sounds_as_in_python(node, tmp_path):
    (tmp_path / "ipa.tsv").write_text("tʃaːɹ\tʃaːʁ\nθaɪŋ\tdaɪŋ\nʃɪtʃ\tʃɪç\n" * 3, encoding="utf-8")
    asked = tiny_settings(None, name=None, use_features=False, max_decoding_length=6)
    model = Transducer(asked).fit(read_dataset("ipa.tsv"))
    assert model.spelling.notation.sounds
    assert_answers_as_python(node, model, ["tʃaɪŋ", "θaː ʃɪ⁵⁵"])


def test_lines_are_answered_as_by_the_command(node, trained, tmp_path, capfd):
    lines = "bad\tN;PL\r\n\nKolb\tn;sg\nlab\ndab N;PL\n"
    (tmp_path / "words.txt").write_text(lines, newline="")
    for flags in ([], ["--nbest", "2"]):
        run = node(trained, "model.mjs", *flags, lines=lines)
        capfd.readouterr()
        with pytest.raises(SystemExit):
            main(["predict", "model.safetensors", "words.txt", *flags])
        printed = capfd.readouterr().out
        # The fourth column is a probability, whose last digit may be rounded the other way.
        ours, theirs = ([x.split("\t")[:3] for x in t.split("\n")] for t in (run.stdout, printed))
        assert ours == theirs
        assert run.stdout.count("\t") == printed.count("\t")
        assert run.returncode == 1
        assert "line 4: This model needs tags" in run.stderr


def test_a_header_gets_no_answer_and_a_spreadsheets_habits_do_no_harm(node, trained):
    run = node(trained, "model.mjs", lines='\ufefflemma\ttags\nbad\t"N;SG"\t\n')
    assert run.stdout == "\nbad\tbad\tN;SG\n"
    assert "line 1: The model knows none of the tags" in run.stderr


def test_what_cannot_be_exported_is_refused_and_no_file_is_lost(node, trained, tmp_path):
    for model, message in (
        (random_model(None, name=None, decoder="soft"), "has no JavaScript runtime"),
        (Ensemble([trained, trained]), "ensemble cannot be exported"),
    ):
        with pytest.raises(SystemExit, match=message):
            node(model)
    (tmp_path / "model.mjs").write_text("my own program")
    with pytest.raises(SystemExit, match="does not recognise it"):
        node(trained)
