"""Show data, predictions and alignments as DataFrames."""

from collections.abc import Sequence
from itertools import chain

import pandas as pd

from hardattn.data.split import Corpus
from hardattn.dataset import RawDataset
from hardattn.lattice.actions import Alignment
from hardattn.transducer import TransducerPrediction
from hardattn.views.labels import separator_for, source_labels, visible


def join_symbols(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return each sequence as text, with the same separator in all of them."""
    return list(map(separator_for(rows).join, rows))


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
    columns = {"source": join_symbols(data.sources)}
    if data.features is not None:
        columns["tags"] = [";".join(tags) for tags in data.features]
    # Join targets and predictions in one call, so that equal sequences give equal text.
    written = join_symbols([*(data.targets or []), *(p.prediction for p in predictions or [])])
    if data.targets is not None:
        columns["target"], written = written[: len(data)], written[len(data) :]
    if predictions is not None:
        columns["prediction"] = written
    return pd.DataFrame(columns)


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
    return pd.DataFrame(
        {
            "symbol": source_labels(source),
            "actions": [", ".join(a.label for a in position.actions) for position in alignment],
            "written": [" ".join(map(visible, position.predictions)) for position in alignment],
        }
    )
