"""How text is cut into symbols and tags."""

from typing import NamedTuple


class Layout(NamedTuple):
    """How a file was read. Its dataset carries this, and a model trained on it remembers it."""

    columns: tuple[str, ...]  # "source", "target" or "features", in the order of the file
    source_sep: str  # "" splits into characters
    target_sep: str
    normalize: str | None = None  # the Unicode form that the text was brought to


def split_symbols(text: str, separator: str) -> list[str]:
    if not separator:
        return list(text)
    # A no-break space between phones is still a gap.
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
