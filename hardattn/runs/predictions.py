"""Apply a model to a file, a pasted list or a run's own rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hardattn.analysis.answering import options_for, training_of
from hardattn.analysis.live_project import LiveProject
from hardattn.analysis.predictions import Input, Predictions, answer_files, predict_reading
from hardattn.data.formats import Readable
from hardattn.data.reader import reading_of
from hardattn.data.writing import suffix_of
from hardattn.dataset import select_rows
from hardattn.ensemble import Ensemble, load_any
from hardattn.errors import SettingsError, warn
from hardattn.runs.parameters import require
from hardattn.runs.project import Project, given_files
from hardattn.runs.record import RecordedPredictions, describe_model
from hardattn.transducer import Transducer

_SAMPLE_ROWS = 200


def check_prediction_files(
    output_dir: str | Path,
    file: str | Path = "",
    *,
    input_file: Readable = "",
    words: str | Sequence[str] = "",
    sample_of: Project | None = None,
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
    require(output_dir=output_dir, output_file=file)
    name, inputs = _name_and_files(Input(input_file, words), sample_of)
    for output in answer_files(name, output_dir, file, overwrite, inputs):
        suffix_of(output.path)
        output.check()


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
    require(model_file=model_file)
    model = load_any(model_file)
    if not describe_model(model)["finished"]:
        warn(
            f"The training of {model_file} is unfinished, so its answers and scores are not "
            "final. Run the same training again to finish it."
        )
    return model


def predict_file(
    model: Transducer | Ensemble | LiveProject,
    input_file: Readable = "",
    *,
    words: str | Sequence[str] = "",
    input_options: dict[str, Any] | None = None,
    n_best: int = 3,
    sample_of: Project | None = None,
) -> Predictions:
    """Predict each row of a file, each gap of a sheet or treebank, or each pasted line.

    Args:
        model: A trained model, or the result of `open_project`, whose corrections override the
            answers. The input is read as the model's training file was.
        input_file: A file or a DataFrame.
        words: A word on each line, followed by its tags. Give this or `input_file`.
        input_options: Arguments of `read_dataset`, to read the input in another way.
        n_best: How many answers to rank for each row.
        sample_of: The result of `load_data`. With no other input, 200 held-out rows are
            predicted. Its corrections apply, unless `model` is a project.

    Returns:
        The ranked answers, which can be shown with `.table` and saved with `.write`.

    Raises:
        SettingsError: There is no input or there are two, or `n_best` is out of range.
        DataError: The input cannot be read, or does not suit the model.
    """
    require(input_options=input_options, n_best=n_best)
    project = model if isinstance(model, LiveProject) else sample_of
    model = model.model if isinstance(model, LiveProject) else model
    options = options_for(model, input_options or {}, "input_options")
    name, inputs = _name_and_files(asked := Input(input_file, words), sample_of)
    if sample_of and not asked.name:
        rows = sample_of.test or sample_of.dev or sample_of.train
        rows = select_rows(rows, range(min(len(rows), _SAMPLE_ROWS)))
        reading = reading_of(rows, training_of(model))
    else:
        reading = asked.read(model, options)
    kept = project.kept if project else None
    predictions = predict_reading(model, reading, n_best, name, inputs, kept)
    return RecordedPredictions(**vars(predictions), project=sample_of)


def own_gaps(data: Project) -> tuple[Readable, dict[str, Any]]:
    """Return the `input_file` and `input_options` that fill the gaps of the training file.

    Args:
        data: The result of `load_data`.

    Returns:
        The file and its options, or "" and {} if it is no sheet with gaps or corrections.
    """
    origin = data.train.origin
    if origin and origin.path and (origin.gaps or (origin.wide and data.kept)):
        return origin.path, origin.options
    return "", {}


def _name_and_files(asked: Input, sample_of: Project | None) -> tuple[str, list[Path]]:
    """Return the name of the input, and the files that its answers must never replace."""
    require(words=asked.words)
    given_files(input_file=asked.file)
    if sample_of is None:
        if not asked.name:
            raise SettingsError("There is nothing to predict: give input_file or words.")
        return asked.name, asked.paths
    origins = {name: split.origin for name, split in sample_of.splits.items()}
    files = {name: each.path.resolve() for name, each in origins.items() if each and each.path}
    # The data's own name tells the sheets of one workbook apart.
    is_own = not asked.name or asked.paths == [files.get("train")]
    return sample_of.name if is_own else asked.name, [*files.values(), *asked.paths]
