"""Make a table from input that is not a file: a pasted list, or rows that were already read."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

from hardattn.data.cells import is_tags
from hardattn.data.table import Table, check_size
from hardattn.dataset import RawDataset
from hardattn.text.layout import NO_TAG, split_tags

OWN_HEADINGS = {"source": "source", "target": "target"}  # `dataset_table` has these.
TYPED = "a typed list"
_TOKEN = re.compile(r"(?:[^\s,|;(]|\([^)]*+\)|\s*+;\s*+|\()++")


def pasted_table(lines: Sequence[str], tags: Collection[str]) -> Table:
    """Return a table with a row for each line."""
    check_size("words", len(lines), 1)
    return Table("words", "a pasted list", enumerate((typed_row(x, tags) for x in lines), 1))


def looks_typed(lines: dict[int, str], known: Collection[str]) -> bool:
    """Return whether most lines are a word, a space and a model's tags."""
    top = list(islice(lines.values(), 200))
    rows = ((line, *typed_row(line, known), "") for line in top)
    typed = (
        line[len(word) : len(word) + 1] == " "
        and not set(word) & set(",;|")
        and is_tags(tags, known)
        for line, word, tags, *_ in rows
    )
    return 2 * sum(typed) >= len(top)


def typed_row(line: str, known: Collection[str]) -> list[str]:
    """Cut a line at its tabs, or else where a model's tags begin: "a la N;PL", "Tag N DAT PL"."""
    if "\t" in line:
        return line.split("\t")
    # The pattern takes quadratic time, and no word with its tags is this long.
    tokens = list(_TOKEN.finditer(line))[1:] if known and len(line) < 2000 else []
    if not tokens:
        return [line, *[NO_TAG] * (NO_TAG in known and bool(line.strip()))]

    def is_tag(text: str) -> bool:
        return (len(text) > 1 and is_tags(text)) or all(t in known for t in split_tags(text, known))

    start = tokens.pop()
    while tokens and ";" not in start[0] and is_tag(tokens[-1][0]):
        start = tokens.pop()
    return [line[: start.start()].rstrip(" ,|"), line[start.start() :]]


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
    return Table(
        f"a sample of {origin.name}", "as loaded", lines, unit="row", headed=True, verbatim=True
    )
