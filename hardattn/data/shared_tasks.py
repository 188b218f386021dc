"""List the shared tasks' corpora, and fetch their files from GitHub or from a local mirror."""

import hashlib
import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hardattn.errors import DataError, warn, without_traceback
from hardattn.text.notation import Notation

_HOST = "https://raw.githubusercontent.com"


class _Task(NamedTuple):
    repository: str  # This includes the pinned commit.
    notation: Notation
    train_pattern: str  # This matches a training file. Its groups fill in the next three fields.
    name: str
    dev: str
    test: str


_TASKS = {
    "sigmorphon2021": _Task(
        "sigmorphon/2021-task1/821bcdece5a47820872215969f275004b0abe80c",
        Notation(("source", "target"), "", " "),
        r"data/(\w+)/(\w+)_train\.tsv",
        name="{1}",
        dev="data/{0}/{1}_dev.tsv",
        test="data/{0}/{1}_test.tsv",
    ),
    "conll2017": _Task(
        "sigmorphon/conll2017/519bb1677a7c747b3863d37069ffd395062288d8",
        Notation(("source", "target", "features"), "", ""),
        r"all/task1/(.+)-train-(\w+)",
        name="{0}/{1}",
        dev="all/task1/{0}-dev",
        test="answers/task1/{0}-uncovered-test",
    ),
    "sigmorphon2022": _Task(
        "sigmorphon/2022InflectionST/e96ceb622317930741913ecf3c31604a00aa44a6",
        Notation(("source", "target", "features"), "", ""),
        r"part1/(\w+)/(\w+)_(small|large)\.train",
        name="{1}/{2}",
        dev="part1/{0}/{1}.dev",
        test="part1/{0}/{1}.gold",
    ),
    "sigmorphon2023": _Task(
        "sigmorphon/2023InflectionST/e7f1b325b76b41e9ead998e449b17ec1cf536a9c",
        Notation(("source", "features", "target"), "", ""),
        r"part1/data/(\w+)\.trn",
        name="{0}",
        dev="part1/data/{0}.dev",
        test="part1/data/{0}.tst",
    ),
}


@cache
def _checksums() -> dict[str, str]:
    """Return the SHA-256 of each file, by the name of its task and its path in the repository."""
    lines = Path(__file__).with_name("checksums.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines)


def shared_corpora() -> dict[str, tuple[list[str], Notation]]:
    """Return the train, dev and test files of each corpus and their notation, by its name."""
    corpora = {}
    for file in _checksums():
        folder, path = file.split("/", 1)
        task = _TASKS[folder]
        if match := re.fullmatch(task.train_pattern, path):
            forms = task.name, task.dev, task.test
            name, dev, test = (f"{folder}/{form.format(*match.groups())}" for form in forms)
            corpora[name] = [file, dev, test], task.notation
    return corpora


def fetch(file: str) -> Path:
    """Return the path of `file` in HARDATTN_DATA if that is set, or else of a downloaded copy."""
    mirror = os.environ.get("HARDATTN_DATA")
    return _from_mirror(Path(mirror).expanduser(), file) if mirror else _download(file)


def _from_mirror(mirror: Path, file: str) -> Path:
    path = mirror / file
    if not path.is_file():
        problem = f"HARDATTN_DATA names {mirror.resolve()}, which has no {file}."
        hint = "Put the file there, or unset HARDATTN_DATA to download it."
        raise without_traceback(FileNotFoundError(f"{problem} {hint}"))
    if hashlib.sha256(path.read_bytes()).hexdigest() != _checksums()[file]:
        effect = "scores on it cannot be compared with published ones"
        warn(f"{path} differs from the published file, so {effect}.")
    return path


def _download(file: str) -> Path:
    import pooch

    folder, path = file.split("/", 1)
    url = f"{_HOST}/{_TASKS[folder].repository}/{path}"
    local = pooch.os_cache("hardattn") / file
    try:
        pooch.retrieve(url, f"sha256:{_checksums()[file]}", fname=local.name, path=local.parent)
    except OSError as error:
        raise OSError(
            f"Could not download {url} ({error}). To work offline, set HARDATTN_DATA to a "
            f"folder that holds {file}."
        ) from error
    except ValueError as error:
        raise DataError(f"{url} does not have the expected SHA-256 and was not kept.") from error
    return local
