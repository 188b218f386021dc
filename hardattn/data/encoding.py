"""Turn the bytes of a file into text."""

import chardet

from hardattn.errors import DataError

_CANDIDATES = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16le", "utf-16be", "utf-32", "cp1252")
_SAMPLE_BYTES = 16_000_000  # A dictionary's only accented word can come far down in the file.
_SHOWN_AS = {"ASCII": "UTF-8", "UTF-8-SIG": "UTF-8", "WINDOWS-1252": "Windows-1252"}
_ADVICE = (
    "Save the file in UTF-8, or pass encoding=, such as 'cp1252' (Western European), "
    "'cp1250' (Central European) or 'cp1251' (Cyrillic)."
)


def decode(content: bytes, name: str, encoding: str | None) -> tuple[str, str, list[str]]:
    """Return the text, the name of its encoding, and a warning if that encoding is uncertain.

    With `encoding=None`, chardet detects it.
    """
    chosen = encoding or _detect(content)
    try:
        text = content.decode(chosen)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(chosen, "replace").count("\n") + 1
        raise DataError(f"{name}, line {line}: this is not {chosen} text. {_ADVICE}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DataError(f"{name}, line {line}: NUL bytes show that this is not text. {_ADVICE}")
    guesses = []
    if not encoding and chosen == "Windows-1252" and not text.isascii():
        letters = " ".join(sorted(c for c in set(text) if not c.isascii()))
        guesses.append(
            f"{name} is not UTF-8, so it was read as Windows-1252, which gives {letters}. "
            "Windows-1250 and others look alike: if these letters are wrong, pass "
            "encoding='cp1250' or the right one. If they are right, pass encoding='cp1252'."
        )
    # Old Windows programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a"), chosen, guesses


def _detect(content: bytes) -> str:
    found = chardet.detect(
        content, include_encodings=_CANDIDATES, max_bytes=_SAMPLE_BYTES, no_match_encoding="utf-8"
    )
    # chardet names no encoding for what looks like binary data, such as text with control codes.
    name = (found["encoding"] or "utf-8").upper()
    return _SHOWN_AS.get(name, name)
