"""The user's project, which every notebook opens with `load_data`."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

from hardattn.answering.spelling import as_syllables, has_hangul
from hardattn.data.catalogue import load_corpus
from hardattn.data.choices import name_of, read_choice
from hardattn.data.corrections import CorrectionsFile, corrected
from hardattn.data.formats import Readable, file_stem, is_dataframe, open_table, safe_name
from hardattn.data.options import ReadOptions
from hardattn.data.outdated import drop_outdated
from hardattn.data.reader import read_pairs
from hardattn.data.split import Corpus, overlaps, split_dataset
from hardattn.data.training_file import training_on
from hardattn.data.versions import claim_folder, project_folder
from hardattn.dataset import RawDataset, concatenate, select_rows
from hardattn.errors import SettingsError, warn
from hardattn.runs.parameters import Parameters, notebook_parameters, require
from hardattn.training.progress import in_notebook

_HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class Project(Corpus):
    """One user's work on one corpus or file: its `train`, `dev` and `test` rows, and its models.

    The rows have the corrections in place that were kept when the project was loaded.

    Attributes:
        name: The name from which its files are named.
        folder: The folder of its corrections, and of what is made from them.
    """

    name: str
    held_out: tuple[str, ...] = ()  # The splits that were cut from the training file.
    parameters: Parameters = field(default_factory=dict)  # Those of the notebook that opened it.
    # `train_or_reuse` adds a description of each model under its file. The latest comes last.
    models: dict[Path, dict[str, Any]] = field(default_factory=dict)
    folder: Path = Path()
    corrections_file: Path | None = None
    _file_splits: Corpus | None = None  # The rows as the file has them, if any are corrected.

    @property
    def kept(self) -> RawDataset:
        """The corrections that are in its file now."""
        file = self.corrections_file
        return CorrectionsFile(file, has_tags=None).read() if file else RawDataset([], [])

    @property
    def uncorrected(self) -> "Project":
        """The project with its rows as the file has them."""
        rows = vars(self._file_splits) if self._file_splits else {}
        return replace(self, **rows, _file_splits=None)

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
    output_dir: str | Path = "",
    corrections_file: str | Path = "",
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
        output_dir: The output folder, which holds the project's corrections. By default it is the
            notebook's parameter of that name, or else "results".
        corrections_file: A file of corrections, in place of the project's own.

    Returns:
        The project, with `.train`, `.dev`, `.test`, `.whole`, `.is_sheet`, `.name` and
        `.description`.

    Raises:
        SettingsError: A parameter is unknown or has the wrong type.
        DataError: A file cannot be read as pairs, or the corrections cannot be read.
        FileNotFoundError: A file does not exist.
    """
    parameters = notebook_parameters()
    require(corpus=corpus, read_options=read_options, max_pairs=max_pairs)
    require(output_dir=output_dir, corrections_file=corrections_file)
    read_options = read_options or {}
    files = given_files(train_file=train_file, dev_file=dev_file, test_file=test_file)
    name = file_stem(train_file)
    if given_files(data_file=data_file):
        if "train_file" in files:
            raise SettingsError("Both data_file and train_file are set: clear one of them.")
        files["train_file"], chosen = read_choice(choice := Path(data_file).expanduser())
        name, read_options = name_of(choice), chosen | read_options
    options = ReadOptions.from_dict(read_options, "read_options")
    if "train_file" in files:
        splits = read_own_files(files, options)
    elif files or read_options.keys() - {"normalize"}:
        raise SettingsError("dev_file, test_file and read_options need a train_file.")
    else:
        name = corpus
        splits = load_corpus(corpus, **read_options)
    for message in overlaps(splits):
        warn(message)
    train, dev, test = (sample(s, max_pairs) for s in (splits.train, splits.dev, splits.test))
    held_out = tuple(s for s in ("dev", "test") if files and f"{s}_file" not in files)
    output = Path(output_dir or parameters.get("output_dir", "results")).expanduser()
    folder = project_folder(output / "corrected" / safe_name(name), train if files else None)
    kept = Path(corrections_file or folder / "corrections.tsv").expanduser()
    if files and (in_notebook() or folder.exists()):
        claim_folder(folder, train)
        every_row = reduce(concatenate, (splits.train, splits.dev, splits.test))
        drop_outdated(kept, every_row, folder / "forms-in-file.json")
    return _with_corrections(
        Project(train, dev, test, safe_name(name), held_out, parameters, {}, folder, kept)
    )


def _with_corrections(data: Project) -> Project:
    """Put each corrected form into the split that has its source, or else into `train`.

    Links are left out, because only the model for which they were given is sure to spell them.
    """
    path, has_tags = data.corrections_file, data.train.features is not None
    if not (kept := replace(data.kept, links=None)):
        return data
    if has_tags != (kept.features is not None):
        warn(f"{path} is left out, because only one of it and the data has tags.")
        return data
    if has_hangul(data.train):  # The explorer keeps the jamo that its model reads.
        sides = map(as_syllables, kept.sources), map(as_syllables, kept.gold_targets)
        kept = RawDataset(*sides, kept.features)
    sources = {name: set(map(tuple, rows.sources)) for name, rows in data.splits.items()}
    sources["train"] |= set(map(tuple, kept.sources)) - sources["dev"] - sources["test"]
    splits: dict[str, Any] = {}
    for name, rows in data.splits.items():
        own = [row for row, source in enumerate(kept.sources) if tuple(source) in sources[name]]
        splits[name] = corrected(rows, select_rows(kept, own))
    print(f"{len(kept):,} correction(s) in {path} override the rows of the data.")
    return replace(data, **splits, _file_splits=Corpus(**data.splits))


def given_files(**files: Readable) -> dict[str, Readable]:
    """Return the file parameters that are not empty."""
    require(**{name: file for name, file in files.items() if not is_dataframe(file)})
    return {name: file for name, file in files.items() if not isinstance(file, str) or file}


def read_own_files(
    files: Mapping[str, Readable], options: ReadOptions, *, hold_out_test: bool = True
) -> Corpus:
    """Read all files in the notation of the training file, and hold out the missing splits."""
    train = read_pairs(open_table(files["train_file"], options))
    others = {name: file for name, file in files.items() if name != "train_file"}
    given = {k: read_pairs(open_table(f, options, training_on(train))) for k, f in others.items()}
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
