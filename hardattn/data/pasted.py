"""Read words and their tags as people type or paste them."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

from hardattn.data.cells import is_tags
from hardattn.data.table import Table, check_size
from hardattn.text.layout import NO_TAG, split_tags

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
