"""`hardattn predict`: answer each line of a file or a pipe."""

import argparse
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from hardattn.analysis.answering import (
    Model,
    answer,
    example_of,
    options_for,
    questions_of,
    scores_of,
    training_of,
    words_of,
)
from hardattn.analysis.decisions import Decisions
from hardattn.analysis.lexicon import Lexicon
from hardattn.cli.flags import open_input, reading_options
from hardattn.data.answers import Answer
from hardattn.data.check_list import in_checking_order, outlook
from hardattn.data.corrections import corrections_in
from hardattn.data.entries import Entry
from hardattn.data.formats import read_bytes, table_of
from hardattn.data.options import FLAGS
from hardattn.data.outputs import Output
from hardattn.data.reader import read_file, read_table
from hardattn.data.reading import Reading
from hardattn.data.stream import Line, open_questions
from hardattn.data.treebank import CONLLU
from hardattn.data.writing import (
    CHECK_LIST_SUFFIXES,
    format_answers,
    format_check_list,
    json_line,
    json_record,
    suffix_of,
    tsv_cells,
)
from hardattn.ensemble import load_any
from hardattn.errors import DataError, SettingsError
from hardattn.settings.limits import MAX_BEAMS
from hardattn.text.layout import NO_TAG

_MOST_WARNINGS = 20
_ANSWERS_AT_ONCE = 20_000  # This bounds the memory that long n-best lists take.


def run(flags: argparse.Namespace) -> int:
    """Print or write the answers, and return the number of lines that could not be answered."""
    if flags.nbest is not None and not 1 <= flags.nbest <= MAX_BEAMS:
        raise SettingsError(f"--nbest is {flags.nbest}, but must be from 1 to {MAX_BEAMS:,}.")
    model = load_any(flags.model)
    options, training = options_for(model, reading_options(flags), FLAGS), training_of(model)
    path = Path(flags.output).expanduser() if flags.output else None
    inputs = [Path(f) for f in (flags.file, flags.model, flags.lexicon, flags.checked) if f]
    check_list = flags.check_list and Output(
        Path(flags.check_list).expanduser(), "check list", flags.overwrite, inputs
    )
    output = path and Output(path, "answers", flags.overwrite, inputs)
    suffix = path and _suffix(path, flags)
    if output:
        output.check()
    if check_list:
        suffix_of(check_list.check(), CHECK_LIST_SUFFIXES)
    answerer = _Answerer(model, flags, is_ranked=bool(suffix or check_list))
    opened, name = open_input(flags.file)
    with opened as stream:
        if suffix:
            table = table_of(read_bytes(stream), Path(name), options, training)
            parts = iter([answerer.whole(reading := read_table(table), suffix)])
        else:
            reading, blocks = open_questions(stream, name, options, training)
            parts = answerer.as_printed(reading, blocks)
        if output:
            output.write(b"".join(parts))
        for part in parts:
            sys.stdout.buffer.write(part)
            sys.stdout.buffer.flush()
    if suffix or check_list:
        _say(outlook(in_checking_order(answerer.answers)))
    if check_list:
        check_list.write(format_check_list(suffix_of(check_list.path), reading, answerer.answers))
    return answerer.failed


def _suffix(path: Path, flags: argparse.Namespace) -> str | None:
    """Return the format of a file of answers, or None if it gets what would have been printed."""
    has_more_columns = path.suffix.lower() == ".tsv" and any(
        (flags.nbest, flags.lexicon, flags.confidence)
    )
    return None if path.suffix.lower() == ".txt" or has_more_columns else suffix_of(path)


class _Answerer:
    """Answer entries from the lexicon or else by the model, and report on standard error."""

    def __init__(self, model: Model, flags: argparse.Namespace, is_ranked: bool) -> None:
        self.model, self.flags, self.failed, self.warned = model, flags, 0, 0
        self.n = flags.nbest or (
            1 if flags.format == "jsonl" or flags.confidence or is_ranked else None
        )
        self.spelling = model.spelling
        self.lexicon = _read_lexicon(model, flags.lexicon) if flags.lexicon else None
        self.checked = corrections_in(_read(model, flags.checked)) if flags.checked else None
        self.answers: list[Answer] = []  # A pipe keeps none, so that its memory does not grow.
        self.keeps_answers = is_ranked

    def answer(self, reading: Reading, entries: list[Entry]) -> list[Answer]:
        """Return the answers to these entries, in order."""
        # The remarks say the same as the model's warnings, and they name the line.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            answers = answer(self.model, reading, entries, self.n, self.lexicon)
        if self.checked:
            answers = Decisions(self.spelling, reading, answers).applied(self.checked)
        self.answers += answers * self.keeps_answers
        for row in (row for row in answers if row.remarks):
            if (warned := self.warned) < _MOST_WARNINGS:
                _say(f"warning: {reading.table.place(row.entry.number)}: {row.remark}")
            elif warned == _MOST_WARNINGS:
                _say("warning: more answers have remarks. --format jsonl shows them all.")
            self.warned += 1
        return answers

    def whole(self, reading: Reading, suffix: str) -> bytes:
        """Return a file of answers in this format, and print the scores if there are any."""
        answers = self.answer(reading, questions_of(reading))
        if scores := scores_of(reading, answers):
            _say(f"against the targets in {reading.table.name}: {scores}")
        return format_answers(suffix, reading, answers)

    def as_printed(self, reading: Reading, blocks: Iterator[list[Line]] | None) -> Iterator[bytes]:
        """Yield the lines of output for each block of input as soon as they are known."""
        if reading.table.format == CONLLU and self.flags.format is None and not self.flags.nbest:
            yield self.whole(reading, ".conllu")
            return
        if blocks is None:
            blocks = iter([[Line(entry.number, entry) for entry in questions_of(reading)]])
        # The bar shows only on a terminal, and not among the answers.
        with tqdm(unit=" lines", delay=2, disable=sys.stdout.isatty() or None) as bar:
            size = _ANSWERS_AT_ONCE // max(5, self.flags.nbest or 1)
            for part in (b[at : at + size] for b in blocks for at in range(0, len(b), size)):
                yield "".join(f"{line}\n" for line in self.output_lines(reading, part)).encode()
                bar.update(len(part))

    def output_lines(self, reading: Reading, lines: list[Line]) -> Iterator[str]:
        """Yield a line for each of these. One that has no answer is empty, or says why in JSON."""
        lines = [self._checked(reading, line) for line in lines]
        answers = iter(self.answer(reading, [line.entry for line in lines if line.entry]))
        for number, entry, problem in lines:
            if problem:
                self.failed += 1
                _say(problem)
            if self.flags.format == "jsonl":
                record = json_record(reading, next(answers)) if entry else {}
                yield json_line({"line": number} | record | ({"error": problem} if problem else {}))
            else:
                yield "\t".join(self._cells(reading, next(answers))) if entry else ""

    def _cells(self, reading: Reading, row: Answer) -> list[str]:
        cells = tsv_cells(reading, row)
        for rank in range(self.flags.nbest or 0):
            cells += [row.prediction(rank)] * (rank > 0)
            cells.append("" if (p := row.probability(rank)) is None else f"{p:.4g}")
        cells += [row.basis] * (row.guessed is not None)
        sure = "" if row.confidence is None else f"{row.confidence:.2f}"
        return cells + [sure] * self.flags.confidence

    def _checked(self, reading: Reading, line: Line) -> Line:
        """Return the line, or its problem if the model or the output cannot take it."""
        if not (entry := line.entry):
            return line
        try:
            if self.spelling.tags and not (entry.tags.strip() or NO_TAG in self.spelling.tags):
                example = example_of(self.model)
                reading.table.refuse(line.number, f"there are no tags, as in {example}.")
            if "\t" in entry.source + entry.tags:
                reading.table.refuse(line.number, "a cell holds a tab.")
            # No normal form makes a text more than 18 times as long.
            if 18 * max(map(len, entry[1:4])) > (self.spelling.max_length or 1e9):
                words_of(self.model, reading, [entry])
        except DataError as error:
            return Line(line.number, problem=str(error))
        return line


def _read(model: Model, file: str) -> Reading:
    options, training = options_for(model, {}, FLAGS), training_of(model, to_predict=False)
    return read_file(file, options, training)


def _read_lexicon(model: Model, file: str) -> Lexicon:
    reading = _read(model, file)
    if not reading.given:
        raise DataError(f"The lexicon has no targets: {reading.description}.")
    data = reading.dataset(reading.given)
    return Lexicon(data if model.spelling.tags else replace(data, features=None))


def _say(message: str) -> None:
    tqdm.write(f"hardattn: {message}", file=sys.stderr)
