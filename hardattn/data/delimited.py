"""Split text into cells: TSV, CSV, pronouncing dictionaries, treebanks and word lists."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from statistics import mode

from hardattn.data.cells import holds_numbers, holds_tags, is_tags
from hardattn.data.cmudict import CMUDICT, cmudict_rows, dictionary_table, looks_like_cmudict
from hardattn.data.headings import has_headings, names_roles, role_of, top_rows
from hardattn.data.options import ReadOptions
from hardattn.data.pasted import TYPED, looks_typed, typed_row
from hardattn.data.table import (
    CELL_TOO_LONG,
    Grid,
    Table,
    check_size,
    columns_of,
    filled,
    numbered_lines,
)
from hardattn.data.training_file import TrainingFile
from hardattn.data.treebank import is_treebank, treebank_table
from hardattn.errors import DataError
from hardattn.settings.limits import MAX_CELLS
from hardattn.text.layout import NO_TAG

TAB_SEPARATED = "tab-separated text"
_WORD_LIST = "a word list"
_NAMES = {",": "comma", ";": "semicolon", "|": "bar", " ": "space"}
_SAMPLE_LINES = 1000
_OTHER_FORMATS = {
    r"(\s*\\\w+( .*)?[\r\n]+){2}": "a Toolbox file (SFM). In Toolbox or FieldWorks, export",
    r"\s*<\?xml": "XML, such as LIFT. In the program that wrote it, export",
}
_WRITTEN_BY_R = re.compile(r'"[^"]*"( ("[^"]*"|NA|[\d.]+))+')
_COMMENT_CELL = re.compile(r"(\t[^\t]*+)\t#\s+\w{3}.*")  # It follows a word and its phones.
_QUOTED = re.compile(r' *+"((?:[^"]++|"")*+)" *')


def check_text_size(text: str, name: str, delimiter: str | None) -> None:
    """Refuse text with too many cells by counting marks, which is far quicker than splitting it."""
    lines = text.count("\n") or text.count("\r") or 1
    counts = (round(text.count(mark) / lines) for mark in delimiter or "\t,;|")
    marks_per_line = next(filter(None, counts), 0)
    # Excel pads short rows with thousands of empty cells, so only `Table` counts the columns.
    if lines * (marks_per_line + 1) > MAX_CELLS:
        check_size(name, lines, marks_per_line + 1)


def text_table(text: str, name: str, options: ReadOptions, training: TrainingFile) -> Table:
    """Return the cells of `text`, in the format that `options` or `training` gives, if any.

    With the tags of a model, a line may also be a word followed by tags, as people type them.
    """
    lines, delimiter, tags = numbered_lines(text), options.delimiter, training.tags
    if is_treebank(text, name, options):
        return treebank_table(lines, name)
    for pattern, kind in _OTHER_FORMATS.items():
        if not (options.layout or delimiter) and re.match(pattern, text[:10_000]):
            raise DataError(
                f"{name} is {kind} a table with a column for each field, as CSV or xlsx."
            )
    named_csv = name.lower().endswith(".csv")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel reads this as a hint.
        delimiter, text = delimiter or declared[1], text[declared.end() :]
        del lines[1]
    if lines and all(_WRITTEN_BY_R.fullmatch(line) for line in islice(lines.values(), 5)):
        delimiter = delimiter or " "
    tabbed = sum("\t" in line.strip() for line in lines.values())
    is_open = not (tabbed or delimiter or options.layout)
    if tags and is_open and looks_typed(lines, tags):
        return Table(name, TYPED, ((n, typed_row(line, tags)) for n, line in lines.items()))
    may_be_text = training.to_predict and is_open and (not tags or NO_TAG in tags)
    if may_be_text and not (named_csv or options.columns or _has_columns(lines, training)):
        options = replace(options, layout="words")
    plain_columns = options.positions and (tabbed or len(options.positions) == 1)
    if options.layout == "cmudict" or (
        not (options.layout or delimiter or plain_columns) and looks_like_cmudict(lines)
    ):
        return dictionary_table(lines, name)
    if options.layout == "words":
        return Table(name, _WORD_LIST, ((n, [line]) for n, line in lines.items()), delimiter="\n")

    if delimiter is None and tabbed <= named_csv * len(lines) / 2:
        single = options.positions == ["source"] and not named_csv
        delimiter = None if single else _guess_delimiter(lines, name, options, named_csv)
    if delimiter is None or delimiter == "\t":
        return _tab_table(lines, name, options, named_csv)
    kind = f"{_NAMES.get(delimiter, repr(delimiter))}-separated text"
    return Table(
        name, kind, _csv_rows(text, delimiter, name), spreadsheet=True, delimiter=delimiter
    )


def _has_columns(lines: dict[int, str], training: TrainingFile) -> bool:
    """Return whether questions without tags are a table or a dictionary, and not just text.

    A sentence has commas and spaces too, so they count only under a header or before phones.
    """
    top = [line[:1000] for line in islice(lines.values(), 200)]
    for line in top[:10]:
        roles = [role_of(cell.strip('"'), training.headings) for cell in re.split("[,;|]", line)]
        if len(set(roles) - {None}) > 1:
            return True
    rests = [re.split(r"[,;|\s]+", line.strip(), maxsplit=1) for line in top]
    before_phones = sum(
        word not in training.phones and rest[0].strip('"').partition(" ")[0] in training.phones
        for word, *rest in rests
        if rest
    )
    return 2 * before_phones > len(top) or all(re.fullmatch(r"\S+\w[,;|]\w\S*", x) for x in top)


def split_line(table: Table, number: int, line: str, tags: Collection[str]) -> list[str]:
    """Return the cells of one more line of the file that `table` is the start of."""
    if table.format == CMUDICT:
        rows = cmudict_rows({number: line} if line.strip() else {}, has_tags=table.width > 2)
        return dict(rows).get(number, [])
    if table.format == TYPED or (table.delimiter == "\t" and "\t" not in line):
        return typed_row(line, tags)
    if table.delimiter in "\t\n":
        return _without_comment(line).split(table.delimiter)
    return dict(_csv_rows(line, table.delimiter, table.name, number)).get(number, [])


def _tab_table(lines: dict[int, str], name: str, options: ReadOptions, named_csv: bool) -> Table:
    """Return tab-separated cells as they are, unless a program has clearly put quotes on them."""
    uncommented = str if options.verbatim else _without_comment
    rows = ((n, uncommented(line).split("\t")) for n, line in lines.items())
    table = Table(name, TAB_SEPARATED, rows, spreadsheet=named_csv)
    if all(len(filled(row)) == 1 for row in table.rows.values()):
        table.format = _WORD_LIST
    cells = [cell for row in table.rows.values() for cell in filter(None, row) if cell.strip()]
    quoted = [_QUOTED.fullmatch(cell) for cell in cells if '"' in cell]
    if options.positions or options.delimiter or not quoted or not all(quoted):
        return table
    # R quotes all text; a spreadsheet quotes the cells with a comma, a semicolon or a quote.
    is_from_r = all('"' in cell or cell == "NA" or holds_numbers([cell]) for cell in cells)
    if is_from_r or all(match and set(match[1]) & set(',;"') for match in quoted):
        rows = ((number, list(map(_unquoted, row))) for number, row in table.rows.items())
        table = Table(name, table.format, rows, spreadsheet=named_csv)
        doubt = (
            f"{name}: the quotes around {len(quoted):,} cell(s) were removed. "
            f"If they are part of the text, {options.advice(delimiter=chr(9))}."
        )
        table.guesses += [] if is_from_r else [doubt]
    return table


def _without_comment(line: str) -> str:
    return _COMMENT_CELL.sub(r"\1", line)


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _csv_rows(
    text: str, delimiter: str, name: str, first: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its line, given that of the first."""
    # The csv module allows stray spaces before a quoted cell, but not after it.
    mark = re.escape(delimiter)
    if delimiter != " " and '" ' in text:
        text = re.sub(rf'(?<![^{mark}\r\n]) *+("(?:[^"]++|"")*+") *+(?![^{mark}\r\n])', r"\1", text)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = first
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + first
    except csv.Error as error:
        if "field limit" in str(error):
            raise DataError(f"{name}, line {number}: {CELL_TOO_LONG}") from None
        raise DataError(
            f"{name}, line {number}: a quote is not closed where its cell ends ({error}). "
            'In CSV the text "a is written """a"; tab-separated text needs no quoting.'
        ) from None


def _guess_delimiter(
    lines: dict[int, str], name: str, options: ReadOptions, named_csv: bool
) -> str | None:
    """Return the mark that separates the columns, or None if there is only one column.

    Semicolons also join tags, so the most frequent mark is not always the delimiter.
    """
    # The sample is spread over the file, which may be sorted. Each line is parsed by itself,
    # because the wrong delimiter can leave a quote open.
    step = 1 + len(lines) // _SAMPLE_LINES
    sample = {
        n: line[:1000] for i, (n, line) in enumerate(lines.items()) if i < 20 or i % step == 0
    }
    grids = {
        mark: {
            number: row
            for number, line in sample.items()
            if filled(row := next(csv.reader([line], delimiter=mark, skipinitialspace=True)))
        }
        for mark in ",;|"
        if mark != options.source_sep and any(mark in line for line in sample.values())
    }
    if any(re.search(r"=\w+\|\w+=", line) for line in sample.values()):
        grids.pop("|", None)  # It joins features, as in Case=Nom|Number=Plur.
    wanted = [name for names in options.headings.values() for name in names]
    for mark, rows in grids.items():
        for row in top_rows(rows).values():
            if len(row) > 1 and (has_headings(row, wanted) if wanted else names_roles(row)):
                return mark

    least_share = 0.5 if named_csv else 0.6
    unquoted = [_QUOTED.sub("", line) for line in sample.values()]
    marks = [
        mark
        for mark, rows in grids.items()
        if rows and sum(mark in line for line in unquoted) >= least_share * len(unquoted)
        if not _cuts_tags_from_words(rows, mark)
    ]
    width = len(options.positions or ())
    tie_breakers: list[Callable[[Grid], object]] = [
        _cells_are_whole,
        _has_a_column_of_tags,
        lambda rows: role_of(rows[min(rows)][0]),
        lambda rows: mode(map(len, rows.values())) == width,
    ]
    for is_likely in tie_breakers:
        marks = [mark for mark in marks if is_likely(grids[mark])] or marks
    if len(marks) > 1:
        raise DataError(
            f"{name}, line {next(iter(grids[marks[0]]))}: cannot tell whether {marks[0]!r} or "
            f"{marks[1]!r} separates the columns. For the first, "
            f"{options.advice(delimiter=marks[0])}. "
            f"If each line is one word, {options.advice(layout='words')}."
        )
    if not marks and ";" in grids and _cuts_tags_from_words(grids[";"], ";"):
        raise DataError(
            f"{name}, line {next(iter(grids[';']))}: there are tags, but no tab or comma before "
            f"them. If spaces separate the columns, {options.advice(delimiter=' ')}."
        )
    return marks[0] if marks else None


def _cuts_tags_from_words(rows: Grid, mark: str) -> bool:
    """Return whether `mark` is the semicolon of `Haus,Häuser,N;PL`, which is not a delimiter."""

    def cut(row: list[str]) -> bool:
        stuck = re.search(r'[,| ]"?[A-Z][A-Z0-9.]*(\(.*\))?\s*$', row[0])
        return len(row) > 1 and bool(stuck) and bool(re.match(r"[A-Z0-9]+(?![a-z])", row[1]))

    return mark == ";" and 2 * sum(map(cut, rows.values())) >= len(rows) > 0


def _cells_are_whole(rows: Grid) -> bool:
    """Return whether brackets and quotes are paired. The wrong delimiter splits the pairs."""
    cells = [cell for row in rows.values() for cell in row]
    halves = sum(cell.count("(") != cell.count(")") or cell.count('"') % 2 for cell in cells)
    return 2 * halves < len(rows)


def _has_a_column_of_tags(rows: Grid) -> bool:
    """Return whether semicolons join tags within a column, or within the headings of a paradigm."""
    columns = [cells for position, cells in columns_of(rows).items() if position]
    groups = [*columns, *(row[1:] for row in islice(rows.values(), 3))]
    joined = (cells for cells in groups if holds_tags(cells) and ";" in "".join(cells))
    return any(any(map(is_tags, ";".join(cells[:20]).split(";"))) for cells in joined)
