"""How text is cut into symbols and tags."""

from typing import NamedTuple


class Layout(NamedTuple):
    """How a file was read. A model remembers this, and cuts plain strings in the same way."""

    columns: tuple[str, ...]  # Each is "source", "target" or "features", in the file's order.
    source_sep: str  # An empty separator splits text into characters.
    target_sep: str
    normalize: str | None = None  # The Unicode normal form that the text was converted to.


def split_symbols(text: str, separator: str) -> list[str]:
    """Split text at `separator`, or into characters if the separator is empty."""
    if not separator:
        return list(text)
    # Split at any white space, because people also put no-break spaces between phones.
    return [symbol for symbol in text.split(None if separator == " " else separator) if symbol]


def split_tags(text: str) -> list[str]:
    """Split at semicolons outside parentheses: NOM(1,SG) and ABL(PL;PSS(2)) are one tag each."""
    tags, depth = [""], 0
    for character in text:
        depth = max(0, depth + (character == "(") - (character == ")"))
        if character == ";" and depth == 0:
            tags.append("")
        else:
            tags[-1] += character
    return [tag.strip() for tag in tags if tag.strip()]
