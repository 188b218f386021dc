"""From a notebook's parameters to its data."""

import os
import random
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardattn.data.catalogue import load_corpus
from hardattn.data.formats import Readable, is_dataframe, open_table
from hardattn.data.options import ReadOptions
from hardattn.data.reading import read_table, tidy
from hardattn.data.split import Corpus, overlaps, split_dataset
from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError, SettingsError
from hardattn.lab.runs.parameters import require, running_parameters
from hardattn.lab.runs.record import RECORD
from hardattn.text import Layout, split_symbols, split_tags

_HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class RunData(Corpus):
    name: str
    _layout: Layout

    @property
    def description(self) -> str:
        """How each file was read, one to a line."""
        lines = (split.description for split in (self.train, self.dev, self.test))
        return "\n".join(dict.fromkeys(lines))


def load_data(
    corpus: str,
    *,
    train_file: Readable = "",
    dev_file: Readable = "",
    test_file: Readable = "",
    read_options: dict[str, Any] | None = None,
    max_pairs: int = 0,
) -> RunData:
    """Own files if `train_file` is given, else the named corpus; a corpus with a `.name`.

    `read_options` holds arguments of `read_dataset`. A `max_pairs` above 0 keeps a fixed random
    sample of at most that many rows of each split. In a notebook, this also checks what
    papermill passed to it.
    """
    RECORD.begin(running_parameters())
    read_options = {} if read_options is None else read_options
    require("text", corpus=corpus)
    files = given_files(train_file=train_file, dev_file=dev_file, test_file=test_file)
    require("a dict", read_options=read_options)
    require("a whole number", max_pairs=max_pairs)
    if max_pairs < 0:
        raise SettingsError(f"max_pairs is {max_pairs}, but must be 0 (all rows) or more.")
    options = ReadOptions.from_dict(read_options, "read_options")
    if "train_file" in files:
        name = file_stem(train_file)
        splits = read_own_files(files, options)
    elif files or read_options.keys() - {"normalize"}:
        raise SettingsError("dev_file, test_file and read_options need a train_file.")
    else:
        name = corpus
        splits = load_corpus(corpus, **read_options)
    for message in overlaps(splits):
        warnings.warn(message, stacklevel=2)
    train, dev, test = (sample(s, max_pairs) for s in (splits.train, splits.dev, splits.test))
    assert train._layout is not None
    data = RunData(train, dev, test, safe_name(name), train._layout)
    RECORD.add_data(data.name, train=train, dev=dev, test=test)
    return data


def given_files(**files: Readable) -> dict[str, Readable]:
    """Those of these parameters that are set."""
    require("a path", **{name: file for name, file in files.items() if not is_dataframe(file)})
    return {name: file for name, file in files.items() if not isinstance(file, str) or file}


def file_stem(file: Readable) -> str:
    return Path(file).stem if isinstance(file, str | os.PathLike) else "dataframe"


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name)


def read_own_files(
    files: Mapping[str, Readable], options: ReadOptions, *, hold_out_test: bool = True
) -> Corpus:
    def read(parameter: str, how: ReadOptions, like: Layout | None = None) -> RawDataset:
        reading = read_table(open_table(files[parameter], how), how, like)
        data = reading.dataset()
        if data.targets is None:
            raise DataError(
                f"{reading.table.name} has no targets: its columns were read as "
                f"{list(reading.layout.columns)}. If that is wrong, name them under columns in "
                "read_options. A file without targets belongs in the notebook 10_predict."
            )
        if like and "features" in like.columns and data.features is None:
            raise DataError(f"{reading.table.name} has no tags, but the training file has.")
        return data

    train = read("train_file", options)
    given = {name: read(name, options, train._layout) for name in files if name != "train_file"}
    # Whoever brings a dev file has split their data already, so nothing more is held out.
    share = 0.0 if "dev_file" in given else _HELD_OUT_SHARE
    hold_out_test = hold_out_test and "test_file" not in given
    held = split_dataset(train, dev=share, test=share if hold_out_test else 0.0)
    return replace(held, **{name.removesuffix("_file"): data for name, data in given.items()})


def sample(data: RawDataset, most: int) -> RawDataset:
    if not 0 < most < len(data):
        return data
    return select_rows(data, sorted(random.Random(0).sample(range(len(data)), most)))


def choose_example(
    data: RunData, source: str = "", target: str = "", tags: str = ""
) -> tuple[list[str], list[str] | None, list[str] | None]:
    """Source, target and tags as symbols, split as the data was; an empty target gives None.

    With no source, a dev pair is chosen that is short and does more than copy.
    """
    require("text", source=source, target=target, tags=tags)
    source, target, tags = (tidy(text, data._layout.normalize) for text in (source, target, tags))
    if source:
        if data.train.features is not None and not tags:
            usual = ";".join(data.train.features[0])
            raise SettingsError(
                f"{data.name} has tags, so a source needs them too, like {usual!r}."
            )
        return (
            split_symbols(source, data._layout.source_sep),
            split_symbols(target, data._layout.target_sep) or None,
            split_tags(tags) or None,
        )
    if target or tags:
        raise SettingsError("target and tags need a source.")
    pool = data.dev or data.train
    assert pool.targets is not None
    pairs = list(zip(pool.sources, pool.targets, strict=True))

    def dullness(row: int) -> tuple[bool, bool, int]:
        x, t = pairs[row]
        short_ending = pool.features is not None and len(t) < len(x) + 2  # needs no second slot
        return t[: len(x)] == x or len(t) == len(x), short_ending, abs(len(x) - 7)

    row = min(range(len(pool)), key=dullness)
    return *pairs[row], pool.features[row] if pool.features else None
