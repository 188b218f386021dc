"""Load a bundled corpus or a shared task's corpus by its name."""

from pathlib import Path

from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_file
from hardattn.data.shared_tasks import fetch, shared_corpora
from hardattn.data.split import Corpus
from hardattn.errors import DataError, suggestion
from hardattn.text.notation import Notation

_PRONUNCIATION = Notation(("source", "target"), "", " ", "NFC")
_INFLECTION = Notation(("source", "target", "features"), "", "", "NFC")
BUNDLED = {"cmudict": _PRONUNCIATION, "german-nouns": _INFLECTION, "toy-harmony": _INFLECTION}


def load_corpus(name: str, *, normalize: str | None = "auto") -> Corpus:
    """Return a corpus that comes with hardattn, or that of a shared task.

    A shared task's files are downloaded once, or read from the folder in HARDATTN_DATA.

    Args:
        name: "cmudict", "german-nouns" or "toy-harmony", which are bundled; or a name such as
            "sigmorphon2021/fre", "conll2017/german/medium", "sigmorphon2022/tur/small" or
            "sigmorphon2023/tur".
        normalize: A Unicode normal form, or None to keep text as it is. "auto" means NFC for the
            bundled corpora, and None for shared tasks, as their official scorers expect.

    Returns:
        A corpus with the datasets `.train`, `.dev` and `.test`.

    Raises:
        DataError: There is no such corpus, or a download has the wrong checksum.
        OSError: A file cannot be downloaded, or is not in HARDATTN_DATA.
    """
    paths, notation = corpus_files(name)
    if normalize != "auto":
        notation = notation._replace(normalize=normalize)
    options = ReadOptions.for_corpus(notation)
    return Corpus(*(read_file(path, options).dataset() for path in paths))


def corpus_names() -> list[str]:
    """Return every name that `load_corpus` accepts."""
    return [*BUNDLED, *shared_corpora()]


def corpus_files(name: str) -> tuple[list[Path], Notation]:
    """Return the local paths of a corpus's train, dev and test files, and their notation."""
    if name in BUNDLED:
        # The data folder is inside an installed package, but beside it in a checkout.
        installed = Path(__file__).resolve().with_name("bundled")
        folder = (installed if installed.is_dir() else installed.parents[2] / "data") / name
        return [folder / f"{split}.tsv" for split in ("train", "dev", "test")], BUNDLED[name]
    if name not in (shared := shared_corpora()):
        raise DataError(
            f"There is no corpus {name!r}.{suggestion(name, corpus_names())} "
            f"The bundled ones are {', '.join(BUNDLED)}. The others have names like "
            "sigmorphon2021/fre, conll2017/german/medium, sigmorphon2022/tur/small and "
            "sigmorphon2023/tur."
        )
    files, notation = shared[name]
    return [fetch(file) for file in files], notation
