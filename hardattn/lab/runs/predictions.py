"""Applying a model to a file, a pasted list or a run's own rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardattn.data.answers import Answer, Candidate, Step, answer_rows
from hardattn.data.formats import Readable, open_table
from hardattn.data.options import ReadOptions
from hardattn.data.pasted import dataset_table, pasted_table
from hardattn.data.reading import Reading, read_table
from hardattn.data.table import Table
from hardattn.data.wide import is_headed_by
from hardattn.data.writing import SUFFIXES, check_suffix, write_answers
from hardattn.dataset import refuse_long_rows
from hardattn.ensemble import Ensemble, load_any
from hardattn.errors import DataError, SettingsError
from hardattn.lab.runs.data import RunData, file_stem, given_files, safe_name
from hardattn.lab.runs.parameters import require
from hardattn.lab.runs.record import RECORD, describe_model
from hardattn.metrics import Metrics, evaluate
from hardattn.predictor import Hypothesis
from hardattn.text import Layout
from hardattn.transducer import Transducer

if TYPE_CHECKING:
    from pandas import DataFrame

_SAMPLE_ROWS = 200


@dataclass(frozen=True, repr=False)
class Predictions:
    """A model's ranked answers, in the order of the input."""

    name: str
    scores: Metrics | None  # if every row came with its target
    _reading: Reading
    _answers: list[Answer]
    _columns: tuple[str, ...]

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        return f"<Predictions: {len(self):,} for {self.description}>"

    @property
    def description(self) -> str:
        """How the input was read."""
        return self._reading.description

    def table(self, *, alternatives: bool = False) -> "DataFrame":
        """A line per input: the best answer, its probability and its alignment."""
        from pandas import DataFrame

        header, *rows = answer_rows(self._answers, alternatives)
        return DataFrame(rows, columns=header)

    def write(self, output_dir: str | Path, file: str | Path = "") -> list[Path]:
        """Write `file` in the format of its suffix; without one, all formats to `output_dir`."""
        require("a path", output_dir=output_dir, output_file=file)
        stem = Path(output_dir, "predictions", f"{self.name}-predictions")
        paths = [Path(file)] if file else [Path(f"{stem}{suffix}") for suffix in SUFFIXES]
        paths = [path.expanduser() for path in paths]
        for path in paths:
            check_suffix(path)
            if path.exists() and any(p.exists() and path.samefile(p) for p in RECORD.files_read):
                raise FileExistsError(f"{path} is one of your input files: choose another name.")
        for path in paths:
            write_answers(path, self._reading, self._answers, self._columns)
        return paths


def load_model(model_file: str | Path) -> Transducer | Ensemble:
    """The transducer or the ensemble that a file holds."""
    require("a path", model_file=model_file)
    path = Path(model_file).expanduser()
    model = load_any(path)
    settings = [m.settings for m in (model.models if isinstance(model, Ensemble) else [model])]
    RECORD.add_model(describe_model(path, settings))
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
    """Predict each row of `input_file`, or each gap of a paradigm sheet, or each line of `words`.

    They are read as the model's training file was, unless `input_options`, the arguments of
    `read_dataset`, say otherwise. With neither, the first held-out rows of `sample_of` are taken.
    """
    input_options = {} if input_options is None else input_options
    require("a dict", input_options=input_options)
    require("a whole number", n_best=n_best)
    if n_best < 1:
        raise SettingsError(f"n_best is {n_best}, but must be 1 or more.")
    layout = model._layout
    chosen = {"normalize": layout.normalize} | input_options
    options = ReadOptions.from_dict(chosen, "input_options")
    tags = {tag for network in model._networks for tag in network.vocabularies.features.symbols}
    name, table = _open_input(input_file, words, sample_of, options, layout, has_tags=bool(tags))
    if options.layout is None and options.columns is None and is_headed_by(table, tags):
        options = replace(options, layout="wide")
    reading = read_table(table, options, layout, to_predict=True)
    entries = reading.gaps if reading.arrangement.wide else reading.arrangement.entries
    data = reading.dataset(entries)
    RECORD.add_data(name, input=data)

    refuse_long_rows(data, model._spelling.max_length)
    try:
        ranked = model.nbest(data.sources, data.features, n=n_best)
    except DataError as error:
        raise DataError(f"{error} It was read as: {reading.description}.") from error
    separator = reading.layout.target_sep
    answers = [
        Answer(entry, [_candidate(hypothesis, separator) for hypothesis in hypotheses])
        for entry, hypotheses in zip(entries, ranked, strict=True)
    ]
    scores = None
    if data.targets:
        best = [hypotheses[0] if hypotheses else [] for hypotheses in ranked]
        scores = evaluate(best, data.targets, data.sources, data.features)
    return Predictions(name, scores, reading, answers, output_columns(reading, layout))


def _open_input(
    input_file: Readable,
    words: str | Sequence[str],
    sample_of: RunData | None,
    options: ReadOptions,
    layout: Layout,
    *,
    has_tags: bool,
) -> tuple[str, Table]:
    lines = re.split(r"\r\n|\r|\n", words) if isinstance(words, str) else words
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise SettingsError(f"words must be text, or a list of texts, not {words!r}.")
    pasted = any(line.strip() for line in lines)
    if given_files(input_file=input_file):
        if pasted:
            raise SettingsError("Both input_file and words are set: clear one of them.")
        name, table = safe_name(file_stem(input_file)), open_table(input_file, options)
    elif pasted:
        name, table = "words", pasted_table(lines, has_tags=has_tags)
    elif sample_of is not None:
        rows = sample_of.test or sample_of.dev or sample_of.train
        name, table = sample_of.name, dataset_table(rows, layout.columns, _SAMPLE_ROWS)
    else:
        raise SettingsError("There is nothing to predict: give input_file or words.")
    return name, table


def _candidate(hypothesis: Hypothesis, separator: str) -> Candidate:
    steps = [
        Step(symbol, [action.label for action in actions], written)
        for symbol, actions, written in hypothesis.alignment or []
    ]
    text, log_prob = separator.join(hypothesis.prediction), float(hypothesis.log_prob)
    return Candidate(
        text, log_prob, bool(hypothesis.certified), bool(hypothesis.truncated), steps or None
    )


def output_columns(reading: Reading, trained: Layout) -> tuple[str, ...]:
    """Those of the input, with the target where it has one or where the training file had it."""
    own = reading.layout.columns
    if "target" in own and not reading.arrangement.wide:
        return own
    order = dict.fromkeys((*trained.columns, "target", *own))
    return tuple(role for role in order if role in own or role == "target")
