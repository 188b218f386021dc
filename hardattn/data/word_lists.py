"""Pair the cognates of two languages in a comparative word list.

A *long* list, as LingPy and CLDF have it, has a row for each word. A *wide* one has a row for each
concept and a column for each language.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple, NoReturn

from hardattn.data.cells import NO_SUCH_FORM, is_mark, is_surely_tags
from hardattn.data.entries import STRAY, Entry
from hardattn.data.headings import heading_key, role_of
from hardattn.data.options import ROLES
from hardattn.data.schema import Schema
from hardattn.data.table import Grid, Table, Unreadable, cell_at, check_size, filled
from hardattn.errors import DataError, suggestion
from hardattn.text.ipa import split_sounds

# Of each group of headings, the first that a list has is used.
_LANGUAGE = "language name", "doculect", "language", "taxon", "taxa", "language id"
_CONCEPT = "concept", "parameter id", "concept id", "concepts"
_SEVERAL_SETS = "cognateset id", "cogids"  # A compound is in one set for each of its parts.
_COGNATES = "cogid", *_SEVERAL_SETS, "cognacy", "cognate set", "cognate class", "cognate id"
_SEGMENTS = "tokens", "segments"
_FORM = "ipa", "transcription", "form", "counterpart", "word", "value", "orthography"
_MISSING = {"", "NA", "NaN", "#N/A"}  # R, pandas and Excel write these in empty cells.
_NO_SET = {*_MISSING, "0", "?", "-", "nan", "n/a"}
# If a set's number occurs with more concepts than this on average, each concept counts from 1.
_MOST_CONCEPTS_PER_SET = 1.5
_SYNONYMS, _REMARK = re.compile(r"[,;~\n]| / "), re.compile(r"\s\([^()]*\)")
_ROWS_SEARCHED, _LANGUAGES_NAMED = 100, 50


class _Word(NamedTuple):
    number: int  # Its row in the file.
    position: int
    text: str


class WordList:
    """A table, seen as a word list. `is_meant` says whether it is to be read as one."""

    def __init__(self, table: Table) -> None:
        self.table, options, self.trained = table, table.options, table.training.notation
        self.chosen = tuple(options.languages or (self.trained.languages if self.trained else ()))
        signs = {*_CONCEPT, *_COGNATES, *_LANGUAGE, *map(heading_key, self.chosen)}
        # Any number of comments and titles may stand above the header.
        top = [n for n, row in islice(table.rows.items(), _ROWS_SEARCHED) if len(filled(row)) > 1]
        top = [n for n in options.header_rows or () if n in table.rows][-1:] or top
        signed = (n for n in top if signs.intersection(map(heading_key, table.rows[n])))
        self.header = next(signed, (top or list(table.rows))[0])
        self.headings = [cell.strip() for cell in table.rows[self.header]]
        self.at = {heading_key(self.headings[at]): at for at in filled(self.headings)}
        self.concept = self._column(*_CONCEPT, *("gloss", "meaning") * bool(self.chosen))
        self.cognates = self._column(*_COGNATES)
        has_meanings = self.concept is not None or self.cognates is not None
        self.is_long = has_meanings and self._column(*_LANGUAGE) is not None

    def _column(self, *keys: str) -> int | None:
        return next((self.at[key] for key in keys if key in self.at), None)

    @cached_property
    def is_meant(self) -> bool:
        """Whether the options, the training file or the headings call for a word list."""
        options, keys = self.table.options, set(map(heading_key, self.chosen))
        if options.languages:
            return True
        if options.columns or options.header_rows == [] or (options.layout and not self.is_long):
            return False
        if self.is_long:
            return not self._has_roles("features", "category")
        if self.trained:
            return bool(keys) and keys <= self.at.keys()
        return self.concept is not None and self.may_be_meant

    @cached_property
    def may_be_meant(self) -> bool:
        """Whether it names several languages, and has no headings of a paradigm or a lexicon."""
        if self._has_roles("features", "category", *ROLES * (not self.is_long)):
            return False
        # Names of languages have capitals, and transcribed words have none.
        words = [cell for row in islice(self.body.values(), 5) for cell in row]
        is_headed = all(map(str.istitle, self.languages)) and not any(map(str.istitle, words))
        return len(self.languages) > 1 and (self.is_long or self.concept is not None or is_headed)

    def _has_roles(self, *roles: str) -> bool:
        return any(role_of(name) in roles or is_surely_tags(name) for name in self.headings)

    @cached_property
    def body(self) -> Grid:
        """The rows below the header, without LingPy's comments and copies of the header."""
        rows, header = self.table.rows.items(), self.table.rows[self.header]
        return {n: r for n, r in rows if n > self.header and r != header and r[0][:1] != "#"}

    @cached_property
    def _rows_by_language(self) -> dict[tuple[str, ...], list[int]]:
        """The rows of a long list, under the name and any ID of their language."""
        columns, rows = [self.at[key] for key in _LANGUAGE if key in self.at], defaultdict(list)
        for number, row in self.body.items():
            rows[tuple(filter(None, (cell_at(row, at).strip() for at in columns)))].append(number)
        return rows

    @property
    def languages(self) -> list[str]:
        """The names of its languages, in the order of the file."""
        if self.is_long:
            return list(dict.fromkeys(names[0] for names in self._rows_by_language if names))
        others = (self.headings[at] for k, at in self.at.items() if k not in _CONCEPT + _COGNATES)
        return [name for name in others if not role_of(name)]

    def read(self) -> tuple[Schema, list[Entry]]:
        """Return an entry for each pair of cognates, and a gap for each word that lacks one."""
        if not self.body:
            raise DataError(f"{self.table.name} has a header but no rows.")
        if not (chosen := self.chosen) and len(chosen := tuple(self.languages)) != 2:
            self._refuse(f"{self.table.name} is a comparative word list.")
        sources, targets = (list(self._words(language)) for language in chosen)
        in_set = defaultdict(list)
        for word in targets:
            for name in self._sets(word):
                in_set[name].append(word)
        check_size(self.table.name, sum(len(in_set[n]) for a in sources for n in self._sets(a)), 2)
        pairs = [(a, b) for a in sources for name in self._sets(a) for b in in_set[name]]
        # If the list is asked, each row has one question, by its first word.
        is_asked = self.table.training.to_predict
        first = {word.number: word for word in reversed(sources)}
        entries = [
            Entry((a if is_asked else b).number, a.text, b.text, "", b.position)
            for a, b in dict.fromkeys(pairs)
            if not is_asked or a == first[a.number]
        ]
        if not (entries or is_asked):
            raise DataError(
                f"{self.table.name} has no pair of cognates in {' and '.join(chosen)}. Check "
                "its cognate sets, or choose other languages."
            )
        columns = [0, 1] if self.is_long else [self.at[heading_key(name)] for name in chosen]
        # Only a wide list has a cell for a missing word, where a dash says that none exists.
        for number in sorted(first.keys() - {a.number for a, _ in pairs}):
            cell = "" if self.is_long else cell_at(self.body[number], columns[1]).strip()
            if (is_asked or not self.is_long) and not NO_SUCH_FORM.fullmatch(cell):
                entries.append(Entry(number, first[number].text, "", "", columns[1]))
        if self.is_long and self.cognates is None:
            self.table.doubt(
                "there are no cognate sets, so all words of one meaning were paired. To pair only "
                "cognates, add a column COGID, or give the whole CLDF data set."
            )
        self.table.spreadsheet &= not self.is_long
        header, headings = ([], list(chosen)) if self.is_long else ([self.header], self.headings)
        roles = dict(zip(columns, ROLES, strict=False))
        body = {entry.number: self.body[entry.number] for entry in entries}
        schema = Schema(header, headings, roles, body, verbatim=True, languages=chosen)
        schema.segmented = self.is_long and self._form_columns[0] == self._column(*_SEGMENTS)
        return schema, entries

    def _refuse(self, problem: str) -> NoReturn:
        if len(names := self.languages) < 2:
            raise DataError(
                f"{problem} A word list needs a column for each language under its name, or "
                "columns such as DOCULECT, CONCEPT, IPA and COGID, with two languages or more."
            )
        listed = ", ".join(names[:_LANGUAGES_NAMED]) + ", …" * (len(names) > _LANGUAGES_NAMED)
        advice = self.table.options.advice(languages=names[:2])
        raise DataError(f"{problem} Its languages are {listed}. To pair two of them, {advice}.")

    def _words(self, language: str) -> Iterator[_Word]:
        key, rows = heading_key(language), self._rows_by_language
        if self.is_long:
            numbers = sorted(n for k in rows if key in map(heading_key, k) for n in rows[k])
        else:
            numbers = list(self.body) if key in self.at else []
        if not numbers:
            hint = suggestion(language, self.languages)
            self._refuse(f"{self.table.name} has no words of {language!r}.{hint}")
        columns = self._form_columns if self.is_long else [self.at[key]]
        segments = self._column(*_SEGMENTS)
        for number in numbers:
            row = self.body[number]
            at = next((at for at in columns if cell_at(row, at).strip()), columns[0])
            if isinstance(cell := cell_at(row, at), Unreadable):
                self.table.refuse(number, cell.problem)
            for text in [cell] if at == segments else _SYNONYMS.split(_REMARK.sub("", cell)):
                if (text := text.strip(STRAY).strip("[]/")) not in _MISSING and not is_mark(text):
                    if at != segments == columns[0]:  # The other words are segmented.
                        text = " ".join(split_sounds(text.replace(" ", "_")))
                    yield _Word(number, at, text)

    @cached_property
    def _form_columns(self) -> list[int]:
        """The columns of a long list that hold its words. A row's first filled one is read."""
        is_unspaced = any(by and by.source_sep == "" for by in (self.table.options, self.trained))
        found = [self._column(*_SEGMENTS), self._column(*_FORM)][:: -1 if is_unspaced else 1]
        used = [at for at in found if any(cell_at(row, at).strip() for row in self.body.values())]
        if not used:
            self.table.refuse(self.header, "no column of words is headed TOKENS, IPA or Form.")
        return [at for at in used[: 1 if is_unspaced else 2] if at is not None]

    def _sets(self, word: _Word) -> list[tuple[str, str]]:
        """Return a word's cognate sets. Without any in the file, its concept stands for one."""
        if not self.is_long:
            return [("", str(word.number))]
        row = self.body[word.number]
        concept, cell = (cell_at(row, at).strip() for at in (self.concept, self.cognates))
        if self.cognates is None:
            return [(concept, "")] * bool(concept)
        has_several = heading_key(self.headings[self.cognates]) in _SEVERAL_SETS
        cell = unicodedata.normalize("NFKC", cell)  # A Japanese keyboard types 1 as １.
        names = cell.split() if has_several else [cell]
        return [(concept * self._numbers_by_concept, n) for n in names if n not in _NO_SET]

    @cached_property
    def _numbers_by_concept(self) -> bool:
        """Whether each concept numbers its cognate sets afresh."""
        seen = {(cell_at(r, self.cognates), cell_at(r, self.concept)) for r in self.body.values()}
        names = [name for name, _ in seen if name.strip() not in _NO_SET]
        return len(names) > _MOST_CONCEPTS_PER_SET * len(set(names))
