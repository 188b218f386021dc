"""From a notebook's parameters to its data."""

import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardattn.corpora.catalogue import load_with_layout
from hardattn.corpora.split import Corpus, split_dataset
from hardattn.corpora.tsv import read_with_layout
from hardattn.dataset import RawDataset, select_rows
from hardattn.errors import DataError, SettingsError, suggestion
from hardattn.runs.parameters import require
from hardattn.text import Layout, split_symbols, split_tags

_HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class RunData(Corpus):
    name: str
    _layout: Layout


def load_data(
    corpus: str,
    *,
    train_file: str | Path = "",
    dev_file: str | Path = "",
    test_file: str | Path = "",
    read_options: dict[str, Any] | None = None,
    max_pairs: int = 0,
) -> RunData:
    """Own files if `train_file` is given, else the named corpus; a corpus with a `.name`.

    `read_options` holds arguments of `read_dataset`. A `max_pairs` above 0 keeps a fixed random
    sample of at most that many rows of each split.
    """
    read_options = {} if read_options is None else read_options
    require("text", corpus=corpus)
    require("a path", train_file=train_file, dev_file=dev_file, test_file=test_file)
    require("a dict", read_options=read_options)
    require("a whole number", max_pairs=max_pairs)
    if max_pairs < 0:
        raise SettingsError(f"max_pairs is {max_pairs}, but must be 0 (all rows) or more.")
    if train_file:
        name = Path(train_file).stem
        splits, layout = _read_own_files(train_file, dev_file, test_file, read_options)
    elif dev_file or test_file or read_options:
        raise SettingsError("dev_file, test_file and read_options need a train_file.")
    else:
        name = corpus
        splits, layout = load_with_layout(corpus)
    train, dev, test = (_sample(s, max_pairs) for s in (splits.train, splits.dev, splits.test))
    return RunData(train, dev, test, re.sub(r"[^\w.-]+", "-", name), layout)


def _read_own_files(
    train_file: str | Path, dev_file: str | Path, test_file: str | Path, options: dict[str, Any]
) -> tuple[Corpus, Layout]:
    for name in options:
        if name not in Layout._fields:
            raise SettingsError(
                f"read_options takes {', '.join(Layout._fields)}, not {name!r}."
                + suggestion(name, Layout._fields)
            )

    def read(file: str | Path, **how: Any) -> tuple[RawDataset, Layout]:
        data, layout = read_with_layout(Path(file).expanduser(), **how)
        if data.targets is None:
            raise DataError(
                f"{file} has no targets: its columns were read as {list(layout.columns)}. "
                "If that is wrong, name them under columns in read_options."
            )
        return data, layout

    train, layout = read(train_file, **options)
    # Whoever brings a dev file has split their data already, so nothing more is held out.
    dev_share = 0.0 if dev_file else _HELD_OUT_SHARE
    held = split_dataset(train, dev=dev_share, test=0.0 if test_file else dev_share)
    dev = read(dev_file, **layout._asdict())[0] if dev_file else held.dev
    test = read(test_file, **layout._asdict())[0] if test_file else held.test
    return Corpus(held.train, dev, test), layout


def _sample(data: RawDataset, most: int) -> RawDataset:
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

    def dullness(row: int) -> tuple[bool, int]:
        x, t = pairs[row]
        return t[: len(x)] == x or len(t) == len(x), abs(len(x) - 7)

    row = min(range(len(pool)), key=dullness)
    return *pairs[row], pool.features[row] if pool.features else None
