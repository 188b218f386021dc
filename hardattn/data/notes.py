"""Tell a table's section headings and footnotes from its data, and carry its lemmas down."""

import re
import unicodedata
from collections import Counter
from itertools import combinations, islice
from typing import NamedTuple

from hardattn.data.cells import is_mark, is_tags, spelt_alike
from hardattn.data.table import Grid, cell_at, filled

_FOOTNOTE = re.compile(r"([#*†‡¹²³⁴⁵]+|\[\d\]|//)\s*\S+\s+\S|(?i:notes?|n\.?b\.?|sources?)\s*:")
_COMMENT = re.compile(r"#+(\s|$)|[-=_*]{3}")
_SECTION = re.compile(
    r"(?i)\b(nouns|verbs|adjectives|pronouns|mas[ck]ulin\w*|feminin\w*|neuter|irregular"
    r"|(class|klasse|group|type|declension|conjugation|section)(?=\s\S)"
    r"|(?<=\w[\s-])(stems|class|declension|conjugation))\b"
)
_DITTO = {'"', "〃", "„", "''"}
_FOREIGN_SHARE = 0.05  # A trait is foreign to a table if a smaller share of its lemmas has it.
_LEMMAS_COMPARED, _WORDS_OF_A_SENTENCE = 2000, 4


class Rows(NamedTuple):
    """The rows of a table below its header, sorted by what they hold."""

    data: Grid  # A row that had no lemma of its own has the one above it.
    notes: list[int]  # The numbers of the rows that are headings or footnotes.
    doubtful: list[int]  # Those of the notes that could also be data with something missing.
    continued: set[int]  # The rows that were given a lemma.


def looks_like_data(row: list[str]) -> bool:
    """Return whether a row has several cells, and does not begin like a footnote."""
    first, *others = filled(row)
    return bool(others) and not _FOOTNOTE.match(row[first].strip())


def sort_rows(
    body: Grid, source: int, targets: list[int], features: list[int], *, wide: bool, headed: bool
) -> Rows:
    """Set the notes aside, and let each lemma hold until the next one.

    Args:
        source, targets, features: The positions of those columns.
        headed: Whether a header or a spreadsheet fixes the columns, so that cells may be empty.
    """
    others, tagged = {*targets, *features}, wide or bool(features)
    rest = {n: [at for at in filled(row) if at in others] for n, row in body.items()}
    words = {n: cell_at(row, source).strip() for n, row in body.items()}
    named = {n: word for n, word in words.items() if word}
    lemmas = _Lemmas({n: word for n, word in named.items() if rest[n]} or named)
    below = dict(zip(body, islice(body, 1, None), strict=False))
    rows, lemma, form, agreeing = Rows({}, [], [], set()), "", "", 0
    for number, row in body.items():
        word, texts = words[number], [row[at].strip() for at in rest[number]]
        word = "" if tagged and lemma and word in _DITTO and _DITTO.isdisjoint(texts) else word
        is_note = doubt = False
        if not word:
            forms = [row[at].strip() for at in rest[number] if at in targets]
            forms = [text for text in forms if not is_mark(text)]
            fits = any(spelt_alike(text, lemma) or spelt_alike(text, form) for text in forms)
            has_tags = any(is_tags(row[at]) for at in rest[number] if at in features)
            is_pair = len(texts) > 1 and (
                not wide or any(spelt_alike(*pair) for pair in combinations(texts, 2))
            )
            is_prose = any(map(_is_prose, texts))
            is_note = not (fits or has_tags or is_pair) and (tagged or is_prose or not texts)
            doubt = bool(texts) and not is_prose
            agreeing += 0 if is_note or not forms else 1 if fits else -1
        elif texts:
            # A comma may have cut a footnote in two, and a heading may have a remark beside it.
            is_prose = bool(_FOOTNOTE.match(row[filled(row)[0]].strip())) or (
                tagged
                and " " in word
                and _is_prose(word)
                and bool(lemmas.foreign_traits(number, word))
            )
            is_note = is_prose and not any(spelt_alike(t, word) or is_tags(t) for t in texts)
        else:
            foreign = lemmas.foreign_traits(number, word)
            heads_rows = number in below and rest[below[number]] and not words[below[number]]
            if _is_prose(word) and (foreign or (tagged and "sentence" not in _traits(word))):
                is_note = True
            elif features and not wide:  # Without tags, it is at most the lemma of the rows below.
                is_note, doubt, lemma = headed, not heads_rows, word
            elif headed and not heads_rows:
                # A name may have a capital too, but a heading is never the last row.
                is_note = doubt = bool(
                    foreign - {"capital"} or (foreign and wide and number in below)
                )
        if is_note:
            rows.notes.append(number)
            rows.doubtful.extend([number] * doubt)
            continue
        if not word and lemma and (headed or len(row) > source):
            rows.continued.add(number)
            row = [*row[:source], *[""] * (source - len(row)), lemma, *row[source + 1 :]]
        rows.data[number], lemma = row, word or lemma
        form = cell_at(row, targets[0]).strip() or form if targets else ""
    if agreeing < 0:  # These forms are not those of the lemma above, so their own is missing.
        return rows._replace(data={number: body[number] for number in rows.data}, continued=set())
    return rows


def _is_prose(text: str) -> bool:
    """Return whether a text is a comment, a footnote, a sentence or the name of a section."""
    is_sentence = "sentence" in _traits(text)
    return is_sentence or bool(
        _COMMENT.match(text) or _FOOTNOTE.match(text) or _SECTION.search(text)
    )


class _Lemmas:
    """What the lemmas of a table look like. They are given by the numbers of their rows."""

    def __init__(self, words: dict[int, str]) -> None:
        self.sample = dict(islice(words.items(), 0, None, 1 + len(words) // _LEMMAS_COMPARED))
        self.traits = Counter(trait for word in self.sample.values() for trait in _traits(word))

    def foreign_traits(self, number: int, word: str) -> set[str]:
        """Return the traits of a row's word that hardly any of the other lemmas has."""
        own = number in self.sample
        most = _FOREIGN_SHARE * (len(self.sample) - own)
        return {trait for trait in _traits(word) if self.traits[trait] - own < most}


def _traits(text: str) -> set[str]:
    """Return a text's script, and the other things by which a heading can differ from a lemma."""
    parts, letter = text.split(), next(filter(str.isalpha, text), "")
    traits = {
        "capital": letter.isupper(),
        "capitals": len(text) > 1 and text.isupper(),
        "label": text.endswith(":") or (len(parts) > 1 and not all(p[0].isalpha() for p in parts)),
        "sentence": sum(len(part) > 1 for part in parts) >= _WORDS_OF_A_SENTENCE,
        unicodedata.name(letter or " ", " ").split(" ")[0]: True,
    }
    return {name for name, holds in traits.items() if holds}
