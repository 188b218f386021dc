"""How text is cut into symbols and tags."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from hardattn.text.habits import Habits
from hardattn.text.ipa import split_sounds

NO_TAG = "_"  # Lexicons write this for a word that needs no tag.
# In pos=V,tense=PST the comma starts a new feature, but in Case=Acc,Nom it joins two values.
_NEXT_FEATURE = re.compile(r"[,\s]+(?=[^\s,=()]+=)")


class Notation(NamedTuple):
    """How a training file was read. A model remembers this, and reads its questions alike."""

    columns: tuple[str, ...]  # Each is "source", "target" or "features", in the file's order.
    source_sep: str  # An empty separator splits text into characters.
    target_sep: str
    normalize: str | None = None  # The Unicode normal form that the text was converted to.
    headings: Mapping[str, str] = {}  # The role of each heading, or "aside" if it was left out.
    positions: tuple[str | None, ...] = ()  # The role of each column of a long table.
    # For each column of tags, the name that its tags carry, as in subject=1SG, or "" for none.
    tag_names: tuple[str, ...] = ()
    sheet: str | None = None  # The sheet of a workbook, if the user chose it.
    habits: Habits | None = None  # `fit` learns these, unless the reader has done so.
    sounds: bool = False  # Whether text without a separator is cut into IPA's sounds.
    languages: tuple[str, ...] = ()  # The source's and the target's, if the file was a word list.

    def split(self, text: str, separator: str) -> list[str]:
        """Split a source or a target, given the separator of its side."""
        return (
            split_sounds(text) if self.sounds and not separator else split_symbols(text, separator)
        )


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
    for separator in ";|" if "=" in text else ";|, ":
        if len(tags) == 1 and tags[0] not in known:
            tags = _split_outside_parentheses(tags[0], separator)
    if len(tags) == 1 and tags[0] not in known and "(" not in text:
        tags = _NEXT_FEATURE.split(tags[0])
    tags = [tag.strip() for tag in tags if tag.strip()]
    if not known or all(tag in known for tag in tags):
        return tags
    spelling = {tag.lower(): tag for tag in sorted(known, reverse=True)}
    return [tag if tag in known else spelling.get(tag.lower(), tag) for tag in tags]


def as_known(tags: list[str], known: Collection[str], tag_names: Sequence[str]) -> list[str]:
    """Write tags as a model's training data has them.

    Bare values get the names of their columns in order, so 1SG;3SG is subject=1SG;object=3SG. A
    model that learnt its tags without such names, or as one joined tag, gets them in that way.
    """
    if not tags or all(tag in known for tag in tags):
        return tags or [NO_TAG] * (NO_TAG in known)
    for joined in (",".join(tags), ", ".join(tags), " ".join(tags)):
        if joined in known:
            return [joined]
    names, unknown = list(filter(None, tag_names)), [tag for tag in tags if tag not in known]
    if len(unknown) == len(names) and not any("=" in tag for tag in tags):
        named = (split_tags(f"{a}={b}", known)[0] for a, b in zip(names, unknown, strict=True))
        return [tag if tag in known else next(named) for tag in tags]
    parts = ((tag, *tag.partition("=")) for tag in tags)
    return [
        value if tag not in known and name not in names and value in known else tag
        for tag, name, _, value in parts
    ]


def _split_outside_parentheses(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth = max(0, depth + (character == "(") - (character == ")"))
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts
