"""From a file's bytes to its text."""

import codecs
import re
from typing import NamedTuple

from hardattn.errors import DataError

# UTF-32 comes first: its little-endian mark starts like that of UTF-16.
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "UTF-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "UTF-16",
    (codecs.BOM_UTF8,): "UTF-8",
}
_ADVICE = (
    "Save the file in UTF-8, or pass encoding=, such as 'cp1252' (Western European), "
    "'cp1250' (Central European) or 'cp1251' (Cyrillic)."
)


class Decoded(NamedTuple):
    text: str
    encoding: str
    guess: str | None  # a warning, if the file does not prove its encoding


def decode(content: bytes, name: str, encoding: str | None) -> Decoded:
    chosen, guess = encoding or _evident_encoding(content), None
    try:
        text = content.decode(chosen or "UTF-8")
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(chosen or "UTF-8", "replace").count("\n") + 1
        if chosen or not _could_be_western(content):
            raise DataError(
                f"{name}, line {line}: this is not {chosen or 'UTF-8'} text, and its encoding "
                f"cannot be told. {_ADVICE}"
            ) from None
        chosen, text = "Windows-1252", content.decode("cp1252")
        letters = " ".join(sorted({c for c in text if not c.isascii()}))
        guess = (
            f"{name} is not UTF-8 (line {line}), so it was read as Windows-1252, which gives "
            f"{letters}. Windows-1250 and others look alike: if these letters are wrong, pass "
            "encoding='cp1250' or the right one. encoding='cp1252' confirms the guess."
        )
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DataError(f"{name}, line {line}: NUL bytes, so this is not text. {_ADVICE}")
    # Old Windows programs end a file with Ctrl-Z.
    return Decoded(text.lstrip("\ufeff").removesuffix("\x1a"), chosen or "UTF-8", guess)


def _evident_encoding(content: bytes) -> str | None:
    for marks, encoding in _MARKS.items():
        if content.startswith(marks):
            return encoding
    if b"\0" not in content:
        return None
    # UTF-16 without a mark: in the right byte order, the lines end and ASCII has its zero byte.
    even, odd = content[::2].count(0), content[1::2].count(0)
    encoding = "UTF-16-LE" if odd > even else "UTF-16-BE"
    newline = b"\n" in content
    if len(content) % 2 or content.decode(encoding, "replace").count("\n") < newline:
        return None
    return encoding if max(even, odd) >= len(content) / 50 else None


def _could_be_western(content: bytes) -> bool:
    """Not damaged UTF-8, and not another script, whose words are runs of high bytes."""
    high = sum(map(len, re.findall(rb"[\x80-\xff]+", content)))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", content)))
    valid_utf8 = sum(not c.isascii() for c in content.decode("utf-8", "ignore"))
    undefined = "\ufffd" in content.decode("cp1252", "replace")
    return not undefined and in_runs < high / 2 and valid_utf8 < high / 20
