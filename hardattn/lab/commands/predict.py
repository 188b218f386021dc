"""`hardattn predict`: answer each line of a file or a pipe."""

import argparse
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from hardattn import inner
from hardattn.data.answers import Candidate, PredictedRow
from hardattn.data.entries import Entry
from hardattn.data.formats import open_table, read_bytes, table_of
from hardattn.data.options import FLAGS
from hardattn.data.outputs import Output
from hardattn.data.reading import Reading, read_table
from hardattn.data.stream import Line, open_questions
from hardattn.data.treebank import CONLLU
from hardattn.data.writing import (
    format_answers,
    json_line,
    json_record,
    output_columns,
    suffix_of,
    tsv_cells,
)
from hardattn.errors import DataError, SettingsError
from hardattn.lab.analysis.answering import (
    Model,
    answer,
    options_for,
    questions_of,
    scores_of,
    training_of,
    words_of,
)
from hardattn.lab.analysis.lexicon import Lexicon
from hardattn.lab.commands.flags import open_input, reading_options
from hardattn.limits import MAX_BEAMS
from hardattn.text import NO_TAG

_MOST_WARNINGS = 20
_ANSWERS_AT_ONCE = 20_000  # This bounds the memory that long n-best lists take.


def run(flags: argparse.Namespace) -> int:
    """Print or write the answers, and return the number of lines that could not be answered."""
    if flags.nbest is not None and not 1 <= flags.nbest <= MAX_BEAMS:
        raise SettingsError(f"--nbest is {flags.nbest}, but must be from 1 to {MAX_BEAMS:,}.")
    model = inner.load_any(flags.model)
    options, training = options_for(model, reading_options(flags), FLAGS), training_of(model)
    answerer = _Answerer(model, flags)
    opened, name = open_input(flags.file)
    with opened as stream:
        if flags.output:
            table = table_of(read_bytes(stream), Path(name), options, training)
            answerer.write(read_table(table, options, training), Path(flags.output).expanduser())
            return 0
        reading, blocks = open_questions(stream, name, options, training)
        if reading.table.format == CONLLU and flags.format is None and not flags.nbest:
            sys.stdout.buffer.write(
                format_answers(".conllu", reading, answerer.answer_all(reading), ())
            )
            return 0
        if blocks is None:
            blocks = iter([[Line(entry.number, entry) for entry in questions_of(reading)]])
        # The bar shows only on a terminal, and not among the answers.
        with tqdm(unit=" lines", delay=2, disable=sys.stdout.isatty() or None) as bar:
            size = _ANSWERS_AT_ONCE // max(5, flags.nbest or 1)
            for part in (b[at : at + size] for b in blocks for at in range(0, len(b), size)):
                print(*answerer.output_lines(reading, part), sep="\n", flush=True)
                bar.update(len(part))
    return answerer.failed


class _Answerer:
    """Answer entries from the lexicon or else by the model, and report on standard error."""

    def __init__(self, model: Model, flags: argparse.Namespace) -> None:
        self.model, self.flags, self.failed, self.warned = model, flags, 0, 0
        self.n = flags.nbest or (1 if flags.format == "jsonl" or flags.output else None)
        self.spelling = inner.spelling_of(model)
        self.lexicon = _read_lexicon(model, flags.lexicon) if flags.lexicon else None

    def answer(self, reading: Reading, entries: list[Entry]) -> list[PredictedRow]:
        """Return the answers to these entries, in order."""
        # The remarks say the same as the model's warnings, and they name the line.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            answers = answer(self.model, reading, entries, self.n, self.lexicon)
        for row in (row for row in answers if row.remarks):
            if (warned := self.warned) < _MOST_WARNINGS:
                _say(f"warning: {reading.table.place(row.entry.number)}: {row.remark}")
            elif warned == _MOST_WARNINGS:
                _say("warning: more answers have remarks. --format jsonl shows them all.")
            self.warned += 1
        return answers

    def answer_all(self, reading: Reading) -> list[PredictedRow]:
        """Answer a whole file, and print the scores if it has all its targets."""
        answers = self.answer(reading, questions_of(reading))
        if scores := scores_of(reading, answers):
            _say(f"against the targets in {reading.table.name}: {scores}")
        return answers

    def write(self, reading: Reading, path: Path) -> None:
        """Write all the answers to a file in the format of its suffix."""
        inputs = [Path(f) for f in (self.flags.file, self.flags.model, self.flags.lexicon) if f]
        output = Output(path, "answers", lambda _: "theirs", self.flags.overwrite, inputs)
        suffix = suffix_of(path)
        output.check()
        columns = output_columns(reading, self.spelling.layout)
        output.write(format_answers(suffix, reading, self.answer_all(reading), columns))

    def output_lines(self, reading: Reading, lines: list[Line]) -> Iterator[str]:
        """Yield a line for each of these. One that has no answer is empty, or says why in JSON."""
        lines = [self._checked(reading, line) for line in lines]
        answers = iter(self.answer(reading, [line.entry for line in lines if line.entry]))
        columns = output_columns(reading, self.spelling.layout)
        for number, entry, problem in lines:
            if problem:
                self.failed += 1
                _say(problem)
            if self.flags.format == "jsonl":
                record = json_record(reading, next(answers)) if entry else {}
                yield json_line({"line": number} | record | ({"error": problem} if problem else {}))
            else:
                yield "\t".join(self._cells(reading, next(answers), columns)) if entry else ""

    def _cells(self, reading: Reading, row: PredictedRow, columns: tuple[str, ...]) -> list[str]:
        cells = tsv_cells(reading, row, columns)
        for rank in range(self.flags.nbest or 0):
            [each] = row.candidates[rank : rank + 1] or [Candidate("", None)]
            cells += [each.prediction] * (rank > 0)
            cells.append("" if each.probability is None else f"{each.probability:.4g}")
        return cells + ["guessed" if row.guessed else "lexicon"] * (row.guessed is not None)

    def _checked(self, reading: Reading, line: Line) -> Line:
        """Return the line, or its problem if the model or the output cannot take it."""
        if not (entry := line.entry):
            return line
        try:
            if self.spelling.tags and not (entry.tags.strip() or NO_TAG in self.spelling.tags):
                reading.table.refuse(line.number, "there are no tags, as in 'Haus N;DAT;PL'.")
            if "\t" in entry.source + entry.tags:
                reading.table.refuse(line.number, "a cell holds a tab.")
            # No normal form makes a text more than 18 times as long.
            if 18 * max(map(len, entry[1:4])) > (self.spelling.max_length or 1e9):
                words_of(self.model, reading, [entry])
        except DataError as error:
            return Line(line.number, problem=str(error))
        return line


def _read_lexicon(model: Model, file: str) -> Lexicon:
    options, training = options_for(model, {}, FLAGS), training_of(model, to_predict=False)
    reading = read_table(open_table(file, options), options, training)
    if not reading.given:
        raise DataError(f"The lexicon has no targets: {reading.description}.")
    data = reading.dataset(reading.given)
    return Lexicon(data if training.tags else replace(data, features=None))


def _say(message: str) -> None:
    tqdm.write(f"hardattn: {message}", file=sys.stderr)
