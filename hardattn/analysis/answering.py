"""Let a model answer the entries of a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from hardattn.analysis.lexicon import Lexicon
from hardattn.analysis.remarks import KnownForms, unknown_symbols
from hardattn.answering.running_text import Questions
from hardattn.data.answers import Answer, plain_hypothesis
from hardattn.data.entries import Entry, tidy
from hardattn.data.options import ReadOptions
from hardattn.data.reading import Reading
from hardattn.data.training_file import TrainingFile, phones_of
from hardattn.data.treebank import CONLLU
from hardattn.dataset import refuse_long_rows
from hardattn.ensemble import Ensemble, members_of
from hardattn.errors import DataError, warn
from hardattn.metrics import Metrics, evaluate
from hardattn.text.habits import Habits
from hardattn.transducer import Transducer

Model = Transducer | Ensemble


def training_of(model: Model, *, to_predict: bool = True) -> TrainingFile:
    """Return what a model remembers of its training file, by which other files are read."""
    spelling = model.spelling
    phones = phones_of(spelling.notation, spelling.readable, spelling.writable)
    return TrainingFile(spelling.notation, spelling.tags, phones, to_predict)


def example_of(model: Model) -> str:
    """Return an example of a line with tags, which are the model's own."""
    experience = members_of(model)[0].checkpoint.experience
    tags = experience.bundles[0][0] if experience and experience.bundles else []
    return f"'word {';'.join(tags or sorted(model.spelling.tags)[:1])}'"


def options_for(model: Model, given: dict[str, Any], given_as: str) -> ReadOptions:
    """Return the user's options for a model's input, which is normalised as in training."""
    usual = {"normalize": model.spelling.notation.normalize}
    return ReadOptions.from_dict(usual | given, given_as)


def questions_of(reading: Reading) -> list[Entry]:
    """Return the gaps of a sheet or a treebank, and an entry for each row of anything else."""
    if reading.schema.wide and not reading.gaps:
        warn(f"There are no gaps to fill in {reading.description}.")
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
            f"The input has no features, but the model needs tags, as in {example_of(model)}. "
            f"It was read as {reading.description}."
        )
    notation = spelling.notation._replace(source_sep=reading.notation.source_sep)
    if reading.table.format == CONLLU:
        notation = notation._replace(habits=(notation.habits or Habits())._replace(lemmatises=True))
    tags = data.features if spelling.tags else None
    # A list of symbols is not cut, and a lexicon may have "New York" or "e.g." as one word.
    sources = [
        source
        if lexicon and lexicon.has_exactly(source, tags[row] if tags else [])
        else tidy(entry.source, reading.notation.normalize)
        for row, (entry, source) in enumerate(zip(entries, data.sources, strict=True))
    ]
    asked = spelling._replace(notation=notation).questions(sources, tags)
    refuse_long_rows(replace(data, sources=asked.longest_words, links=None), spelling.max_length)
    return asked


def answer(
    model: Model,
    reading: Reading,
    entries: list[Entry],
    n: int | None,
    lexicon: Lexicon | None = None,
) -> list[Answer]:
    """Return the `n` best answers to each entry, with remarks and the user's other columns.

    With None, return the answer of `predict`, which is quicker to find but has no probability
    and no confidence.
    """
    asked, spelling = words_of(model, reading, entries, lexicon), model.spelling
    tags, known_tags = asked.tags or [[]] * len(asked.words), set(spelling.tags)
    found = [
        lexicon.answers(spelling.for_user(word), own)[: n or 1] if lexicon else []
        for word, own in zip(asked.words, tags, strict=True)
    ]
    is_new = {at for at, known in enumerate(found) if not known}
    # The gap of a sheet stays empty if the model would have to ignore one of its tags.
    new = [at for at in sorted(is_new) if not reading.is_sheet or known_tags.issuperset(tags[at])]
    question = [asked.words[at] for at in new], asked.tags and [tags[at] for at in new]
    guesses = model.best_answers(*question) if n is None else model.nbest(*question, n=n)
    for at, ranked in zip(new, guesses, strict=True):
        found[at] = ranked
    by_word = np.ones(len(found))  # A word from the lexicon is certain.
    if n is not None and new:
        forms_found, log_probs, *_ = zip(*(ranked[0] for ranked in guesses), strict=True)
        by_word[new] = model.confidence_in(*question, forms_found, log_probs)
    confidences = asked.confidences(by_word)

    answers, forms = [], KnownForms(reading)
    for row, (entry, ranked) in enumerate(zip(entries, asked.answers(found, n or 1), strict=True)):
        guessed = [asked.words[at] for at in asked.words_in(row) if at in is_new]
        own_tags = dict.fromkeys(asked.features[row] if asked.features and guessed else [])
        unknown, remarks = [tag for tag in own_tags if tag not in known_tags], []
        confidence = None
        if not entry.exists:
            ranked = [plain_hypothesis([entry.target.strip()])]
        elif unknown and reading.is_sheet:
            ranked, remarks = [], [f"no known form has the tag {tag!r}" for tag in unknown]
            confidence = 0.0
        elif guessed:
            confidence = None if n is None else round(float(confidences[row]), 4)
            best = ranked[0] if ranked else plain_hypothesis([])
            remarks += unknown_symbols(spelling, guessed)
            remarks += [f"unknown tag {tag!r} was ignored" for tag in unknown]
            remarks += ["cut at the length limit"] * best.truncated
            remarks += forms.remarks(entry, reading.notation.target_sep.join(best.prediction))
        elif lexicon:
            ranked = [plain_hypothesis(each.prediction) for each in ranked]
        asides = reading.asides_of(entry)
        is_guess = bool(guessed) if lexicon else None
        separator = reading.notation.target_sep
        answers.append(Answer(entry, ranked, separator, remarks, asides, is_guess, confidence))
    return answers


def scores_of(reading: Reading, answers: list[Answer]) -> Metrics | None:
    """Score the answers against the input's own targets, if none of those is missing."""
    if reading.schema.wide or reading.gaps or not reading.given:
        return None
    data, to_row = reading.dataset(reading.given), {a.entry.number: a for a in answers}
    texts = (to_row[entry.number].prediction() for entry in reading.given)
    found = [reading.notation.split(text, reading.notation.target_sep) for text in texts]
    return evaluate(found, data.gold_targets, data.sources, data.features)
