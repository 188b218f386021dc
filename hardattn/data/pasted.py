"""Make a table from input that is not a file: a pasted list, or rows that were already read."""

import re
from collections.abc import Sequence

from hardattn.data.table import Table, check_size
from hardattn.dataset import RawDataset

# The Tab key completes code in a notebook, so people type a space or a comma before the tags.
_WORD_AND_TAGS = re.compile(
    r"(.{1,1000}?)(?:\s*+,\s*+|\s++)((?:[^\s,;(]|\([^)]*+\)|\s*+;\s*+)++)\s*"
)


def pasted_table(lines: Sequence[str], *, has_tags: bool) -> Table:
    """Return a table with a row for each line. Cells copied from a sheet have tabs between them."""
    check_size("words", len(lines), 1)
    table = Table("words", "a pasted list", enumerate((line.split("\t") for line in lines), 1))
    for row in table.rows.values():
        if has_tags and len(row) == 1 and (match := _WORD_AND_TAGS.fullmatch(row[0])):
            row[:] = match.groups()
    return table


def dataset_table(data: RawDataset, columns: tuple[str, ...], most: int) -> Table:
    """Return the first `most` rows of `data` as text again, with `columns` first."""
    layout, origin = data.layout, data.origin
    assert layout is not None
    assert origin is not None
    cells = {
        "source": (data.sources, layout.source_sep),
        "target": (data.targets, layout.target_sep),
        "features": (data.features, ";"),
    }
    texts = {
        role: [separator.join(row) for row in rows[:most]]
        for role in dict.fromkeys((*columns, *cells))
        for rows, separator in [cells[role]]
        if rows is not None
    }
    rows = enumerate([list(texts), *map(list, zip(*texts.values(), strict=True))])
    return Table(f"a sample of {origin.name}", "as loaded", rows, unit="row", headed=True)
