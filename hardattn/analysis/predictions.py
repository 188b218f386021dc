"""A model's answers to a whole file or list, which can be shown as a table and written."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hardattn.analysis.answering import Model, answer, questions_of, scores_of, training_of
from hardattn.analysis.decisions import Decisions
from hardattn.data.answers import Answer, answer_rows
from hardattn.data.check_list import in_checking_order, outlook
from hardattn.data.formats import Readable, file_stem, safe_name
from hardattn.data.options import ReadOptions
from hardattn.data.outputs import Output
from hardattn.data.pasted import pasted_table
from hardattn.data.reader import read_file, read_table
from hardattn.data.reading import Reading
from hardattn.data.treebank import CONLLU
from hardattn.data.writing import SUFFIXES, TREEBANK, format_answers, suffix_of
from hardattn.dataset import RawDataset
from hardattn.errors import SettingsError
from hardattn.metrics import Metrics
from hardattn.settings.validation import checked

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Predictions:
    """A model's ranked answers, in the order of the input.

    Attributes:
        name: The name of the input.
        scores: The `Metrics`, if every row came with its target, and otherwise None.
    """

    name: str
    scores: Metrics | None
    reading: Reading
    guesses: list[Answer]
    answers: list[Answer]  # These are the guesses, with any corrections in their place.
    _inputs: Sequence[Path]  # The answers must never replace these files.

    def __len__(self) -> int:
        return len(self.answers)

    def __repr__(self) -> str:
        return f"<Predictions: {len(self):,} for {self.description}>"

    @property
    def description(self) -> str:
        """How the input was read."""
        return self.reading.description

    @property
    def outlook(self) -> str:
        """How many answers are likely to be wrong, and how many of those checking would catch."""
        return outlook(in_checking_order(self.answers))

    def table(self, *, alternatives: bool = False) -> "DataFrame":
        """Show the answers as a table.

        Args:
            alternatives: Whether to add the answers that rank below the best.

        Returns:
            A row for each input, with the best answer, its probability, its confidence and its
            alignment.
        """
        from pandas import DataFrame

        header, *rows = answer_rows(self.answers, alternatives)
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
        outputs = answer_files(self.name, output_dir, file, overwrite, self._inputs)
        if self.reading.table.format == CONLLU and not file:
            outputs.append(replace(outputs[0], path=outputs[0].path.with_suffix(TREEBANK)))
        # Having no answers is no reason to empty the files of an earlier run.
        outputs = [output for output in outputs if self.answers or not output.path.exists()]
        contents = [format_answers(suffix_of(o.path), self.reading, self.answers) for o in outputs]
        for output, content in zip(outputs, contents, strict=True):
            output.check(content)
        return [output.write(content) for output, content in zip(outputs, contents, strict=True)]


class Input(NamedTuple):
    """What a user asks a model: a file, a DataFrame, or some lines of words."""

    file: Readable = ""
    words: str | Sequence[str] = ""

    @property
    def lines(self) -> Sequence[str]:
        """The lines of `words`, or no lines if all are blank."""
        lines = re.split(r"\r\n|\r|\n", self.words) if isinstance(self.words, str) else self.words
        return lines if any(line.strip() for line in lines) else []

    @property
    def paths(self) -> list[Path]:
        """The file, if the input is one."""
        if isinstance(self.file, str | os.PathLike) and self.file:
            return [Path(self.file).expanduser().resolve()]
        return []

    @property
    def name(self) -> str:
        """The name for the files of its answers, or "" if nothing is asked."""
        if isinstance(self.file, str) and not self.file:
            return "words" if self.lines else ""
        if self.lines:
            raise SettingsError("Both input_file and words are set: clear one of them.")
        return safe_name(file_stem(self.file))

    def read(self, model: Model, options: ReadOptions) -> Reading:
        """Read the input as the model's training file was read."""
        if lines := self.lines:
            return read_table(pasted_table(lines, options, training_of(model)))
        return read_file(self.file, options, training_of(model))


def predict_reading(
    model: Model,
    reading: Reading,
    n_best: int,
    name: str,
    inputs: Sequence[Path],
    corrections: RawDataset | None,
) -> Predictions:
    """Answer the gaps of a sheet, or each row of anything else. Corrections override both."""
    answers = guesses = answer(model, reading, questions_of(reading), n_best)
    if corrections:
        answers = Decisions(model.spelling, reading, guesses).applied(corrections)
    # The model may have learnt a corrected row, which would flatter its scores.
    scores = None if any(each.checked for each in answers) else scores_of(reading, guesses)
    return Predictions(name, scores, reading, guesses, answers, inputs)


def answer_files(
    name: str, output_dir: str | Path, file: str | Path, overwrite: bool, inputs: Sequence[Path]
) -> list[Output]:
    """Return the one `file`, or else a file of each usual format in `output_dir`."""
    overwrite = checked("overwrite", overwrite, bool)
    stem = Path(output_dir, "predictions", f"{name}-predictions")
    paths = [file] if file else [f"{stem}{suffix}" for suffix in SUFFIXES]
    return [Output(Path(p).expanduser(), "answers", overwrite, inputs) for p in paths]
