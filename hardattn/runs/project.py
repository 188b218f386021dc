"""The user's project, which every notebook opens with `load_data`."""

import random
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

from hardattn.data.catalogue import load_corpus
from hardattn.data.choices import SUFFIX, read_choice
from hardattn.data.entries import tidy
from hardattn.data.formats import Readable, file_stem, is_dataframe, open_table, safe_name
from hardattn.data.options import ReadOptions
from hardattn.data.reader import read_pairs
from hardattn.data.split import Corpus, overlaps, split_dataset
from hardattn.dataset import RawDataset, concatenate, select_rows
from hardattn.errors import SettingsError
from hardattn.runs.parameters import Parameters, notebook_parameters, require
from hardattn.text.layout import split_symbols, split_tags

_HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class Project(Corpus):
    """One user's work on one corpus or file: its `train`, `dev` and `test` rows, and its models.

    Attributes:
        name: The name from which its files are named.
    """

    name: str
    held_out: tuple[str, ...] = ()  # The splits that were cut from the training file.
    parameters: Parameters = field(default_factory=dict)  # Those of the notebook that opened it.
    # `train_or_reuse` adds a description of each model under its file. The latest comes last.
    models: dict[Path, dict[str, Any]] = field(default_factory=dict)

    @property
    def splits(self) -> dict[str, RawDataset]:
        """The three datasets, by their names."""
        return {"train": self.train, "dev": self.dev, "test": self.test}

    @property
    def whole(self) -> RawDataset:
        """The training rows, followed by those that were held out from the same file."""
        return reduce(concatenate, (getattr(self, split) for split in self.held_out), self.train)

    @property
    def is_sheet(self) -> bool:
        """Whether the training file is a paradigm sheet, or has rows with gaps."""
        return bool(self.train.origin and (self.train.origin.wide or self.train.origin.gaps))

    @property
    def description(self) -> str:
        """How each file was read, with a line for each file."""
        return "\n".join(dict.fromkeys(split.description for split in self.splits.values()))


def load_data(
    corpus: str,
    *,
    train_file: Readable = "",
    dev_file: Readable = "",
    test_file: Readable = "",
    read_options: dict[str, Any] | None = None,
    max_pairs: int = 0,
    data_file: str | Path = "",
) -> Project:
    """Load the user's own files if `train_file` is given, and otherwise the named corpus.

    In a notebook, this also checks the parameters that papermill passed.

    Args:
        corpus: The name of a corpus, such as "cmudict".
        train_file, dev_file, test_file: Files or DataFrames. Without a dev file, the missing
            splits are held out from the training file.
        read_options: Arguments of `read_dataset`. A named corpus takes only `normalize`.
        max_pairs: If above 0, each split is a fixed random sample of at most this many rows.
        data_file: A choice file from `choose_data`, in place of `train_file` and `read_options`.

    Returns:
        The project, with `.train`, `.dev`, `.test`, `.whole`, `.is_sheet`, `.name` and
        `.description`.

    Raises:
        SettingsError: A parameter is unknown or has the wrong type.
        DataError: A file cannot be read as pairs.
        FileNotFoundError: A file does not exist.
    """
    parameters = notebook_parameters()
    require(corpus=corpus, read_options=read_options, max_pairs=max_pairs)
    read_options = read_options or {}
    files = given_files(train_file=train_file, dev_file=dev_file, test_file=test_file)
    name = file_stem(train_file)
    if given_files(data_file=data_file):
        if "train_file" in files:
            raise SettingsError("Both data_file and train_file are set: clear one of them.")
        files["train_file"], chosen = read_choice(choice := Path(data_file).expanduser())
        name, read_options = choice.name.removesuffix(SUFFIX), chosen | read_options
    options = ReadOptions.from_dict(read_options, "read_options")
    if "train_file" in files:
        splits = read_own_files(files, options)
    elif files or read_options.keys() - {"normalize"}:
        raise SettingsError("dev_file, test_file and read_options need a train_file.")
    else:
        name = corpus
        splits = load_corpus(corpus, **read_options)
    for message in overlaps(splits):
        warnings.warn(message, stacklevel=2)
    train, dev, test = (sample(s, max_pairs) for s in (splits.train, splits.dev, splits.test))
    held_out = tuple(s for s in ("dev", "test") if files and f"{s}_file" not in files)
    return Project(train, dev, test, safe_name(name), held_out, parameters)


def given_files(**files: Readable) -> dict[str, Readable]:
    """Return the file parameters that are not empty."""
    require(**{name: file for name, file in files.items() if not is_dataframe(file)})
    return {name: file for name, file in files.items() if not isinstance(file, str) or file}


def read_own_files(
    files: Mapping[str, Readable], options: ReadOptions, *, hold_out_test: bool = True
) -> Corpus:
    """Read all files in the layout of the training file, and hold out the missing splits."""
    train = read_pairs(open_table(files["train_file"], options), options)
    others = {name: file for name, file in files.items() if name != "train_file"}
    given = {k: read_pairs(open_table(file, options), options, train) for k, file in others.items()}
    # A user who gives a dev file has already split the data, so nothing more is held out.
    share = 0.0 if "dev_file" in given else _HELD_OUT_SHARE
    hold_out_test = hold_out_test and "test_file" not in given
    held = split_dataset(train, dev=share, test=share if hold_out_test else 0.0)
    return replace(held, **{name.removesuffix("_file"): data for name, data in given.items()})


def sample(data: RawDataset, most: int) -> RawDataset:
    """Return a fixed random sample of at most `most` rows, or all rows if `most` is 0."""
    if not 0 < most < len(data):
        return data
    return select_rows(data, sorted(random.Random(0).sample(range(len(data)), most)))


def choose_example(
    data: Project, source: str = "", target: str = "", tags: str = ""
) -> tuple[list[str], list[str] | None, list[str] | None]:
    """Return one pair to show, split into symbols as the data was.

    Args:
        data: The result of `load_data`.
        source, target, tags: The pair, written as in the data. Without a source, a short dev pair
            is chosen that needs more than copying.

    Returns:
        The source, the target and the tags. An empty target or empty tags are None.

    Raises:
        SettingsError: The source lacks tags that the data has, or only the source is missing.
    """
    require(source=source, target=target, tags=tags)
    layout = data.train.layout
    assert layout is not None
    source, target, tags = (tidy(text, layout.normalize) for text in (source, target, tags))
    if source:
        if data.train.features is not None and not tags:
            usual = ";".join(data.train.features[0])
            raise SettingsError(
                f"{data.name} has tags, so a source needs them too, like {usual!r}."
            )
        return (
            split_symbols(source, layout.source_sep),
            split_symbols(target, layout.target_sep) or None,
            split_tags(tags) or None,
        )
    if target or tags:
        raise SettingsError("target and tags need a source.")
    pool = data.dev or data.train
    assert pool.targets is not None
    pairs = list(zip(pool.sources, pool.targets, strict=True))

    def drawbacks(row: int) -> tuple[bool, bool, int]:
        x, t = pairs[row]
        # A short ending fits in one slot, so it would not show how slots work.
        short_ending = pool.features is not None and len(t) < len(x) + 2
        return t[: len(x)] == x or len(t) == len(x), short_ending, abs(len(x) - 7)

    row = min(range(len(pool)), key=drawbacks)
    return *pairs[row], pool.features[row] if pool.features else None
