"""Split text into cells: TSV, CSV, pronouncing dictionaries, treebanks and word lists."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import mode

from hardattn.data.cells import holds_numbers, holds_tags, is_tags
from hardattn.data.cmudict import CMUDICT, dictionary_row, has_tags, looks_like_cmudict
from hardattn.data.headings import has_headings, names_roles, role_of, top_rows
from hardattn.data.pasted import TYPED_LIST, looks_typed, typed_row
from hardattn.data.table import (
    CELL_TOO_LONG,
    Grid,
    Table,
    check_size,
    columns_of,
    filled,
    numbered_lines,
)
from hardattn.data.treebank import is_treebank, treebank_table
from hardattn.errors import DataError
from hardattn.settings.limits import MAX_CELLS
from hardattn.text.notation import NO_TAG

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


def text_table(file: Table, text: str) -> Table:
    """Return the cells of a file's text, in the format that its options give or that it shows."""
    _check_size(file, text)
    lines, options, training = numbered_lines(text), file.options, file.training
    if is_treebank(file, text):
        return treebank_table(file, lines)
    layout, delimiter, named_csv = options.layout, options.delimiter, _is_named_csv(file)
    for pattern, kind in _OTHER_FORMATS.items():
        if not (layout or delimiter) and re.match(pattern, text[:10_000]):
            raise DataError(f"{file.name} is {kind} a table of its fields, as CSV or xlsx.")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel reads this as a hint.
        delimiter, text = delimiter or declared[1], text[declared.end() :]
        del lines[1]
    texts = list(lines.values())
    if texts and all(map(_WRITTEN_BY_R.fullmatch, texts[:5])):
        delimiter = delimiter or " "
    tabbed, top, tags = sum("\t" in line.strip() for line in texts), texts[:200], training.tags

    # Questions may be words with a model's tags as people type them, or running text.
    if training.to_predict and not (tabbed or delimiter or layout):
        if tags and 2 * sum(looks_typed(line, tags) for line in top) >= len(top):
            return file.with_rows(TYPED_LIST, ((n, typed_row(lines[n], tags)) for n in lines))
        may_be_text = (not tags or NO_TAG in tags) and not (named_csv or options.columns)
        layout = "words" if may_be_text and not _has_columns(file, top) else None
    if layout == "words":
        return file.with_rows(_WORD_LIST, ((n, [lines[n]]) for n in lines), delimiter="\n")
    is_told = layout or delimiter or (options.positions and (tabbed or not options.positions[1:]))
    if layout == "cmudict" or (not is_told and looks_like_cmudict(texts)):
        tagged = has_tags(texts)
        return file.with_rows(CMUDICT, ((n, dictionary_row(lines[n], tagged)) for n in lines))

    has_tabs = tabbed > (len(lines) / 2 if named_csv else 0)
    if not (delimiter or has_tabs) and (named_csv or options.positions != ["source"]):
        delimiter = _guess_delimiter(file, lines)
    if delimiter is None or delimiter == "\t":
        return _tab_table(file, lines)
    kind = f"{_NAMES.get(delimiter, repr(delimiter))}-separated text"
    rows = _csv_rows(file, text, delimiter)
    return file.with_rows(kind, rows, spreadsheet=True, delimiter=delimiter)


def split_line(table: Table, number: int, line: str) -> list[str]:
    """Return the cells of one more line of the file that `table` is the start of."""
    if table.format == CMUDICT:
        return dictionary_row(line, tagged=table.width > 2)
    if table.format == TYPED_LIST or (table.delimiter == "\t" and "\t" not in line):
        row = typed_row(line, table.training.tags)
    elif table.delimiter in "\t\n":
        row = _COMMENT_CELL.sub(r"\1", line).split(table.delimiter)
    else:
        row = dict(_csv_rows(table, line, table.delimiter, number)).get(number, [])
    return list(map(_unquoted, row)) if table.quoted else row


def _check_size(file: Table, text: str) -> None:
    """Refuse text with too many cells by counting marks, which is far quicker than splitting it."""
    lines = text.count("\n") or text.count("\r") or 1
    counts = (round(text.count(mark) / lines) for mark in file.options.delimiter or "\t,;|")
    # Excel pads short rows with thousands of empty cells, so only `Table` counts the columns.
    if lines * (columns := 1 + next(filter(None, counts), 0)) > MAX_CELLS:
        check_size(file.name, lines, columns)


def _is_named_csv(file: Table) -> bool:
    return file.name.lower().endswith(".csv")


def _has_columns(file: Table, top: list[str]) -> bool:
    """Return whether questions without tags are a table or a dictionary, and not just text.

    A sentence has commas and spaces too, so they count only under a header or before phones.
    """
    top, taught, phones = [x[:1000] for x in top], file.training.headings, file.training.phones
    for line in top[:10]:
        if len({role_of(cell.strip('"'), taught) for cell in re.split("[,;|]", line)} - {None}) > 1:
            return True
    parts = (re.split(r"[,;|\s]+", line.strip(), maxsplit=1) for line in top)
    seconds = (rest[0].strip('"') for word, *rest in parts if rest and word not in phones)
    before_phones = sum(rest.partition(" ")[0] in phones for rest in seconds)
    return 2 * before_phones > len(top) or all(re.fullmatch(r"\S+\w[,;|]\w\S*", x) for x in top)


def _tab_table(file: Table, lines: dict[int, str]) -> Table:
    """Return tab-separated cells as they are, unless a program has clearly put quotes on them."""
    options = file.options
    kept = lines if options.verbatim else {n: _COMMENT_CELL.sub(r"\1", lines[n]) for n in lines}
    rows = ((number, line.split("\t")) for number, line in kept.items())
    table = file.with_rows(TAB_SEPARATED, rows, spreadsheet=_is_named_csv(file))
    if all(len(filled(row)) == 1 for row in table.rows.values()):
        table.format = _WORD_LIST
    cells = [cell for row in table.rows.values() for cell in filter(None, row) if cell.strip()]
    quoted = [_QUOTED.fullmatch(cell) for cell in cells if '"' in cell]
    if options.positions or options.delimiter or not quoted or not all(quoted):
        return table
    # R quotes all text; a spreadsheet quotes the cells with a comma, a semicolon or a quote.
    if not all('"' in cell or cell == "NA" or holds_numbers([cell]) for cell in cells):
        if not all(match and set(match[1]) & set(',;"') for match in quoted):
            return table
        hint = f"If they are part of the text, {options.advice(delimiter=chr(9))}."
        table.doubt(f"the quotes around {len(quoted):,} cell(s) were removed. {hint}")
    rows = ((number, list(map(_unquoted, row))) for number, row in table.rows.items())
    return table.with_rows(table.format, rows, quoted=True)


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _csv_rows(file: Table, text: str, mark: str, first: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its line, given the delimiter and the first number."""
    if mark != " " and '" ' in text:  # The csv module allows no stray spaces after a quoted cell.
        inner = rf"[^{re.escape(mark)}\r\n]"
        text = re.sub(rf'(?<!{inner}) *+("(?:[^"]++|"")*+") *+(?!{inner})', r"\1", text)
    lines, number = io.StringIO(text, newline=""), first
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + first
    except csv.Error as error:
        problem = (
            f"a quote is not closed where its cell ends ({error}). "
            'In CSV the text "a is written """a"; tab-separated text needs no quoting.'
        )
        file.refuse(number, CELL_TOO_LONG if "field limit" in str(error) else problem)


def _guess_delimiter(file: Table, lines: dict[int, str]) -> str | None:
    """Return the mark that separates the columns, or None if there is only one column.

    Semicolons also join tags, so the most frequent mark is not always the delimiter.
    """
    # The sample is spread over the file, which may be sorted.
    options, numbers, step = file.options, list(lines), 1 + len(lines) // _SAMPLE_LINES
    sample = {number: lines[number][:1000] for number in numbers[:20] + numbers[::step]}
    text = "\n".join(sample.values())
    found = ",;" if re.search(r"=\w+\|\w+=", text) else ",;|"  # Case=Nom|Number=Plur is one cell.
    grids = {m: _split_at(m, sample) for m in found if m in text and m != options.source_sep}
    wanted = options.headings
    for mark, rows in grids.items():
        for row in top_rows(rows).values():
            if len(row) > 1 and (has_headings(row, wanted) if wanted else names_roles(row)):
                return mark

    unquoted = [_QUOTED.sub("", line) for line in sample.values()]
    fewest = (0.5 if _is_named_csv(file) else 0.6) * len(sample)
    marks = [m for m in grids if grids[m] and sum(m in line for line in unquoted) >= fewest]
    if _cuts_tags_from_words(grids.get(";", {})) and not (marks := [m for m in marks if m != ";"]):
        hint = f"If spaces separate the columns, {options.advice(delimiter=' ')}."
        file.refuse(min(grids[";"]), f"there are tags, but no tab or comma before them. {hint}")
    tie_breakers: list[Callable[[Grid], object]] = [
        _cells_are_whole,
        _has_a_column_of_tags,
        lambda rows: role_of(rows[min(rows)][0]),
        lambda rows: mode(map(len, rows.values())) == len(options.positions or ()),
    ]
    for is_likely in tie_breakers:
        marks = [mark for mark in marks if is_likely(grids[mark])] or marks
    if len(marks) > 1:
        file.refuse(
            min(grids[marks[0]]),
            f"cannot tell whether {marks[0]!r} or {marks[1]!r} separates the columns. For the "
            f"first, {options.advice(delimiter=marks[0])}. If each line is one word, "
            f"{options.advice(layout='words')}.",
        )
    return marks[0] if marks else None


def _split_at(mark: str, lines: dict[int, str]) -> Grid:
    """Parse each line by itself as CSV, since the wrong delimiter can leave a quote open."""
    rows = {n: next(csv.reader([lines[n]], delimiter=mark, skipinitialspace=True)) for n in lines}
    return {number: row for number, row in rows.items() if filled(row)}


def _cuts_tags_from_words(rows: Grid) -> bool:
    """Return whether these rows were cut at the semicolon of `Haus,Häuser,N;PL`."""

    def cut(row: list[str]) -> bool:
        stuck = re.search(r'[,| ]"?[A-Z][A-Z0-9.]*(\(.*\))?\s*$', row[0])
        return len(row) > 1 and bool(stuck) and bool(re.match(r"[A-Z0-9]+(?![a-z])", row[1]))

    return 2 * sum(map(cut, rows.values())) >= len(rows) > 0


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
