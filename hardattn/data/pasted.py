"""Make a table from input that is not a file: a pasted list, or rows that were already read."""

import re
from collections.abc import Sequence

from hardattn.data.table import Table, check_size
from hardattn.dataset import RawDataset

# The Tab key completes code in a notebook, so people type a space or a comma before the tags.
_TAGGED = re.compile(r"(.+?)(?:\s*+,\s*+|\s++)((?:[^\s,;(]|\([^)]*+\)|\s*+;\s*+)++)\s*")


def pasted_table(lines: Sequence[str], *, has_tags: bool) -> Table:
    """Return a table with a row for each line. Cells copied from a sheet have tabs between them."""
    check_size("words", len(lines), 1)
    table = Table("words", "a pasted list", enumerate((line.split("\t") for line in lines), 1))
    for row in table.rows.values():
        # The pattern takes quadratic time, and no word with its tags is this long.
        if (
            has_tags
            and len(row) == 1
            and len(row[0]) < 2000
            and (match := _TAGGED.fullmatch(row[0]))
        ):
            row[:] = match.groups()
    return table


def dataset_table(data: RawDataset, columns: tuple[str, ...], most: int) -> Table:
    """Return the first `most` rows of `data` as text again, with `columns` first."""
    layout, origin = data.layout, data.origin
    assert layout is not None
    assert origin is not None
    cells = {"source": data.sources, "target": data.targets, "features": data.features}
    separators = {"source": layout.source_sep, "target": layout.target_sep, "features": ";"}
    texts = [
        [role, *map(separators[role].join, rows[:most])]
        for role in dict.fromkeys((*columns, *cells))
        if (rows := cells[role]) is not None
    ]
    lines = enumerate(map(list, zip(*texts, strict=True)))
    return Table(f"a sample of {origin.name}", "as loaded", lines, unit="row", headed=True)
