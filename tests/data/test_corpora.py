import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import combinations

import pooch
import pytest
from helpers import ROOT, plurals

from hardattn import RawDataset, load_corpus, read_dataset
from hardattn.data import shared_tasks
from hardattn.data.split import split_dataset


def test_splitting_loses_no_row_and_keeps_each_source_together():
    data = plurals(400)
    corpus = split_dataset(data, dev=0.1, test=0.1)
    splits = corpus.train, corpus.dev, corpus.test

    def rows(d):
        return list(zip(d.sources, d.targets, d.features, strict=True))

    assert sorted(row for split in splits for row in rows(split)) == sorted(rows(data))
    assert all(25 < len(split) < 55 for split in splits[1:])
    for one, other in combinations(splits, 2):
        assert not set(map(tuple, one.sources)) & set(map(tuple, other.sources))


def test_splitting_for_lemmatisation_keeps_each_lemma_together():
    lemmas = [f"l{number}" for number in range(40)]
    rows = [(lemma + ending, lemma) for lemma in lemmas for ending in ("a", "b", "c")]
    rows.append(("l0a", "l1"))  # a form of two lemmas
    data = RawDataset([list(form) for form, _ in rows], [list(lemma) for _, lemma in rows])
    corpus = split_dataset(data, dev=0.3, test=0.3)
    splits = corpus.train, corpus.dev, corpus.test
    assert sum(map(len, splits)) == len(data)
    assert min(map(len, splits)) > 30
    for one, other in combinations(splits, 2):
        assert not set(map(tuple, one.sources + one.targets)) & set(
            map(tuple, other.sources + other.targets)
        )


@pytest.mark.parametrize(
    ("name", "size"), [("cmudict", 12_000), ("german-nouns", 12_000), ("toy-harmony", 2400)]
)
def test_bundled_corpora_have_their_size_a_licence_and_disjoint_splits(name, size):
    corpus = load_corpus(name)
    splits = corpus.train, corpus.dev, corpus.test
    assert sum(map(len, splits)) == pytest.approx(size, rel=0.01)
    assert (ROOT / "data" / name / "LICENSE").is_file()
    assert read_dataset(ROOT / "data" / name / "train.tsv") == corpus.train
    words = [set(map(tuple, s.sources + (s.targets if s.features else []))) for s in splits]
    assert not any(one & other for one, other in combinations(words, 2))


def test_bundled_data_is_small_and_shows_what_it_is_for():
    assert sum(p.stat().st_size for p in (ROOT / "data").rglob("*") if p.is_file()) < 2_000_000
    nouns, harmony = load_corpus("german-nouns").train, load_corpus("toy-harmony").train
    umlauts = [
        set("äöü") & (set(t) - set(s)) for s, t in zip(nouns.sources, nouns.targets, strict=True)
    ]
    assert sum(map(bool, umlauts)) > 800
    assert max(len(t) - len(s) for s, t in zip(harmony.sources, harmony.targets, strict=True)) >= 15


def test_every_shared_corpus_has_a_checksum_for_each_file():
    corpora = shared_tasks.shared_corpora()
    assert len(corpora) == 21 + (52 * 3 - 1) + (33 + 20) + 27
    assert {f for files, _ in corpora.values() for f in files} == set(shared_tasks._checksums())


def test_a_misspelt_corpus_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'conll2017/german/medium'"):
        load_corpus("conll2017/germn/medium")


# Invented rows at the real paths: the folder, its repository, the files, and a row's layout.
TASKS = {
    "sigmorphon2021/fre": (
        "sigmorphon/2021-task1/821bcdece5a47820872215969f275004b0abe80c",
        ["data/medium/fre_train.tsv", "data/medium/fre_dev.tsv", "data/medium/fre_test.tsv"],
        "{}\tx y\n",
    ),
    "conll2017/german/medium": (
        "sigmorphon/conll2017/519bb1677a7c747b3863d37069ffd395062288d8",
        [
            "all/task1/german-train-medium",
            "all/task1/german-dev",
            "answers/task1/german-uncovered-test",
        ],
        "{}\txy\tN\n",
    ),
    "sigmorphon2022/hye/small": (
        "sigmorphon/2022InflectionST/e96ceb622317930741913ecf3c31604a00aa44a6",
        [f"part1/surprise_languages/hye{end}" for end in ("_small.train", ".dev", ".gold")],
        "{}\txy\tN\n",
    ),
    "sigmorphon2023/tur": (
        "sigmorphon/2023InflectionST/e7f1b325b76b41e9ead998e449b17ec1cf536a9c",
        ["part1/data/tur.trn", "part1/data/tur.dev", "part1/data/tur.tst"],
        "{}\tN\txy\n",
    ),
}


def publish(name, folder, monkeypatch):
    _, files, row = TASKS[name]
    for file, split in zip(files, ["train", "dev", "test"], strict=True):
        content = row.format(split).encode()
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content)
        digest = hashlib.sha256(content).hexdigest()
        monkeypatch.setitem(shared_tasks._checksums(), f"{name.split('/')[0]}/{file}", digest)


def assert_loads(name):
    corpus = load_corpus(name)
    tags = None if "2021" in name else [["N"]]
    for split in ("train", "dev", "test"):
        assert getattr(corpus, split) == RawDataset([list(split)], [["x", "y"]], tags)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a loopback server serves in GitHub's place."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setattr(shared_tasks, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "served"
        server.shutdown()


@pytest.mark.parametrize("name", TASKS)
def test_a_corpus_is_downloaded_from_its_pinned_commit_once(name, served, monkeypatch):
    publish(name, served / TASKS[name][0], monkeypatch)
    assert_loads(name)
    served.rename(served.with_name("gone"))
    assert_loads(name)


def test_a_changed_download_is_refused_and_not_kept(served, monkeypatch):
    repository, files, _ = TASKS["sigmorphon2021/fre"]
    publish("sigmorphon2021/fre", served / repository, monkeypatch)
    (served / repository / files[0]).write_text("other\tx y\n")
    with pytest.raises(ValueError, match="SHA-256"):
        load_corpus("sigmorphon2021/fre")
    assert not [path for path in served.with_name("cache").rglob("*") if path.is_file()]


def test_a_failed_download_says_how_to_work_offline(served):
    with pytest.raises(OSError, match=r"Could not download.*404.*HARDATTN_DATA"):
        load_corpus("sigmorphon2021/fre")


@pytest.mark.parametrize("name", TASKS)
def test_a_mirror_is_read_and_checked(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HARDATTN_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match=r"HARDATTN_DATA names .* which has no"):
        load_corpus(name)
    folder, (_, files, row) = tmp_path / name.split("/")[0], TASKS[name]
    publish(name, folder, monkeypatch)
    assert_loads(name)
    (folder / files[0]).write_text(row.format("edited"))
    with pytest.warns(UserWarning, match="differs from the published file"):
        assert load_corpus(name).train.sources == [list("edited")]


@pytest.mark.filterwarnings("ignore:.*differs from the published")
def test_a_corpus_keeps_the_dashes_and_slashes_that_its_scorer_expects(tmp_path, monkeypatch):
    monkeypatch.setenv("HARDATTN_DATA", str(tmp_path))
    for file in shared_tasks.shared_corpora()["sigmorphon2023/tur"][0]:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text("su\tN;PL\t-\nev\tN;PL\tevler/evlar\n", encoding="utf-8")
    assert load_corpus("sigmorphon2023/tur").test.targets == [["-"], list("evler/evlar")]
