"""Read pronouncing dictionaries that are not plain tables, such as CMUdict and Kaldi's lexicons.

Their lines look like `READ(1)  R IY1 D`, `read(2) R IY1 D # comment` or `read 0.6 r iy d`.
"""

import re
from collections.abc import Iterator

_PHONE = r"(?i:(?:A[AEHOWXY]|E[HRY]|I[HXY]|O[WY]|U[HW])[012]?|[CDHJSTZ]H|NG|[BDFGKLMNPRSTVWYZ])\b"
_WEIGHTS = r"(?:\s+\d+\.\d+(?=\s))"  # Kaldi and MFA put probabilities after the word.
# ARPAbet phones are known by name. Other phones are known by being short and following a tab.
_ENTRY = re.compile(
    rf"\s*+\S++{_WEIGHTS}*+(?:(?:\s++{_PHONE})+|\t\S{{1,4}}(?: \S{{1,4}})+)\s*+(?:#.*)?"
)
_CSV_ROW = re.compile(rf"\s*\S+\s*[,;|]\s*{_PHONE}")
_WORD_SUFFIX = re.compile(rf"(?<=\S)(?:\(\d+\)(?=\s)|{_WEIGHTS}){_WEIGHTS}*")


def _is_comment(line: str) -> bool:
    # ";SEMI-COLON" and "#HASH-MARK" are words of CMUdict, and not comments.
    start = line.lstrip()
    return start.startswith(";;;") or (bool(re.match(r"#+(\s|$)", start)) and not _is_entry(line))


def _is_entry(line: str) -> bool:
    return bool(_ENTRY.fullmatch(line))


def looks_like_cmudict(lines: dict[int, str]) -> bool:
    """Return whether these lines are a pronouncing dictionary rather than a plain table."""
    entries = [line[:1000] for line in lines.values() if not _is_comment(line[:1000])]
    if 2 * sum(map(_is_entry, entries)) <= len(entries):
        return False
    if all(re.fullmatch(_PHONE, line.split()[0]) for line in entries if line.strip()):
        return False  # These are pronunciations without words.
    if any("\t" in line.strip() for line in entries):
        # With tabs it is an ordinary table, unless it has comments, variants or weights.
        commented = any(line.startswith(";;;") for line in lines.values())
        return commented or any(map(_WORD_SUFFIX.search, entries))
    # "Haus N" is a word with its tag, and "cat,K AE1 T" is CSV.
    spaced = any(len(line.split()) > 2 for line in entries)
    return spaced and 2 * sum(bool(_CSV_ROW.match(line)) for line in entries) < len(entries)


def cmudict_rows(lines: dict[int, str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each entry's line number, and its word and phones without the dictionary's marks."""
    for number, line in lines.items():
        if not _is_comment(line):
            entry = _WORD_SUFFIX.sub("", line.lstrip(), count=1)
            word, *rest = entry.split("\t" if "\t" in entry.split("#")[0].rstrip() else None, 1)
            yield number, [word, re.split(r"(?:^|\s)#", "".join(rest))[0]]
