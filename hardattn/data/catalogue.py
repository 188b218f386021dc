"""Corpora by name."""

from pathlib import Path

from hardattn.data.reading import read_corpus_file
from hardattn.data.shared_tasks import fetch, shared_corpora
from hardattn.data.split import Corpus
from hardattn.errors import DataError, suggestion
from hardattn.text import Layout

_INFLECTION = Layout(("source", "target", "features"), "", "", "NFC")
BUNDLED = {
    "cmudict": Layout(("source", "target"), "", " ", "NFC"),
    "german-nouns": _INFLECTION,
    "toy-harmony": _INFLECTION,
}


def _bundled_folder() -> Path:
    """A wheel carries the data inside the package; a checkout has it beside the package."""
    here = Path(__file__).resolve().parent
    return here / "bundled" if (here / "bundled").is_dir() else here.parents[1] / "data"


def load_corpus(name: str, *, normalize: str | None = "auto") -> Corpus:
    """A corpus with `.train`, `.dev` and `.test`.

    Bundled: "cmudict", "german-nouns", "toy-harmony". Downloaded once, or read from the folder
    in HARDATTN_DATA: "sigmorphon2021/fre", "conll2017/german/medium", "sigmorphon2023/tur"
    and the other languages of those tasks. By default these keep their text as it is, as their
    official scorers expect, and the bundled corpora are in NFC.
    """
    paths, layout = corpus_files(name)
    if normalize != "auto":
        layout = layout._replace(normalize=normalize)
    return Corpus(*(read_corpus_file(path, layout) for path in paths))


def corpus_names() -> list[str]:
    return [*BUNDLED, *shared_corpora()]


def corpus_files(name: str) -> tuple[list[Path], Layout]:
    """Its train, dev and test file on this machine, and their layout."""
    if name in BUNDLED:
        folder = _bundled_folder() / name
        return [folder / f"{split}.tsv" for split in ("train", "dev", "test")], BUNDLED[name]
    if name not in (shared := shared_corpora()):
        raise DataError(
            f"There is no corpus {name!r}.{suggestion(name, corpus_names())} "
            f"Bundled are {', '.join(BUNDLED)}; the others are named like sigmorphon2021/fre, "
            "conll2017/german/medium and sigmorphon2023/tur."
        )
    files, layout = shared[name]
    return [fetch(file) for file in files], layout
