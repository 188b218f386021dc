"""Turn the bytes of a file into text."""

import chardet

from hardattn.data.options import ReadOptions
from hardattn.errors import DataError

_CANDIDATES = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16le", "utf-16be", "utf-32", "cp1252")
_SAMPLE_BYTES = 16_000_000  # A dictionary's only accented word can come far down in the file.
_SHOWN_AS = {"ASCII": "UTF-8", "UTF-8-SIG": "UTF-8", "WINDOWS-1252": "Windows-1252"}


def decode(content: bytes, name: str, options: ReadOptions) -> tuple[str, str, list[str]]:
    """Return the text, the name of its encoding, and a warning if that encoding is uncertain.

    Unless `options` names it, chardet detects it.
    """
    chosen = options.encoding or detect(content)
    advice = (
        f"Save the file in UTF-8, or {options.advice(encoding='cp1250')} (Central European) or "
        "another encoding, such as cp1252 (Western European) or cp1251 (Cyrillic)."
    )
    try:
        text = content.decode(chosen)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(chosen, "replace").count("\n") + 1
        raise DataError(f"{name}, line {line}: this is not {chosen} text. {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DataError(f"{name}, line {line}: NUL bytes show that this is not text. {advice}")
    guesses = []
    if not options.encoding and chosen == "Windows-1252" and not text.isascii():
        letters = " ".join(sorted(c for c in set(text) if not c.isascii()))
        guesses.append(
            f"{name} is not UTF-8, so it was read as Windows-1252, which gives {letters}. "
            f"If these letters are right, {options.advice(encoding='cp1252')}. Windows-1250 and "
            f"others look alike: for that one, {options.advice(encoding='cp1250')}."
        )
    # Old Windows programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a"), chosen, guesses


def detect(content: bytes) -> str:
    """Return the name of the encoding that these bytes seem to have."""
    found = chardet.detect(
        content, include_encodings=_CANDIDATES, max_bytes=_SAMPLE_BYTES, no_match_encoding="utf-8"
    )
    # chardet names no encoding for what looks like binary data, such as text with control codes.
    name = (found["encoding"] or "utf-8").upper()
    return _SHOWN_AS.get(name, name)
