"""Show data, predictions and alignments as DataFrames."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from hardattn.analysis.rows import text_table
from hardattn.answering.running_text import Hypothesis
from hardattn.data.split import Corpus
from hardattn.dataset import RawDataset
from hardattn.lattice.actions import Alignment
from hardattn.transducer import Transducer, TransducerPrediction
from hardattn.views.labels import LETTERS, separator_for, source_labels, visible


def rows_table(
    data: RawDataset, predictions: Sequence[TransducerPrediction] | None = None
) -> pd.DataFrame:
    """Tabulate the rows of a dataset as text.

    Args:
        data: The rows.
        predictions: What `predict` returned for these rows.

    Returns:
        A line per row, with those of the columns source, tags, target and prediction that exist.
    """
    written = [each.prediction for each in predictions or []]
    # Targets and predictions share a separator, so that equal sequences give equal text.
    separator = separator_for([*(data.targets or []), *written])
    table = text_table(data, separator_for(data.sources), separator)
    if predictions is not None:
        table["prediction"] = list(map(separator.join, written))
    return table


def summary_table(corpus: Corpus) -> pd.DataFrame:
    """Tabulate the size and alphabets of each split, and its overlap with the training set.

    Args:
        corpus: The result of `load_corpus` or `load_data`.

    Returns:
        A line per statistic, and the columns train, dev and test.
    """
    known = set(map(tuple, corpus.train.sources))

    def summary(data: RawDataset) -> dict[str, int]:
        sources, targets = set(map(tuple, data.sources)), data.targets or []
        return {
            "pairs": len(data),
            "distinct sources": len(sources),
            "sources found in train": len(sources & known),
            "source symbols": len(set(chain.from_iterable(sources))),
            "target symbols": len(set(chain.from_iterable(targets))),
            "tags": len(set(chain.from_iterable(data.features or []))),
            "longest source": max(map(len, sources), default=0),
            "longest target": max(map(len, targets), default=0),
        }

    return pd.DataFrame({name: summary(getattr(corpus, name)) for name in ("train", "dev", "test")})


def alignment_table(alignment: Alignment) -> pd.DataFrame:
    """Tabulate an alignment.

    Args:
        alignment: The alignment of a prediction or a path, or one that `align` returns.

    Returns:
        A line per source position i, with its symbol, the actions taken there and what they wrote.
    """
    source = [position.symbol for position in alignment if position.symbol is not None]
    actions = [", ".join(action.label for action in position.actions) for position in alignment]
    written = [" ".join(map(visible, position.predictions)) for position in alignment]
    return pd.DataFrame({"symbol": source_labels(source), "actions": actions, "written": written})


def alignments_table(
    models: Mapping[str, Transducer],
    source: Sequence[str],
    target: Sequence[str],
    features: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Tabulate the best path of several models for the same pair.

    Args:
        models: Trained models with edit decoders, by name.
        source, target: One sequence each.
        features: The pair's tags, if the model uses tags.

    Returns:
        A line per source position and a column per model. A cell lists the actions taken there and
        the symbols that they write.

    Raises:
        DataError: The pair is invalid, or tags are missing.
        ModelError: A model is untrained, or its decoder is "soft".
    """
    columns = {}
    for name, model in models.items():
        lattice = model.lattice(source, target, features)
        labels, path = source_labels(lattice.source), lattice.best_path()
        cells: list[list[str]] = [[] if path else ["unreachable"] for _ in labels]
        for i, j, _, action in path.steps if path else []:
            written = f" {visible(lattice.target[j])}" if action.writes else ""
            cells[i].append(LETTERS[action] + written)
        columns[name] = pd.Series([", ".join(cell) for cell in cells], index=labels)
    return pd.DataFrame(columns)


def nbest_table(hypotheses: Sequence[Hypothesis]) -> pd.DataFrame:
    """Tabulate one source's n-best list.

    Args:
        hypotheses: One of the lists that `nbest` returns.

    Returns:
        A line per rank, with the string, its probability, and whether it is certified or truncated.
    """
    join = separator_for([h.prediction for h in hypotheses]).join
    lines = [(join(h.prediction), np.exp(h.log_prob), h.certified, h.truncated) for h in hypotheses]
    columns = ["prediction", "probability", "certified", "truncated"]
    return pd.DataFrame(lines, columns=columns, index=pd.RangeIndex(1, len(lines) + 1, name="rank"))
