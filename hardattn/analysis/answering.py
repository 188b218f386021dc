"""Let a model answer the entries of a table."""

import math
import warnings
from dataclasses import replace
from typing import Any

from hardattn.analysis.lexicon import Lexicon
from hardattn.analysis.remarks import KnownForms, unknown_symbols
from hardattn.answering.running_text import Hypothesis, Questions
from hardattn.data.answers import AlignmentEntry, Candidate, PredictedRow
from hardattn.data.entries import Entry, tidy
from hardattn.data.options import ReadOptions
from hardattn.data.reading import Reading
from hardattn.data.table import cell_at
from hardattn.data.training import Training, phones_of
from hardattn.data.treebank import CONLLU
from hardattn.dataset import refuse_long_rows
from hardattn.ensemble import Ensemble
from hardattn.errors import DataError
from hardattn.metrics import Metrics, evaluate
from hardattn.text.habits import Habits
from hardattn.text.layout import split_symbols
from hardattn.transducer import Transducer

Model = Transducer | Ensemble


def training_of(model: Model, *, to_predict: bool = True) -> Training:
    """Return what a model remembers of its training file, by which other files are read."""
    spelling = model.spelling
    phones = phones_of(spelling.layout, spelling.readable, spelling.writable)
    return Training(spelling.layout, spelling.tags, phones, to_predict)


def options_for(model: Model, given: dict[str, Any], given_as: str) -> ReadOptions:
    """Return the user's options for a model's input, which is normalised as in training."""
    usual = {"normalize": model.spelling.layout.normalize}
    return ReadOptions.from_dict(usual | given, given_as)


def questions_of(reading: Reading) -> list[Entry]:
    """Return the gaps of a sheet or a treebank, and an entry for each row of anything else."""
    if reading.schema.wide and not reading.gaps:
        warnings.warn(f"There are no gaps to fill in {reading.description}.", stacklevel=3)
    if reading.is_sheet or (reading.table.format == CONLLU and reading.gaps):
        return reading.gaps
    return sorted({entry.number: entry for entry in reversed(reading.stored)}.values())


def words_of(
    model: Model, reading: Reading, entries: list[Entry], lexicon: Lexicon | None = None
) -> Questions:
    """Cut the sources of these entries into words, and refuse any that the model cannot take."""
    data, spelling = reading.dataset(entries), model.spelling
    if spelling.tags and data.features is None and entries:
        raise DataError(
            "The input has no features, but the model needs tags, as in 'Haus N;DAT;PL'. "
            f"It was read as {reading.description}."
        )
    layout = spelling.layout._replace(source_sep=reading.layout.source_sep)
    if reading.table.format == CONLLU:
        layout = layout._replace(habits=(layout.habits or Habits())._replace(lemmatises=True))
    tags = data.features if spelling.tags else None
    # A list of symbols is not cut, and a lexicon may have "New York" or "e.g." as one word.
    sources = [
        source
        if lexicon and lexicon.has_exactly(source, tags[row] if tags else [])
        else tidy(entry.source, reading.layout.normalize)
        for row, (entry, source) in enumerate(zip(entries, data.sources, strict=True))
    ]
    asked = spelling._replace(layout=layout).questions(sources, tags)
    refuse_long_rows(replace(data, sources=asked.longest_words, links=None), spelling.max_length)
    return asked


def answer(
    model: Model,
    reading: Reading,
    entries: list[Entry],
    n: int | None,
    lexicon: Lexicon | None = None,
) -> list[PredictedRow]:
    """Return the `n` best answers to each entry, with remarks and the user's other columns.

    With None, return the answer of `predict`, which is quicker to find but has no probability.
    """
    asked, spelling = words_of(model, reading, entries, lexicon), model.spelling
    tags = asked.tags or [[]] * len(asked.words)
    found = [
        lexicon.answers(spelling.for_user(word), own)[: n or 1] if lexicon else []
        for word, own in zip(asked.words, tags, strict=True)
    ]
    new = [at for at, known in enumerate(found) if not known]
    question = [asked.words[at] for at in new], asked.tags and [tags[at] for at in new]
    guesses = model.best_answers(*question) if n is None else model.nbest(*question, n=n)
    for at, ranked in zip(new, guesses, strict=True):
        found[at] = ranked

    rows, forms, is_new, is_sheet = [], KnownForms(reading), set(new), reading.is_sheet
    for row, (entry, ranked) in enumerate(zip(entries, asked.answers(found, n or 1), strict=True)):
        guessed = [asked.words[at] for at in asked.words_in(row) if at in is_new]
        is_guess = bool(guessed or not lexicon)
        own_tags = dict.fromkeys(asked.features[row] if asked.features and guessed else [])
        unknown = [tag for tag in own_tags if tag not in spelling.tags]
        cells = reading.body.get(entry.number, [])
        asides = {name: cell_at(cells, at).strip() for at, name in reading.schema.asides.items()}
        result = PredictedRow(entry, [], asides=asides, guessed=is_guess if lexicon else None)
        if not entry.exists:
            result = result._replace(candidates=[Candidate(entry.target.strip(), None)])
        elif unknown and is_sheet:
            result = result._replace(remarks=[f"no known form has the tag {t!r}" for t in unknown])
        else:
            separator = reading.layout.target_sep
            result = result._replace(
                candidates=[_candidate(h, separator, is_guess) for h in ranked]
            )
            remarks = [
                *unknown_symbols(spelling, guessed),
                *(f"unknown tag {tag!r} was ignored" for tag in unknown),
                *["cut at the length limit"] * result.best.truncated,
                *(forms.remarks(result) if guessed and reading.table.format != CONLLU else []),
            ]
            result = result._replace(remarks=remarks)
        rows.append(result)
    return rows


def scores_of(reading: Reading, answers: list[PredictedRow]) -> Metrics | None:
    """Score the answers against the input's own targets, if none of those is missing."""
    if reading.schema.wide or reading.gaps or not reading.given:
        return None
    data, best = reading.dataset(reading.given), {a.entry.number: a.best for a in answers}
    separator = reading.layout.target_sep
    found = [split_symbols(best[entry.number].prediction, separator) for entry in reading.given]
    return evaluate(found, data.targets or [], data.sources, data.features)


def _candidate(hypothesis: Hypothesis, separator: str, is_guess: bool) -> Candidate:
    text = separator.join(hypothesis.prediction)
    if math.isnan(hypothesis.log_prob) or not is_guess:
        return Candidate(text, None, truncated=bool(hypothesis.truncated))
    steps = [
        AlignmentEntry(symbol, [action.label for action in actions], written)
        for symbol, actions, written in hypothesis.alignment or []
    ]
    flags = bool(hypothesis.certified), bool(hypothesis.truncated)
    return Candidate(text, float(hypothesis.log_prob), *flags, steps or None)
