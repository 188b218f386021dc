"""Read pronouncing dictionaries that are not plain tables, such as CMUdict and Kaldi's lexicons.

Their lines look like `READ(1)  R IY1 D`, `read(2) R IY1 D # comment` or `read 0.6 r iy d`.
"""

import re

from hardattn.data.cells import are_phones, holds_tags
from hardattn.text.notation import NO_TAG

CMUDICT = "a pronouncing dictionary"
# ";SEMI-COLON" and "#HASH-MARK" are words of CMUdict, and "#" can be one too.
_COMMENT = re.compile(r"\s*(;;;|#+(\s*$|\s.*\w{5}))")
# Kaldi and MFA put probabilities after the word.
_WEIGHTS = re.compile(r"(?<=\S)(?:\s++(?:\d*+\.\d++(?:[eE]-?\d++)?|\d++[eE]-\d++|[01]\.?)(?=\s))+")
_DICTIONARY_MARK = re.compile(r";;;|\S+(\(\d+\)\s|\s\d*\.\d)")
# These are the tags of the Penn Treebank and of Universal Dependencies, unless they are phones too.
_PART_OF_SPEECH = re.compile(
    r"_|\([a-z]+\.?\)|NN[PS]*|VB[DGNPZ]?|(JJ|RB)[RS]?|[PW]?DT|IN|PRP\$?|CC|CD|MD|TO|WP|WRB|FW"
    r"|(?i:noun|verb|adj|adv|adp|aux|det|intj|num|part|pron|propn|[cs]?conj|nil)"
)


def looks_like_cmudict(lines: list[str]) -> bool:
    """Return whether these lines are a pronouncing dictionary rather than a plain table."""
    sample = [line[:1000] for line in lines[:: 1 + len(lines) // 2000]]
    tagged = has_tags(sample)
    rows = [(row[0], row[-1]) for line in sample if (row := dictionary_row(line, tagged))]
    sounds = [phones for _, phones in rows]
    tokens = " ".join(sounds).split()
    if len(tokens) <= len(rows) or not are_phones(tokens) or any("\t" in s.strip() for s in sounds):
        return False
    if any("\t" in line.strip() for line in sample):
        # With tabs it is an ordinary table, unless it has comments, variants, weights or lines
        # whose phones follow a space.
        spaced = (line.split() for line in lines if "\t" not in line)
        has_spaced = any(len(rest) > 1 and are_phones(rest) for _, *rest in spaced)
        return has_spaced or any(map(_DICTIONARY_MARK.match, lines))
    # "K AE1 T" is a pronunciation without a word, "Tag N DAT" has tags, and "cat,K AE1 T" is CSV.
    inventory = set(tokens)
    wordless = sum(word in inventory or (len(word) == 1 and word < "\u2e80") for word, _ in rows)
    delimited = sum(bool(set(word[1:] + phones) & set(",;|")) for word, phones in rows)
    return 2 * max(wordless, delimited) < len(rows) and not holds_tags(sounds)


def dictionary_row(line: str, tagged: bool) -> list[str]:
    """Return an entry's word, its part of speech if `tagged`, and its phones, or else []."""
    if not line.strip() or _COMMENT.match(line[:1000]):
        return []
    entry = _WEIGHTS.sub("", line.lstrip(), count=1)
    word, *rest = entry.split("\t" if "\t" in entry.split("#")[0].rstrip() else None, 1)
    phones = re.split(r"(?:^|\s)#", "".join(rest))[0]
    if tagged and (parts := phones.split(None, 1)) and _PART_OF_SPEECH.fullmatch(parts[0]):
        return [word, *parts]
    return [word, NO_TAG, phones] if tagged else [word, phones]


def has_tags(lines: list[str]) -> bool:
    """Return whether a part of speech stands between some of the words and their phones."""
    entries = (dictionary_row(line, tagged=False) for line in lines[:: 1 + len(lines) // 20_000])
    rows = [phones.split() for _, phones in filter(None, entries)]
    firsts, later = {row[0] for row in rows if row[1:]}, {p for row in rows for p in row[1:]}
    return len(list(filter(_PART_OF_SPEECH.fullmatch, firsts - later))) > 1
