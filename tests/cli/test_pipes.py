"""The commands train, predict and align."""

import io
import json
import os
import re
import shlex
import subprocess
import sys

import openpyxl
import pytest
from helpers import plurals
from sheets import PARADIGMS, ROWS, as_csv, save, tsv, workbook

from hardattn import Transducer, read_dataset
from hardattn.cli.main import main
from hardattn.data.formats import open_table
from hardattn.data.options import ReadOptions

TINY = ["--epochs", 1, "--hidden-size=8", "--embedding_size", 8, "--verbose", "false"]


@pytest.fixture
def run(trained, tmp_path, monkeypatch, capfd):
    """Run the command in a folder that has m.safetensors. Return its lines, messages and exit."""
    monkeypatch.chdir(tmp_path)
    trained.save("m.safetensors")

    def run(*arguments, stdin=b""):
        content = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
        try:
            stop = main(list(map(str, arguments)))
        except SystemExit as error:
            stop = error.code
        out, err = capfd.readouterr()
        return [line.split("\t") for line in out.split("\n")[:-1]], err, stop

    return run


def test_train_takes_settings_a_dev_file_and_reading_options(run, tmp_path):
    save(tmp_path / "a.xlsx", workbook(Verbs=ROWS[1:], **{"My nouns": ROWS}))
    save(tmp_path / "dev.csv", as_csv(ROWS[:1]))
    command = ["train", "a.xlsx", "-o", "new/a.safetensors", "--dev", "dev.csv", *TINY]
    *_, refusal = run(*command)
    advice = shlex.split(re.search(r"pass (--\S+)\.$", refusal)[1])
    assert run(*command, *advice)[::2] == ([], None)
    out, err, stop = run(*command, "--sheet", "My nouns", "--beam-search", "--overwrite")
    assert (out, stop, "dev.csv: accuracy" in err) == ([], None, True)
    model = Transducer.load("new/a.safetensors")
    assert (model.settings.hidden_size, model.settings.beam_search) == (8, True)
    assert "ß" in model.network.vocabularies.source
    assert "Did you mean 'epochs'" in run("train", "a.xlsx", "--epoch", 1)[2]


@pytest.mark.parametrize(
    "content",
    [
        "bad\tN;PL\nlok\tN;SG\n",
        "bad\t\tN;PL\r\nlok\t\tN;SG",
        "bad N PL\nlok n;sg\n",
        '"bad"\t"N;PL"\n"lok"\t"N;SG"\n',
        "bad,N;PL\nlok,N;SG\n".encode("utf-16"),
        "bad\tN\tPL\nlok\tN\tSG\n".encode("utf-8-sig"),
    ],
)
def test_predict_reads_a_pipe_or_a_file(run, tmp_path, content):
    piped = run("predict", "m.safetensors", stdin=content)
    assert [line[:2] for line in piped[0]] == [["bad", "bäder"], ["lok", "lok"]]
    assert run("predict", "m.safetensors", save(tmp_path / "in", content)) == piped


def test_each_line_gets_a_line_and_a_bad_one_costs_no_other(run):
    lines = [b"tags\tlemma", b"N;PL\tbad", b"", b"N;PL", b"N;PL\t" + b"a" * 513, b"N;PL\ta\tb"]
    lines += [b"N;PL\tb\xffd", b"N;PL\t" + b"a" * 300_000, b"N;SG;DUAL\tlok"]
    content = b"\n".join(lines)
    out, err, stop = run("predict", "m.safetensors", "--encoding=utf-8", stdin=content)
    assert out == [[""], ["bad", "bäder", "N;PL"], *[[""]] * 6, ["lok", "lok", "N;SG;DUAL"]]
    assert sorted(re.findall(r"standard input, line (\d)", err)) == list("456789")
    assert "line 9: unknown tag 'DUAL'" in err
    assert "5 line(s) got no answer" in stop
    out, *_ = run("predict", "m.safetensors", "--jsonl", "--encoding=utf-8", stdin=content)
    records = [json.loads(line) for [line] in out]
    assert [record["line"] for record in records] == list(range(1, 10))
    assert ["error" in record for record in records] == [False] * 3 + [True] * 5 + [False]


def test_a_long_input_keeps_its_order_across_blocks(run):
    words = ["".join(word) for word in plurals(50).sources] * 200
    out, *_ = run("predict", "m.safetensors", stdin=tsv([word, "N;SG"] for word in words))
    assert [line[0] for line in out] == words
    assert run("predict", "m.safetensors") == ([], "", None)


def test_nbest_has_probabilities_and_a_lexicon_marks_the_guesses(run, trained, tmp_path):
    save(tmp_path / "known.csv", "lemma,form,tags\nlok,lokii,PL;N\nlok,loka,N;PL\n")
    command = "predict", "m.safetensors", "-n", 2, "--lexicon", "known.csv"
    (guess, known), *_ = run(*command, stdin="bad N;PL\nlok N;PL\n")
    [[first, second]] = trained.nbest(["bad"], ["N;PL"], n=2)
    assert guess[4::2] == ["".join(second.prediction), "guessed"]
    assert float(guess[3]) == pytest.approx(2.718281828**first.log_prob, rel=1e-3)
    assert known == ["lok", "lokii", "N;PL", "", "loka", "", "lexicon"]
    out, *_ = run(*command, "--format", "jsonl", stdin="bad N;PL\nlok N;PL\n")
    assert [json.loads(line)["guessed"] for [line] in out] == [True, False]


def test_a_paradigm_sheet_gives_a_line_for_each_gap_or_a_filled_copy(run, tmp_path):
    out, *_ = run("predict", "m.safetensors", stdin=as_csv(PARADIGMS))
    assert (len(out), out[0]) == (4, ["bad", "bäder", "N;PL"])
    save(tmp_path / "a.xlsx", workbook(nouns=PARADIGMS))
    assert run("predict", "m.safetensors", "a.xlsx", "-o", "b.xlsx")[::2] == ([], None)
    assert openpyxl.load_workbook("b.xlsx")["nouns"]["C2"].value == "bäder"
    assert "one of your input files" in run("predict", "m.safetensors", "a.xlsx", "-o", "a.xlsx")[2]


def test_a_treebank_comes_back_with_its_lemmas(run):
    line = ["1", "bad", "_", "N", "_", "_", "0", "root", "_", "_"]
    (comment, word), *_ = run("predict", "m.safetensors", stdin=tsv([["# a"], line]))
    assert (comment, word[:2], word[3:]) == (["# a"], line[:2], line[3:])
    assert word[2].startswith("b")


def test_align_writes_each_format_and_names_what_it_cannot_align(run, trained, tmp_path):
    pairs = "bad\tbäder\tN;PL\nlok\tlo!\tN;SG\nlok\tlok\tN;SG\n"
    out, err, stop = run("align", "m.safetensors", stdin=pairs)
    assert ("line 2: the model cannot write" in err, "1 line(s)" in stop) == (True, True)
    links = trained.links(["bad", "lok"], ["bäder", "lok"], ["N;PL", "N;SG"])
    assert read_dataset(save(tmp_path / "a.tsv", tsv(out)), layout="aligned").links == links
    assert run("align", "m.safetensors", "--format=pharaoh", stdin=pairs)[0][2] == ["0-0 1-1 2-2"]


@pytest.mark.parametrize("format", ["aligned", "pharaoh", "phonetisaurus"])
def test_align_writes_the_same_lines_to_a_file_and_replaces_only_its_own(run, tmp_path, format):
    save(tmp_path / "in.tsv", "bad\tbäder\tN;PL\nlok\tlo!\tN;SG\nlok\tlok\tN;SG\n")
    command = "align", "m.safetensors", "in.tsv", "--format", format
    printed, *messages = run(*command)
    for _ in range(2):
        assert run(*command, "-o", "out") == ([], *messages)
        assert (tmp_path / "out").read_bytes() == tsv(printed).encode()
    save(tmp_path / "out", "my notes")
    assert "--overwrite" in run(*command, "-o", "out")[2]
    assert run(*command, "-o", "out", "--overwrite") == ([], *messages)
    for given in ("in.tsv", "m.safetensors"):
        assert "one of your input files" in run(*command, "-o", given, "--overwrite")[2]


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", [["predict", "m.safetensors", "a.conllu"], ["--help"]])
def test_output_that_does_not_fit_ends_the_command_with_an_error(
    run, tmp_path, arguments, unbuffered
):
    resource = pytest.importorskip("resource")
    save(tmp_path / "a.conllu", "1\tbad\t_\tN\t_\t_\t0\troot\t_\t_\n\n" * 20)
    assert run(*arguments)[0]  # This also fills Numba's cache, which the limit would stop.
    with (tmp_path / "out").open("wb") as file:
        result = subprocess.run(
            [sys.executable, "-B", "-m", "hardattn", *arguments],
            stdout=file,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert result.returncode == 1
    assert result.stderr.endswith(b"File too large: 'standard output'\n")


def test_a_program_can_ask_word_by_word_and_may_close_the_pipe(run):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-m", "hardattn", "predict", "m.safetensors"]
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        for _ in range(2):
            process.stdin.write(b"bad N;PL\n")
            assert process.stdout.readline() == "bad\tbäder\tN;PL\n".encode()
        process.stdout.close()
        process.stdin.write(b"bad N;PL\n")
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_long_sheet_gives_a_line_for_each_gap_and_a_dash_stays(run):
    rows = "lemma,form,tags\nlok,lok,N;SG\nClass II,,\nbad,-,N;SG\n,?,N;PL\n"
    assert run("predict", "m.safetensors", stdin=rows)[::2] == ([["bad", "bäder", "N;PL"]], None)
    assert run("predict", "m.safetensors", stdin="bad\t-\tN;PL\n")[0] == [["bad", "-", "N;PL"]]


def test_a_treebank_with_all_its_lemmas_keeps_them_and_is_scored(run):
    line = ["1", "bad", "mine", "N", "_", "_", "0", "root", "_", "_"]
    out, err, _ = run("predict", "m.safetensors", stdin=tsv([line]))
    assert (out, "accuracy 0.0%" in err) == ([line], True)


def test_the_lexicon_is_found_in_any_case_with_any_apostrophe_and_within_text(run, tmp_path):
    save(tmp_path / "a.tsv", "ship\tʃ ɪ p\ndon't\td oʊ n t\nUS\tj u ɛ s\nus\tʌ s\ne.g.\ti dʒ i\n")
    run("train", "a.tsv", "-o", "a.safetensors", *TINY)
    words = "Ship\nSHIP\ndon’t\nUS\nus\ne.g.\nDon't ship!\n"
    out, err, _ = run("predict", "a.safetensors", "--lexicon", "a.tsv", stdin=words)
    expected = ["ʃ ɪ p", "ʃ ɪ p", "d oʊ n t", "j u ɛ s", "ʌ s", "i dʒ i", "d oʊ n t   ʃ ɪ p !"]
    assert ([line[1:] for line in out], err) == ([[phones, "lexicon"] for phones in expected], "")


@pytest.mark.parametrize(("name", "flags"), [("a.txt", []), ("a.tsv", ["--nbest", 2])])
def test_a_text_file_gets_what_would_have_been_printed(run, tmp_path, name, flags):
    command, words = ["predict", "m.safetensors", *flags], "bad N;PL\n\nlok\ndol N;SG\n"
    printed, _, stop = run(*command, stdin=words)
    assert run(*command, "-o", name, stdin=words)[::2] == ([], stop)
    assert (len(printed), (tmp_path / name).read_text("utf-8")) == (4, tsv(printed))


def test_confidence_is_the_last_column(run, trained):
    [[*_, sure]], _, _ = run("predict", "m.safetensors", "--confidence", stdin="bad N;PL\n")
    assert float(sure) == pytest.approx(trained.confidence(["bad"], ["N;PL"])[0], abs=0.006)


@pytest.mark.parametrize("name", ["list.tsv", "list.csv", "list.xlsx"])
def test_a_check_list_is_handed_back_to_predict_and_to_train(run, tmp_path, name):
    save(tmp_path / "words.txt", "bad N;PL\nlok N;PL\ndolla N;PL\nkaka N;SG\nbob N;PL\n")
    guesses, said, _ = run("predict", "m.safetensors", "words.txt", "--check-list", name)
    assert "of 5 unchecked" in said
    header, *rows = map(list, open_table(name, ReadOptions()).rows.values())
    sure = [float(row[header.index("confidence")]) for row in rows]
    assert sure == sorted(sure)

    decisions = {"bad": "OK", "lok": "löker", "dolla": "-", "kaka": "?"}
    for row in rows:
        row[header.index("your decision")] = decisions.get(row[0], "")
    formats = {"tsv": tsv, "csv": as_csv, "xlsx": lambda rows: workbook(**{"to check": rows})}
    edited = [["Checked on Monday"], [heading.title() for heading in header], *rows]
    save(tmp_path / name, formats[name.split(".")[1]](edited))
    arguments = "words.txt", "--checked", name, "--check-list", "left.tsv"
    answers, said, _ = run("predict", "m.safetensors", *arguments)
    forms = [row[1] for row in guesses]
    assert [row[1] for row in answers] == [forms[0], "löker", "-", *forms[3:]]
    assert "of 2 unchecked" in said

    save(tmp_path / "known.tsv", "lok\tloker\tN;PL\ndolla\tdoller\tN;PL\nod\tod\tN;SG\n")
    run("train", "known.tsv", "--checked", name, "-o", "new.safetensors", *TINY)
    model = Transducer.load("new.safetensors")
    assert model.checkpoint.experience.pairs == 3
    assert "ö" in model.spelling.writable
