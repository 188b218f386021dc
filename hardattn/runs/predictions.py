"""Apply a model to a file, a pasted list or a run's own rows."""

import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardattn.analysis import inspection
from hardattn.analysis.answering import (
    answer,
    options_for,
    questions_of,
    scores_of,
    training_of,
)
from hardattn.data.answers import PredictedRow, answer_rows
from hardattn.data.formats import Readable, open_table
from hardattn.data.options import ReadOptions
from hardattn.data.outputs import Output
from hardattn.data.pasted import OWN_HEADINGS, dataset_table, pasted_table
from hardattn.data.reading import Reading, read_table
from hardattn.data.treebank import CONLLU
from hardattn.data.writing import (
    SUFFIXES,
    TREEBANK,
    format_answers,
    output_columns,
    suffix_of,
)
from hardattn.ensemble import Ensemble
from hardattn.errors import SettingsError
from hardattn.metrics import Metrics
from hardattn.runs.data import RunData, file_stem, given_files, safe_name
from hardattn.runs.parameters import FilePath, Options, Switch, require
from hardattn.runs.record import DataName, RunRecord, describe_data, describe_model
from hardattn.transducer import Transducer

if TYPE_CHECKING:
    from pandas import DataFrame

_SAMPLE_ROWS = 200


@dataclass(frozen=True, repr=False)
class Predictions:
    """A model's ranked answers, in the order of the input.

    Attributes:
        name: The name of the input.
        scores: The `Metrics`, if every row came with its target, and otherwise None.
    """

    name: DataName
    scores: Metrics | None
    _reading: Reading
    _answers: list[PredictedRow]
    _columns: tuple[str, ...]
    _inputs: list[Path]

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        return f"<Predictions: {len(self):,} for {self.description}>"

    @property
    def description(self) -> str:
        """How the input was read."""
        return self._reading.description

    def table(self, *, alternatives: bool = False) -> "DataFrame":
        """Show the answers as a table.

        Args:
            alternatives: Whether to add the answers that rank below the best.

        Returns:
            A row for each input, with the best answer, its probability and its alignment.
        """
        from pandas import DataFrame

        header, *rows = answer_rows(self._answers, alternatives)
        return DataFrame(rows, columns=header)

    def write(
        self, output_dir: str | Path, file: str | Path = "", *, overwrite: bool = False
    ) -> list[Path]:
        """Write the answers. They may replace earlier answers that nobody has edited.

        Args:
            output_dir: Without a `file`, all formats go to predictions/ in this folder.
            file: The one file to write. Its name ends in .tsv, .csv, .jsonl, .xlsx, .xlsm or, for
                a treebank, .conllu.
            overwrite: Whether to replace any other file, except an input of these predictions.
                If there are no answers, no file is replaced.

        Returns:
            The files that were written.

        Raises:
            FileExistsError: A path holds a file that may not be replaced. Nothing is written.
            DataError: The suffix is unknown, or its format cannot hold one of the cells.
        """
        files = []
        paths = _paths(self.name, output_dir, file, overwrite)
        if self._reading.table.format == CONLLU and not file:
            paths.append(paths[0].with_suffix(TREEBANK))
        # Having no answers is no reason to empty the files of an earlier run.
        for path in (path for path in paths if self._answers or not path.exists()):
            content = format_answers(suffix_of(path), self._reading, self._answers, self._columns)
            files.append((Output(path, "answers", overwrite, self._inputs), content))
        for output, content in files:
            output.check(content)
        for output, content in files:
            output.write(content)
        return [output.path for output, _ in files]


def check_prediction_files(
    output_dir: str | Path,
    file: str | Path = "",
    *,
    input_file: Readable = "",
    words: str | Sequence[str] = "",
    sample_of: RunData | None = None,
    overwrite: bool = False,
) -> None:
    """Find out before training or predicting whether the answers can be written.

    Args:
        output_dir, file, overwrite: As for `Predictions.write`.
        input_file, words, sample_of: As for `predict_file`.

    Raises:
        FileExistsError: A path holds a file that may not be replaced.
        DataError: The suffix of `file` is unknown.
    """
    name, inputs = _describe_input(input_file, _lines(words), sample_of)
    for path in _paths(name, output_dir, file, overwrite):
        suffix_of(path)
        Output(path, "answers", overwrite, inputs).check()


def _paths(name: str, output_dir: str | Path, file: str | Path, overwrite: bool) -> list[Path]:
    require(FilePath, output_dir=output_dir, output_file=file)
    require(Switch, overwrite=overwrite)
    stem = Path(output_dir, "predictions", f"{name}-predictions")
    paths = [file] if file else [f"{stem}{suffix}" for suffix in SUFFIXES]
    return [Path(path).expanduser() for path in paths]


def load_model(model_file: str | Path) -> Transducer | Ensemble:
    """Open a saved model, and warn if its training was interrupted.

    Args:
        model_file: A file that holds a transducer or an ensemble.

    Returns:
        The transducer or the ensemble.

    Raises:
        FileNotFoundError: There is no such file.
        ModelError: The file is damaged, or is from a later release.
    """
    require(FilePath, model_file=model_file)
    model = inspection.load_any(model_file)
    if not describe_model(Path(model_file), model)["finished"]:
        warnings.warn(
            f"The training of {model_file} is unfinished, so its answers and scores are not "
            "final. Run the same training again to finish it.",
            stacklevel=2,
        )
    return model


def predict_file(
    model: Transducer | Ensemble,
    input_file: Readable = "",
    *,
    words: str | Sequence[str] = "",
    input_options: dict[str, Any] | None = None,
    n_best: int = 3,
    sample_of: RunData | None = None,
) -> Predictions:
    """Predict each row of a file, each gap of a sheet or treebank, or each pasted line.

    Args:
        model: A trained model. The input is read as its training file was.
        input_file: A file or a DataFrame.
        words: A word on each line, followed by its tags. Give this or `input_file`.
        input_options: Arguments of `read_dataset`, to read the input in another way.
        n_best: How many answers to rank for each row.
        sample_of: The result of `load_data`. With no other input, 200 held-out rows are predicted.

    Returns:
        The ranked answers, which can be shown with `.table` and saved with `.write`.

    Raises:
        SettingsError: There is no input or there are two, or `n_best` is out of range.
        DataError: The input cannot be read, or does not suit the model.
    """
    input_options = {} if input_options is None else input_options
    require(Options, input_options=input_options)
    require(n_best=n_best)
    options = options_for(model, input_options, "input_options")
    return predict_input(model, input_file, words, options, n_best, sample_of)


def predict_input(
    model: Transducer | Ensemble,
    input_file: Readable,
    words: str | Sequence[str],
    options: ReadOptions,
    n_best: int,
    sample_of: RunData | None,
) -> Predictions:
    """Do the work of `predict_file`, with its arguments checked."""
    name, inputs = _describe_input(input_file, lines := _lines(words), sample_of)
    training, layout = training_of(model), model.spelling.layout
    if lines:
        table = pasted_table(lines, training.tags)
    elif sample_of and not given_files(input_file=input_file):
        rows = sample_of.test or sample_of.dev or sample_of.train
        table = dataset_table(rows, layout.columns, _SAMPLE_ROWS)
        training = training._replace(layout=layout._replace(headings=OWN_HEADINGS))
    else:
        table = open_table(input_file, options, training)
    reading = read_table(table, options, training)
    entries = questions_of(reading)
    answers, data = answer(model, reading, entries, n_best), reading.dataset(entries)
    scores = scores_of(reading, answers)
    record = sample_of.name.record if sample_of else RunRecord()
    splits = record.data if sample_of and sample_of.name == name else {}
    record = replace(record, data=splits | describe_data(input=data))
    columns = output_columns(reading, layout)
    return Predictions(DataName(name, record), scores, reading, answers, columns, inputs)


def own_gaps(data: RunData) -> tuple[Readable, dict[str, Any]]:
    """Return the `input_file` and `input_options` that fill the gaps of the training file.

    Args:
        data: The result of `load_data`.

    Returns:
        The file and its options, or "" and {} if it has no gaps.
    """
    origin = data.train.origin
    return (origin.path, origin.options) if origin and origin.path and origin.gaps else ("", {})


def _lines(words: str | Sequence[str]) -> Sequence[str]:
    """Return the lines of a pasted list, or no lines if all are blank."""
    require(words=words)
    lines = re.split(r"\r\n|\r|\n", words) if isinstance(words, str) else words
    return lines if any(line.strip() for line in lines) else []


def _describe_input(
    input_file: Readable, lines: Sequence[str], sample_of: RunData | None
) -> tuple[str, list[Path]]:
    """Return the name of the input, and the files that its answers must never replace."""
    described = sample_of.name.record.data.values() if sample_of else []
    inputs = [split["file"] for split in described if split["file"]]
    if given_files(input_file=input_file):
        if lines:
            raise SettingsError("Both input_file and words are set: clear one of them.")
        if isinstance(input_file, str | os.PathLike):
            inputs.append(path := Path(input_file).expanduser().resolve())
            # The data's name tells the sheets of one workbook apart.
            if sample_of and path == sample_of.name.record.data.get("train", {}).get("file"):
                return sample_of.name, inputs
        return safe_name(file_stem(input_file)), inputs
    if lines:
        return "words", inputs
    if sample_of is None:
        raise SettingsError("There is nothing to predict: give input_file or words.")
    return sample_of.name, inputs
