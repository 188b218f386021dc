"""Read a sweep's data on the machine of the command, and pack it for the workers."""

import fnmatch
import glob
import gzip
import pickle
import re
from dataclasses import dataclass, replace
from pathlib import Path

from hardattn.data.answers import Answer, plain_hypothesis
from hardattn.data.catalogue import corpus_files, corpus_names
from hardattn.data.formats import safe_name
from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_file, reading_of
from hardattn.data.reading import Reading
from hardattn.data.split import overlaps
from hardattn.data.training_file import training_on
from hardattn.data.writing import format_answers
from hardattn.dataset import RawDataset, content_hash
from hardattn.errors import DataError, SettingsError, warn
from hardattn.metrics import Metrics, evaluate
from hardattn.runs.project import Project, read_own_files, sample
from hardattn.runs.sweeps.grid import Grid

_FILES = ("train_file", "dev_file", "test_file")
_LANG = "{lang}"
Files = dict[str, Path]


@dataclass(frozen=True, eq=False)
class Language:
    """The data of one corpus, or of one value of {lang}."""

    name: str
    files: Files
    packed: bytes  # A worker gets this: train, dev, and the test rows without their targets.
    training_hash: str
    questions_hash: str
    asked: Reading  # These are the test rows, or the dev rows if there are none.

    def score(self, predictions: list[list[str]]) -> Metrics:
        """Score predictions against the test targets."""
        test = self.asked.dataset()
        return evaluate(predictions, test.gold_targets, test.sources, test.features)

    def as_tsv(self, predictions: list[list[str]]) -> bytes:
        """Return the content of the prediction file."""
        answers = [
            Answer(entry, [plain_hypothesis(symbols)], self.asked.notation.target_sep)
            for entry, symbols in zip(self.asked.entries, predictions, strict=True)
        ]
        return format_answers(".tsv", self.asked, answers)


def unpack(packed: bytes) -> Project:
    """Return the data that `Language.packed` holds."""
    return pickle.loads(gzip.decompress(packed))


def read_languages(grid: Grid, folder: Path) -> list[Language]:
    """Read the grid's corpora and then its own files. Relative paths start from `folder`."""
    options = ReadOptions.from_dict(grid.read_options, "read_options")
    corpora, own_files, found = _matching_corpora(grid.corpora), _own_files(grid, folder), []
    grid.refuse_too_many_runs(languages=len(corpora) + len(own_files))
    for name in corpora:
        paths, notation = corpus_files(name)
        if "normalize" in grid.read_options:
            notation = notation._replace(normalize=options.normalize)
        found.append(
            (name, dict(zip(_FILES, paths, strict=True)), ReadOptions.for_corpus(notation))
        )
    found += [(name, files, options) for name, files in own_files.items()]
    taken: dict[str, str] = {}
    for name, *_ in found:
        if (stem := safe_name(name).casefold()) in taken:
            raise SettingsError(f"{taken[stem]!r} and {name!r} would share files: rename one.")
        taken[stem] = name
    return [_read(*language, grid) for language in found]


def _matching_corpora(patterns: list[str]) -> list[str]:
    known = corpus_names()
    names = [name for pattern in patterns for name in fnmatch.filter(known, pattern) or [pattern]]
    return list(dict.fromkeys(names))


def _own_files(grid: Grid, folder: Path) -> dict[str, Files]:
    patterns = {key: Path(text).expanduser() for key in _FILES if (text := getattr(grid, key))}
    if not patterns:
        return {}
    names = grid.languages or _names_in(patterns["train_file"], folder)
    files = {
        name: {key: folder / str(path).replace(_LANG, name) for key, path in patterns.items()}
        for name in names
    }
    # The pattern {lang}.tsv also matches deu.dev.tsv, but deu.dev is not a language.
    held_out = {own[key] for own in files.values() for key in own if key != "train_file"}
    return {name: own for name, own in files.items() if own["train_file"] not in held_out} or files


def _names_in(pattern: Path, folder: Path) -> list[str]:
    if _LANG not in str(pattern):
        return [pattern.stem]
    parts = str(pattern).split(_LANG)
    first, *others = map(re.escape, parts)
    shape = re.compile(first + "(.+)" + r"(?:\1)".join(others))
    paths = glob.glob("*".join(map(glob.escape, parts)), root_dir=folder)
    if not (names := sorted(match[1] for path in paths if (match := shape.fullmatch(path)))):
        raise FileNotFoundError(f"No file matches the train_file {folder / pattern}.")
    return names


def _read(name: str, files: Files, options: ReadOptions, grid: Grid) -> Language:
    labelled = {key: path for key, path in files.items() if key != "test_file"}
    corpus = read_own_files(labelled, options, hold_out_test="test_file" not in files)
    notation = corpus.train.notation
    assert notation is not None
    training = training_on(corpus.train)._replace(to_predict=True)
    if "test_file" in files:
        asked = read_file(files["test_file"], options, training)
    else:
        asked = reading_of(corpus.test or corpus.dev or corpus.train, training)
    test = asked.dataset(asked.entries)
    if corpus.train.features and not test.features:
        raise DataError(f"{asked.table.name} has no tags, but the training file has.")

    has_test = "test_file" in files or bool(corpus.test)
    if grid.score_test and not has_test:
        raise DataError(f"score_test is true, but {name} has no test rows. Give a test_file.")
    if grid.score_test and asked.gaps:
        asked.table.refuse(asked.gaps[0].number, "there is no target, and score_test needs one.")
    for message in overlaps(replace(corpus, test=test) if has_test else corpus):
        warn(message)

    train, dev = (sample(split, grid.max_pairs) for split in (corpus.train, corpus.dev))
    questions = RawDataset(test.sources, None, test.features)
    data = Project(train, dev, questions, name="model")
    return Language(
        name,
        files,
        packed=gzip.compress(pickle.dumps(data), compresslevel=3),
        training_hash=f"{content_hash(train)} {content_hash(dev)} {notation[:4]}",
        questions_hash=content_hash(questions),
        asked=asked,
    )
