"""`hardattn predict`: answer each line of a file or a pipe."""

import argparse
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from hardattn import inner
from hardattn.data.answers import Candidate, PredictedRow
from hardattn.data.formats import open_table, read_bytes, table_of
from hardattn.data.options import FLAGS
from hardattn.data.outputs import Output
from hardattn.data.reading import Entry, Reading, read_table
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
from hardattn.dataset import refuse_long_rows
from hardattn.errors import DataError, SettingsError
from hardattn.lab.analysis.answering import Model, answer, options_for, questions_of, training_of
from hardattn.lab.commands.flags import open_input, reading_options
from hardattn.limits import MAX_BEAMS
from hardattn.metrics import input_keys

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
            table = table_of(read_bytes(stream), Path(name), options, training.tags)
            answerer.write(read_table(table, options, training), Path(flags.output).expanduser())
            return 0
        reading, blocks = open_questions(stream, name, options, training)
        if reading.table.format == CONLLU and flags.format is None and not flags.nbest:
            answers = answerer.answer(reading, questions_of(reading))
            sys.stdout.buffer.write(format_answers(".conllu", reading, answers, ()))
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
        self.lexicon: dict[object, list[Candidate]] = defaultdict(list)
        if flags.lexicon:
            options = options_for(model, {}, FLAGS)
            table = open_table(flags.lexicon, options)
            reading = read_table(table, options, training_of(model, to_predict=False))
            if not (known := reading.dataset(reading.given)).targets:
                raise DataError(f"The lexicon has no targets: {reading.description}.")
            for key, target in zip(self._keys(reading, reading.given), known.targets, strict=True):
                candidate = Candidate(reading.layout.target_sep.join(target), None)
                self.lexicon[key] += [candidate] * (candidate not in self.lexicon[key])

    def answer(self, reading: Reading, entries: list[Entry]) -> list[PredictedRow]:
        """Return the answers to these entries, in order."""
        keys = self._keys(reading, entries) if self.lexicon else [None] * len(entries)
        new = [entry for entry, key in zip(entries, keys, strict=True) if key not in self.lexicon]
        # The remarks say the same as the model's warnings, and they name the line.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            guesses = answer(self.model, reading, new, self.n)
        for guess in (guess for guess in guesses if guess.remarks):
            if (warned := self.warned) < _MOST_WARNINGS:
                _say(f"warning: {reading.table.place(guess.entry.number)}: {guess.remark}")
            elif warned == _MOST_WARNINGS:
                _say("warning: more answers have remarks. --format jsonl shows them all.")
            self.warned += 1
        rest = (guess._replace(guessed=bool(self.lexicon) or None) for guess in guesses)
        return [
            PredictedRow(entry, known[: self.n or 1], guessed=False) if known else next(rest)
            for entry, known in zip(entries, map(self.lexicon.get, keys), strict=True)
        ]

    def write(self, reading: Reading, path: Path) -> None:
        """Write all the answers to a file in the format of its suffix."""
        inputs = [Path(f) for f in (self.flags.file, self.flags.model, self.flags.lexicon) if f]
        output = Output(path, "answers", lambda _: "theirs", self.flags.overwrite, inputs)
        suffix = suffix_of(path)
        output.check()
        answers = self.answer(reading, questions_of(reading))
        columns = output_columns(reading, self.spelling.layout)
        output.write(format_answers(suffix, reading, answers, columns))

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
            if self.spelling.tags and not entry.tags.strip():
                reading.table.refuse(line.number, "there are no tags, as in 'Haus N;DAT;PL'.")
            if "\t" in entry.source + entry.tags:
                reading.table.refuse(line.number, "a cell holds a tab.")
            # No normal form makes a text more than 18 times as long.
            if 18 * max(map(len, entry[1:4])) > (self.spelling.max_length or 1e9):
                refuse_long_rows(reading.dataset([entry]), self.spelling.max_length)
        except DataError as error:
            return Line(line.number, problem=str(error))
        return line

    def _keys(self, reading: Reading, entries: list[Entry]) -> list[object]:
        data = reading.dataset(entries)
        data = data if self.spelling.tags else replace(data, features=None)
        return [*input_keys(data.sources, data.sources, data.features)]


def _say(message: str) -> None:
    tqdm.write(f"hardattn: {message}", file=sys.stderr)
