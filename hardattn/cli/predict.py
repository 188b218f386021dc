"""`hardattn predict`: answer each line of a file or a pipe."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from hardattn.analysis import answering
from hardattn.analysis.decisions import Decisions
from hardattn.analysis.lexicon import Lexicon
from hardattn.cli.files import STANDARD_INPUT, input_table, output_at, read_known_forms
from hardattn.data import writing
from hardattn.data.answers import Answer
from hardattn.data.check_list import in_checking_order, outlook
from hardattn.data.cldf import file_at
from hardattn.data.corrections import corrections_in
from hardattn.data.entries import Entry
from hardattn.data.options import FLAGS
from hardattn.data.reader import read_table
from hardattn.data.reading import Reading
from hardattn.data.stream import Line, open_questions
from hardattn.data.treebank import CONLLU
from hardattn.ensemble import load_any
from hardattn.errors import DataError, SettingsError
from hardattn.settings.limits import MAX_BEAMS
from hardattn.text.notation import NO_TAG

_MOST_WARNINGS = 20
_ANSWERS_AT_ONCE = 20_000  # This bounds the memory that long n-best lists take.


def run(flags: Namespace) -> None:
    """Print or write the answers, and then the check list."""
    if flags.nbest is not None and not 1 <= flags.nbest <= MAX_BEAMS:
        raise SettingsError(f"--nbest is {flags.nbest}, but must be from 1 to {MAX_BEAMS:,}.")
    if output := flags.output and output_at(flags.output, "answers", flags):
        output.check()
    if check_list := flags.check_list and output_at(flags.check_list, "check list", flags):
        list_suffix = writing.suffix_of(check_list.check(), writing.CHECK_LIST_SUFFIXES)

    answerer = _Answerer(flags)
    if output:
        output.write(b"".join(answerer.parts()))
    else:
        for part in answerer.parts():
            sys.stdout.buffer.write(part)
            sys.stdout.buffer.flush()
    if answerer.keeps_answers:
        _say(outlook(in_checking_order(answerer.answers)))
    if check_list:
        check_list.write(writing.format_check_list(list_suffix, answerer.reading, answerer.answers))
    if answerer.failed:
        raise DataError(f"{answerer.failed:,} line(s) got no answer.")


def _suffix(flags: Namespace) -> str | None:
    """Return the format of the file of answers, or None for the lines that would be printed."""
    suffix = Path(flags.output).suffix.lower() if flags.output else ".txt"
    has_more_columns = suffix == ".tsv" and (flags.nbest or flags.lexicon or flags.confidence)
    return None if suffix == ".txt" or has_more_columns else writing.suffix_of(Path(flags.output))


class _Answerer:
    """Answer the input from the lexicon or else by the model, and report on standard error."""

    reading: Reading  # This is known once `parts` has read the start of the input.

    def __init__(self, flags: Namespace) -> None:
        self.flags, self.suffix, self.model = flags, _suffix(flags), load_any(flags.model)
        self.spelling, self.training = self.model.spelling, answering.training_of(self.model)
        self.options = answering.options_for(self.model, flags.reading, FLAGS)
        self.lexicon = self._read_lexicon() if flags.lexicon else None
        check_list = flags.checked and read_known_forms(flags.checked, self.training)
        self.checked = corrections_in(check_list) if check_list else None
        # A pipe keeps no answers, so that its memory does not grow.
        self.keeps_answers = bool(self.suffix or flags.check_list)
        needs_probabilities = self.keeps_answers or flags.confidence or flags.format == "jsonl"
        self.n = flags.nbest or (1 if needs_probabilities else None)
        self.answers: list[Answer] = []
        self.failed = self.warned = 0

    def _read_lexicon(self) -> Lexicon:
        reading = read_known_forms(self.flags.lexicon, self.training)
        if not reading.given:
            raise DataError(f"The lexicon has no targets: {reading.description}.")
        data = reading.dataset(reading.given)
        return Lexicon(data if self.spelling.tags else replace(data, features=None))

    def parts(self) -> Iterator[bytes]:
        """Yield a whole file of answers, or the lines for each block as soon as they are known."""
        flags, how = self.flags, (self.options, self.training)
        if self.suffix:
            self.reading = read_table(input_table(flags.file, *how))
            yield self._whole(self.suffix)
            return
        is_piped, path = flags.file == "-", file_at(Path(flags.file).expanduser())
        opened: Any = nullcontext(sys.stdin.buffer) if is_piped else path.open("rb")
        with opened as stream:
            name = STANDARD_INPUT if is_piped else str(path)
            self.reading, blocks = open_questions(stream, name, *how)
            if self.reading.table.format == CONLLU and not (flags.format or flags.nbest):
                yield self._whole(".conllu")
            elif blocks:
                yield from self._printed(blocks)
            else:
                entries = answering.questions_of(self.reading)
                yield from self._printed([[Line(entry.number, entry) for entry in entries]])

    def _answer(self, entries: list[Entry]) -> list[Answer]:
        # The remarks say the same as the model's warnings, and they name the line.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            answers = answering.answer(self.model, self.reading, entries, self.n, self.lexicon)
        if self.checked:
            answers = Decisions(self.spelling, self.reading, answers).applied(self.checked)
        self.answers += answers * self.keeps_answers
        for row in (row for row in answers if row.remarks):
            if self.warned < _MOST_WARNINGS:
                _say(f"warning: {self.reading.table.place(row.entry.number)}: {row.remark}")
            elif self.warned == _MOST_WARNINGS:
                _say("warning: more answers have remarks. --format jsonl shows them all.")
            self.warned += 1
        return answers

    def _whole(self, suffix: str) -> bytes:
        """Return a file of answers in this format, and print the scores if there are any."""
        answers = self._answer(answering.questions_of(self.reading))
        if scores := answering.scores_of(self.reading, answers):
            _say(f"against the targets in {self.reading.table.name}: {scores}")
        return writing.format_answers(suffix, self.reading, answers)

    def _printed(self, blocks: Iterable[list[Line]]) -> Iterator[bytes]:
        size = _ANSWERS_AT_ONCE // max(5, self.flags.nbest or 1)
        # The bar shows only on a terminal, and not among the answers.
        with tqdm(unit=" lines", delay=2, disable=sys.stdout.isatty() or None) as bar:
            for part in (b[at : at + size] for b in blocks for at in range(0, len(b), size)):
                lines = list(map(self._checked, part))
                answers = iter(self._answer([line.entry for line in lines if line.entry]))
                texts = (self._text(line, next(answers) if line.entry else None) for line in lines)
                yield "".join(f"{text}\n" for text in texts).encode()
                bar.update(len(part))

    def _text(self, line: Line, row: Answer | None) -> str:
        """Return a line of output. Without an answer it is empty, or says why in JSON."""
        if line.problem:
            self.failed += 1
            _say(line.problem)
        if self.flags.format == "jsonl":
            record = writing.json_record(self.reading, row) if row else {}
            error = {"error": line.problem} if line.problem else {}
            return writing.json_line({"line": line.number} | record | error)
        if not row:
            return ""
        cells = writing.tsv_cells(self.reading, row)
        for rank in range(self.flags.nbest or 0):
            cells += [row.prediction(rank)] * (rank > 0)
            cells.append("" if (p := row.probability(rank)) is None else f"{p:.4g}")
        cells += [row.basis] * (row.guessed is not None)
        sure = "" if row.confidence is None else f"{row.confidence:.2f}"
        return "\t".join(cells + [sure] * self.flags.confidence)

    def _checked(self, line: Line) -> Line:
        """Return the line, or its problem if the model or the output cannot take it."""
        if not (entry := line.entry):
            return line
        try:
            if self.spelling.tags and not (entry.tags.strip() or NO_TAG in self.spelling.tags):
                example = answering.example_of(self.model)
                self.reading.table.refuse(line.number, f"there are no tags, as in {example}.")
            if "\t" in entry.source + entry.tags:
                self.reading.table.refuse(line.number, "a cell holds a tab.")
            # No normal form makes a text more than 18 times as long.
            if 18 * max(map(len, entry[1:4])) > (self.spelling.max_length or 1e9):
                answering.words_of(self.model, self.reading, [entry])
        except DataError as error:
            return Line(line.number, problem=str(error))
        return line


def _say(message: str) -> None:
    tqdm.write(f"hardattn: {message}", file=sys.stderr)
