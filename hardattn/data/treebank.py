"""Read a CoNLL-U treebank as data for a lemmatiser, and write a copy with its lemmas filled."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from conllu.exceptions import ParseException
from conllu.models import Token
from conllu.parser import DEFAULT_FIELDS, parse_line

from hardattn.data.options import ReadOptions
from hardattn.data.table import Table
from hardattn.errors import DataError

CONLLU = "CoNLL-U"
_LEMMA = DEFAULT_FIELDS.index("lemma")
_FIRST_WORD = re.compile(r"(?:\s*#.*+)*+\s*1(?:-\d+)?(?=.*\t_)(?:\t[^\t\r\n]*+){9}(?!\t)")


def is_treebank(text: str, name: str, options: ReadOptions) -> bool:
    """Return whether a file is CoNLL-U, by its options, its name or its first word."""
    if options.layout or options.columns:
        return options.layout == "conllu"
    return name.lower().endswith(".conllu") or bool(_FIRST_WORD.match(text))


def treebank_table(lines: dict[int, str], name: str) -> Table:
    """Return a row for each word, with its form, its lemma, and its UPOS and FEATS as tags."""
    words = dict(_words(lines, name))
    openers = set(_sentence_openers(words))
    inside = [word for number, word in words.items() if number not in openers]
    capitalised = {word["form"] for word in inside if word["form"].istitle()}
    # This counts how much more often each part of speech has a capital than not.
    lead = Counter({"PROPN": 1})
    for word in inside:
        lead[word["upos"]] += word["form"][:1].isupper() - word["form"][:1].islower()

    def row(number: int, word: Token) -> list[str]:
        form, lemma = word["form"], word["lemma"]
        # A sentence's first capital is dropped unless such words have one inside a sentence too.
        has_own = lead[word["upos"]] > 0 or (form in capitalised and word["upos"] in ("PRON", "_"))
        if number in openers and form[1:] == form[1:].lower() and not has_own:
            form = form.replace("İ", "i").lower()
        features = (f"{key}={value}" for key, value in (word["feats"] or {}).items())
        tags = ";".join([word["upos"], *features])
        return [form, "" if lemma == "_" != form else lemma, tags]

    rows = ((number, row(number, word)) for number, word in words.items())
    return Table(name, CONLLU, chain([(0, ["form", "lemma", "tags"])], rows), headed=True)


def with_lemmas(content: bytes, encoding: str, lemmas: Mapping[int, str]) -> bytes:
    """Return a treebank's bytes with the LEMMA of these lines replaced, and nothing else."""
    lines = list(io.StringIO(content.decode(encoding), newline=""))
    for number, lemma in lemmas.items():
        fields = lines[number - 1].split("\t")
        fields[_LEMMA] = lemma or fields[1]  # The format allows no empty field.
        lines[number - 1] = "\t".join(fields)
    return "".join(lines).encode(encoding)


def _words(lines: dict[int, str], name: str) -> Iterator[tuple[int, Token]]:
    """Yield each word with its line. Multiword tokens, empty nodes and parts of words have none."""
    for number, line in lines.items():
        if line.lstrip().startswith("#"):
            continue
        try:
            if line.count("\t") != len(DEFAULT_FIELDS) - 1:
                raise ParseException("a word needs ten columns with tabs between them")
            word = parse_line(re.sub("  +", " ", line), DEFAULT_FIELDS)
        except ParseException as error:
            raise DataError(f"{name}, line {number}: this is not CoNLL-U ({error}).") from None
        if isinstance(word["id"], int) and word["deprel"] != "goeswith":
            yield number, word


def _sentence_openers(words: Mapping[int, Token]) -> Iterable[int]:
    """Yield the line of the first word of each sentence, and of each quoted sentence."""
    opens = True
    for number, word in words.items():
        opens = opens or word["id"] == 1
        if any(map(str.isalnum, word["form"])):
            if opens:
                yield number
            opens = False
        elif word["form"] in (".", "!", "?", ":", "…", "„", "“", "«", '"'):
            opens = True
