"""The CMU Pronouncing Dictionary, as `READ(1)  R IY1 D` or as `read(2) R IY1 D # comment`."""

import re

from hardattn.data.table import Grid

_PHONE = r"(?:(?:A[AEHOWXY]|E[HRY]|I[HXY]|O[WY]|U[HW])[012]?|[CDHJSTZ]H|NG|[BDFGKLMNPRSTVWYZ])\b"
_ENTRY = re.compile(rf"\s*\S+(?:\s+{_PHONE})+\s*(?:#.*)?")
_CSV_ROW = re.compile(rf"\s*\S+\s*[,;|]\s*{_PHONE}")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def _is_comment(line: str) -> bool:
    # ";SEMI-COLON" and "#HASH-MARK" are entries.
    start = line.lstrip()
    return start.startswith(";;;") or (bool(re.match(r"#+(\s|$)", start)) and not _is_entry(line))


def _is_entry(line: str) -> bool:
    return bool(_ENTRY.fullmatch(line))


def looks_like_cmudict(lines: dict[int, str]) -> bool:
    entries = [line for line in lines.values() if not _is_comment(line)]
    if 2 * sum(map(_is_entry, entries)) <= len(entries):
        return False
    if all(re.fullmatch(_PHONE, line.split()[0]) for line in entries):  # phones, with no words
        return False
    if any("\t" in line.strip() for line in entries):
        # With tabs it is an ordinary table, unless it has the dictionary's own marks.
        commented = any(line.startswith(";;;") for line in lines.values())
        return commented or any(_VARIANT.search(line.split()[0]) for line in entries)
    # Not so "Haus N", a word and its tag, or "cat,K AE1 T".
    spaced = any(len(line.split()) > 2 for line in entries)
    return spaced and 2 * sum(bool(_CSV_ROW.match(line)) for line in entries) < len(entries)


def cmudict_rows(lines: dict[int, str]) -> Grid:
    rows = {}
    for number, line in lines.items():
        if not _is_comment(line):
            word, *rest = line.split(maxsplit=1)
            phones = re.split(r"(?:^|\s)#", "".join(rest))[0]
            rows[number] = [_VARIANT.sub("", word), phones]
    return rows
