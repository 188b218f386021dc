"""Read words and their tags as people type or paste them."""

import re
from collections.abc import Collection, Sequence

from hardattn.data.cells import is_tags
from hardattn.data.options import ReadOptions
from hardattn.data.table import Table, check_size
from hardattn.data.training_file import TrainingFile
from hardattn.text.notation import NO_TAG, split_tags

TYPED_LIST = "a typed list"
_TOKEN = re.compile(r"(?:[^\s,|;(]|\([^)]*+\)|\s*+;\s*+|\()++")


def pasted_table(lines: Sequence[str], options: ReadOptions, training: TrainingFile) -> Table:
    """Return a table with a row for each line."""
    check_size("words", len(lines), 1)
    rows = enumerate((typed_row(line, training.tags) for line in lines), 1)
    return Table("words", options, training).with_rows("a pasted list", rows)


def looks_typed(line: str, known: Collection[str]) -> bool:
    """Return whether a line is a word, a space and a model's tags."""
    word, tags, *_ = *typed_row(line, known), ""
    return line.startswith(f"{word} ") and not set(word) & set(",;|") and is_tags(tags, known)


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
