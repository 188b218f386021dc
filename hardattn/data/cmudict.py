"""Read pronouncing dictionaries that are not plain tables, such as CMUdict and Kaldi's lexicons.

Their lines look like `READ(1)  R IY1 D`, `read(2) R IY1 D # comment` or `read 0.6 r iy d`.
"""

import re
from collections.abc import Iterator

from hardattn.data.cells import are_phones, holds_tags

# ";SEMI-COLON" and "#HASH-MARK" are words of CMUdict, and "#" can be one too.
_COMMENT = re.compile(r"\s*(;;;|#+(\s*$|\s.*\w{5}))")
# Kaldi and MFA put probabilities after the word.
_WEIGHTS = re.compile(r"(?<=\S)(?:\s++(?:\d++\.\d++(?:e-\d++)?|[01])(?=\s))+")
_DICTIONARY_MARK = re.compile(r";;;|\S+(\(\d+\)\s|\s\d+\.\d)")


def looks_like_cmudict(lines: dict[int, str]) -> bool:
    """Return whether these lines are a pronouncing dictionary rather than a plain table."""
    sample = {number: lines[number][:1000] for number in list(lines)[:: 1 + len(lines) // 2000]}
    rows = [row for _, row in cmudict_rows(sample)]
    sounds = [phones for _, phones in rows]
    tokens = " ".join(sounds).split()
    if len(tokens) <= len(rows) or not are_phones(tokens) or any("\t" in s.strip() for s in sounds):
        return False
    if any("\t" in line.strip() for line in sample.values()):
        # With tabs it is an ordinary table, unless it has comments, variants or weights.
        return any(map(_DICTIONARY_MARK.match, lines.values()))
    # "K AE1 T" is a pronunciation without a word, "Tag N DAT" has tags, and "cat,K AE1 T" is CSV.
    inventory = set(tokens)
    wordless = sum(word in inventory or (len(word) == 1 and word < "\u2e80") for word, _ in rows)
    delimited = sum(bool(set(word[1:] + phones) & set(",;|")) for word, phones in rows)
    return 2 * max(wordless, delimited) < len(rows) and not holds_tags(sounds)


def cmudict_rows(lines: dict[int, str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each entry's line number, and its word and phones without weights and comments."""
    for number, line in lines.items():
        if not _COMMENT.match(line[:1000]):
            entry = _WEIGHTS.sub("", line.lstrip(), count=1)
            word, *rest = entry.split("\t" if "\t" in entry.split("#")[0].rstrip() else None, 1)
            yield number, [word, re.split(r"(?:^|\s)#", "".join(rest))[0]]
