"""Read a CoNLL-U treebank as data for a lemmatiser, and write a copy with its lemmas filled."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from conllu.exceptions import ParseException
from conllu.models import Token
from conllu.parser import DEFAULT_FIELDS, parse_line

from hardattn.data.entries import STRAY, Entry
from hardattn.data.options import ROLES
from hardattn.data.table import Table, numbered_lines
from hardattn.errors import DataError
from hardattn.text.habits import Habits, in_case, learn_habits
from hardattn.text.notation import Notation

CONLLU = "CoNLL-U"
_FIRST_WORD = re.compile(r"(?:\s*#.*+)*+\s*1(?:-\d+)?(?=.*\t_)(?:\t[^\t\r\n]*+){9}(?!\t)")
_OWN_COLUMNS = re.compile(r"\W*global\.columns\s*=(.*)")  # This is the first line of CoNLL-U Plus.


def is_treebank(file: Table, text: str) -> bool:
    """Return whether a file is CoNLL-U, by its options, its name or its start."""
    if file.options.layout or file.options.columns:
        return file.options.layout == "conllu"
    is_named = file.name.lower().endswith((".conllu", ".conllup"))
    return is_named or bool(_OWN_COLUMNS.match(text) or _FIRST_WORD.match(text))


def treebank_table(file: Table, lines: dict[int, str]) -> Table:
    """Return a row for each word, with its form, its lemma, and its UPOS and FEATS as tags."""

    def row(word: Token) -> list[str]:
        form, lemma = word["form"], word.get("lemma", "_")
        features = (f"{key}={value}" for key, value in (word.get("feats") or {}).items())
        tags = ";".join([word.get("upos", "_"), *features])
        return [form, "" if lemma == "_" != form else lemma, tags]

    rows = ((n, row(word)) for n, word in _words(file, lines) if word["form"].strip(STRAY))
    header, columns = (0, ["form", "lemma", "tags"]), file.options.columns or ROLES
    options = replace(file.options, layout="conllu", columns=columns, verbatim=True)
    return file.with_rows(CONLLU, chain([header], rows), headed=True, options=options)


def habits_of_treebank(words: Sequence[Entry]) -> Habits:
    """Learn from the distinct words which capitals belong to a lemma, and which to a sentence."""
    distinct = dict.fromkeys((e.source, e.target, e.tags) for e in words if e.target)
    pairs = [(form, lemma, tags.split(";")) for form, lemma, tags in distinct]
    return learn_habits(pairs, writes_text=True, lemmatises=True)


def without_sentence_capitals(words: Sequence[Entry], notation: Notation) -> list[Entry]:
    """Return the words as a lemmatiser will be asked them: without capitals that lemmas lose."""
    habits, dotless_i = notation.habits or Habits(), any("ı" in word.source for word in words)

    def recased(word: Entry) -> Entry:
        case, restores = habits.rule_for(word.source, word.tags.split(";")) or ("", None)
        if restores is not False:
            return word
        return word._replace(source=in_case(word.source, case, dotless_i=dotless_i))

    return list(map(recased, words))


def with_lemmas(table: Table, lemmas: Mapping[int, str]) -> bytes:
    """Return a treebank's bytes with its missing lemmas filled, and nothing else changed."""
    text = table.content.decode(table.encoding)
    lines, numbered = list(io.StringIO(text, newline="")), numbered_lines(text.lstrip("\ufeff"))
    if "lemma" not in (columns := _columns(numbered)):
        raise DataError("The treebank has no LEMMA column to fill. Write .tsv instead.")
    for number, word in _words(table, numbered):
        if word["lemma"] == "_" != word["form"]:
            line = lines[number - 1].rstrip("\r\n")
            fields = line.split("\t")
            # The format allows no empty field, and a word that is only a space has no answer.
            fields[columns.index("lemma")] = lemmas.get(number) or word["form"] or "_"
            lines[number - 1] = "\t".join(fields) + lines[number - 1][len(line) :]
    return "".join(lines).encode(table.encoding)


def _columns(lines: dict[int, str]) -> Sequence[str]:
    declared = _OWN_COLUMNS.match(next(iter(lines.values()), ""))
    return declared[1].lower().split() if declared else DEFAULT_FIELDS


def _words(file: Table, lines: dict[int, str]) -> Iterator[tuple[int, Token]]:
    """Yield each word with its line. Multiword tokens, empty nodes and parts of words have none."""
    if "form" not in (columns := _columns(lines)):
        raise DataError(f"{file.name} has no FORM among its global.columns.")
    for number, line in lines.items():
        if line.lstrip().startswith("#"):
            continue
        try:
            if line.count("\t") != len(columns) - 1:
                raise ParseException(f"a word needs {len(columns)} columns with tabs between them")
            word = parse_line(re.sub("  +", " ", line), columns)
        except ParseException as error:
            file.refuse(number, f"this is not CoNLL-U ({error}).")
        if isinstance(word.get("id", 0), int) and word.get("deprel") != "goeswith":
            yield number, word
