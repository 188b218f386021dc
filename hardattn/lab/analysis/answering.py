"""Let a model answer the entries of a table."""

import warnings
from typing import Any

from hardattn import inner
from hardattn.data.answers import AlignmentEntry, Candidate, PredictedRow
from hardattn.data.options import ReadOptions
from hardattn.data.reading import Entry, Reading
from hardattn.data.roles import Training
from hardattn.data.table import cell_at
from hardattn.data.treebank import CONLLU
from hardattn.dataset import refuse_long_rows, select_rows
from hardattn.ensemble import Ensemble
from hardattn.errors import DataError
from hardattn.lab.analysis.remarks import KnownForms, unknown_parts
from hardattn.predictor import Hypothesis
from hardattn.transducer import Transducer

Model = Transducer | Ensemble


def training_of(model: Model, *, to_predict: bool = True) -> Training:
    """Return what a model remembers of its training file, by which other files are read."""
    spelling, first = inner.spelling_of(model), getattr(model, "models", [model])[0]
    return Training(spelling.layout, spelling.tags, inner.checkpoint_of(first).headings, to_predict)


def options_for(model: Model, given: dict[str, Any], given_as: str) -> ReadOptions:
    """Return the user's options for a model's input, which is normalised as in training."""
    usual = {"normalize": inner.spelling_of(model).layout.normalize}
    return ReadOptions.from_dict(usual | given, given_as)


def questions_of(reading: Reading) -> list[Entry]:
    """Return the gaps of a sheet or a treebank, and all rows of anything else."""
    if reading.schema.wide and not reading.gaps:
        warnings.warn(f"There are no gaps to fill in {reading.description}.", stacklevel=3)
    only_gaps = reading.is_sheet or (reading.table.format == CONLLU and reading.gaps)
    return reading.gaps if only_gaps else reading.stored


def answer(
    model: Model, reading: Reading, entries: list[Entry], n: int | None
) -> list[PredictedRow]:
    """Return the `n` best answers to each entry, with remarks and the user's other columns.

    With None, return the answer of `predict`, which is quicker to find but has no probability.
    """
    data, separator = reading.dataset(entries), reading.layout.target_sep
    refuse_long_rows(data, inner.spelling_of(model).max_length)
    # A treebank repeats its words, and each is answered once.
    rows = {(entry.source, entry.tags): row for row, entry in enumerate(entries)}
    asked = select_rows(data, list(rows.values()))
    if inner.spelling_of(model).tags and asked.features is None and entries:
        raise DataError(
            "The input has no features, but the model needs tags, as in 'Haus N;DAT;PL'. "
            f"It was read as {reading.description}."
        )
    if n is None:
        found = inner.best_answers(model, asked.sources, asked.features)
        ranked = [[Candidate(separator.join(each), None, truncated=cut)] for each, cut in found]
    else:
        lists = model.nbest(asked.sources, asked.features, n=n)
        ranked = [[_candidate(each, separator) for each in hypotheses] for hypotheses in lists]
    results = dict(zip(rows, zip(ranked, unknown_parts(model, asked), strict=True), strict=True))

    answers, forms = [], KnownForms(reading)
    for entry in entries:
        candidates, unknown = results[entry.source, entry.tags]
        cells = reading.body.get(entry.number, [])
        asides = {name: cell_at(cells, at).strip() for at, name in reading.schema.asides.items()}
        row = PredictedRow(entry, candidates, asides=asides)
        cut = ["cut at the length limit"] * row.best.truncated
        stems = forms.remarks(row) if reading.table.format != CONLLU else []
        answers.append(row._replace(remarks=[*unknown, *cut, *stems]))
    return answers


def _candidate(hypothesis: Hypothesis, separator: str) -> Candidate:
    steps = [
        AlignmentEntry(symbol, [action.label for action in actions], written)
        for symbol, actions, written in hypothesis.alignment or []
    ]
    text, log_prob = separator.join(hypothesis.prediction), float(hypothesis.log_prob)
    return Candidate(
        text, log_prob, bool(hypothesis.certified), bool(hypothesis.truncated), steps or None
    )
