"""Turn the bytes of a file into text."""

import chardet

from hardattn.data.table import Table

_KNOWN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16le", "utf-16be", "utf-32", "cp1252")
_SAMPLE_BYTES = 16_000_000  # A dictionary's only accented word can come far down in the file.
_SHOWN_AS = {"ASCII": "UTF-8", "UTF-8-SIG": "UTF-8", "WINDOWS-1252": "Windows-1252"}


def encoding_of(file: Table) -> str:
    """Return the encoding that the options name, or else the one that chardet detects."""
    if file.options.encoding:
        return file.options.encoding
    found = chardet.detect(
        file.content, include_encodings=_KNOWN, max_bytes=_SAMPLE_BYTES, no_match_encoding="utf-8"
    )
    # chardet names no encoding for what looks like binary data, such as text with control codes.
    name, advice = (found["encoding"] or "utf-8").upper(), file.options.advice
    if name == "WINDOWS-1252" and not file.content.isascii():
        letters = sorted(c for c in set(file.content.decode(name, "replace")) if not c.isascii())
        file.doubts.append(
            f"{file.name} is not UTF-8, so it was read as Windows-1252, which gives "
            f"{' '.join(letters)}. If these letters are right, {advice(encoding='cp1252')}. "
            f"Windows-1250 and others look alike: for that one, {advice(encoding='cp1250')}."
        )
    return _SHOWN_AS.get(name, name)


def decode(file: Table) -> str:
    """Return the content of a file as text, and record its encoding."""
    file.encoding = encoding = encoding_of(file)
    advice = (
        f"Save the file in UTF-8, or {file.options.advice(encoding='cp1250')} (Central European) "
        "or another encoding, such as cp1252 (Western European) or cp1251 (Cyrillic)."
    )
    try:
        text = file.content.decode(encoding)
    except UnicodeDecodeError as error:
        before = file.content[: error.start].decode(encoding, "replace")
        file.refuse(before.count("\n") + 1, f"this is not {encoding} text. {advice}")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        file.refuse(line, f"NUL bytes show that this is not text. {advice}")
    return text.lstrip("\ufeff").removesuffix("\x1a")  # Old Windows programs end with Ctrl-Z.
