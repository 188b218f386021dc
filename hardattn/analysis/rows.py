"""Write the rows of a dataset as text, for the tables of the analyses."""

import pandas as pd

from hardattn.dataset import RawDataset


def text_table(data: RawDataset, source_sep: str, target_sep: str) -> pd.DataFrame:
    """Return those of the columns source, tags and target that the data has, joined into text."""
    table = pd.DataFrame({"source": list(map(source_sep.join, data.sources))})
    if data.features is not None:
        table["tags"] = list(map(";".join, data.features))
    if data.targets is not None:
        table["target"] = list(map(target_sep.join, data.targets))
    return table
