"""Data, predictions and alignments as DataFrames."""

from collections.abc import Sequence
from itertools import chain

import pandas as pd

from hardattn.data.split import Corpus
from hardattn.dataset import RawDataset
from hardattn.lab.views.labels import joiner, source_labels, visible
from hardattn.lattice.actions import Alignment
from hardattn.transducer import TransducerPrediction


def _as_text(rows: Sequence[Sequence[str]]) -> list[str]:
    return list(map(joiner(rows).join, rows))


def rows_table(
    data: RawDataset, predictions: Sequence[TransducerPrediction] | None = None
) -> pd.DataFrame:
    """One line per row: source, tags, target and prediction, as far as they exist."""
    columns = {"source": _as_text(data.sources)}
    if data.features is not None:
        columns["tags"] = [";".join(tags) for tags in data.features]
    # Joined together, so that equal sequences give equal text.
    written = _as_text([*(data.targets or []), *(p.prediction for p in predictions or [])])
    if data.targets is not None:
        columns["target"], written = written[: len(data)], written[len(data) :]
    if predictions is not None:
        columns["prediction"] = written
    return pd.DataFrame(columns)


def summary_table(corpus: Corpus) -> pd.DataFrame:
    """Sizes, alphabets and overlap with the training set, for each split."""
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
    """One line per source position i: the symbol, the actions taken there and what they wrote."""
    source = [position.symbol for position in alignment if position.symbol is not None]
    return pd.DataFrame(
        {
            "symbol": source_labels(source),
            "actions": [", ".join(a.label for a in position.actions) for position in alignment],
            "written": [" ".join(map(visible, position.predictions)) for position in alignment],
        }
    )
