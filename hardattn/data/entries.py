"""Turn the cells of a row into entries: a source, its tags, and each form that a cell holds."""

import re
import unicodedata
from typing import NamedTuple

from hardattn.data.cells import NO_SUCH_FORM, are_phones, is_mark, spelt_alike, tags_in
from hardattn.data.schema import Schema
from hardattn.data.table import cell_at

# Word processors and web pages leave these spaces and direction marks at the edge of a cell.
STRAY = " \t\r\n\u00a0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff\u061c\u202a\u202b\u202c"
_TRANSCRIPTION = r"/([^/]*)/|\[([^\]]*)\]"  # Dictionaries write "/ɹid/, /ɹɛd/" or "[ɹid]".
_TRANSCRIPTIONS = re.compile(rf"(?:(?:{_TRANSCRIPTION})(?:[\s,;~]|\([^)]*\))*)+")
_VARIANT = re.compile(r"(?<=\S)\(\d+\)\s*$")  # They also number their entries: "read(2)".
_COMMENT = re.compile(r"\s(?:#|;;|//|%)(.*)")
_REMARK = re.compile(r"(\s\([^()]*\)|\s\[[^\[\]]*\]|\(\?\)|[*†‡]+)$")
_BETWEEN_FORMS = re.compile(r"\s*([,;/~|\n]|\sor\s)\s*")
_HAS_MORE = re.compile(r"[#%(\[*†‡,;/~|\n]|\sor\s")


class Entry(NamedTuple):
    """One form of a table or one gap, still as text."""

    number: int  # The number of its row in the file.
    source: str
    target: str  # This is blank if it is still to be predicted.
    tags: str
    position: int | None = None  # The column of the target, counted from 0.
    exists: bool = True  # If this is False, the target is a mark such as a dash.


def tidy(cell: str, normalize: str | None) -> str:
    """Return the text of a cell as the model gets it: trimmed, and in the given normal form."""
    if normalize is None:
        return cell.strip(" ")
    return unicodedata.normalize(normalize, cell.strip(STRAY))  # type: ignore[arg-type]


def entry_at(schema: Schema, number: int, row: list[str], position: int | None) -> Entry:
    """Return the entry of a row whose target is in the column at `position`."""
    source, target = cell_at(row, schema.source), cell_at(row, position)
    names = [*schema.tag_names, *[""] * schema.wide]
    parts = [cell_at(row, at) for at in schema.features]
    parts += [cell_at(schema.headings, position)] * schema.wide
    if len(parts) > 1:
        named = zip(names, map(tags_in, parts), strict=True)
        parts = [f"{name}={tag}" if name else tag for name, tags in named for tag in tags]
    return with_target(schema, Entry(number, source, "", ";".join(parts), position), target)


def with_target(schema: Schema, entry: Entry, target: str) -> Entry:
    """Return an entry with the text of a cell, which may mark a gap or say that no form exists."""
    entry, source = entry._replace(target=target, exists=True), entry.source
    text = target.strip(STRAY)
    if schema.verbatim or not is_mark(text):
        return entry
    # A dash is a word if its source is one too.
    if not any(map(str.isalnum, source)) or spelt_alike(text.lower(), source.strip().lower()):
        return entry
    is_absent = NO_SUCH_FORM.fullmatch(text)
    return entry._replace(exists=False) if is_absent else entry._replace(target="")


def alternatives(entry: Entry) -> list[Entry]:
    """Return an entry for each form in a cell, without the marks and the remarks around it."""
    source, text, tagged = entry.source, entry.target.strip(STRAY), bool(entry.tags)
    if text == "NA" and tagged and not source.isupper():  # R writes this in its empty cells.
        return [entry._replace(target="")]
    if text and (variant := _VARIANT.search(source)) and variant[0].strip() not in text:
        entry = entry._replace(source=(source := source[: variant.start()]))
    if not (entry.exists and _HAS_MORE.search(text)) or set(_HAS_MORE.findall(source)) & set(text):
        return [entry]
    if (comment := _COMMENT.search(text)) and not are_phones(comment[1].split() or "#"):
        text = text[: comment.start()].rstrip()
    if _TRANSCRIPTIONS.fullmatch(text):
        forms = [a or b for a, b in re.findall(_TRANSCRIPTION, text) if a or b]
    else:
        text = _REMARK.sub("", text) if tagged else text
        forms = [_REMARK.sub("", f) if tagged else f for f in _BETWEEN_FORMS.split(text)[::2]]
        forms = forms if _are_alternatives(forms, source.strip(), tagged) else [text]
    return [entry._replace(target=form) for form in forms] or [entry]


def has_remark(cell: str) -> bool:
    """Return whether a cell ends in words between brackets."""
    return bool((remark := _REMARK.search(cell.strip())) and any(map(str.isalpha, remark[0])))


def _are_alternatives(parts: list[str], source: str, tagged: bool) -> bool:
    """Return whether each part is a whole form, unlike those of "amado/a" and "walk|ed"."""
    lengths = list(map(len, parts))
    if 2 * min(lengths) < max(lengths) or min(lengths) < 2 or any(p[0] == "-" for p in parts):
        return False
    if all(spelt_alike(part, parts[0]) or spelt_alike(part, source) for part in parts[1:]):
        return len({len(part.split()) for part in parts}) == 1 or spelt_alike(parts[1], parts[0])
    # Suppletive forms such as "was/were" share nothing, but neither do they add up to the lemma.
    is_one_word = all(len(part.split()) == 1 for part in parts)
    return tagged and is_one_word and source not in "".join(parts)
