"""Input that is no file, as a table: a pasted list, or rows that have been read already."""

import re
from collections.abc import Sequence

from hardattn.data.table import Table
from hardattn.dataset import RawDataset

# Tab completes code in a notebook, so a typed word has a space or a comma before its tags.
_WORD_AND_TAGS = re.compile(r"(.+?)(?:\s*,\s*|\s+)((?:[^\s,;(]|\([^)]*\)+|\s*;\s*)+)\s*")


def pasted_table(lines: Sequence[str], *, has_tags: bool) -> Table:
    """A word to a line. Cells copied from a spreadsheet arrive with tabs between them."""
    rows = {number: line.split("\t") for number, line in enumerate(lines, start=1) if line.strip()}
    for number, row in rows.items():
        if has_tags and len(row) == 1 and (match := _WORD_AND_TAGS.fullmatch(row[0])):
            rows[number] = list(match.groups())
    return Table("words", "a pasted list", rows)


def dataset_table(data: RawDataset, columns: tuple[str, ...], most: int) -> Table:
    """The first rows, as the text that they were read from, with their columns in this order."""
    layout, origin = data._layout, data._origin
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
    rows = dict(enumerate([list(texts), *map(list, zip(*texts.values(), strict=True))]))
    return Table(f"a sample of {origin.name}", "as loaded", rows, unit="row", headed=True)
