"""How text is cut into symbols and tags."""

from collections.abc import Collection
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


def split_tags(text: str, known: Collection[str] = ()) -> list[str]:
    """Split tags at semicolons, or if there are none, at bars, commas or spaces.

    Nothing is split inside parentheses, so NOM(1,SG) and ABL(PL;PSS(2)) are one tag each. Given
    the `known` tags of a model, each of those stays whole and may be typed in any letter case.
    """
    tags = [text.strip()]
    # In Case=Acc,Nom the comma joins two values of one feature.
    for separator in ";|" if "=" in text else ";|, ":
        if len(tags) == 1 and tags[0] not in known:
            tags = _split_outside_parentheses(tags[0], separator)
    tags = [tag.strip() for tag in tags if tag.strip()]
    if not known or all(tag in known for tag in tags):
        return tags
    spelling = {tag.lower(): tag for tag in sorted(known, reverse=True)}
    return [tag if tag in known else spelling.get(tag.lower(), tag) for tag in tags]


def _split_outside_parentheses(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth = max(0, depth + (character == "(") - (character == ")"))
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts
